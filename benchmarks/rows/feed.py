"""A feed of timed quotes, from file to bets, against polars reading and sorting it."""

import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Bench, Comparison, Limit, agree, output_of

_BOOKMAKERS, _UPDATES = 10, 100
_SELECTIONS = ("home", "draw", "away", "over", "under")
_PER_MATCH = _BOOKMAKERS * _UPDATES * len(_SELECTIONS)
_STAMP = "%Y-%m-%dT%H:%M:%SZ"
_BASELINE = f"""
import sys, polars as pl
text = dict.fromkeys(("date", "home", "away", "bookmaker", "market", "selection"), pl.String)
schema = text | dict(line=pl.Float64, price=pl.Float64, known_at=pl.String)
quotes = pl.read_csv(sys.argv[1], schema=schema)
quotes = quotes.with_columns(pl.col("date", "known_at").str.to_datetime("{_STAMP}"))
print(quotes.sort("date", "home", "known_at").height)
"""


def measure(bench: Bench) -> Iterator[Comparison | Limit]:
    count = 200_000 if bench.small else 10_000_000
    scenario, profit = write_feed(bench.scratch / "csv", count, "csv")
    feed = scenario.with_name("feed-0.csv")
    theirs, rows = bench.time(lambda: output_of(sys.executable, "-c", _BASELINE, feed), runs=3)
    agree("quotes", int(rows), count, 0)

    def again() -> float:
        options = ("--out", bench.scratch / "run", "--json")
        summary = json.loads(
            output_of(sys.executable, "-m", "overround", "run", scenario, *options)
        )
        return float(summary["strategies"]["home"]["profit"])

    def first() -> float:
        shutil.rmtree(bench.scratch / "cache" / "parsed", ignore_errors=True)
        return again()

    for work, when, goal in ((first, "the first time", 1 / 3), (again, "again", 1)):
        seconds, ours = bench.time(work, runs=3)
        agree("the profit", ours, profit, 1e-6)
        title = f"{count:,} quotes in CSV to bets, {when}"
        yield Comparison(title, "polars' read", theirs, seconds, round(goal, 2))
    yield Limit(f"Memory for {count:,} quotes in CSV", bench.cost("run", scenario)[1], 3, "GB")

    shutil.rmtree(scenario.parent)
    scenario, profit = write_feed(bench.scratch / "parquet", 10 * count, "parquet")
    _, memory = bench.cost("run", scenario)
    summary = json.loads((bench.scratch / "run" / "summary.json").read_bytes())
    agree("the profit", summary["strategies"]["home"]["profit"], profit, 1e-6)
    yield Limit(f"Memory for {10 * count:,} quotes in Parquet", memory, 8, "GB")


def write_feed(folder: Path, count: int, suffix: str) -> tuple[Path, float]:
    """A scenario, and what it should win by backing each home side at one bookmaker's close."""
    folder.mkdir()
    random, number = np.random.default_rng(0), np.arange(count // _PER_MATCH)
    teams, home = pl.Series([f"Team {n}" for n in range(200)]), (2 * number + number // 100) % 200
    matches = pl.DataFrame(
        {
            "date": np.datetime64("2015-08-01T14:00", "us")
            + number // 100 * np.timedelta64(7, "D"),
            "home": teams[home],
            "away": teams[(home + 1) % 200],
            "home_goals": random.poisson(1.5, len(number)),
            "away_goals": random.poisson(1.1, len(number)),
        }
    )
    matches.write_csv(folder / "matches.csv", datetime_format=_STAMP)
    profit = 0.0
    for part, own in enumerate(matches.iter_slices(10_000_000 // _PER_MATCH)):
        quotes, path = _quotes(own, random), folder / f"feed-{part}.{suffix}"
        if suffix == "csv":
            quotes.write_csv(path, datetime_format=_STAMP)
        else:
            quotes.write_parquet(path)
        prices = quotes.filter(bookmaker="book0", selection="home")["price"]
        closing = prices.gather_every(_UPDATES, _UPDATES - 1)
        profit += (closing * (own["home_goals"] > own["away_goals"]) - 1).sum()
    scenario = {
        "data": {
            "source": "file",
            "path": "matches.csv",
            "join": [{"source": "file", "path": f"feed-*.{suffix}"}],
        },
        "betting": {"bookmaker": "book0", "prices": "closing", "bankroll": 10**6},
        "strategies": {"home": {"kind": "always", "selection": "home"}},
    }
    (folder / "feed.json").write_text(json.dumps(scenario))
    return folder / "feed.json", profit


def _quotes(matches: pl.DataFrame, random: np.random.Generator) -> pl.DataFrame:
    """Each bookmaker updates two markets about every 20 minutes, at a second of its own."""
    row, width = np.arange(matches.height * _PER_MATCH), len(_SELECTIONS)
    place, book = row % width, row // width
    to_come = _UPDATES - book // _BOOKMAKERS % _UPDATES
    lead = to_come * 1200 - random.integers(0, 600, len(row) // width)[book]
    prices = np.array([2.1, 3.3, 3.5, 1.9, 1.9])[place] * random.normal(1, 0.004, len(row))
    utc = pl.col("date").dt.replace_time_zone("UTC")
    return matches[row // _PER_MATCH].select(
        utc,
        "home",
        "away",
        bookmaker=pl.Series([f"book{n}" for n in range(_BOOKMAKERS)])[book % _BOOKMAKERS],
        market=pl.Series(["1x2"] * 3 + ["totals"] * 2)[place],
        selection=pl.Series(_SELECTIONS)[place],
        line=pl.Series([None] * 3 + [2.5] * 2)[place],
        price=pl.Series(prices.round(2)),
        known_at=utc - pl.duration(seconds=pl.Series(lead)),
    )
