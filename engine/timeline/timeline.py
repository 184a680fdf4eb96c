"""A dataset laid out in time: the arrays that features, forecasts and the replay work on."""

from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from overround.arrays import Flags, Floats, Ints
from overround.data.tables import SIDE_NAMES, Dataset
from overround.errors import InputError, unknown
from overround.scenario.betting import Betting
from overround.timeline.clock import (
    Clock,
    Events,
    as_datetimes,
    as_decided,
    order_events,
    read_clock,
)
from overround.timeline.prices import Books, PriceHistory, book_key
from overround.workers import CORES


class Ids(NamedTuple):
    """Numbers by match. They count up in order of first appearance, so later data changes none."""

    league: Ints
    country: Ints
    tier: Ints
    season: Ints  # one league's season
    home: Ints
    away: Ints
    teams: int


class Timeline:
    """Holds the future too, so it is for the engine and its built-in parts alone.

    Given `now`, it has no later result or price, and every match yet to kick off is decided then.
    """

    def __init__(
        self, data: Dataset, betting: Betting, now: int | None = None, threads: int = CORES
    ) -> None:
        self.betting, self.threads = betting, threads
        self.clock = read_clock(data.matches, betting.decision)
        if now is not None:
            data, self.clock = _stopped_at(now, data, self.clock)
        data = as_decided(data, self.clock)
        self.data, self.matches = data, data.matches
        self.prices = PriceHistory(data, self.clock, betting)
        self.at_kickoff = betting.decision == "kickoff"
        self.home_goals, self.away_goals = self.column("home_goals"), self.column("away_goals")
        self.played: Flags = ~np.isnan(self.home_goals + self.away_goals)
        self.neutral: Flags = self.matches["neutral"].to_numpy(writable=True)
        self.built: dict[Any, Any] = {}  # features, shared by the models that ask for them

    def __len__(self) -> int:
        return self.matches.height

    def describe(self, match: int) -> str:
        return describe_match(self.matches, match)

    def column(self, name: str) -> Floats:
        """A numeric column, with NaN where it has no value."""
        if name not in self.matches.columns:
            return np.full(len(self), np.nan)
        return self.matches[name].cast(pl.Float64).to_numpy(writable=True)

    def by_match(self, books: Books, line: float = 0.0) -> Floats:
        """A row for every match: its book at `line`, or NaN."""
        return books.at(book_key(np.arange(len(self)), line))

    def statistic(self, name: str, required: bool = True) -> tuple[Floats, Floats]:
        """The home and away values of a statistic."""
        if required and name not in self.data.statistics:
            raise InputError(
                f"the data lacks it: {unknown('statistic', name, self.data.statistics)}"
            )
        return self.column(f"home_{name}"), self.column(f"away_{name}")

    @cached_property
    def events(self) -> Events:
        return order_events(self.clock, self.played)

    @cached_property
    def ids(self) -> Ids:
        matches = self.matches
        sides = pl.concat(matches.select("country", team=side) for side in SIDE_NAMES)
        teams = _numbered(sides[np.arange(2 * len(self)).reshape(2, -1).T.ravel()])
        return Ids(
            league=_numbered(matches.select("league")),
            country=_numbered(matches.select("country")),
            tier=matches["tier"].to_numpy().astype(np.int64),
            season=_numbered(matches.select("league", "season")),
            home=teams[0::2].copy(),
            away=teams[1::2].copy(),
            teams=int(teams.max()) + 1,
        )


def describe_match(matches: pl.DataFrame, match: int) -> str:
    return "{} v {} on {}".format(*matches["home", "away", "date"].row(match))


def _stopped_at(now: int, data: Dataset, clock: Clock) -> tuple[Dataset, Clock]:
    coming = clock.kickoff >= now
    columns = {f"{side}_{name}" for name in data.statistics for side in ("home", "away")}
    results = pl.when(pl.Series(clock.result_at <= now)).then(pl.col(columns - data.known.keys()))
    unclosed = pl.Series(coming).gather(data.quotes["match"]) & (pl.col("timing") == "closing")
    later = (pl.col("known_at") > as_datetimes(np.array([now]))[0]).fill_null(False)
    matches = data.matches.with_columns(results.name.keep())
    data = replace(data, matches=matches, quotes=data.quotes.filter(~unclosed, ~later))
    decided_at = np.where(coming, now, clock.decided_at)
    return data, clock._replace(early_at=np.minimum(clock.early_at, now), decided_at=decided_at)


def _numbered(keys: pl.DataFrame) -> Ints:
    """A number for each distinct row, in order of first appearance."""
    first = keys.with_row_index().select(pl.first("index").over(keys.columns))["index"].to_numpy()
    return np.asarray(np.cumsum(first == np.arange(len(first))).take(first) - 1)
