"""Invents the matches of sports without goals: leagues on points, and knockouts on sets."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from overround.arrays import Floats, Ints
from overround.data.matches.assemble import in_order, numbered
from overround.data.quotes import sort_quotes
from overround.data.sources.simulated_prices import quotes_around
from overround.data.sources.simulated_schedule import kickoffs, round_robin, team_names
from overround.data.tables import SIDE_NAMES, Dataset, Known
from overround.markets.catalogue import MARKETS
from overround.markets.distribution import fair_odds
from overround.markets.points import point_distribution
from overround.scenario.spans import season_name
from overround.sports import Sport

# By sport: each way to score, and how often a side usually does so in a match.
_SCORING = {"american-football": {7: 2.4, 3: 1.6}, "basketball": {1: 105.0}, "points": {1: 28.0}}
_TEAM_SPREAD, _HOME_ADVANTAGE = 0.3, 0.25  # as multiples of the noise in one side's score
_PLAYER_SPREAD, _SURFACE_SPREAD = 0.6, 0.25  # on the log odds of winning a set
_KEPT = 0.997  # of a strength, from one round to the next
_SURFACES, _ROUNDS = ("Hard", "Clay", "Grass"), ("R16", "QF", "SF", "F")
_WEEKS, _RETIRES = 40, 0.03


class _Season(NamedTuple):
    """Matches, with each market's lines and the chances at which its selections break even."""

    matches: pl.DataFrame
    truth: Mapping[str, tuple[Floats, Floats]]


def invent(
    sport: Sport,
    countries: int,
    teams: int,
    years: Sequence[int],
    margin: float,
    noise: float,
    random: np.random.Generator,
) -> Dataset:
    """A league, or a tour of knockouts, for each country. It has no divisions."""
    size, play = (4 * teams, _play_knockouts) if sport.knockout else (teams, _play_league)
    seasons = [
        each._replace(matches=each.matches.with_columns(country=country))
        for country in range(countries)
        for each in play(sport, years, size, random)
    ]
    truth = {
        market: [np.concatenate([each.truth[market][part] for each in seasons]) for part in (0, 1)]
        for market in seasons[0].truth
    }
    rows, names = pl.concat(each.matches for each in seasons), team_names(size * countries)
    labels = {year: str(year) if sport.knockout else season_name(year) for year in years}
    rows = rows.with_row_index("match").with_columns(
        *(names.gather(rows[side] + size * rows["country"]).alias(side) for side in SIDE_NAMES),
        *map(pl.Series, ("true_p_home", "true_p_away"), truth[sport.market][1].T),
        league=pl.format("SIM{}", pl.col("country") + 1),
        country=pl.format("Simulated {}", pl.col("country") + 1),
        tier=pl.lit(0, pl.Int8),
        season=pl.col("year").replace_strict(labels),
        file=pl.lit("simulated"),
        line=pl.col("match"),
    )
    rows = in_order(rows.drop("year"))
    order, matches = rows["match"].to_numpy(), numbered(rows, sport)
    quotes = pl.concat(
        quotes_around(chances[order], lines[order], market, matches, margin, noise, random)
        for market, (lines, chances) in truth.items()
    )
    known: dict[str, Known] = {n: "before" for n in ("surface", "tournament_round") if n in matches}
    return Dataset(matches, sort_quotes(quotes.rechunk()), known=known, simulated=True, sport=sport)


def _play_league(
    sport: Sport, seasons: Sequence[int], teams: int, random: np.random.Generator
) -> Iterator[_Season]:
    schedule = round_robin(teams)
    points, usual = (np.array(each) for each in zip(*_SCORING[sport.name].items(), strict=True))
    noise = np.sqrt(usual @ points**2) / (usual @ points)
    form = random.normal(0, _TEAM_SPREAD, (2, teams))
    for year in seasons:
        edge = np.empty(schedule.shape)
        for turn, sides in enumerate(schedule):
            attack, defence = form = _drifted(form, _TEAM_SPREAD, random)
            edge[turn] = attack[sides] - defence[sides[::-1]] + [[_HOME_ADVANTAGE], [0.0]]
        rates = np.exp(noise * np.hstack(list(edge)))[..., None] * usual
        scores = np.minimum(random.poisson(rates) @ points, sport.highest - 1)
        if not sport.can_tie:  # overtime gives one side a point
            level = np.flatnonzero(scores[0] == scores[1])
            scores[random.integers(0, 2, len(level)), level] += 1
        home, away = np.hstack(list(schedule))
        rounds = np.arange(len(schedule)).repeat(schedule.shape[2])
        kickoff = pl.Series(kickoffs(year, rounds, random))
        matches = pl.DataFrame({"home": home, "away": away}).with_columns(
            year=year,
            date=kickoff.dt.date(),
            time=kickoff.dt.time(),
            home_goals=scores[0] * 1.0,
            away_goals=scores[1] * 1.0,
        )
        yield _Season(matches, _true_books(sport, rates, points))


def _true_books(sport: Sport, rates: Floats, points: Ints) -> dict[str, tuple[Floats, Floats]]:
    """A sum of Poisson counts has a simple Fourier transform, as do the lead and the total."""
    size, middle = 2 * sport.highest + 1, sport.highest
    waves = np.exp(-2j * np.pi * np.outer(points, np.arange(size)) / size) - 1
    home, away = np.exp(rates @ waves)
    leads = np.roll(np.fft.ifft(home * away.conj()).real.clip(0), middle, axis=1)
    totals = np.fft.ifft(home * away).real.clip(0)
    if not sport.can_tie:
        level = (np.fft.ifft(home).real * np.fft.ifft(away).real)[:, :middle]
        totals[:, :-1:2] -= level
        totals[:, 1::2] += level
        leads[:, [middle - 1, middle + 1]] += leads[:, [middle]] / 2
        leads[:, middle] = 0
    means = rates @ points
    lines = {
        "moneyline": np.zeros(len(leads)),
        "handicap": np.round(2 * (means[1] - means[0])) / 2 + 0.0,
        "totals": np.round(2 * means.sum(axis=0)) / 2,
    }
    found = {}
    for name, line in lines.items():
        distribution = point_distribution(MARKETS[name], totals if name == "totals" else leads)
        found[name] = line, 1 / fair_odds(distribution, MARKETS[name], line)
    return found


def _play_knockouts(
    sport: Sport, seasons: Sequence[int], players: int, random: np.random.Generator
) -> Iterator[_Season]:
    """A tournament a week, for sixteen of the players. A match is the best of three sets."""
    strength = random.normal(0, _PLAYER_SPREAD, players)
    liking = random.normal(0, _SURFACE_SPREAD, (len(_SURFACES), players))
    for year in seasons:
        rows = []
        for week in range(_WEEKS):
            strength, surface = _drifted(strength, _PLAYER_SPREAD, random), week % len(_SURFACES)
            left = random.choice(players, 2 ** len(_ROUNDS), replace=False)
            for turn, name in enumerate(_ROUNDS):
                home, away = np.sort(left.reshape(-1, 2)).T
                own = strength + liking[surface]
                chance = 1 / (1 + np.exp(own[away] - own[home]))
                sets = random.random((len(home), 3)) < chance[:, None]
                won, straight = sets.sum(axis=1) >= 2, sets[:, 0] == sets[:, 1]
                left = np.where(won, home, away)
                date = dt.date(year, 1, 8) + dt.timedelta(7 * week + turn)
                matches = zip(home, away, chance, won, straight, strict=True)
                rows += [(date, name, _SURFACES[surface], *each) for each in matches]
        names = ("date", "tournament_round", "surface", "home", "away", "chance", "won", "straight")
        yield _in_sets(pl.DataFrame(dict(zip(names, zip(*rows, strict=True), strict=True))), random)


def _in_sets(rows: pl.DataFrame, random: np.random.Generator) -> _Season:
    """A few losers retire, which changes nobody's chance of going through."""
    retired = pl.Series(random.random(rows.height) < _RETIRES)
    lost, chance = 1.0 - pl.col("straight"), rows["chance"].to_numpy()
    matches = rows.select(
        pl.exclude("chance", "won", "straight"),
        year=pl.col("date").dt.year(),
        time=pl.lit(None, pl.Time),
        home_goals=pl.when(~retired).then(pl.when("won").then(2.0).otherwise(lost)),
        away_goals=pl.when(~retired).then(pl.when("won").then(lost).otherwise(2.0)),
        awarded_home=pl.when(retired).then(pl.col("won") * 1.0),
        awarded_away=pl.when(retired).then(1.0 - pl.col("won")),
        retired_after=pl.when(retired).then(pl.Series(random.integers(0, 2, rows.height) * 1.0)),
    )
    home = chance**2 * (3 - 2 * chance)
    return _Season(matches, {"moneyline": (np.zeros(len(home)), np.column_stack([home, 1 - home]))})


def _drifted(strength: Floats, spread: float, random: np.random.Generator) -> Floats:
    return _KEPT * strength + random.normal(0, spread * np.sqrt(1 - _KEPT**2), strength.shape)
