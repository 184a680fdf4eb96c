"""Names each match's season: as its source does, or else from the breaks in the schedule."""

import datetime as dt
import re

import polars as pl

from overround.data.leagues import DIVISIONS
from overround.scenario.spans import season_name, season_year

_BREAK = dt.timedelta(days=25)
# A break that ends this long after the first round is a summer. 2019/20 resumed a little sooner.
_SEASON = dt.timedelta(days=330)


def name_seasons(matches: pl.DataFrame) -> pl.DataFrame:
    """Give each match its `season`. The matches are in order of kick-off."""
    labels = (
        matches.group_by("file", "season").agg(year=pl.col("date").median().dt.year()).drop_nulls()
    )
    names = {(file, text): _tidy(text, year) for file, text, year in labels.rows()}
    # A label such as 2021 can only be told from 20/21 by the file's other labels.
    unclear = [file for (file, _), name in names.items() if name is None]
    tidied = {text: name for (_, text), name in names.items() if name}
    season = pl.when(~pl.col("file").is_in(unclear)).then(pl.col("season").replace(tidied))
    matches = matches.with_columns(season=season)
    if not matches["season"].has_nulls():
        return matches
    unnamed = matches.filter(pl.col("season").is_null())
    found = pl.concat(_infer(league) for league in unnamed.partition_by("league"))
    return matches.update(found, on="match")


def running_seasons(past: pl.DataFrame, fixtures: pl.DataFrame) -> pl.DataFrame:
    """The fixtures, each in its league's latest season or, after a summer, in a new one."""
    columns = ("match", "league", "date", "home", "away")
    seasons: dict[int, str] = {}
    for (league,), listed in fixtures.group_by("league"):
        own = past.filter(league=league)
        before = own.filter(pl.col("date") <= listed["date"].min())
        running = (before if before.height else own[:1])["season"][-1]
        played = own.filter(season=running)
        both = pl.concat([played.select(columns), listed.select(columns)]).sort("date")
        found = dict(_infer(both).rows())
        latest = found[played["match"][-1]]
        seasons |= {m: running if found[m] == latest else found[m] for m in listed["match"]}
    return fixtures.with_columns(
        season=pl.col("match").replace_strict(seasons, default=None, return_dtype=pl.String)
    )


def _tidy(text: str, played_in: int) -> str | None:
    """A season's label in our form, or None if it does not name the year of its matches."""
    text = text.removesuffix(".0")
    century = str(played_in - 1 if text.startswith("99") else played_in)[:2]
    try:
        year = season_year(century + text if re.fullmatch(r"\d\d\D\d\d", text) else text)
    except ValueError:
        return None
    if abs(year - played_in) > 1:
        return None
    return text if text == str(year) else season_name(year)


def _infer(league: pl.DataFrame) -> pl.DataFrame:
    """A break ends the season if new teams follow it or a year is nearly up; others are winters."""
    spells = league.group_by(
        (pl.col("date").diff() >= _BREAK).fill_null(False).cum_sum().alias("spell"),
        maintain_order=True,
    ).agg(
        first=pl.col("date").min(),
        last=pl.col("date").max(),
        teams=pl.col("home").append(pl.col("away")).unique(),
        size=pl.len(),
    )
    seasons: list[tuple[dt.date, dt.date, set[str], int]] = []
    for _, first, last, teams, size in spells.rows():
        if seasons and first - seasons[-1][0] < _SEASON and set(teams) <= seasons[-1][2]:
            start, _, known, count = seasons.pop()
            seasons.append((start, last, known, count + size))
        else:
            seasons.append((first, last, set(teams), size))
    autumn_start = league["league"][0] in DIVISIONS or any(_spans_winter(*s[:2]) for s in seasons)
    names = [
        name
        for first, last, _, size in seasons
        for name in [_name(first, last, autumn_start)] * size
    ]
    return league.select("match", season=pl.Series(names))


def _spans_winter(first: dt.date, last: dt.date) -> bool:
    return first.month >= 7 or (last.year > first.year and last.month > 2)


def _name(first: dt.date, last: dt.date, autumn_start: bool) -> str:
    if _spans_winter(first, last):
        return season_name(first.year)
    # A file may begin with the second half of a season.
    return season_name(first.year - 1) if autumn_start and last.month < 9 else str(first.year)
