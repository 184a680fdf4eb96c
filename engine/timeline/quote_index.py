"""Finds one bookmaker's quotes on one market among millions, without reading them all again."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from overround.arrays import Floats, Ints
from overround.compiled import kernel
from overround.data.tables import ODDS, TIMINGS
from overround.markets.catalogue import MARKETS, SIDES


class QuoteIndex:
    def __init__(self, quotes: pl.DataFrame) -> None:
        keys = ("bookmaker", "market", "side", "timing")
        bookmaker, market, side, timing = (quotes[key].to_physical().to_numpy() for key in keys)
        self._shape = (int(bookmaker.max(initial=0)) + 1, len(MARKETS), len(SIDES), len(TIMINGS))
        self._order, self._starts = _group(bookmaker, market, side, timing, self._shape)
        bounds = self._starts[:: np.prod(self._shape[1:])]
        names = quotes["bookmaker"].gather(self._order[bounds[:-1][np.diff(bounds) > 0]])
        self._codes = dict(zip(names, names.to_physical(), strict=True))
        self._match, self._line = quotes["match"].to_numpy(), quotes["line"].to_numpy()
        self._odds = tuple(quotes[name].to_numpy() for name in ODDS)
        self.bookmakers: list[str] = sorted(self._codes)

    def find(self, bookmaker: str, market: str, timings: Sequence[str], side: str) -> Ints:
        """The rows of the quotes, in order of match within each timing."""
        found = [self._order[:0]]
        for timing in timings if bookmaker in self._codes else ():
            codes = (MARKETS[market].code, SIDES.index(side), TIMINGS.index(timing))
            group = np.ravel_multi_index((self._codes[bookmaker], *codes), self._shape)
            found.append(self._order[self._starts[group] : self._starts[group + 1]])
        return np.concatenate(found, dtype=np.int64)

    def read(self, rows: Ints, market: str) -> tuple[Ints, Floats, Floats]:
        """The match, the line and the row of prices of each of these quotes on one market."""
        _, selections, has_line, _ = MARKETS[market]
        return _gather(rows, self._match, self._line, self._odds, len(selections), has_line)


@kernel
def _gather(
    rows: Ints, match: Ints, line: Floats, odds: tuple[Floats, ...], width: int, has_line: bool
) -> tuple[Ints, Floats, Floats]:
    matches, lines = np.empty(len(rows), np.int64), np.empty(len(rows))
    books = np.empty((len(rows), width))
    for index, row in enumerate(rows):
        matches[index], lines[index] = match[row], line[row] if has_line else 0.0
        books[index, 0], books[index, 1] = odds[0][row], odds[1][row]
        if width > 2:
            books[index, 2] = odds[2][row]
    return matches, lines, books


@kernel
def _group(
    bookmaker: Ints, market: Ints, side: Ints, timing: Ints, shape: tuple[int, int, int, int]
) -> tuple[np.ndarray, Ints]:
    """A counting sort: the rows in order of group, and where each group starts."""
    groups = np.empty(len(bookmaker), np.uint32)
    starts = np.zeros(shape[0] * shape[1] * shape[2] * shape[3] + 2, np.int64)
    for row in range(len(groups)):
        group = (bookmaker[row] * shape[1] + market[row]) * shape[2] + side[row]
        groups[row] = group * shape[3] + timing[row]
        starts[groups[row] + 2] += 1
    for group in range(1, len(starts)):
        starts[group] += starts[group - 1]
    order = np.empty(len(groups), np.uint32)
    for row in range(len(groups)):
        order[starts[groups[row] + 1]] = row
        starts[groups[row] + 1] += 1
    return order, starts[:-1]
