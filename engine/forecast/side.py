"""Turns a refit's grids into its probabilities on the markets that a score grid cannot price."""

from collections.abc import Iterable

import numpy as np

from overround.arrays import Floats
from overround.forecast.contract import Forecast, Past
from overround.markets.catalogue import HALF_TIME, MARKETS
from overround.markets.scores import FIRST_HALF_SHARE, by_class
from overround.sports import Sport

_USUAL_GOALS = 200  # the weight of the usual share, as so many goals


def side_markets(markets: Iterable[str], sport: Sport) -> tuple[str, ...]:
    """Those that neither a model's own probabilities nor its grids of goals can price."""
    by_grid = [
        name for name in markets if sport.on_goals and MARKETS[name].statistics == ("goals",)
    ]
    return tuple(sorted(set(markets) - {sport.market, *by_grid}))


def price_side_markets(made: Forecast, past: Past, markets: Iterable[str]) -> dict[str, Floats]:
    """By market, the chance of each of its classes of score. Whole grids are too big to keep."""
    found = {}
    for name in markets:
        market = MARKETS[name]
        points = made.totals if name == "totals" else made.leads
        if market.on_goals and not past.sport.on_goals and points is not None:
            found[name] = points
        elif market.on_goals and made.grids is not None:
            found[name] = by_class(made.grids, market, first_half_share(past))
        elif not market.on_goals and market.statistics[0] in made.counts:
            found[name] = by_class(made.counts[market.statistics[0]], market)
    return found


def first_half_share(past: Past) -> float:
    first = past.bet_on[HALF_TIME].sum(axis=1)
    whole = (past.home_goals + past.away_goals)[~np.isnan(first)].sum()
    return float((np.nansum(first) + FIRST_HALF_SHARE * _USUAL_GOALS) / (whole + _USUAL_GOALS))
