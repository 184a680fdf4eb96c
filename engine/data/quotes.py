"""Keeps quotes in the one order that every lookup relies on.

A series is one bookmaker's quotes on one side of one market. Each series lies together, in order
of match and then of time, so finding it reads a few rows and using it copies none.
"""

from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from overround.arrays import Flags, Ints, frozen
from overround.compiled import kernel
from overround.data.tables import KICKOFF
from overround.markets.catalogue import SIDES

_MOST_CODES = 256  # of a market, in one byte


class Series(NamedTuple):
    bookmaker: str
    market: str
    side: str = "back"


def find_series(quotes: pl.DataFrame) -> dict[Series, slice]:
    """The rows of each series."""
    labels = quotes[list(Series._fields)]
    bookmaker, market, side = (each.to_physical().to_numpy() for each in labels)

    def differs_from(first: int) -> Callable[[int], bool]:
        own = bookmaker[first], market[first], side[first]
        return lambda row: (bookmaker[row], market[row], side[row]) != own

    found, start = {}, 0
    while start < quotes.height:
        stop = bisect_left(range(quotes.height), True, start, key=differs_from(start))
        found[Series(*labels.row(start))], start = slice(start, stop), stop
    return found


def stamp_quotes(quotes: pl.DataFrame, matches: pl.DataFrame) -> pl.DataFrame:
    """Give the early and closing quotes that have no time their match's."""
    if not quotes["known_at"].has_nulls():
        return quotes
    times = matches.select("early_at", KICKOFF).select(pl.all().dt.truncate("1s"))
    by_timing = np.concatenate([each.to_physical().to_numpy() for each in times])
    closing = (quotes["timing"] == "closing").to_numpy()
    own = by_timing.take(quotes["match"].to_numpy() + closing * np.uint32(matches.height))
    stamped = pl.Series("known_at", own.view("datetime64[us]"))
    if quotes["known_at"].count():
        stamped = quotes["known_at"].fill_null(stamped)
    return quotes.with_columns(stamped)


def sort_quotes(quotes: pl.DataFrame, kept: Flags | None = None) -> pl.DataFrame:
    """The `kept` quotes, in order. All have their times. Any further columns come along."""
    if kept is not None and not kept.any():
        quotes = quotes.clear()
    if quotes.is_empty():
        return quotes
    filled = quotes.drop(each.name for each in quotes if not each.count())
    ordered = filled[pl.Series(order_quotes(quotes, kept))].rechunk()
    return ordered.match_to_schema(quotes.schema, missing_columns="insert")


def order_quotes(quotes: pl.DataFrame, kept: Flags | None = None) -> np.ndarray:
    """The rows of the `kept` quotes, of which there are some, in order."""
    names = quotes["bookmaker"].unique().sort()
    rank = np.zeros(int(names.to_physical().to_numpy().max()) + 1, np.uint32)
    rank[names.to_physical().to_numpy()] = np.arange(len(names))
    bookmaker, market, side, match, known_at = (
        frozen(quotes[name].to_physical()) for name in (*Series._fields, "match", "known_at")
    )
    series = _number_series(rank, bookmaker, market, side, _MOST_CODES, len(SIDES))
    series.flags.writeable = False
    rows = np.arange(quotes.height, dtype=np.uint32)
    rows = rows if kept is None or kept.all() else rows[kept]
    rows = sorted_by(series, sorted_by(match, rows))
    if not _is_in_time(rows, series, match, known_at):
        rows = rows[pl.Series(known_at.take(rows)).arg_sort().to_numpy()]
        rows = sorted_by(series, sorted_by(match, rows))
    return rows


@kernel
def sorted_by(keys: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`rows` in order of their small `keys`, by a counting sort, which keeps ties in order."""
    most = 0
    for key in keys:
        most = max(most, key)
    starts = np.zeros(most + 2, np.int64)
    for row in rows:
        starts[keys[row] + 1] += 1
    for key in range(1, len(starts)):
        starts[key] += starts[key - 1]
    ordered = np.empty(len(rows), np.uint32)
    for row in rows:
        ordered[starts[keys[row]]] = row
        starts[keys[row]] += 1
    return ordered


@kernel
def _number_series(
    rank: np.ndarray, bookmaker: Ints, market: Ints, side: Ints, markets: int, sides: int
) -> np.ndarray:
    series = np.empty(len(bookmaker), np.uint32)
    for row in range(len(series)):
        series[row] = (rank[bookmaker[row]] * markets + market[row]) * sides + side[row]
    return series


@kernel
def _is_in_time(rows: np.ndarray, series: np.ndarray, match: Ints, known_at: Ints) -> bool:
    for place in range(1, len(rows)):
        row, before = rows[place], rows[place - 1]
        together = series[row] == series[before] and match[row] == match[before]
        if together and known_at[row] < known_at[before]:
            return False
    return True
