"""What else the same bets, at the same stakes, might have returned.

Bets large enough to shape the total are drawn one by one, as won or lost. The many small ones add
up to a normal variable, so a long record costs no more to simulate than a short one.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np

from overround.analysis.bootstrap import RESAMPLES, Uncertainty, bootstrap_ratio
from overround.arrays import Floats, Ints

_LARGE = 1 / 8  # a payout is large above this share of the total's standard deviation
_MOST_DRAWN = 2000
_z = NormalDist().inv_cdf


@dataclass(frozen=True)
class Record:
    """Settled bets."""

    week: Ints
    settled_at: Ints  # in seconds
    match: Ints
    stake: Floats
    liability: Floats  # what a full loss costs: the stake, unless the bet is a lay
    payout: Floats  # of a full win, with the liability
    profit: Floats

    def __getitem__(self, rows: Any) -> "Record":
        return Record(*(getattr(self, column.name)[rows] for column in fields(self)))

    def merged(self, bet: Ints) -> "Record":
        """Adds up the rows that have the same number in `bet`, which counts from 0."""
        row = np.empty(bet.max() + 1, np.int64)
        row[bet] = np.arange(len(bet))
        amounts = (self.stake, self.liability, self.payout, self.profit)
        sums: list[Any] = [np.bincount(bet, each) for each in amounts]
        return Record(self.week[row], self.settled_at[row], self.match[row], *sums)

    @cached_property
    def dispersion(self) -> float:
        """The variance of the total, against that of independent bets that win or lose in full.

        Pushes, half results and bets that hedge each other lower it; bets that agree raise it.
        """
        gain, loss = self.payout - self.liability, self.liability
        by_match = np.bincount(self.match, self.profit)
        in_full = np.where(self.profit > 0, gain, loss)
        settled = np.minimum(np.divide(self.profit, in_full, out=in_full) ** 2, 1.0, out=in_full)
        settled *= gain
        if not (alone := dot(self.profit, self.profit)):
            return 1.0
        return float(dot(by_match, by_match) / alone * dot(settled, loss) / dot(gain, loss))


def simulate(record: Record, expected: Floats, seed: int) -> Floats:
    """Draws total profits, supposing that each bet pays out `expected` on average."""
    random, payout = np.random.default_rng(seed), record.payout
    variances = np.maximum(expected * (payout - expected), 0.0)
    variance = variances.sum()
    large = np.flatnonzero(payout > _LARGE * np.sqrt(variance))
    large = large[np.argsort(-variances[large], kind="stable")[:_MOST_DRAWN]]
    won = random.random((RESAMPLES, len(large)), np.float32) < expected[large] / payout[large]
    rest = np.sqrt(max(variance - variances[large].sum(), 0.0)) * random.normal(size=RESAMPLES)
    luck = dot(won, payout[large]) - expected[large].sum() + rest
    mean = expected.sum() - record.liability.sum()
    return np.asarray(mean + np.sqrt(record.dispersion) * luck)


def profit_rank(record: Record, edge: Floats, seed: int) -> dict[str, Any] | None:
    """Where the profit falls among outcomes simulated from each bet's `edge`, where it has one."""
    if (unknown := np.isnan(edge)).all():
        return None
    if unknown.any():
        record, edge = record[~unknown], edge[~unknown]
    profits = simulate(record, record.liability + record.stake * edge, seed)
    below, above = _either_side(record, profits)
    return {
        "percentile": 0.5 + (below - above) / (2 * len(profits)),
        "profit_range": np.quantile(profits, [0.025, 0.975]).tolist(),
    }


def roi_uncertainty(record: Record, seed: int) -> Uncertainty:
    """The bootstrap's answer, but never surer than the odds allow.

    Resampling cannot produce a result that the record lacks, such as a loss in a run of winning
    favourites. The odds say how often it is due.
    """
    low, high, p_value = bootstrap_ratio(record.week, record.profit, record.stake, seed)
    below, _ = _either_side(record, simulate(record, record.liability, seed))
    least, most = _wilson_interval(record)
    worst = -float((record.liability / record.stake).max())
    best = float(((record.payout - record.liability) / record.stake).max())
    return Uncertainty(
        low=max(min(low, least), worst),
        high=min(max(high, most), best),
        p_value=max(p_value, 1.0 - below / (RESAMPLES + 1)),
    )


def bets_to_confirm(record: Record, bets: float) -> int | None:
    """How many such bets give a test at 5% four chances in five of finding the record's ROI."""
    if (profit := record.profit.sum()) <= 0:
        return None
    variance = record.dispersion * dot(record.liability, record.payout - record.liability)
    return max(1, int(np.ceil(bets * (_z(0.95) + _z(0.8)) ** 2 * variance / profit**2)))


def dot(first: Any, second: Any) -> Any:
    """`@` would wake BLAS's threads, which cost more than the sum does."""
    return np.einsum("...i,i", first, second)


def _either_side(record: Record, profits: Floats) -> tuple[int, int]:
    """How many of `profits` are below the record's, and how many above."""
    gap, tie = profits - record.profit.sum(), 1e-6 * record.stake.mean()
    return int(np.count_nonzero(gap < -tie)), int(np.count_nonzero(gap > tie))


def _wilson_interval(record: Record) -> tuple[float, float]:
    """The true ROIs from which the record is within 1.96 of their own standard errors."""
    risk, risked = record.liability, record.liability.sum()
    paid, width = 1 + record.profit.sum() / risked, _z(0.975) ** 2 * record.dispersion / risked**2
    # At a true payout of x for each unit risked, the variance is x Σ risk × payout − x² Σ risk².
    a, b = 1 + width * dot(risk, risk), paid + width * dot(risk, record.payout) / 2
    reach, scale = np.sqrt(max(b * b - a * paid**2, 0.0)), risked / record.stake.sum()
    return float(((b - reach) / a - 1) * scale), float(((b + reach) / a - 1) * scale)
