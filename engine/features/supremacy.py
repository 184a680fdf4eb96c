"""Probabilities as a bell curve of the home side's lead. Nothing here is fitted."""

import numpy as np

from overround.arrays import Floats

USUAL_TOTAL = 2.5  # the usual line of goals, from which totals are counted
_LEAD_SPREAD = USUAL_TOTAL**0.5  # that of a lead in such a match, if goals are Poisson


def supremacy_of(chances: Floats) -> Floats:
    """Where home, draw and away probabilities centre that curve, in about goals."""
    lead: Floats = _LEAD_SPREAD * (_quantile(chances[:, 0]) - _quantile(chances[:, 2])) / 2
    return lead


def width_of(chances: Floats) -> Floats:
    """How much more of the curve a draw spans than in an even match that is drawn once in four."""
    return 2 * _quantile(np.array(3 / 8)) - _quantile(chances[:, 0]) - _quantile(chances[:, 2])


def total_of(over_under: Floats) -> Floats:
    """The Poisson mean with this chance of three goals or more, by Wilson and Hilferty's rule."""
    root: Floats = 1 - 1 / 27 + _quantile(over_under[:, 0]) / 27**0.5
    return 3 * root * root * root


def _quantile(chance: Floats) -> Floats:
    """Tukey's lambda curve: nearly the normal's quantile, but finite at 0 and 1."""
    return (chance**0.135 - np.maximum(1 - chance, 0) ** 0.135) / 0.1975
