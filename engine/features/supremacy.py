"""Probabilities as a bell curve of the home side's lead, in units of about a goal."""

import numpy as np

from overround.arrays import Floats


def supremacy_of(chances: Floats) -> Floats:
    """Where home, draw and away probabilities centre a bell curve of the home side's lead."""
    return 0.45 * (_quantile(chances[:, 0]) - _quantile(chances[:, 2]))


def width_of(chances: Floats) -> Floats:
    """How much of that curve a draw spans."""
    return -0.45 * (_quantile(chances[:, 0]) + _quantile(chances[:, 2]))


def total_of(over_under: Floats) -> Floats:
    return 2.67 + 1.07 * _quantile(over_under[:, 0])


def _quantile(chance: Floats) -> Floats:
    """Tukey's lambda curve: nearly the normal's shape, but finite at 0 and 1."""
    return (chance**0.135 - np.maximum(1 - chance, 0) ** 0.135) / 0.135
