"""A user's files, in proportion to a dataset, for the kinds and commands that read one."""

import datetime as dt
from pathlib import Path
from typing import NamedTuple

import polars as pl

from benchmarks.inputs import result_prices
from overround.data.tables import Dataset

_MATCH = ("date", "home", "away")


class Files(NamedTuple):
    matches: str
    facts: str  # to join: xG, and a rating that is known before the match
    forecasts: str
    adjustments: str
    bets: str
    fixtures: str  # the last day's matches
    last_day: dt.date
    last_match: str


def write_files(data: Dataset, bookmaker: str, folder: Path) -> Files:
    prices = ["home_odds", "draw_odds", "away_odds"]
    played = data.matches.drop_nulls("home_goals")
    rows = played.join(
        result_prices(data, bookmaker, "early", prices), "match", maintain_order="left"
    )
    last_day, chance = rows["date"][-1], 1 / pl.col("home_odds")
    matches = rows.select("league", "time", *_MATCH, "home_goals", "away_goals", *prices)
    tables = (
        matches,
        rows.select(*_MATCH, home_xg=3 * chance, away_xg=3 / pl.col("away_odds"), rating=chance),
        rows.select(*_MATCH, p_home=0.7 * chance, p_draw=0.3, p_away=0.7 * (1 - chance)),
        rows.gather_every(10).select("date", team="home", shift=0.1),
        rows.select(*_MATCH, selection=pl.lit("home"), odds="home_odds", stake=0.001),
        matches.filter(date=last_day).drop("home_goals", "away_goals"),
    )
    paths = [str(folder / f"{name}.csv") for name in Files._fields[: len(tables)]]
    for path, table in zip(paths, tables, strict=True):
        table.write_csv(path, time_format="%H:%M", float_precision=4)
    return Files(*paths, last_day, "{1} v {2} {0}".format(*rows[_MATCH].row(-1)))
