"""One network, and all that the ensembles share with it."""

from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, PositiveInt, model_validator

from overround.arrays import Floats, Ints
from overround.environment import Note
from overround.features.contract import Columns, side_by_side
from overround.forecast.contract import Fixtures, Forecast, Past
from overround.models.design import Sample
from overround.models.learner import Learned, Learner, Share
from overround.models.networks.prices import known_prices
from overround.models.networks.shapes import (
    Activation,
    LossTerms,
    Shape,
    TrainingPlan,
    TrainingTable,
)
from overround.scenario.settings import OneOrMore
from overround.timeline.timeline import Timeline

Dropout = Annotated[float, Field(ge=0, lt=1)]
Forecaster = Callable[[Floats], Floats]

_WIDTH_STEP = 8  # inputs are padded, so that dropping a constant feature seldom compiles anew
_MOST_VALUES = 10**8  # in one step of training


class Network(Learner):
    """One feed-forward network, trained with Adam.

    The defaults are those of Mendes-Neves's thesis. With them a single network overfits, so set
    `patience` or use an ensemble. It needs the `neural` extra.

    Parameters
    ----------
    layers
        The units in each hidden layer. `[]` is a linear model.
    activation
        One for all the hidden layers, or a list with one for each.
    epochs
        The passes over the training matches. With `patience`, it is the most.
    batch_size
        The matches in each step.
    learning_rate
        The size of Adam's steps. Its other constants are those of Keras.
    dropout
        The share of hidden units that each match loses in training.
    patience
        Turns on early stopping: a member stops after this many epochs without a better loss.
    holdout
        The share of the window, at its end, that early stopping holds out. With 0 it watches
        the training loss, and keeps the last weights.
    loss
        "return" trains the forecasts to make money, as well as to be right.
    return_weight
        The return's share of that loss. The rest is cross-entropy.

    Examples
    --------
    >>> from overround import models
    >>> model = models.Network(layers=[10, 5], epochs=500, patience=10)
    """

    library: ClassVar[str] = "overround.models.networks.trainer"

    layers: OneOrMore[PositiveInt] = (15,)
    activation: OneOrMore[Activation] = ("softmax",)
    epochs: PositiveInt = 100
    batch_size: PositiveInt = 200
    learning_rate: Share = 0.025
    dropout: Dropout = 0.0
    patience: PositiveInt | None = None
    holdout: float = Field(default=0.2, ge=0, lt=1)
    loss: Literal["cross-entropy", "return"] = "cross-entropy"
    return_weight: Share = 0.5

    _odds: Floats | None = None  # of the window's matches, on a copy that serves one refit

    @model_validator(mode="after")
    def _can_be_trained(self) -> Self:
        if find_spec("tensorflow") is None:
            raise ValueError(
                "networks need TensorFlow, which comes with the extra `neural`. "
                'Run pip install tensorflow, or in Overround\'s folder, pip install ".[neural]"'
            )
        if len(self.activation) not in (1, len(self.layers)):
            raise ValueError(
                f"{len(self.activation)} activations do not fit layers = {list(self.layers)}. "
                "Give one for all the layers, or one for each."
            )
        units = sum(self.layers) + 3
        if self._stacked * units * max(self.batch_size, units) > _MOST_VALUES:
            raise ValueError(
                f"a step of training would hold over {_MOST_VALUES:,} values. "
                "Choose fewer members, smaller layers or a smaller batch_size."
            )
        return self

    @property
    def _stacked(self) -> int:
        """How many networks train at once."""
        return 1

    def _terms(self) -> LossTerms:
        return LossTerms(self.dropout, return_weight=self.return_weight)

    def _schedule(self) -> TrainingPlan:
        return TrainingPlan(self.epochs, self.learning_rate, self.patience)

    def _draw(self, rows: int, features: int, random: np.random.Generator) -> tuple[Ints, Ints]:
        """For each member, the rows that it trains on and the features that it sees."""
        each = (self._stacked, 1)
        return np.tile(np.arange(rows), each), np.tile(np.arange(features), each)

    def build_inputs(self, timeline: Timeline, note: Note) -> Columns:
        features = super().build_inputs(timeline, note)
        if self.loss != "return":
            return features
        return side_by_side([features, known_prices(timeline, self.target)], len(timeline))

    def forecast(self, past: Past, fixtures: Fixtures, seed: int) -> Forecast:
        if self.loss != "return":
            return super().forecast(past, fixtures, seed)
        # The prices rode in as the last columns. They go to the loss, and are no features.
        end, priced = -past.target.shape[1], self.model_copy()
        priced._odds, names = np.nan_to_num(past.features[:, end:]), past.feature_names[:end]
        past = replace(past, features=past.features[:, :end], feature_names=names)
        fixtures = replace(fixtures, features=fixtures.features[:, :end], feature_names=names)
        return Learner.forecast(priced, past, fixtures, seed)

    def learn(self, sample: Sample, seed: int) -> Learned:
        forecaster = self._fit(sample, np.ones(len(sample.train)), np.random.default_rng(seed))
        return Learned(forecaster(sample.new))

    def _fit(self, sample: Sample, emphasis: Floats, random: np.random.Generator) -> Forecaster:
        """Train the stack, weighting each match by `emphasis`. Gives its members' mean forecast."""
        from overround.models.networks.trainer import new_members, predict, train

        table, (count, width) = self._table(sample, emphasis), sample.train.shape
        shape = Shape(
            members=self._stacked,
            sizes=(table.features.shape[1], *self.layers, sample.target.shape[1]),
            activations=(self.activation * len(self.layers))[: len(self.layers)],
            batch_size=self.batch_size,
            drops=self.dropout > 0,
            bets=self.loss == "return",
        )
        if self.patience and self.holdout:
            count = max(1, count - max(1, round(self.holdout * count)))
        rows, features = self._draw(count, width, random)
        inputs = np.zeros((shape.members, shape.sizes[0]), np.bool_)
        np.put_along_axis(inputs, features, True, axis=1)
        members = new_members(shape, rows, inputs, random)
        held_out = TrainingTable(*(column[count:] for column in table))
        weights = train(shape, table, held_out, members, self._terms(), self._schedule(), random)
        return lambda new: predict(shape, weights, _widened(new)).mean(axis=0)

    def _table(self, sample: Sample, emphasis: Floats) -> TrainingTable:
        # A sample is the window or, in a forward search, its first matches.
        odds = np.zeros_like(sample.target) if self._odds is None else self._odds[: len(emphasis)]
        payoff = np.where(odds > 0, odds * sample.target - 1, 0.0)
        weight = emphasis[:, None]
        return TrainingTable(_widened(sample.train), sample.target * weight, odds, payoff * weight)


def _widened(features: Floats) -> Floats:
    return np.pad(features, [(0, 0), (0, -features.shape[1] % _WIDTH_STEP)])
