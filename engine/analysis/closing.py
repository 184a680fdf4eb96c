"""How far closing-line value (CLV) could be from the true edge.

It has two errors. Sampling shrinks as the bets add up. The other never does: the close is known
only with a margin on it, and it is no perfect forecast. So the interval is widened by an allowance,
and the p-value asks whether CLV is above that allowance.
"""

import math
from statistics import NormalDist
from typing import Any

import numpy as np
import polars as pl

from overround.analysis.bootstrap import FEWEST_WEEKS
from overround.analysis.luck import Record, dot
from overround.arrays import Floats
from overround.markets.catalogue import MARKETS

_BLUNTNESS = 0.1  # a close's own error, as a share of its margin: a wide book is a less sure one
_BLUNT = 0.08  # the margin of a reference so soft that an edge over it says nothing
_USUAL_MARGIN = 0.06  # for stored bets that do not say


def closing_figures(bets: pl.DataFrame, record: Record) -> dict[str, Any]:
    """CLV's interval, p-value and allowance. `bets` are settled, and `record` has the same rows."""
    if not bets["closing_edge"].count():
        return {}
    edge, week = bets["closing_edge"].to_numpy(), record.week - record.week.min()
    stake = np.where(np.isnan(edge), 0.0, record.stake)  # of the bets that have a close
    gains, stakes = np.bincount(week, stake * np.nan_to_num(edge)), np.bincount(week, stake)
    allowance = _allowance(bets, record, stake)
    seen = dot(stake, edge == bets["market_edge"].to_numpy()) / stakes.sum()
    figures = {"clv_allowance": allowance, "clv_seen": float(seen)}
    # A few weeks with most of the stakes count as few.
    freedom = stakes.sum() ** 2 / dot(stakes, stakes) - 1
    if np.count_nonzero(stakes) < FEWEST_WEEKS or freedom < 1:
        return figures | {"clv_p_value": 1.0}
    clv = float(gains.sum() / stakes.sum())
    residuals = gains - clv * stakes
    error = max(math.sqrt(dot(residuals, residuals) * (1 + 1 / freedom)) / stakes.sum(), 1e-9)
    reach = float(_student_975(freedom) * error + allowance)
    return figures | {
        "clv_interval": [clv - reach, clv + reach],
        "clv_p_value": _student_tail((clv - allowance) / error, freedom),
    }


def _allowance(bets: pl.DataFrame, record: Record, stake: Floats) -> float:
    """How far the close itself may be out, for each unit of `stake`.

    The allowance has two parts. `spread` is how far CLV would move if the margin lay equally on the
    selections and not in proportion, which is about how much the margin methods differ. The other
    is the close's own error: `blunt`, which grows with its margin, or if it is more, `picked`. That
    is the part of the edge that a rule got by picking the errors of a soft reference.
    """
    edge, market_edge = (bets[name].to_numpy() for name in ("closing_edge", "market_edge"))
    usual = pl.repeat(_USUAL_MARGIN, bets.height, eager=True)
    margin = abs(bets.get_column("closing_margin", default=usual).to_numpy().astype(float))
    expected = record.liability + stake * edge
    spread = np.nansum(margin * (_even_chances(bets) * record.payout - expected))
    blunt = np.nansum(stake * margin) * _BLUNTNESS
    picked = np.nansum(stake * market_edge * np.minimum(margin / _BLUNT, 1.0) ** 2)
    return float((abs(spread) + max(blunt, picked)) / stake.sum())


def _even_chances(bets: pl.DataFrame) -> Floats:
    """Each bet's chance of winning, if all of its market's selections were equally likely."""
    chances = np.full(bets.height, 0.5)
    for name in bets["market"].drop_nulls().unique():
        if name not in MARKETS:  # a stored run may have bet on a plug-in
            continue
        own = MARKETS[name].winners / len(MARKETS[name].names)
        if own != 0.5:
            chances[(bets["market"] == name).to_numpy()] = own
    if (laid := bets["side"] == "lay").any():
        np.subtract(1.0, chances, out=chances, where=laid.to_numpy())
    return chances


# Wallace's (1959) approximation to Student's t, and its inverse, spare a run the import of scipy.
def _student_tail(t: float, freedom: float) -> float:
    z = math.sqrt(freedom * math.log1p(t * t / freedom)) * (8 * freedom + 1) / (8 * freedom + 3)
    return math.erfc(math.copysign(z, t) / math.sqrt(2)) / 2


def _student_975(freedom: float) -> float:
    z = NormalDist().inv_cdf(0.975) * (8 * freedom + 3) / (8 * freedom + 1)
    return math.sqrt(freedom * math.expm1(z * z / freedom))
