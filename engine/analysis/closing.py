"""How far closing-line value (CLV) could be from the true edge.

It has two errors. Sampling shrinks as the bets add up. The other never does: the close is known
only with a margin on it, and it is no perfect forecast. So the interval is widened by an allowance,
and the p-value asks whether CLV is above that allowance.
"""

import math
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from overround.analysis.bootstrap import FEWEST_WEEKS
from overround.analysis.luck import Record, dot
from overround.arrays import Floats, Ints
from overround.compiled import kernel
from overround.markets.catalogue import MARKETS

_BLUNTNESS = 0.1  # a close's own error, as a share of its margin: a wide book is a less sure one
_BLUNT = 0.08  # the margin of a reference so soft that an edge over it says nothing
_USUAL_MARGIN = 0.06  # for stored bets that do not say


class _Bets(NamedTuple):
    week: Ints  # from 0
    stake: Floats
    liability: Floats
    payout: Floats
    market_edge: Floats
    closing_edge: Floats
    margin: Floats
    even_chance: Floats  # of winning, were all of its market's selections as likely


def closing_figures(bets: pl.DataFrame, record: Record) -> dict[str, Any]:
    """Of settled bets, of which `record` has the same rows."""
    if not bets["closing_edge"].count():
        return {}
    usual = pl.repeat(_USUAL_MARGIN, bets.height, eager=True)
    prices = (
        bets["market_edge"],
        bets["closing_edge"],
        bets.get_column("closing_margin", default=usual),
    )
    columns = record.stake, record.liability, record.payout, *(each.to_numpy() for each in prices)
    week = record.week - record.week.min()
    gains, stakes = np.zeros((2, week.max() + 1))
    own = _Bets(week, *map(_read_only, (*columns, _even_chances(bets))))
    allowance, seen = _add_up(own, gains, stakes)
    figures = {"clv_allowance": allowance, "clv_seen": seen}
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


@kernel
def _add_up(bets: _Bets, gains: Floats, stakes: Floats) -> tuple[float, float]:
    """Fill in each week's totals. Give the allowance, and the share of stakes that saw the close.

    The margin methods differ by about as much as laying the margin equally on the selections does
    from laying it in proportion, which is most on longshots. And a rule that bets against the
    reference picks its errors, of which a soft one's last to the close.
    """
    staked = seen = spread = blunt = picked = 0.0
    for bet in range(len(bets.week)):
        stake, edge, margin = bets.stake[bet], bets.closing_edge[bet], abs(bets.margin[bet])
        if np.isnan(edge):
            continue
        gains[bets.week[bet]] += stake * edge
        stakes[bets.week[bet]] += stake
        staked += stake
        seen += stake * (edge == bets.market_edge[bet])
        expected = bets.liability[bet] + stake * edge
        spread += margin * (bets.even_chance[bet] * bets.payout[bet] - expected)
        blunt += stake * margin * _BLUNTNESS
        if not np.isnan(bets.market_edge[bet]):
            picked += stake * bets.market_edge[bet] * min(margin / _BLUNT, 1.0) ** 2
    return (abs(spread) + max(blunt, picked)) / staked, seen / staked


def _even_chances(bets: pl.DataFrame) -> Floats:
    chances = np.full(bets.height, 0.5)
    for name in bets["market"].drop_nulls().unique():
        if name not in MARKETS:  # a stored run may have bet on a plug-in
            continue
        market = MARKETS[name]
        own = market.winners / len(market.names)
        if own != 0.5 and (chosen := bets["market"] == name).any():
            chances[chosen.to_numpy()] = own
    if (laid := bets["side"] == "lay").any():
        np.subtract(1.0, chances, out=chances, where=laid.to_numpy())
    return chances


def _read_only(values: Floats) -> Floats:
    """polars lends some columns and copies others, and numba would compile for each mixture."""
    view = np.ascontiguousarray(values, np.float64).view()
    view.flags.writeable = False
    return view


# Wallace's (1959) approximation to Student's t, and its inverse, spare a run the import of scipy.
def _student_tail(t: float, freedom: float) -> float:
    z = math.sqrt(freedom * math.log1p(t * t / freedom)) * (8 * freedom + 1) / (8 * freedom + 3)
    return math.erfc(math.copysign(z, t) / math.sqrt(2)) / 2


def _student_975(freedom: float) -> float:
    z = NormalDist().inv_cdf(0.975) * (8 * freedom + 3) / (8 * freedom + 1)
    return math.sqrt(freedom * math.expm1(z * z / freedom))
