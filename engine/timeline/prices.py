"""The prices on offer, and the margin-free probabilities to judge them by."""

import datetime as dt
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
import polars as pl

from overround.arrays import Flags, Floats, Ints
from overround.compiled import kernel
from overround.data.tables import AVERAGE, BEST, Dataset
from overround.errors import InputError, unknown
from overround.markets.catalogue import BY_RESULT, MARKETS
from overround.markets.distribution import (
    ScoreDistribution,
    line_distribution,
    outcome_distribution,
)
from overround.markets.margin import remove_margin
from overround.scenario.betting import Betting
from overround.timeline.clock import Clock
from overround.timeline.quote_index import QuoteIndex
from overround.timeline.standing import Timing, standing

_PINNACLE_STALE = int(dt.datetime(2025, 7, 23, tzinfo=dt.UTC).timestamp())
_LINE_BITS = 8  # room in a key for every quarter line
_LINES = 1 << _LINE_BITS
_NO_KEY = 2**62


class Books(NamedTuple):
    """A row of `values` for each match and line, in order of `key`."""

    key: Ints
    values: Floats

    @property
    def match(self) -> Ints:
        return self.key >> _LINE_BITS

    @property
    def line(self) -> Floats:
        return ((self.key & (_LINES - 1)) - _LINES // 2) / 4

    def at(self, key: Ints) -> Floats:
        """The values at each key; NaN where there is no such book."""
        if np.array_equal(key, self.key):
            return self.values
        return _look_up(self.key, self.values, key)

    def only(self, kept: Flags) -> "Books":
        return self if kept.all() else Books(self.key[kept], self.values.compress(kept, axis=0))

    def nearest(self, key: Ints) -> Ints:
        """For each key, that of the same match's book with the nearest line; else itself."""
        keys = np.concatenate([[-1], self.key, [-1]])
        place = np.searchsorted(self.key, key)
        sides = np.stack([keys[place], keys[place + 1], key])
        gaps = np.where(sides >> _LINE_BITS == key >> _LINE_BITS, abs(sides - key), 2 * _LINES)
        gaps[2] = _LINES
        return np.asarray(np.choose(gaps.argmin(axis=0), sides))


def book_key(match: Ints, line: Floats | float = 0.0) -> Ints:
    key: Ints = match.astype(np.int64) * _LINES + (4 * np.asarray(line) + _LINES // 2).astype(int)
    return key


def first_of(choices: Iterable[Books]) -> Books:
    """For each match and line, the book from the first choice that has one."""
    return reduce(_either, choices)


def _either(first: Books, second: Books) -> Books:
    if not len(first.key) or not len(second.key):
        return first if len(first.key) else second
    return Books(*_merge(first, second))


@kernel
def _merge(first: Books, second: Books) -> tuple[Ints, Floats]:
    most, width = len(first.key) + len(second.key), first.values.shape[1]
    keys, values = np.empty(most, np.int64), np.empty((most, width))
    one = two = count = 0
    while one < len(first.key) or two < len(second.key):
        own = first.key[one] if one < len(first.key) else _NO_KEY
        other = second.key[two] if two < len(second.key) else _NO_KEY
        keys[count] = min(own, other)
        for column in range(width):
            values[count, column] = (
                first.values[one, column] if own <= other else second.values[two, column]
            )
        one, two, count = one + (own <= other), two + (other <= own), count + 1
    return keys[:count], values[:count]


@kernel
def _look_up(keys: Ints, values: Floats, wanted: Ints) -> Floats:
    """Each search starts where the last ended, as keys are nearly always wanted in order."""
    found, place = np.empty((len(wanted), values.shape[1])), 0
    for row in range(len(wanted)):
        if row and wanted[row] < wanted[row - 1]:
            place = 0
        stride = 1
        while stride:
            ahead = place + stride <= len(keys) and keys[place + stride - 1] < wanted[row]
            place, stride = (place + stride, stride * 2) if ahead else (place, stride // 2)
        known = place < len(keys) and keys[place] == wanted[row]
        for column in range(values.shape[1]):
            found[row, column] = values[place, column] if known else np.nan
    return found


class PriceHistory:
    def __init__(self, data: Dataset, clock: Clock, betting: Betting) -> None:
        self._quotes, self._clock, self.betting = QuoteIndex(data.quotes), clock, betting
        self._table = data.quotes
        self._prices: dict[object, Books] = {}
        self._fair: dict[tuple[str, Timing], Books] = {}
        self._reference: dict[tuple[str, Timing], Books] = {}
        self.quoted = self._quotes.bookmakers
        named = [("bookmaker", name) for name in betting.bookmaker]
        if betting.reference != "auto":
            named.append(("reference", betting.reference))
        for key, name in named:
            if name not in self.quoted:
                raise InputError(f"betting.{key}: {unknown('bookmaker', name, self.quoted)}")

    @property
    def bookmakers(self) -> Sequence[str]:
        """Those bet with, in name order, so that the order of a list settles no tie."""
        if not self.betting.bookmaker and len(self.quoted) == 1:
            return self.quoted
        return sorted(set(self.betting.bookmaker))

    def books(
        self,
        bookmaker: str,
        market: str,
        timing: Timing,
        among: Sequence[str] | None = None,
        side: str = "back",
    ) -> Books:
        """One bookmaker's prices, drawn from the quotes whose timing is `among` these."""
        among = tuple(among or (timing, "timed"))
        asked = bookmaker, market, timing, among, side
        if asked not in self._prices:
            rows = self._standing(self._quotes.find(bookmaker, market, among, side), timing)
            match, line, odds = self._quotes.read(rows, market)
            key = book_key(match, line)
            if not np.all(key[1:] > key[:-1]):
                key, first = np.unique(key, return_index=True)
                odds = odds.take(first, axis=0)
            self._prices[asked] = Books(key, odds)
        return self._prices[asked]

    def average(self, market: str, timing: Timing) -> Books:
        """The market's mean prices: as the data gives them, or else of all its bookmakers."""
        names = [name for name in self.quoted if name != BEST]
        if AVERAGE in names or not names:
            return self.books(AVERAGE, market, timing)
        books = [self.books(name, market, timing) for name in names]
        key = first_of(books).key
        return Books(key, np.nanmean([each.at(key) for each in books], axis=0))

    def fair(self, market: str, timing: Timing) -> Books:
        """The reference's margin-free probabilities. Closing ones are for scoring, not deciding."""
        if (market, timing) not in self._fair:
            key, odds = self._reference[market, timing] = first_of(self._references(market, timing))
            self._fair[market, timing] = Books(key, remove_margin(odds, self.betting.margin))
        return self._fair[market, timing]

    def closing_margins(self, market: str) -> Floats:
        """By match, the margin that was taken out of the close which judges bets on `market`."""
        source = "1x2" if market in BY_RESULT else market
        self.fair(source, "closing")
        books, margins = self._reference[source, "closing"], np.zeros(len(self._clock.kickoff))
        margins[books.match] = sum(1 / odds for odds in books.values.T) - 1
        return margins

    def distribution(self, market: str, timing: Timing, books: Books) -> ScoreDistribution:
        """What the reference believes of each of `books`, whether or not it quotes their lines."""
        if not MARKETS[market].has_line:
            source = "1x2" if market in BY_RESULT else market
            return outcome_distribution(source, self.fair(source, timing).at(books.key))
        fair = self.fair(market, timing)
        key = fair.nearest(books.key)
        near = Books(key, fair.at(key))
        draw = self.fair("1x2", timing).at(book_key(books.match))[:, 1]
        return line_distribution(market, near.line, near.values[:, 0], draw)

    def latest(self, market: str) -> Books:
        """The closing probabilities, else the early ones. For scoring, not deciding."""
        return first_of([self.fair(market, "closing"), self.fair(market, "early")])

    def known(self, market: str) -> Books:
        """The latest probabilities that each match's own decision may see."""
        at_kickoff = self.betting.decision == "kickoff"
        return self.latest(market) if at_kickoff else self.fair(market, "early")

    def _standing(self, rows: Ints, timing: Timing) -> Ints:
        clock = self._clock
        if clock.early_at is clock.decided_at and not self._table["known_at"].count():
            return rows
        quotes = self._table[rows].with_columns(row=pl.Series(rows))
        return standing(quotes, timing, clock)["row"].to_numpy()

    def _references(self, market: str, timing: Timing) -> list[Books]:
        if self.betting.reference != "auto":
            return [self.books(self.betting.reference, market, timing)]
        sharp = self.books("pinnacle", market, timing)
        live = self._clock.kickoff[sharp.match] < _PINNACLE_STALE
        others = self.bookmakers or [name for name in self.quoted if name not in (BEST, "pinnacle")]
        return [
            sharp.only(live),
            *(self.books(name, market, timing) for name in dict.fromkeys([AVERAGE, *others])),
        ]
