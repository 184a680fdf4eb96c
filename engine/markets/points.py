"""Leads and totals in sports whose scores are too high for a grid.

Each follows a bell curve, in which some numbers are likelier than their neighbours: an NFL game is
won by 3 or 7 far more often than by 2 or 9.
"""

from typing import NamedTuple, Self

import numpy as np

from overround.arrays import Floats, as_floats
from overround.markets.catalogue import TOTALS, Market
from overround.markets.distribution import MarketChances, ScoreDistribution
from overround.markets.settlement import OUTCOMES, outcome_table

_LEAST_VARIANCE = 0.001  # of the keys
_NARROWEST = 0.5


class BellCurve(NamedTuple):
    """How a lead or a total is spread around its mean."""

    values: Floats  # each that it can take
    spread: float
    keys: Floats  # by value: how many times likelier it is than the curve alone would have it

    @classmethod
    def of(cls, seen: Floats, expected: Floats, highest: int, signed: bool) -> Self:
        """Learn it from past leads (`signed`) or totals, and the mean that each was given."""
        values = np.arange(2.0 * highest + 1) - (highest if signed else 0)
        spread = max(float(np.sqrt(np.mean((seen - expected) ** 2))), _NARROWEST)
        plain = cls(values, spread, np.ones(len(values)))
        means, times = np.unique(expected.round(), return_counts=True)
        usual = np.einsum("m,mv->v", times, plain.chances(means))
        counts = np.bincount((seen - values[0]).astype(np.int64), minlength=len(values))
        if signed:  # a key number is one for either side
            counts, usual = counts + counts[::-1], usual + usual[::-1]
        # The more the counts stray beyond chance, the less evidence a key number needs.
        variance = ((counts - usual) ** 2 - usual).sum() / (usual**2).sum()
        prior = 1 / max(variance, _LEAST_VARIANCE)
        keys = (counts + prior) / (usual + prior)
        if signed:  # some sports have no ties, so these are taken as they come
            keys[highest] = (counts[highest] + 1e-9) / (usual[highest] + 1e-9)
        return plain._replace(keys=keys)

    def chances(self, means: Floats) -> Floats:
        """A row of the chance of each value, for each mean."""
        weights = self.keys * np.exp(-0.5 * ((self.values - means[:, None]) / self.spread) ** 2)
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def point_distribution(market: Market, chances: Floats) -> ScoreDistribution:
    """From rows of `BellCurve.chances`: of the total for a market on it, and else of the lead."""
    values = np.arange(float(chances.shape[1]))
    if market.code != TOTALS:
        values -= len(values) // 2
    return ScoreDistribution(np.stack([values.clip(0), (-values).clip(0)], axis=1), chances)


class AtLines(ScoreDistribution):
    """Each row holds just the chances of the five outcomes of one book's first selection."""

    def on(self, market: Market, lines: Floats) -> MarketChances:
        reach, first = float(abs(lines).max(initial=0.0)), np.arange(len(OUTCOMES), dtype=np.int8)
        table = np.tile([first, first[::-1]], (int(8 * reach) + 1, 1, 1))
        return MarketChances(as_floats(self.weights), table, -reach)


def at_own_line(even: Floats) -> Floats:
    """The five outcomes' chances with no curve: home, or over, wins with the chance `even`."""
    none = 0 * even  # NaN where there is no price
    return np.column_stack([even, none, none, none, 1 - even])


def at_other_lines(
    shape: BellCurve, market: Market, quoted: Floats, even: Floats, lines: Floats
) -> Floats:
    """The chances of the five outcomes at `lines`, if the first selection breaks even as quoted.

    The curve is moved until it does so, and mixed from the two whole means on either side of that.
    """
    by_mean = point_distribution(market, shape.chances(shape.values))
    below = np.pad(by_mean.weights.cumsum(axis=1), ((0, 0), (1, 0)))

    def stretches(at: Floats) -> np.ndarray:
        """For each line, the places between which the values give each outcome, worst first."""
        distinct, which = np.unique(at, return_inverse=True)
        outcomes = outcome_table(market, distinct, by_mean.scores)[:, 0]
        worse = np.arange(len(OUTCOMES), -1, -1)
        return np.asarray((outcomes[:, :, None] >= worse).sum(axis=1)[which])

    def chances(mean: np.ndarray, places: np.ndarray) -> Floats:
        return np.asarray(np.diff(below[mean[:, None], places], axis=1)[:, ::-1])

    def excess(mean: np.ndarray) -> Floats:
        win, half_win, _, half_loss, loss = chances(mean, own).T
        return np.asarray((win + half_win / 2) * (1 - even) - (loss + half_loss / 2) * even)

    own, wanted = stretches(quoted), stretches(lines)
    low, high = np.zeros(len(even), np.int64), np.full(len(even), len(below) - 1)
    for _ in range(len(below).bit_length()):
        middle = (low + high) // 2
        short = excess(middle) <= 0
        low, high = np.where(short, middle, low), np.where(short, high, middle)
    under, over = excess(low), excess(high)
    share = (under / np.where((under <= 0) & (over > 0), under - over, np.nan))[:, None]
    return np.asarray((1 - share) * chances(low, wanted) + share * chances(high, wanted))
