"""Measures what a column knows about results that the closing price does not.

It is a score test. If the market's probabilities are true, each result's surprise has a mean of 0
and a known variance, whatever an honest column says. It does not depend on the column's scale, so
it finds a leak that a cautious or poor model would hide.
"""

import math
from typing import NamedTuple

import numpy as np

from overround.arrays import Floats
from overround.forecast.targets import Question, market_probabilities, outcomes
from overround.timeline.timeline import Timeline

_FARTHEST = 4.0  # standard deviations, so that no outlier decides the test
_FEWEST_MOVES = 100
_FEWEST_MATCHES = 30  # that carry weight: any fewer, and the test's distribution does not hold

# What a column may foretell: which of two selections; or of three, which side, and whether a draw.
_CONTRASTS = {2: np.array([[1], [0]]), 3: np.array([[1, 0], [0, 1], [-1, 0]])}


class Advantage(NamedTuple):
    matches: int
    gain: float  # the log loss a match that the column would save the market
    p_value: float
    foresight: float  # the share that it explains of the prices' move from decision to close


class Yardstick:
    """The market that columns are tested against: at its close, or else at the decision."""

    def __init__(self, timeline: Timeline, question: Question) -> None:
        fair = market_probabilities(timeline, question, np.arange(len(timeline)))
        outcome = outcomes(timeline, question)
        self._rows = np.flatnonzero((outcome >= 0) & (fair > 0).all(axis=1))
        self._fair = fair.take(self._rows, axis=0)
        self._known = timeline.prices.known(question.market).at(self._rows, question.line)
        self._surprise = np.eye(fair.shape[1]).take(outcome[self._rows], axis=0) - self._fair

    def advantage(self, column: Floats) -> Advantage | None:
        """`column` has a value or NaN for every match. None where too few can be tested."""
        values = column[self._rows]
        kept = np.isfinite(values)
        fair, count = self._fair.compress(kept, axis=0), int(kept.sum())
        if count < _FEWEST_MATCHES or not values[kept].std():
            return None
        values = np.clip((values - values[kept].mean()) / values[kept].std(), -_FARTHEST, _FARTHEST)
        news, foresight = beyond(values[kept], fair), self._foresight(values)
        weight = news**2
        if weight.mean() < 1e-6 or weight.sum() ** 2 < _FEWEST_MATCHES * (weight @ weight):
            return Advantage(count, 0.0, 1.0, foresight)
        signs = _CONTRASTS[fair.shape[1]]
        score = news @ self._surprise.compress(kept, axis=0) @ signs
        variance = weight @ (fair @ signs**2 - (fair @ signs) ** 2)
        half = float((score**2 / variance).max()) / 2
        p_value = min(1.0, len(score) * math.erfc(math.sqrt(half)))
        return Advantage(count, half / count, p_value, foresight)

    def _foresight(self, values: Floats) -> float:
        """A copy of the closing price never beats the close, yet fakes a profit at early prices."""
        move = np.log(self._fair[:, 0] / self._fair[:, -1] * self._known[:, -1] / self._known[:, 0])
        kept = np.isfinite(values + move) & (abs(move) > 1e-9)
        if kept.sum() < _FEWEST_MOVES:
            return 0.0
        news, move = (beyond(each[kept], self._known[kept]) for each in (values, move))
        return float((news @ move) ** 2 / ((news @ news + 1e-6) * (move @ move + 1e-6)))


def beyond(values: Floats, chances: Floats) -> Floats:
    """What is left of `values` after a regression on the market's probabilities."""
    market = np.column_stack([np.ones(len(values)), chances[:, :-1], np.log(chances)])
    return np.asarray(values - market @ np.linalg.lstsq(market.T @ market, market.T @ values)[0])
