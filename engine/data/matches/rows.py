"""Turns one sheet's cells into rows of matches, and the numbers of the books on each row."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

from overround.arrays import Flags, Floats
from overround.data.matches.books import Prices, read_prices
from overround.data.matches.teams import split_teams
from overround.data.reading.cells import column_name, read_numbers, refuse_other_odds
from overround.data.reading.dates import marked_utc
from overround.data.reading.delimited import Sheet
from overround.data.reading.headers import (
    LABELS,
    NUMBERS,
    both_teams,
    in_sports_words,
    name_columns,
    require,
)
from overround.data.reading.layout import Layout
from overround.data.reading.price_headers import BookColumns, find_books, is_price, says_opening
from overround.data.tables import GOAL_NAMES, MATCHES, SIDE_NAMES, list_defects
from overround.errors import InputError
from overround.markets.plugin import own_markets
from overround.sports import FOOTBALL, Sport

_MOST_GOALS = 999  # in any sport. Each has its own limit too.
# The names that reading needs for itself. A user's column with one of them gets another.
_TAKEN = {
    *(*MATCHES, "row", "first", "overhang", "day_first", "unreadable", "fault", "ending", "mark"),
    *("has_goals", "went_on", "retired_after", "mid_set", "time_assumed"),
}


class Parsed(NamedTuple):
    """`rows` have their statistics as numbers, and their labels and `extras` still as text."""

    rows: pl.DataFrame
    extras: list[str]
    prices: Prices
    defects: list[pl.DataFrame]
    opening: dict[str, str]  # the file, for each bookmaker whose headers say opening


def parse_sheet(sheet: Sheet, layout: Layout | None) -> Parsed:
    """Read a sheet of matches. With no `layout` it is a publisher's, and has no extra columns.

    A label among the sheet's `places`, such as the league, overrules its own.
    """
    cells, places = sheet
    headers = cells.columns
    names = name_columns(headers, layout.columns if layout else {}, sheet.file)
    sport = layout.sport_facts if layout else FOOTBALL
    names = in_sports_words(names, sport, layout.columns if layout else ())
    if both := both_teams(names):
        teams = split_teams(cells[names[both]]).select(pl.all().name.prefix(f"{names[both]} "))
        cells = cells.hstack(teams)
        names |= dict(zip(SIDE_NAMES, teams.columns, strict=True))
    goals = GOAL_NAMES if names.keys() & GOAL_NAMES else ()
    needed = ("date", "home", "away", *goals)
    wished = () if "score" in names else GOAL_NAMES
    require(needed, names, headers, sheet.file, settable=layout is not None, wished=wished)

    books = _books(sheet, tuple(names), layout, sport)
    statistics = [name for name in NUMBERS if name in names]
    counts, wrong = _counts(cells, statistics, names)
    defects = [
        list_defects(
            places.with_columns(cell=cells.get_column(names[name])).filter(flags),
            "value",
            "not a count",
            pl.lit(f"{names[name]} ") + pl.col("cell"),
        )
        for name, flags in zip(statistics, wrong, strict=True)
        if flags.any()
    ]

    used = {*LABELS, *statistics, *(name for book in books for name in book.columns)}
    spare = [name for name in names if name not in used] if layout else []
    extras = {f"{name}_column" if name in _TAKEN else name: names[name] for name in spare}
    labels = {name: names[name] for name in LABELS if name in names and name not in places}
    # Football-Data.co.uk's own layouts always have the day first.
    day_first = "Div" in headers or {"Country", "League", "Home"} <= set(headers)
    rows = places.hstack(
        [
            pl.Series("day_first", np.full(cells.height, day_first)),
            pl.Series("has_goals", np.full(cells.height, bool(goals))),
            *(marked_utc(cells.get_column(header)).alias(name) for name, header in labels.items()),
            *(cells.get_column(header).alias(name) for name, header in extras.items()),
            *map(pl.Series, statistics, counts),
        ]
    )
    prices = read_prices(cells, names, books, layout.odds_format if layout else None)
    if layout and not layout.odds_format:
        for own in prices.columns[:, 1:]:
            refuse_other_odds(prices.values[own[own >= 0]], sheet.file)
    early = (book for book in books if layout and book.timing == "early")
    opening = {
        b.bookmaker: sheet.file for b in early if says_opening(b.prices[0], names[b.prices[0]])
    }
    return Parsed(rows, list(extras), prices, defects, opening)


@lru_cache(256)
def _find_books(
    names: tuple[str, ...], timing: str, sport: Sport, _added: object
) -> list[BookColumns]:
    """`find_books`, cached. The users' markets are in the key, as they change what headers mean."""
    return find_books(names, timing, sport)


def _books(
    sheet: Sheet, names: tuple[str, ...], layout: Layout | None, sport: Sport
) -> list[BookColumns]:
    # Results under new/ have closing prices whatever their headers; its fixture list does not.
    closing_only = {"Country", "League", "Season", "HG", "Res"} <= set(sheet.cells.columns)
    usual = layout.prices if layout else "early"
    timing = "closing" if closing_only else usual
    books = _find_books(names, timing, sport, tuple(own_markets().values()))
    for name in map(column_name, layout.columns if layout else ()):
        if is_price(name) and not any(name in book.columns for book in books):
            raise InputError(
                f"columns.{name}: {sheet.file} lacks the rest of that book. Name a column for each "
                "selection of the market, and handicap_line or totals_line if it has a line."
            )
    return books


def _counts(
    cells: pl.DataFrame, statistics: list[str], names: dict[str, str]
) -> tuple[Floats, Flags]:
    """A row for each statistic, goals first, and which of its cells cannot be right."""
    counts, wrong = read_numbers(cells, [names[name] for name in statistics])
    wrong |= counts < 0
    goals = sum(name.endswith(("home_goals", "away_goals", "_90")) for name in statistics)
    wrong[:goals] |= (counts[:goals] > np.floor(counts[:goals])) | (counts[:goals] > _MOST_GOALS)
    counts[wrong] = np.nan
    return counts, wrong
