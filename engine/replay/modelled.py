"""The offers under a model's probabilities."""

from collections.abc import Sequence

import numpy as np

from overround.arrays import Floats, Ints, Records
from overround.compiled import kernel
from overround.data.books import Books
from overround.errors import InputError, listing
from overround.forecast.scored import break_even
from overround.forecast.walk import Forecasts
from overround.markets.catalogue import LAY, MARKETS, Market
from overround.markets.distribution import ScoreDistribution
from overround.replay.offer_table import OfferTable
from overround.replay.pricing import apply_forecasts, appraise
from overround.sports import Sport


def modelled_offers(
    table: OfferTable, forecasts: Forecasts, repeat: int, row_of: Ints | None = None
) -> Records:
    """The probabilities are NaN where it has none.

    `row_of` gives each decision's row of the forecasts, where that is not just its match's.
    """
    markets, count = table.betting.markets, forecasts.probabilities.shape[1]
    sources = {name: forecasts.distribution(name, repeat) for name in markets}
    if not forecasts.prices_any(markets):
        raise InputError(cannot_price(markets, table.sport))
    rates = np.full((count, 3), np.nan) if forecasts.rates is None else forecasts.rates[repeat]
    offers = table.offers.take(np.arange(len(table.offers)))  # `copy` goes field by field
    rows = offers["match"].astype(np.int64) if row_of is None else row_of[table.details["decision"]]
    for name, source in sources.items():
        market = MARKETS[name]
        distribution, line = source or (_unknown(market, count), np.nan)
        view = distribution.on(market, offers["line"])
        apply_forecasts(offers, rows, market.code, market.places, line, view, rates)
        if name in forecasts.books:
            _apply_books(offers, table.offers, rows, market, forecasts.books[name])
    return offers


def cannot_price(markets: Sequence[str], sport: Sport) -> str:
    if not sport.on_goals:
        could = (
            "Handicaps and totals on the score are priced by market-ratings and "
            "performance-ratings, and any market by a file"
        )
    elif all(MARKETS[name].on_goals for name in markets):
        could = (
            "A goal model, such as dixon-coles or implied, prices every market on goals, a file "
            "the markets and lines that it lists, and any other only its `target`: 1x2 (with "
            "draw-no-bet and double-chance), totals at 2.5, or btts"
        )
    else:
        could = (
            "Statistics other than goals are priced by implied, negative-binomial, "
            "bivariate-poisson, market-ratings, closing-line, performance-ratings, or a file"
        )
    return (
        f"its model cannot price {listing(markets, 6)}. {could}. Change the model, or list the "
        "strategy's own `markets`."
    )


def _unknown(market: Market, rows: int) -> ScoreDistribution:
    return ScoreDistribution(np.zeros((1, 2 * len(market.statistics))), np.full((rows, 1), np.nan))


def _apply_books(offers: Records, fair: Records, rows: Ints, market: Market, books: Books) -> None:
    """A whole book that sums to less than 1 leaves the rest to a push."""
    own = np.flatnonzero(offers["market"] == market.code)
    place = market.places[offers["selection"][own]]
    book = books.find(rows[own], market.line_signs[place] * offers["line"][own])
    own, place, book = (each[book >= 0] for each in (own, place, book))
    push = 1 - books.values.sum(axis=1) / market.winners
    _appraise_at(offers, fair, own, break_even(books.values, market)[book, place], push[book])


@kernel
def _appraise_at(offers: Records, fair: Records, chosen: Ints, even: Floats, push: Floats) -> None:
    """Each offer breaks even at the odds `1 / even`.

    The market's chances of half results stand in for the model's, as does its chance of a push
    unless the model has its own. They scale an edge, but cannot change its sign.
    """
    for index in range(len(chosen)):
        offer, market = offers[chosen[index]], fair[chosen[index]]
        share = 1.0 - even[index] if offer.side == LAY else even[index]
        returned, half_win, half_loss = market.push, market.half_win, market.half_loss
        if np.isnan(returned):
            returned = half_win = half_loss = 0.0
        if push[index] > 1e-9:
            returned = push[index]
        at_stake = 1.0 - returned - (half_win + half_loss) / 2
        if share * at_stake < half_win / 2 or (1.0 - share) * at_stake < half_loss / 2:
            at_stake, half_win, half_loss = 1.0 - returned, 0.0, 0.0
        win, loss = share * at_stake - half_win / 2, (1.0 - share) * at_stake - half_loss / 2
        appraise(offer, (win, half_win, returned, half_loss, loss))
