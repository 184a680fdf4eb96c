"""`source = "simulated"`: seeded leagues whose true probabilities are known.

Each team has an attack and a defence that drift from round to round. Goals are Poisson, and the
shots, corners and xG follow the same rates. Bookmakers see the true probabilities through noise,
less of it at the close, and add a margin.
"""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from overround.arrays import Floats, Ints
from overround.data.contract import Source
from overround.data.matches.assemble import in_order, numbered
from overround.data.quotes import sort_quotes
from overround.data.sources import simulated_counts as counts
from overround.data.sources.simulated_feed import as_feed
from overround.data.sources.simulated_prices import (
    as_quotes,
    blank_books,
    draw_errors,
    price,
    side_quotes,
)
from overround.data.sources.simulated_schedule import kickoffs, round_robin, team_names
from overround.data.sources.simulated_sports import invent
from overround.data.tables import MATCHES, Dataset
from overround.environment import Environment
from overround.errors import InputError
from overround.markets.catalogue import BY_RESULT, MARKETS
from overround.scenario.betting import MarketName
from overround.scenario.settings import OneOrMore
from overround.scenario.spans import Seasons, season_name
from overround.sports import FOOTBALL, SPORTS
from overround.workers import in_threads

MOST_MATCHES = 5_000_000
_ALWAYS_PRICED = (*BY_RESULT, "moneyline", "totals", "handicap")

_GOAL_LEVEL, _HOME_ADVANTAGE = 0.12, 0.25  # on the log of the scoring rate, as are the next three
_TEAM_SPREAD, _DRIFT, _TIER_GAP = 0.22, 0.015, 0.3
_PERSISTENCE = np.sqrt(1 - (_DRIFT / _TEAM_SPREAD) ** 2)
_BATCH = 2_000  # matches whose score grids fit in the processor's cache


class _Season(NamedTuple):
    """The matches as they were drawn, with their scoring rates and the bookmakers' errors."""

    matches: pl.DataFrame
    rates: Floats
    errors: list[Floats]


class Simulated(Source):
    """Invented leagues with promotion, match statistics and bookmakers.

    Parameters
    ----------
    seasons
        The seasons to invent. There may be 5 million matches in all.
    countries
        The number of countries.
    divisions
        The number of divisions in each country.
    teams
        The number of teams in each division.
    margin
        The margin of the bookmaker `soft`. `sharp` has half as much, and `loose` 1.4 times as much.
    noise
        How far the prices of `soft` stray from the truth. `sharp` has half as much, and `loose` 1.3
        times as much.
    seed
        Decides the matches and the prices. By default, it is the scenario's.
    updates
        Above 0, it gives a timed feed, in which each bookmaker quotes each market this many times
        in the last two days.
    size
        The most that can be staked at each of that feed's quotes.
    markets
        Side markets, or "btts", to price besides any that the scenario bets on. They change no
        other price.

    Examples
    --------
    >>> from overround import sources
    >>> data = sources.Simulated(teams=8, seasons="2018/19..2021/22")
    """

    seasons: Seasons = Field(default=tuple(range(2016, 2025)))
    countries: PositiveInt = 1
    divisions: int = Field(default=2, ge=1, le=10)
    teams: int = Field(default=18, ge=4, le=40, multiple_of=2)
    margin: float = Field(default=0.05, ge=0, le=0.15)
    noise: float = Field(default=0.08, ge=0, le=0.5)
    seed: NonNegativeInt | None = None
    updates: int = Field(0, ge=0, le=10_000)
    size: PositiveFloat | None = None
    markets: OneOrMore[MarketName] = ()

    @model_validator(mode="after")
    def _within_limit(self) -> Self:
        if self._size > MOST_MATCHES:
            raise ValueError(f"that is {self._size:,} matches, and the limit is {MOST_MATCHES:,}.")
        if self._size * self.updates > MOST_MATCHES:
            raise ValueError(f"matches times updates may be {MOST_MATCHES:,} at most.")
        if self.size and not self.updates:
            raise ValueError("size is that of a feed's quotes, so it needs `updates`.")
        return self

    @property
    def _size(self) -> int:
        return len(self.seasons) * self.countries * self.divisions * self.teams * (self.teams - 1)

    def pricing(self, markets: Sequence[str]) -> Self:
        side = (name for name in (*self.markets, *markets) if name not in _ALWAYS_PRICED)
        return self.model_copy(update={"markets": tuple(dict.fromkeys(side))})

    def up_to(self, year: int) -> Self:
        """More seasons would only be invented."""
        return self

    def load(self, environment: Environment, seed: int) -> Dataset:
        seed = seed if self.seed is None else self.seed
        random, side = np.random.default_rng(seed), self.pricing(()).markets
        if not SPORTS[self.sport].on_goals:
            size = self.countries, self.teams, self.seasons
            data = invent(SPORTS[self.sport], *size, self.margin, self.noise, random)
            return replace(data, quotes=self._as_asked(data.quotes, random))
        width = sum(len(MARKETS[name].selections) for name in side)
        if self._size * max(self.updates, 1) * width > 7 * MOST_MATCHES:
            raise InputError(
                "data: that is too many prices to invent. Ask for fewer matches or markets."
            )
        books = blank_books(self._size)
        # One stream of numbers plays the seasons in turn, while threads price those that are over.
        seasons = in_threads(partial(self._price, books), self._play(random), environment.threads)
        matches = numbered(pl.concat(table for table, _ in seasons), FOOTBALL)
        quotes = self._as_asked(as_quotes(books, matches), random)
        if side := tuple(filter(counts.is_simulated, side)):
            rates = np.hstack([own for _, own in seasons])
            more = (self._side_market(name, matches, rates, seed) for name in side)
            quotes = sort_quotes(pl.concat([quotes, *more], rechunk=True))
        return Dataset(matches, quotes, simulated=True)

    def _side_market(
        self, market: str, matches: pl.DataFrame, rates: Floats, seed: int
    ) -> pl.DataFrame:
        """It has its own stream of numbers, so that asking for it changes nothing else."""
        random = np.random.default_rng([seed, zlib.crc32(market.encode())])
        quotes = side_quotes(market, matches, rates, self.margin, self.noise, random)
        return self._as_asked(quotes, random)

    def _as_asked(self, quotes: pl.DataFrame, random: np.random.Generator) -> pl.DataFrame:
        """As they are, or as a feed."""
        if self.updates:
            return as_feed(quotes, self.updates, self.noise, self.size, random)
        return quotes

    def _price(self, books: list[Floats], season: _Season) -> tuple[pl.DataFrame, Floats]:
        """The season's matches and rates in order of kick-off, as its part of `books` is."""
        first, matches = season.matches["match"][0], in_order(season.matches)
        order, truth = matches["match"].to_numpy() - first, []
        for start in range(0, len(order), _BATCH):
            rows = order[start : start + _BATCH]
            own = [each[:, first + start : first + start + len(rows)] for each in books]
            errors = [each.take(rows, axis=1) for each in season.errors]
            truth.append(price(own, season.rates[:, rows], errors, self.margin, self.noise))
        names = ("true_p_home", "true_p_draw", "true_p_away")
        return matches.with_columns(map(pl.Series, names, np.hstack(truth))), season.rates[:, order]

    def _play(self, random: np.random.Generator) -> Iterator[_Season]:
        shape = (self.countries, self.divisions, self.teams)
        members = np.arange(np.prod(shape)).reshape(shape)
        names = team_names(members.size)
        tier = np.indices(shape)[1].ravel()
        level = -_TIER_GAP * tier
        form = random.normal(0, _TEAM_SPREAD, (2, members.size))
        schedule = round_robin(self.teams)
        played = 0
        for year in self.seasons:
            members = random.permuted(members, axis=2)
            home, away = np.moveaxis(members[:, :, schedule], (3, 2), (0, 1))
            rates = np.empty((2, *home.shape))
            for turn, (hosts, guests) in enumerate(zip(home, away, strict=True)):
                form = _PERSISTENCE * form + random.normal(0, _DRIFT, form.shape)
                attack, defence = level + form
                rates[0, turn] = _HOME_ADVANTAGE + attack[hosts] - defence[guests]
                rates[1, turn] = attack[guests] - defence[hosts]
            day, country, tier, _ = np.indices(home.shape).reshape(4, -1)
            home, away = home.ravel(), away.ravel()
            rates = np.exp(_GOAL_LEVEL + rates).reshape(2, -1)
            statistics = _statistics(rates, random)
            kickoff = pl.Series(kickoffs(year, day, random))
            ids = played + np.arange(len(home))
            played += len(home)
            matches = pl.DataFrame(
                {"match": ids, "country": country + 1, "tier": tier, **statistics}
            ).with_columns(
                league=pl.format("SIM{}-{}", "country", pl.col("tier") + 1),
                country=pl.format("Simulated {}", "country"),
                season=pl.lit(season_name(year)),
                date=kickoff.dt.date(),
                time=kickoff.dt.time(),
                home=names.gather(home),
                away=names.gather(away),
                file=pl.lit("simulated"),
                line=pl.col("match"),
            )
            types = {name: dtype for name, dtype in MATCHES.items() if name in matches}
            yield _Season(matches.cast(pl.Schema(types)), rates, draw_errors(len(home), random))
            lead = statistics["home_goals"] - statistics["away_goals"]
            members = _promote(members, home, away, lead)


def _statistics(rates: Floats, random: np.random.Generator) -> dict[str, Floats]:
    goals = random.poisson(rates)
    on_target = goals + random.poisson(counts.mean_of(counts.ON_TARGET_BESIDES_GOALS, rates))
    values = {
        "goals": goals,
        "half_time_goals": random.binomial(goals, counts.FIRST_HALF),
        "shots_on_target": on_target,
        "shots": on_target + random.poisson(counts.mean_of(counts.OFF_TARGET, rates)),
        "corners": random.poisson(counts.mean_of(counts.CORNERS, rates)),
        "fouls": random.poisson(counts.FOULS, rates.shape),
        "yellows": random.poisson(counts.YELLOWS, rates.shape),
        "reds": random.poisson(counts.REDS, rates.shape),
        "xg": np.round(0.25 * goals + 0.75 * random.gamma(5.0, rates / 5.0), 2),
    }
    return {
        f"{side}_{name}": both[index].astype(float)
        for name, both in values.items()
        for index, side in enumerate(("home", "away"))
    }


def _promote(members: Ints, home: Ints, away: Ints, lead: Floats) -> Ints:
    """Swap the bottom of each table with the top of the one below."""
    points = np.zeros(members.size)
    for side, margin in ((home, lead), (away, -lead)):
        np.add.at(points, side, 3 * (margin > 0) + (margin == 0) + margin / 1000)
    tables = np.take_along_axis(members, np.argsort(-points[members], kind="stable"), axis=2)
    movers = max(1, members.shape[2] // 6)
    down, up = tables[:, :-1, -movers:].copy(), tables[:, 1:, :movers].copy()
    tables[:, :-1, -movers:], tables[:, 1:, :movers] = up, down
    return tables


KINDS = {"simulated": Simulated}
