"""Scenarios and tables that several benchmarks start from."""

from pathlib import Path
from typing import Any

import polars as pl

from benchmarks.harness import Bench
from overround.data.leagues import DIVISIONS
from overround.data.load import load_data
from overround.data.tables import Dataset
from overround.environment import make_environment
from overround.runs.plan import Plan, make_plan
from overround.scenario.scenario import load


def premier_league(bench: Bench, model: dict[str, Any]) -> dict[str, Any]:
    """Value bets on 2015/16–2024/25, or in small form on its last season."""
    first = first_season(bench)
    return {
        "data": {"source": "football-data", "leagues": ["E0"], "seasons": f"{first - 3}..2024"},
        "walk_forward": {"start": f"{first}-07-01", "window": "3y", "retrain": "1w"},
        "betting": {"bookmaker": "bet365"},
        "models": {"model": model},
        "strategies": {"value": {"kind": "value", "model": "model", "min_edge": 0.05}},
    }


def first_season(bench: Bench) -> int:
    return 2024 if bench.small else 2015


def all_divisions(bench: Bench, seasons: str) -> dict[str, Any]:
    """The `[data]` table for every division in the data folder, or in small form for one season."""
    present = {path.stem for path in bench.data.glob("football-data/mmz4281/2122/*.csv")}
    leagues = sorted(present & DIVISIONS.keys())
    return {
        "source": "football-data",
        "leagues": leagues,
        "seasons": "2021" if bench.small else seasons,
    }


def prepare(bench: Bench, scenario: dict[str, Any]) -> tuple[Plan, Dataset]:
    plan = make_plan(*load(scenario))
    return plan, load_data(plan.source, make_environment(bench.data), 0)


def result_prices(data: Dataset, bookmaker: str, timing: str, names: list[str]) -> pl.DataFrame:
    """A bookmaker's prices on the result, a match a row, under these three names."""
    quotes = data.quotes.filter(bookmaker=bookmaker, timing=timing, market="1x2")
    books = quotes.pivot("selection", index="match", values="odds")
    return books.rename(dict(zip(("home", "draw", "away"), names, strict=True)))


def peer_table(bench: Bench, data: Dataset) -> Path:
    """The played matches as a plain CSV file, with Bet365's early and Pinnacle's closing prices."""
    table = data.matches.drop_nulls("home_goals")
    for timing, bookmaker in (("early", "bet365"), ("closing", "pinnacle")):
        prices = result_prices(data, bookmaker, timing, [f"{timing}_{n}" for n in (1, 2, 3)])
        table = table.join(prices, on="match", how="left", maintain_order="left")
    path = bench.scratch / "matches.csv"
    table.drop_nulls("early_1").write_csv(path)
    return path


def simulated(countries: int) -> dict[str, Any]:
    """Twenty seasons of 15,200 matches a country, of which the last two are tested."""
    return {
        "data": {
            "source": "simulated",
            "countries": countries,
            "teams": 20,
            "seasons": "2005..2024",
        },
        "walk_forward": {"start": "2023-07-01"},
        "betting": {"bookmaker": "soft", "bankroll": 1e6},
    }
