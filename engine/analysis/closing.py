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
    """Of settled bets, of which `record` has the same rows."""
    closed = bets["closing_edge"].is_not_null()
    if not closed.any():
        return {}
    counted = closed.to_numpy()
    stake = record.stake * counted
    gain = stake * bets["closing_edge"].fill_null(0.0).to_numpy()
    unmoved = (bets["closing_edge"] == bets["market_edge"]).fill_null(False).to_numpy()
    allowance = _allowance(bets, record, stake, gain)
    figures = {"clv_allowance": allowance, "clv_seen": float(dot(stake, unmoved) / stake.sum())}

    week = record.week - record.week.min()
    gains, stakes = np.bincount(week, gain), np.bincount(week, stake)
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


def _allowance(bets: pl.DataFrame, record: Record, stake: Floats, gain: Floats) -> float:
    """What the margin method may have added to CLV, and what the close's own errors may have.

    The methods differ by about as much as laying the margin equally on the selections differs from
    laying it in proportion, which is most on longshots. A rule that bets where the reference
    disagrees with its price also picks the reference's errors, and a soft one's last to the close.
    """
    margin = bets["closing_margin"].to_numpy() if "closing_margin" in bets else _USUAL_MARGIN
    margin = np.where(stake > 0, np.abs(margin), 0.0)
    share = np.full(bets.height, 0.5)
    for name, market in MARKETS.items():
        if (own := market.winners / len(market.names)) != 0.5:
            share[(bets["market"] == name).to_numpy()] = own
    np.subtract(1.0, share, out=share, where=(bets["side"] == "lay").to_numpy())
    spread = dot(margin, share * record.payout - record.liability - gain)
    lasting = np.minimum(margin / _BLUNT, 1.0) ** 2
    picked = dot(lasting * stake, bets["market_edge"].fill_null(0.0).to_numpy())
    return float((abs(spread) + max(_BLUNTNESS * dot(margin, stake), picked)) / stake.sum())


# Wallace's (1959) approximation to Student's t, and its inverse, spare a run the import of scipy.
def _student_tail(t: float, freedom: float) -> float:
    z = math.sqrt(freedom * math.log1p(t * t / freedom)) * (8 * freedom + 1) / (8 * freedom + 3)
    return math.erfc(math.copysign(z, t) / math.sqrt(2)) / 2


def _student_975(freedom: float) -> float:
    z = NormalDist().inv_cdf(0.975) * (8 * freedom + 3) / (8 * freedom + 1)
    return math.sqrt(freedom * math.expm1(z * z / freedom))
