"""Turns one sheet's cells into rows of matches, still as text, and the books on each row."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from overround.arrays import Floats
from overround.data.reading.cells import column_name, is_american, read_numbers, read_odds
from overround.data.reading.dates import marked_utc
from overround.data.reading.delimited import Section
from overround.data.reading.headers import LABELS, NUMBERS, name_columns, require
from overround.data.reading.layout import Layout
from overround.data.reading.price_headers import BookColumns, find_books, is_price
from overround.data.tables import GOAL_NAMES, MATCHES, ODDS
from overround.errors import InputError

_SCORE = r"^\s*(\d+)\s*[-–—:]\s*(\d+)\b[^-–—:/]*(?:\(.*\))?\s*$"
_EXTRA_TIME = r"(?i)(\d|\b)(a\.?)?e\.?t\b|extra"
_MOST_GOALS = 99
_TAKEN = {*MATCHES, "row", "first", "overhang", "day_first", "unreadable"}


class MatchFile(NamedTuple):
    """A file, and the league and season where its address gives them."""

    path: Path
    league: str | None = None
    season: str | None = None


class Parsed(NamedTuple):
    """Constants and numbers join the rows once for all sheets, as small frames are slow to make."""

    rows: pl.DataFrame
    constants: Mapping[str, object]
    numbers: Mapping[str, np.ndarray]
    extras: list[str]
    books: list[BookColumns]
    quotes: dict[str, np.ndarray]
    defects: list[tuple[str, int, str, str, str, None]]


def parse_section(section: Section, file: MatchFile, layout: Layout | None) -> Parsed:
    """Without a `layout` the sheet is a publisher's, whose other columns are not wanted."""
    (sheet, cells, lines), height = section.sheet, len(section.overhang)
    headers, mapping = cells.columns, layout.columns if layout else {}
    names = name_columns(headers, mapping, sheet) if mapping else dict(_names(tuple(headers)))
    goals = GOAL_NAMES if names.keys() & GOAL_NAMES else ()
    require(("date", "home", "away", *goals), names, headers, sheet, settable=layout is not None)

    # Results under new/ have closing prices whatever their headers; its fixture list does not.
    closing_only = {"Country", "League", "Season", "HG", "Res"} <= set(headers)
    timing = "closing" if closing_only else layout.prices if layout else "early"
    books = _books(tuple(names), timing)
    priced = dict.fromkeys(name for book in books for name in book.columns)
    for name in map(column_name, mapping):
        if is_price(name) and name not in priced:
            raise InputError(
                f"columns.{name}: {sheet} lacks the rest of that book. Name a column for each "
                "selection of the market, and handicap_line or totals_line if it has a line."
            )

    if "score" in names and not goals:
        score = cells[names["score"]]
        for line in lines.filter(score.str.contains(_EXTRA_TIME))[:1]:
            raise InputError(
                f"{sheet}, line {line}: the score is after extra time, and bets are settled on 90 "
                "minutes. Write the score as it stood then."
            )
        parts = (score.str.extract(_SCORE, n).fill_null(score) for n in (1, 2))
        cells = cells.with_columns(p.alias(n) for n, p in zip(GOAL_NAMES, parts, strict=True))
        names |= dict(zip(GOAL_NAMES, GOAL_NAMES, strict=True))
    statistics = [name for name in NUMBERS if name in names]
    numeric = [*statistics, *priced]
    values, unreadable = np.empty((0, height)), np.empty((0, height), bool)
    if numeric:
        values, unreadable = read_numbers(cells, [names[name] for name in numeric])

    counts = values[: len(statistics)]
    wrong = unreadable[: len(statistics)] | (counts < 0)
    if "home_goals" in names:
        wrong[:2] |= (counts[:2] % 1 > 0) | (counts[:2] > _MOST_GOALS)
    counts[wrong] = np.nan
    defects = [
        (sheet, lines[row], "value", "not a count", f"{header} {cells[row, header]}", None)
        for column, row in np.argwhere(wrong).tolist()
        for header in [names[numeric[column]]]
    ]

    index = {name: i for i, name in enumerate(numeric)}
    odds = np.full((len(ODDS), len(books), height), np.nan)
    handicaps = np.empty((len(books), height))
    for i, book in enumerate(books):
        columns = [index[name] for name in book.prices]
        prices: Floats = values[columns]
        if unreadable[columns].any() or (layout and is_american(prices)):
            prices = read_odds(cells, [names[name] for name in book.prices])
        odds[: len(columns), i] = prices
        handicaps[i] = values[index[book.line]] if isinstance(book.line, str) else book.line
    row, book_index = np.nonzero(~np.isnan(odds).all(axis=0).T)
    quotes: dict[str, np.ndarray] = {"match": row.astype(np.uint32), "book": book_index}
    filled = book_index * height + row
    quotes |= {
        n: each.take(filled) for n, each in zip(("line", *ODDS), (handicaps, *odds), strict=True)
    }

    spare = [n for n in names if n not in index and n not in LABELS] if layout else []
    extras = {f"{name}_column" if name in _TAKEN else name: names[name] for name in spare}
    # Football-Data.co.uk's own layouts always have the day first.
    usual = "Div" in headers or {"Country", "League", "Home"} <= set(headers)
    given = {"file": sheet, "league": file.league, "season": file.season, "day_first": usual}
    texts = {name: names[name] for name in LABELS if name in names and not given.get(name)}
    rows = pl.DataFrame(
        [
            lines,
            *(marked_utc(cells.get_column(header)).alias(name) for name, header in texts.items()),
            *(cells.get_column(header).alias(name) for name, header in extras.items()),
        ]
    )
    numbers = dict(zip(statistics, counts, strict=True)) | {"overhang": section.overhang}
    return Parsed(rows, given, numbers, list(extras), books, quotes, defects)


@lru_cache(256)
def _names(headers: tuple[str, ...]) -> Mapping[str, str]:
    return name_columns(headers, {}, "")


_books = lru_cache(256)(find_books)
