"""Shops among the bookmakers for the prices to bet at."""

from typing import NamedTuple

import numpy as np
import polars as pl

from overround.arrays import Floats, Ints
from overround.environment import Note
from overround.errors import InputError, listing, unknown
from overround.markets.catalogue import BY_RESULT, MARKETS, SIDES
from overround.markets.distribution import fair_odds
from overround.markets.margin import remove_margin
from overround.timeline.prices import Books, PriceHistory, first_of
from overround.timeline.standing import bettable_timings
from overround.timeline.timeline import Timeline


class MarketPrices(NamedTuple):
    """The prices on one side of one market, NaN where there is none, and who quotes each."""

    market: str
    side: str
    books: Books
    seller: Ints


def shop(timeline: Timeline, rows: Ints, lacking: Note) -> list[MarketPrices]:
    """In the catalogue's order, so that the order of a list in the scenario changes nothing.

    `lacking` hears of prices that the scenario asks for and the data does not have.
    """
    if not timeline.prices.quoted:
        lacking(_no_quotes(timeline))
        return []
    _check(timeline)
    betting, tested = timeline.betting, np.zeros(len(timeline), bool)
    tested[rows] = True
    shelves = []
    for market in (name for name in MARKETS if name in betting.markets):
        for side in (name for name in SIDES if name in betting.sides):
            books, seller = _best(timeline.prices, market, side)
            kept = tested[books.match]
            if not kept.any():
                lacking(_no_prices(timeline, rows, market, side))
                continue
            if betting.min_book and side == "back":
                total = (1 / books.values).sum(axis=1) / MARKETS[market].winners
                kept &= ~(total < betting.min_book)
            books, seller = books.only(kept), seller.compress(kept, axis=0)
            if slip := betting.slippage * (1 if side == "lay" else -1):
                books = Books(books.key, books.values + (books.values - 1) * slip)
            shelves.append(MarketPrices(market, side, books, seller))
    if shelves and not any(len(shelf.seller) for shelf in shelves):
        lacking(f"betting.min_book = {betting.min_book} leaves out every book.")
    return shelves


def _best(prices: PriceHistory, market: str, side: str) -> tuple[Books, Ints]:
    """For each selection at each line, the price that pays most after commission."""
    quoted = [_quoted(prices, name, market, side) for name in prices.bookmakers]
    if len(quoted) == 1:
        return quoted[0], np.zeros(quoted[0].values.shape, np.int16)
    key = first_of(quoted).key
    odds = np.full((len(key), len(MARKETS[market].selections)), np.nan)
    seller, most = np.zeros(odds.shape, np.int16), np.zeros(odds.shape)
    for index, commission in enumerate(prices.betting.commissions(prices.bookmakers)):
        price = quoted[index].at(key)
        pays = (1 - commission) * (1 / (price - 1) if side == "lay" else price - 1)
        better = pays > most
        for best, own in ((odds, price), (most, pays), (seller, index)):
            np.copyto(best, own, where=better)
    return Books(key, odds), seller


def _quoted(prices: PriceHistory, bookmaker: str, market: str, side: str) -> Books:
    """A bookmaker's own quotes, and where it has none, the prices that its others imply."""
    betting = prices.betting
    books = prices.books(bookmaker, market, betting.prices, bettable_timings(betting), side)
    if side == "back" and market in BY_RESULT[1:]:
        key, odds = _quoted(prices, bookmaker, "1x2", side)
        return first_of([books, Books(key, _from_result(market, odds))])
    if side == "lay" and betting.lay_spread is not None:
        return first_of(
            [books, _to_lay(prices, market, _quoted(prices, bookmaker, market, "back"))]
        )
    return books


def _to_lay(prices: PriceHistory, market: str, backs: Books) -> Books:
    """Prices `lay_spread` above those to back, but not under any margin-free one.

    Under the bookmaker's own, laying would collect its margin. Under the reference's, it would
    collect the bookmaker's errors, which no exchange repeats.
    """
    (code, selections, _, winners), betting, odds = MARKETS[market], prices.betting, backs.values
    if winners == 1:
        own = 1 / remove_margin(odds, betting.margin)
    else:
        own = odds * (1 / odds).sum(axis=1, keepdims=True) / winners
    distribution = prices.distribution(market, betting.prices, backs)
    # A hair above, so that no rounding error passes for an edge.
    floor = fair_odds(distribution, code, np.array(selections), backs.line) * (1 + 1e-12)
    asked = np.maximum(odds * (1 + (betting.lay_spread or 0.0)), own)
    return Books(backs.key, np.where(floor > asked, floor, asked))


def _from_result(market: str, odds: Floats) -> Floats:
    """The prices that anyone gets by splitting a stake between two results."""
    if market == "draw-no-bet":
        made = odds[:, [0, 2]] * (1 - 1 / odds[:, [1]])
    else:
        made = 1 / (1 / odds[:, [0, 0, 1]] + 1 / odds[:, [1, 2, 2]])
    return np.where(made > 1, made, np.nan)


def _check(timeline: Timeline) -> None:
    prices, betting = timeline.prices, timeline.betting
    if not prices.bookmakers:
        raise InputError(f"betting.bookmaker is missing. Choose from: {', '.join(prices.quoted)}.")
    stated = betting.commission if isinstance(betting.commission, dict) else {}
    unrated = [name for name in prices.bookmakers if "exchange" in name and name not in stated]
    for name in stated:
        if name not in prices.quoted:
            raise InputError(f"betting.commission: {unknown('bookmaker', name, prices.quoted)}")
        if unrated and name not in prices.bookmakers:
            raise InputError(
                f"betting.commission has a rate for {name}, which is not bet with, and none for "
                f"{listing(unrated)}, which is. Give that one's rate."
            )
    timings = bettable_timings(betting)
    if betting.prices not in timings and not (timings and timeline.data.quotes["known_at"].count()):
        fault = "older than its information" if timings else "that are not yet known"
        raise InputError(
            f"betting.decide = {betting.decision!r} would bet at {betting.prices} prices, {fault}, "
            "which is look-ahead. Leave `decide` out, or change `prices`."
        )


def _no_quotes(timeline: Timeline) -> str:
    if broken := timeline.data.defects.filter(what="book").height:
        hint = f"All {broken:,} of its books are broken: `backtest data check` says why."
    else:
        hint = (
            "If it has them under other headers, name them with "
            'columns = { home_odds = "...", draw_odds = "...", away_odds = "..." }.'
        )
    return f"the data has no prices, so strategies cannot bet. {hint}"


def _no_prices(timeline: Timeline, rows: Ints, market: str, side: str) -> str:
    betting, names = timeline.betting, listing(timeline.prices.bookmakers)
    if side == "lay" and betting.lay_spread is None:
        return (
            f"betting.sides: the matches have no {market} prices to lay from {names}. "
            "To lay above their prices to back, state betting.lay_spread, such as 0.02."
        )
    quotes = timeline.data.quotes.filter(
        pl.col("match").is_in(rows.tolist()),
        pl.col("market").is_in([market, "1x2"] if market in BY_RESULT else [market]),
        pl.col("side").is_in([side, "back"]),
    )
    offered = [
        f"{timing} prices from {listing(sorted(group['bookmaker'].unique()), 20)}"
        for (timing,), group in sorted(quotes.partition_by("timing", as_dict=True).items())
    ]
    return (
        f"betting: the matches have no {betting.prices} prices from {names} on {market}. "
        f"They have {'; and '.join(offered) or f'none to {side} on that market'}."
    )
