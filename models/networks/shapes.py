"""What the trainer and the compiled graph agree on. Nothing here needs TensorFlow."""

from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from overround.arrays import Floats

Singles = NDArray[np.float32]
Activation = Literal[
    "softmax", "relu", "leaky_relu", "elu", "selu", "gelu", "silu", "softplus", "sigmoid", "tanh"
]


class Shape(NamedTuple):
    """All that a compiled graph depends on. A window's row count is not among it."""

    members: int
    sizes: tuple[int, ...]  # inputs, hidden layers, outcomes
    activations: tuple[Activation, ...]
    batch_size: int
    drops: bool
    bets: bool

    @property
    def blocks(self) -> list[tuple[int, int]]:
        """A member's weights are one row: each layer's matrix, then its biases."""
        return [(units, width) for inputs, units in pairwise(self.sizes) for width in (inputs, 1)]


class TrainingTable(NamedTuple):
    """A row a match. `target` and `payoff` are multiplied by the match's weight in the loss."""

    features: Floats
    target: Floats
    odds: Floats  # 0 with no price
    payoff: Floats  # the net return of a unit on each outcome; 0 with no price


class LossTerms(NamedTuple):
    """The settings that the graph takes as numbers, so that a search compiles nothing anew."""

    dropout: float = 0.0
    penalty: float = 0.0  # negative correlation learning's lambda
    return_weight: float = 0.0


class TrainingPlan(NamedTuple):
    epochs: int
    learning_rate: float
    patience: int | None = None
    in_step: bool = False  # whether all members see the same batches
    fixed_mean: bool = False  # whether the penalty keeps to the untrained members' mean forecast
