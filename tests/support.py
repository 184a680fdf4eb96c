"""Small invented data, and short ways to run the product on it."""

import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

import overround
from overround.data.load import load_data, read_source
from overround.environment import make_environment
from overround.runs.backtest import backtest
from overround.runs.plan import make_plan
from overround.scenario.betting import Betting
from overround.scenario.scenario import load
from overround.timeline.timeline import Timeline
from overround.timeline.unknown import alter_unknown

HEADER = "Div,Date,Time,HomeTeam,AwayTeam,FTHG,FTAG,B365H,B365D,B365A"
SMALL = {"source": "simulated", "teams": 8, "seasons": "2018/19..2021/22"}
EPL = {"source": "football-data", "leagues": ["E0"], "seasons": "2015/16..2024/25"}


def write(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def match_file(folder, *rows, header=HEADER):
    """The `[data]` table for a file of these rows."""
    return {"source": "file", "path": str(write(folder / "matches.csv", header, *rows))}


def read(table, data=None):
    return load_data(read_source(table, Path.cwd()), make_environment(data), 0)


def books_of(dataset, **which):
    """The quotes that fit, a book a row, with a column of odds for each selection."""
    quotes = dataset.quotes.filter(**which)
    return quotes.pivot("selection", index=["match", "bookmaker", "timing", "line"], values="odds")


def with_swapped(dataset, first, second, where=True):
    """The same data, with two selections' prices on the result swapped in the quotes `where`."""
    swapped = pl.col("selection").replace({first: second, second: first})
    changed = pl.when(where, market="1x2").then(swapped).otherwise("selection")
    return replace(dataset, quotes=dataset.quotes.with_columns(changed))


def timeline_of(table, **betting):
    return Timeline(read(table), Betting(**betting))


@cache
def small_league():
    return read(SMALL)


def small(**tables):
    """A scenario on the small simulated league."""
    betting = {"bookmaker": "soft", **tables.pop("betting", {})}
    return {"data": SMALL, "walk_forward": {"start": "2020-07-01"}, "betting": betting, **tables}


def run(scenario, **options):
    return overround.run(scenario, **{"cache": False, **options})


def run_on(dataset, scenario):
    return backtest(make_plan(*load(scenario)), dataset, make_environment(cache=False))


def with_fixtures(dataset, first, last):
    """The data up to the day `last`, with no result or statistic from the day `first` on."""
    matches = dataset.matches.filter(pl.col("date") <= last)
    results = [f"{side}_{name}" for name in dataset.statistics for side in ("home", "away")]
    played = pl.col("date") < first
    matches = matches.with_columns(pl.when(played).then(pl.col(results)).name.keep())
    quotes = dataset.quotes.filter(pl.col("match") < matches.height)
    return replace(dataset, matches=matches, quotes=quotes)


def alter_future(dataset, time, seed=0):
    """The same data, but for all that an early decision at `time` does not know."""
    return alter_unknown(dataset, Betting(), int(np.datetime64(time, "s").astype(int)), seed)


def cli(*arguments, cwd=None):
    command = [sys.executable, "-m", "overround", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", cwd=cwd, check=False)
