"""Names each match's season: as its source does, or else from the breaks in the schedule."""

import datetime as dt

import polars as pl

from overround.errors import InputError
from overround.scenario.spans import season_name, season_year

_BREAK = dt.timedelta(days=25)
# A break that ends this long after the first round is a summer. 2019/20 resumed a little sooner.
_SEASON = dt.timedelta(days=330)


def name_seasons(matches: pl.DataFrame) -> pl.DataFrame:
    """`matches` are in order of kick-off."""
    names = {text: _tidy(text, matches) for text in matches["season"].drop_nulls().unique()}
    matches = matches.with_columns(pl.col("season").replace(names))
    if not matches["season"].has_nulls():
        return matches
    unnamed = matches.filter(pl.col("season").is_null())
    found = pl.concat(_infer(league) for league in unnamed.partition_by("league"))
    return matches.update(found, on="match")


def _tidy(text: str, matches: pl.DataFrame) -> str:
    try:
        year = season_year(text)
    except ValueError as error:
        file, line = matches.filter(season=text).select("file", "line").row(0)
        raise InputError(f"{file}, line {line}: {error}") from None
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
    names = [name for first, last, _, size in seasons for name in [_name(first, last)] * size]
    return league.select("match", season=pl.Series(names))


def _name(first: dt.date, last: dt.date) -> str:
    if first.month >= 7 or (last.year > first.year and last.month > 2):
        return season_name(first.year)
    return str(first.year)
