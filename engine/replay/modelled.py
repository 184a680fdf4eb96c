"""The offers under a model's probabilities."""

from collections.abc import Sequence

import numpy as np

from overround.arrays import Ints, Records
from overround.errors import InputError, listing
from overround.forecast.walk import Forecasts
from overround.markets.catalogue import BY_RESULT, MARKETS
from overround.markets.distribution import outcome_distribution
from overround.markets.grid import grid_distribution, grid_rates
from overround.replay.offer_table import OfferTable
from overround.replay.pricing import apply_forecasts


def modelled_offers(
    table: OfferTable, forecasts: Forecasts, repeat: int, row_of: Ints | None = None
) -> Records:
    """The probabilities are NaN where it has none.

    `row_of` gives each decision's row of the forecasts, where that is not just its match's.
    """
    (asked, line), markets = forecasts.question, table.betting.markets
    own = BY_RESULT if asked == "1x2" else (asked,)
    if forecasts.grids is None and not set(own) & set(markets):
        raise InputError(cannot_price(markets))
    outcomes = outcome_distribution(asked, forecasts.probabilities[repeat], line)
    rates = np.full((len(outcomes.weights), 3), np.nan)
    others = outcomes._replace(weights=np.full_like(outcomes.weights, np.nan))
    if forecasts.grids is not None:
        others = grid_distribution(forecasts.grids[repeat])
        rates = grid_rates(forecasts.grids[repeat])
    offers = table.offers.copy()
    rows = offers["match"].astype(np.int64) if row_of is None else row_of[table.details["decision"]]
    for name in dict.fromkeys(markets):
        distribution, at = (outcomes, line) if name in own else (others, np.nan)
        market = MARKETS[name]
        view = distribution.on(market, offers["line"])
        apply_forecasts(offers, rows, market.code, market.places, at, view, rates)
    return offers


def cannot_price(markets: Sequence[str]) -> str:
    return (
        f"its model cannot price {listing(markets, 6)}. A goal model prices every market, and any "
        "other only its `target`: 1x2 (with draw-no-bet and double-chance), totals at 2.5, or "
        "btts. Change the model, or list the strategy's own `markets`."
    )
