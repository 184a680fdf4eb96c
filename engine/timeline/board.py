"""The prices on offer, and the margin-free probabilities to judge them by."""

import datetime as dt
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from overround.arrays import Floats, Ints
from overround.data.tables import AVERAGE, BEST, ODDS, Dataset
from overround.errors import InputError, unknown
from overround.markets.catalogue import MARKETS
from overround.markets.margin import remove_margin
from overround.scenario.betting import Betting
from overround.timeline.clock import Clock
from overround.timeline.quote_index import QuoteIndex
from overround.timeline.standing import Timing, standing

_PINNACLE_STALE = int(dt.datetime(2025, 7, 23, tzinfo=dt.UTC).timestamp())
_LINES = 256  # room in a key for every quarter line


class Books(NamedTuple):
    """A row of `values` for each match and line, in order of `key`."""

    key: Ints
    values: Floats

    @property
    def match(self) -> Ints:
        return self.key // _LINES

    @property
    def line(self) -> Floats:
        return (self.key % _LINES - _LINES // 2) / 4

    def at(self, key: Ints) -> Floats:
        """The values at each key; NaN where there is no such book."""
        if np.array_equal(key, self.key):
            return self.values
        if not len(self.key):
            return np.full((len(key), self.values.shape[1]), np.nan)
        place = np.minimum(np.searchsorted(self.key, key), len(self.key) - 1)
        padded = np.vstack([self.values, np.full(self.values.shape[1], np.nan)])
        return padded.take(np.where(self.key[place] == key, place, -1), axis=0)


def book_key(match: Ints, line: Floats | float = 0.0) -> Ints:
    key: Ints = match.astype(np.int64) * _LINES + (4 * np.asarray(line) + _LINES // 2).astype(int)
    return key


def first_of(choices: Iterable[Books]) -> Books:
    """For each match and line, the book from the first choice that has one."""
    keys, values = zip(*choices, strict=True)
    key, first = np.unique(np.concatenate(keys), return_index=True)
    return Books(key, np.concatenate(values).take(first, axis=0))


class Board:
    def __init__(self, data: Dataset, clock: Clock, betting: Betting) -> None:
        self._quotes, self._clock, self.betting = QuoteIndex(data.quotes), clock, betting
        self._fair: dict[tuple[str, Timing], Books] = {}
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

    def prices(
        self, bookmaker: str, market: str, timing: Timing, among: Sequence[str] | None = None
    ) -> Books:
        """One bookmaker's prices to back, drawn from the quotes whose timing is `among` these."""
        quotes = self._quotes.find(bookmaker, market, among or (timing, "timed"), "back")
        quotes = standing(quotes, timing, self._clock)
        odds = quotes.select(ODDS[: len(MARKETS[market].selections)]).to_numpy(order="c")
        books = Books(book_key(quotes["match"].to_numpy(), quotes["line"].to_numpy()), odds)
        return books if np.all(books.key[1:] > books.key[:-1]) else first_of([books])

    def fair(self, market: str, timing: Timing) -> Books:
        """The reference's margin-free probabilities. Closing ones are for scoring, not deciding."""
        if (market, timing) not in self._fair:
            key, odds = first_of(self._references(market, timing))
            self._fair[market, timing] = Books(key, remove_margin(odds, self.betting.margin))
        return self._fair[market, timing]

    def latest(self, market: str) -> Books:
        """The closing probabilities, else the early ones. For scoring, not deciding."""
        return first_of([self.fair(market, "closing"), self.fair(market, "early")])

    def known(self, market: str) -> Books:
        """The latest probabilities that each match's own decision may see."""
        at_kickoff = self.betting.decision == "kickoff"
        return self.latest(market) if at_kickoff else self.fair(market, "early")

    def _references(self, market: str, timing: Timing) -> list[Books]:
        if self.betting.reference != "auto":
            return [self.prices(self.betting.reference, market, timing)]
        sharp = self.prices("pinnacle", market, timing)
        live = self._clock.kickoff[sharp.match] < _PINNACLE_STALE
        others = self.bookmakers or [name for name in self.quoted if name not in (BEST, "pinnacle")]
        return [
            Books(sharp.key[live], sharp.values.compress(live, axis=0)),
            *(self.prices(name, market, timing) for name in dict.fromkeys([AVERAGE, *others])),
        ]
