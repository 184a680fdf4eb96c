"""Spots forecasts that know more than the closing price to a degree that no honest model does.

If the market's probabilities are true, any other forecast's likelihood ratio against them has a
mean of 1, so it reaches `ODDS` at most once in `ODDS` tries. That holds for the mean ratio of
several blends with the market too, and a blend shows a leak even in a model that is poor otherwise.
"""

from typing import NamedTuple

import numpy as np

from overround.forecast.targets import outcomes
from overround.forecast.walk import Forecasts
from overround.timeline.board import book_key
from overround.timeline.world import World

ODDS = 100
BELIEVABLE = 0.005  # of log loss a match
_WEIGHTS = np.array([0.25, 0.5, 0.75, 1.0])


class Advantage(NamedTuple):
    matches: int
    gain: float  # in log loss a match over the market, of the best blend with it
    p_value: float

    @property
    def too_good(self) -> bool:
        return self.gain > BELIEVABLE and self.p_value < 1 / ODDS


def advantage(world: World, forecasts: Forecasts) -> Advantage | None:
    """Over the closing prices, else the early ones. None where no match has either."""
    rows = np.flatnonzero(forecasts.made & world.played)
    market, line = forecasts.question
    winner = outcomes(world, forecasts.question)[rows]
    fair = world.board.latest(market).at(book_key(rows, line))[np.arange(len(rows)), winner]
    ratios = forecasts.probabilities[0, rows, winner][fair > 0] / fair[fair > 0]
    if not len(ratios):
        return None
    with np.errstate(divide="ignore"):
        gains = np.log1p(_WEIGHTS[:, None] * (ratios - 1)).sum(axis=1)
    evidence = np.logaddexp.reduce(gains) - np.log(len(gains))
    return Advantage(
        len(ratios), float(gains.max() / len(ratios)), float(np.exp(-max(evidence, 0)))
    )
