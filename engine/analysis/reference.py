"""Tests whether the reference's close is fit to judge the bets, as CLV takes it to be.

A rule that bets where a bookmaker and the reference differ beats the close whichever of the two is
right, so long as the reference stays as it was. Only results can tell them apart, and every match
that both priced is evidence, whether or not it was bet on.
"""

from collections.abc import Iterator
from statistics import NormalDist

import numpy as np
import polars as pl

from overround.analysis import Figures
from overround.analysis.verdict import LEVEL
from overround.analysis.yardstick import beyond
from overround.arrays import Floats, Ints
from overround.errors import listing
from overround.forecast.targets import Question, outcomes
from overround.markets.catalogue import MARKETS
from overround.markets.margin import remove_margin
from overround.timeline.timeline import Timeline

_FALSE_ALARMS = 0.01  # for all of a strategy's bookmakers together
_FEWEST_MATCHES = 200
_USUAL_SHARE = 0.15  # even a sharp close may gain a little from a soft bookmaker's view


def against_a_poor_reference(
    timeline: Timeline, rows: Ints, bets: pl.DataFrame, figures: Figures
) -> Iterator[str]:
    """A doubt, if only CLV shows an edge and the reference's errors could be all of it."""
    if not (figures["clv_interval"] and figures["clv_p_value"] <= LEVEL / 2 < figures["p_value"]):
        return
    market = MARKETS[timeline.sport.market]
    closed = bets.drop_nulls(["profit", "closing_edge"])
    groups = closed.filter(market=timeline.sport.market).partition_by("bookmaker", as_dict=True)
    overstated, sharper = 0.0, []
    for (bookmaker,), own in groups.items():
        errors = _errors_of_the_close(timeline, bookmaker, rows[-1], _FALSE_ALARMS / len(groups))
        if errors is not None:
            place = own["selection"].cast(pl.Enum(market.names)).to_physical()
            payout = own["liability"] + own["stake"] * (own["net_odds"] - 1)
            sign = np.where(own["side"] == "lay", -1, 1)
            overstated += float((payout * sign * errors[own["match"], place]).sum())
            sharper.append(bookmaker)
    overstated /= float(closed["stake"].sum())
    if sharper and overstated >= figures["clv_interval"][0]:
        yield (
            f"Where the reference's close differs from {listing(sharper)}, results show that the "
            f"close is wrong too often. Its errors may be worth {overstated:.1%} of the CLV of "
            f"{figures['clv']:+.1%}. Choose a sharper `betting.reference`."
        )


def _errors_of_the_close(
    timeline: Timeline, bookmaker: str, last: int, level: float
) -> Floats | None:
    """By match and selection, how much the close overstates a chance, going by this bookmaker.

    The truth is taken to lie some share of the way from the close to the bookmaker's prices. That
    share is estimated from the results up to the match `last`. Returns None if it could be small.
    """
    market, prices = timeline.sport.market, timeline.prices
    close = timeline.by_match(prices.fair(market, "closing"))
    odds = timeline.by_match(prices.books(bookmaker, market, "early"))
    outcome = outcomes(timeline, Question(market))
    usable = (outcome >= 0) & (close > 0).all(axis=1) & (odds > 1).all(axis=1)
    rows = np.flatnonzero(usable[: last + 1])
    if len(rows) < _FEWEST_MATCHES:
        return None
    # The regression takes out what comes only from how each of the two lays on its margin.
    chances = close[rows]
    gaps = beyond(remove_margin(odds[rows], timeline.betting.margin) - chances, chances)
    information = max((gaps**2 / chances).sum(), 1e-9)  # 1 over the variance of the estimate
    share = (gaps / chances)[np.arange(len(rows)), outcome[rows]].sum() / information
    if (share - _USUAL_SHARE) * np.sqrt(information) < NormalDist().inv_cdf(1 - level):
        return None
    errors = np.zeros_like(close)
    errors[rows] = -min(share, 1.0) * gaps
    return errors
