"""Turns prices that stand side by side on a match's row into a quote for each book."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from overround.arrays import Flags, Floats, Ints
from overround.compiled import kernel
from overround.data.reading.cells import OddsFormat, is_american, read_numbers, read_odds
from overround.data.reading.price_headers import BookColumns
from overround.data.tables import ODDS, QUOTES
from overround.workers import in_threads

_LABELS = ("bookmaker", "timing", "market", "side")
_NUMBERS = ("line", *ODDS)


class Prices(NamedTuple):
    """`values` has a row for each of a sheet's columns that its `books` use.

    `columns` says which of those holds each book's line and each of its prices. Where it says -1,
    the number is the one in `fixed`. `priced` marks the books that have any price, by row.
    """

    books: list[BookColumns]
    values: Floats
    columns: Ints
    fixed: Floats
    priced: Flags


def read_prices(
    cells: pl.DataFrame,
    names: Mapping[str, str],
    books: list[BookColumns],
    odds_format: OddsFormat | None,
) -> Prices:
    """`names` give the header of each of the books' columns."""
    used = list(dict.fromkeys(name for book in books for name in book.columns))
    values, unreadable = read_numbers(cells, [names[name] for name in used])
    # Nearly all columns hold plain decimal prices, and need no second look.
    doubtful = np.asarray((unreadable | (values >= 100) | (values <= -100)).any(axis=1))
    columns = np.full((len(books), len(_NUMBERS)), -1)
    fixed = np.full(columns.shape, np.nan)
    priced = np.empty((len(books), cells.height), bool)
    for number, book in enumerate(books):
        own = [used.index(name) for name in book.prices]
        if odds_format or (
            doubtful[own].any() and (unreadable[own].any() or is_american(values[own]))
        ):
            values[own] = read_odds(cells, [names[name] for name in book.prices], odds_format)
        priced[number] = ~np.isnan(values[own]).all(axis=0)
        columns[number, 1 : 1 + len(own)] = own
        if isinstance(book.line, str):
            columns[number, 0] = used.index(book.line)
        else:
            fixed[number, 0] = book.line
    return Prices(books, values, columns, fixed, priced)


def list_quotes(sheets: Sequence[Prices], threads: int) -> pl.DataFrame:
    """Every book with a price. Its `match` is its row's number, counted through the sheets."""
    sizes = [(*each.priced.shape, np.count_nonzero(each.priced)) for each in sheets]
    # Each sheet's first book, row and quote.
    starts = np.cumsum([(0, 0, 0), *sizes], axis=0).tolist()
    count = starts[-1][2]
    owners, numbers = np.empty((2, count), np.uint32), np.empty((len(_NUMBERS), count))

    def write(number: int) -> None:
        _, values, columns, fixed, priced = sheets[number]
        _write(values, columns, fixed, priced, tuple(starts[number]), owners, numbers)

    in_threads(write, range(len(sheets)), threads)
    labels = pl.DataFrame(
        [book[: len(_LABELS)] for each in sheets for book in each.books],
        {name: QUOTES[name] for name in _LABELS},
        orient="row",
    )
    match, book = owners
    found = [pl.Series("match", match), *map(pl.Series, _NUMBERS, numbers)]
    return labels[pl.Series(book)].hstack(found).match_to_schema(QUOTES, missing_columns="insert")


@kernel
def _write(
    values: Floats,
    columns: Ints,
    fixed: Floats,
    priced: Flags,
    start: tuple[int, ...],
    owners: Ints,
    numbers: Floats,
) -> None:
    first_book, first_row, quote = start
    for row in range(values.shape[1]):
        for book in range(len(columns)):
            if not priced[book, row]:
                continue
            for place in range(len(_NUMBERS)):
                column = columns[book, place]
                numbers[place, quote] = fixed[book, place] if column < 0 else values[column, row]
            owners[0, quote], owners[1, quote] = first_row + row, first_book + book
            quote += 1
