"""The prices that stand at given moments, and the margin-free probabilities to judge them by."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from overround.arrays import Flags, Floats, Ints
from overround.data.books import Books, first_of, rows_or
from overround.data.broken_prices import BookJudge
from overround.data.gaps import why_no_prices, why_unjoined
from overround.data.quotes import Series
from overround.data.standing import Moments, QuoteIndex
from overround.data.tables import AVERAGE, BEST, CLOSING, EARLY, GOAL_NAMES, Dataset
from overround.errors import InputError, unknown
from overround.markets.catalogue import BY_RESULT, MARKETS, market_name
from overround.markets.distribution import (
    ScoreDistribution,
    line_distribution,
    outcome_distribution,
)
from overround.markets.margin import between_sides, remove_margin
from overround.markets.points import AtLines
from overround.scenario.betting import Betting
from overround.timeline.clock import Clock, read_clock
from overround.timeline.point_lines import PointLines

Timing = Literal["early", "closing"]
_FURTHEST_LINE = 1.0  # from the reference's, at which a Poisson shape is trusted for other counts


class PriceHistory:
    """All the quotes, and whose are bet with and judged by."""

    def __init__(self, data: Dataset, betting: Betting) -> None:
        self.quotes, self.betting, self._matches = data.quotes, betting, data.matches
        self.index = QuoteIndex(data.quotes, data.sport)
        self._point_lines: dict[str, PointLines] = {}
        self.series, self.has_timed = self.index.series, self.index.has_timed
        self.quoted = sorted({each.bookmaker for each in self.series})
        self.laying = {each.bookmaker for each in self.series if each.side == "lay"}
        named = [("bookmaker", name) for name in betting.bookmaker]
        if betting.reference != "auto":
            named.append(("reference", betting.reference))
        for key, name in named:
            if name not in self.quoted:
                dropped = data.defects.filter(what="bookmaker", detail=name)["reason"]
                fault = unknown("bookmaker", name, self.quoted)
                if len(dropped):
                    fault = f"{dropped[0]}. Choose from: {', '.join(self.quoted)}."
                elif not self.quoted:
                    fault = (
                        f"the data has no prices, from {name} or any other. {why_no_prices(data)}"
                    )
                elif unjoined := why_unjoined(data):
                    fault += f" {unjoined}"
                raise InputError(f"betting.{key}: {fault}")

    @property
    def bookmakers(self) -> Sequence[str]:
        """Those bet with, in name order, so that the order of a list settles no tie."""
        if not self.betting.bookmaker and len(self.quoted) == 1:
            return self.quoted
        return sorted(set(self.betting.bookmaker))

    @property
    def references(self) -> Sequence[str]:
        """Whose prices judge a bet: the first of these that has a book."""
        if self.betting.reference != "auto":
            return [self.betting.reference]
        others = self.bookmakers or [name for name in self.quoted if name != BEST]
        return list(dict.fromkeys(["pinnacle", AVERAGE, *others]))

    def point_lines(self, market: str) -> PointLines:
        if market not in self._point_lines:
            clock, match = read_clock(self._matches), np.arange(self._matches.height)
            moments = (
                Moments.of(match, clock.kickoff, CLOSING),
                Moments.of(match, clock.early_at, EARLY),
            )
            fair = first_of([Snapshot(self, each).fair(market) for each in moments])
            scores, highest = self._matches[list(GOAL_NAMES)].to_numpy(), self.index.sport.highest
            self._point_lines[market] = PointLines(
                MARKETS[market], fair, scores, clock.result_at, highest
            )
        return self._point_lines[market]


class ReferenceView(NamedTuple):
    distribution: ScoreDistribution
    reference: Books
    found: Ints  # the reference's book behind each row of the distribution, or -1


def source_of(market: str) -> str:
    """The market whose books judge bets on this one."""
    return "1x2" if market in BY_RESULT else market


class Snapshot:
    """The sound books that stand at each of some moments."""

    def __init__(self, history: PriceHistory, moments: Moments) -> None:
        self.history, self.moments = history, moments
        self._judge = BookJudge(history.index, moments) if history.has_timed else None
        self._books: dict[Series, Books] = {}
        self._reference: dict[str, Books] = {}
        self._fair: dict[str, Books] = {}

    def books(self, bookmaker: str, market: str, side: str = "back") -> Books:
        series = Series(bookmaker, market, side)
        if series not in self._books:
            if series not in self.history.series:
                found = Books.empty(0, len(MARKETS[market].selections))
            elif self._judge:
                books, faults = self._judge.market(market)[series]
                found = books.only(faults == 0)
            else:  # untimed books were judged as they were read
                found = self.history.index.standing(series, self.moments)
            self._books[series] = found
        return self._books[series]

    def outliers(self, bookmaker: str, market: str) -> Ints:
        """The moment of each timed book to back that is left out for not fitting the others."""
        return self._judge.outliers(Series(bookmaker, market)) if self._judge else np.arange(0)

    def average(self, market: str, books: Books) -> Floats:
        """The market's mean prices beside `books`: as the data gives them, or else of all."""
        names = [name for name in self.history.quoted if name != BEST]
        if AVERAGE in names or len(names) < 2:
            name = AVERAGE if AVERAGE in names or not names else names[0]
            return self.books(name, market).at(books.moment, books.line)
        total, count = np.zeros((2, *books.values.shape))
        for name in names:
            prices = self.books(name, market).at(books.moment, books.line)
            np.add(total, prices, out=total, where=prices > 0)
            count += prices > 0
        return np.asarray(total / np.where(count, count, np.nan))

    def fair(self, market: str) -> Books:
        """The reference's margin-free probabilities."""
        if market not in self._fair:
            books = self._reference[market] = first_of(self._references(market))
            margin = self.history.betting.margin
            values = remove_margin(books.values, margin)
            if not MARKETS[market].is_main:
                self._use_both_sides(market, books, values)
            self._fair[market] = books._replace(values=values)
        return self._fair[market]

    def _use_both_sides(self, market: str, books: Books, fair: Floats) -> None:
        """Where a book is an exchange's, its prices to lay show which of its prices are thin."""
        for name in self.history.laying.intersection(self.history.references):
            rows = self.history.series.get(Series(name, market), slice(0, 0))
            lays = self.books(name, market, "lay").at(books.moment, books.line)
            own = (rows.start <= books.quote[:, 0]) & (books.quote[:, 0] < rows.stop)
            own &= ~np.isnan(lays[:, 0])
            fair[own] = between_sides(books.values[own], lays[own])

    def margins(self, market: str) -> Floats:
        """The margin of each of the reference's books by which bets on `market` are judged."""
        self.fair(source := source_of(market))
        return np.asarray(sum(1 / odds for odds in self._reference[source].values.T) - 1)

    def view(self, market: str, moment: Ints, line: Floats) -> ReferenceView:
        """What the reference makes of a market at each moment, even if it lacks the line."""
        fair, has_line = self.fair(source_of(market)), MARKETS[market].has_line
        found = fair.find(moment, line, nearest=has_line)
        values = rows_or(fair.values, found, np.nan)
        if not has_line:
            return ReferenceView(outcome_distribution(source_of(market), values), fair, found)
        lines = rows_or(fair.line, found, 0.0)
        if MARKETS[market].on_goals and not self.history.index.sport.on_goals:
            time, known = self.moments.time.take(moment), self.history.point_lines(market)
            chances = known.chances(time, lines, values[:, 0], line)
            return ReferenceView(AtLines(np.empty((0, 2)), chances), fair, found)
        draw = self.fair(market_name(MARKETS[market].statistics[0], "1x2")).at(moment)[:, 1]
        if not MARKETS[market].on_goals:
            values[abs(lines - line) > _FURTHEST_LINE] = np.nan
        return ReferenceView(line_distribution(market, lines, values[:, 0], draw), fair, found)

    def _references(self, market: str) -> Iterator[Books]:
        for name in self.history.references:
            books = self.books(name, market)
            yield books
            if len(books.moment) == len(self.moments.match) and not MARKETS[market].has_line:
                return


class MatchPrices:
    """The prices for each row of a timeline: `early` at its decision, and at the close.

    A book's `moment` is the row. Closing prices are for scoring, not deciding.
    """

    def __init__(self, history: PriceHistory, match: Ints, clock: Clock, at_kickoff: Flags) -> None:
        self.history, self._at_kickoff = history, at_kickoff
        self.quoted, self.bookmakers = history.quoted, history.bookmakers
        self.early = Snapshot(history, Moments.of(match, clock.decided_at, EARLY))
        self.closing = Snapshot(history, Moments.of(match, clock.kickoff, CLOSING))
        self._latest: dict[str, Books] = {}

    def at(self, moments: Moments) -> Snapshot:
        for own in (self.early, self.closing):
            if all(map(np.array_equal, own.moments, moments)):
                return own
        return Snapshot(self.history, moments)

    def books(self, bookmaker: str, market: str, timing: Timing) -> Books:
        return (self.early if timing == "early" else self.closing).books(bookmaker, market)

    def fair(self, market: str, timing: Timing) -> Books:
        """The reference's margin-free probabilities."""
        return (self.early if timing == "early" else self.closing).fair(market)

    def latest(self, market: str) -> Books:
        """The closing probabilities, else the early ones. For scoring, not deciding."""
        if market not in self._latest:
            self._latest[market] = first_of([self.closing.fair(market), self.early.fair(market)])
        return self._latest[market]

    def known(self, market: str) -> Books:
        """The latest probabilities that each row's own decision may see."""
        if not self._at_kickoff.any():
            return self.early.fair(market)
        closing = self.closing.fair(market)
        return first_of([closing.only(self._at_kickoff[closing.moment]), self.early.fair(market)])
