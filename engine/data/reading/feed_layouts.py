"""Which columns of a feed hold its prices, and what each is a price on.

A feed is a table whose rows say whose a price is, what it is on, or when it stood. It has a price
a row or a book a row. The Odds API's spreadsheets and Betfair's CSVs are known by their headers.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from overround.data.reading.cells import column_name, header_key
from overround.data.reading.headers import LABELS, QUOTE_LABELS, name_columns
from overround.data.reading.layout import Layout
from overround.data.reading.price_headers import find_books, says_opening
from overround.markets.catalogue import MARKETS
from overround.scenario.spans import HOUR
from overround.sports import Sport

_ON_A_BOOK = ("known_at", "bookmaker", "period", "market", "side", "in_play")
# Beside no bookmaker, `timestamp` and `updated_at` are more often the match's and the row's.
_SURE_TIMES = f"{LABELS['known_at']} fetched_at last_update"
# The selection or its column, the price's column and the line's.
_ODDS_API = (
    (("home", "home_odd", "home_point"), ("away", "away_odd", "away_point")),
    (("home", "home_odds", "home_point"), ("away", "away_odds", "away_point")),
    (("label_1", "odd_1", "point_1"), ("label_2", "odd_2", "point_2")),
)
_DRAWS = ("draw_odd", "draw_odds", "odd_draw")
_BETFAIR = re.compile(r"best_(back|lay)_(?:price_)?(kick_off|1_min_prior|60_min_prior)")


class PriceColumn(NamedTuple):
    """A column of prices. What they are on is in the row's `cells`, or is `fixed` by the header."""

    header: str
    cells: Mapping[str, str]
    fixed: Mapping[str, str]
    timing: str
    lead: int | None = None  # the seconds before kick-off at which its early prices stood
    opening: bool = False


class FeedLayout(NamedTuple):
    match: Mapping[str, str]  # the header for each of our names that is about the match
    quote: Mapping[str, str]  # and for each that is about all the prices on a row
    prices: Sequence[PriceColumn]

    @property
    def is_feed(self) -> bool:
        named = self.quote.keys() & {"selection", "known_at", "bookmaker", "period", "market"}
        # In a table of matches, `live` or `suspended` may be about television or players.
        in_play = header_key(self.quote.get("in_play", "")) == "inplay"
        return bool(self.prices and (named or in_play))


def feed_layout(headers: Sequence[str], layout: Layout, file: str) -> FeedLayout:
    is_betfair = {"runnername", "marketname"} <= set(map(header_key, headers))
    by_name = {"selection": "runner_name", "market": "market_name"} if is_betfair else {}
    columns = by_name | {column_name(name): header for name, header in layout.columns.items()}
    names = name_columns(headers, columns, file)
    is_long = is_betfair or {"selection", "price"} <= names.keys()
    if not is_long:
        names = name_columns(headers, _on_a_book(headers, columns) | columns, file)
    quote = {
        name: names[name] for name in (QUOTE_LABELS if is_long else _ON_A_BOOK) if name in names
    }
    timing = "timed" if "known_at" in quote else layout.prices
    if is_long and "price" in names:
        own_lines = is_betfair or names.get("handicap") == "point"
        header, fixed = names["price"], {"whose": "own"} if own_lines else {}
        prices = [PriceColumn(header, {}, fixed, timing, opening=says_opening(header))]
    elif is_long:
        prices = list(_betfair(names))
    else:
        prices = list(_odds_api(names, timing)) or list(_books(names, timing, layout.sport_facts))
    used = {*quote.values(), *(h for each in prices for h in (each.header, *each.cells.values()))}
    return FeedLayout({n: h for n, h in names.items() if h not in used}, quote, prices)


def _on_a_book(headers: Sequence[str], columns: Mapping[str, str]) -> dict[str, str]:
    """The headers that change what all the prices on a row mean."""
    free = set(map(header_key, headers)) - set(map(header_key, columns.values()))

    def first(words: str) -> str | None:
        return next((word for word in words.split() if header_key(word) in free), None)

    found = {name: first(QUOTE_LABELS[name]) for name in _ON_A_BOOK}
    has_date = "date" in columns or first(LABELS["date"].removesuffix("timestamp"))
    if not ((found["bookmaker"] or "bookmaker" in columns) and has_date):
        found["known_at"] = first(_SURE_TIMES)
    return {name: header for name, header in found.items() if header}


def _betfair(names: Mapping[str, str]) -> Iterator[PriceColumn]:
    """Its best prices at the start or a minute before it are closing, and an hour before, early."""
    for name, header in names.items():
        if found := _BETFAIR.fullmatch(name):
            fixed = {"bookmaker": "betfair-exchange", "side": found[1], "whose": "own"}
            early = found[2] == "60_min_prior"
            yield PriceColumn(header, {}, fixed, *(("early", HOUR) if early else ("closing", None)))


def _odds_api(names: Mapping[str, str], timing: str) -> Iterator[PriceColumn]:
    """Two prices and perhaps the draw's, on whichever market the row names."""
    sides = next((s for s in _ODDS_API if all(names.keys() >= set(each[1:]) for each in s)), ())
    if not sides or "market" not in names:
        return
    for selection, price, line in sides:
        cells, fixed = {"handicap": names[line]}, {"whose": "own"}
        if selection.startswith("label") and selection in names:
            cells["selection"] = names[selection]
        else:
            fixed["selection"] = selection
        yield PriceColumn(names[price], cells, fixed, timing)
    for draw in names.keys() & _DRAWS:
        yield PriceColumn(names[draw], {}, {"selection": "draw"}, timing)


def _books(names: Mapping[str, str], plain_timing: str, sport: Sport) -> Iterator[PriceColumn]:
    """The columns of a book a row. They take the row's time, unless marked opening or closing."""
    for book in find_books(tuple(names), plain_timing, sport):
        for selection, name in zip(MARKETS[book.market].names, book.prices, strict=True):
            fixed = {"selection": selection, "market": book.market, "side": book.side}
            fixed |= {"bookmaker": book.bookmaker, "whose": "home"}
            cells = {"handicap": names[book.line]} if isinstance(book.line, str) else {}
            if not cells:
                fixed["handicap"] = str(book.line)
            opening = says_opening(name, names[name])
            timing = (
                plain_timing
                if book.timing == "early" and plain_timing == "timed" and not opening
                else book.timing
            )
            yield PriceColumn(names[name], cells, fixed, timing, opening=opening)
