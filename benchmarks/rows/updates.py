"""A decision at each price update, against flumine on the same updates as Betfair stream files."""

import datetime as dt
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Bench, Comparison, agree

UPDATES, THRESHOLD = 2_000, 2.6  # updates a match
SELECTIONS = ("home", "draw", "away")
# Betfair's ticks, and each selection's usual price among them.
TICKS = np.concatenate([np.arange(200, 300, 2), np.arange(300, 405, 5)]) / 100
USUAL = np.array([[20, 56, 44], [24, 56, 38], [28, 56, 33]])


def measure(bench: Bench) -> Iterator[Comparison]:
    """flumine is timed on a tenth of the matches, without its imports, and scaled."""
    count = 10 if bench.small else 1_000
    matches, quotes = _invent(count)
    matches.write_csv(bench.scratch / "matches.csv", datetime_format="%FT%TZ")
    quotes.drop("match").write_csv(bench.scratch / "feed.csv", datetime_format="%FT%TZ")
    sample = quotes.filter(pl.col("match") < count // 10).partition_by("match")
    markets = [_stream_file(each, bench.scratch) for each in sample]
    theirs = bench.peer("flumine_updates", markets=markets, threshold=THRESHOLD)

    feed = {"source": "file", "path": "feed.csv", "changes_only": True}
    scenario = {
        "data": {"source": "file", "path": "matches.csv", "join": [feed]},
        "betting": {"decide": "updates", "bankroll": 10**6},
        "strategies": {"s": {"kind": "always", "selection": "home", "min_odds": THRESHOLD}},
    }
    (bench.scratch / "updates.json").write_text(json.dumps(scenario))
    seconds, _ = bench.time(lambda: bench.backtest("run", bench.scratch / "updates.json"), runs=3)
    bets = pl.read_parquet(bench.scratch / "run" / "bets.parquet").filter(
        pl.col("match") < len(sample)
    )
    agree("bets", bets.height, theirs["bets"], 0)
    agree("the sum of their odds", bets["odds"].sum(), theirs["odds"], 1e-6)
    work = f"Deciding at each of {quotes.height:,} updates, whole process"
    yield Comparison(work, "flumine", 10 * theirs["seconds"], seconds, 30)


def _invent(count: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """After the opening book, each update moves one selection's price."""
    random, match = np.random.default_rng(0), np.arange(count)
    goals = {"home_goals": random.poisson(1.4, count), "away_goals": random.poisson(1.2, count)}
    matches = pl.DataFrame({"match": match, **goals}).select(
        pl.col("^.*goals$"),
        date=dt.datetime(2020, 1, 1, 15) + pl.duration(days=pl.col("match")),
        home=pl.format("Town {}", pl.col("match") % 20),
        away=pl.format("City {}", pl.col("match") % 19),
    )
    owner, turn = match.repeat(UPDATES), np.tile(np.arange(UPDATES), count)
    selection = turn % 3
    # Odd and even steps alternate, so that no price repeats the one before it.
    steps = (
        2 * random.integers(-1, 2, len(owner))
        + turn // 3 % 2
        + (random.random(len(owner)) < 0.002) * 4
    )
    lead = pl.Series((20 * (UPDATES - np.maximum(turn, 2)) * 10**6).astype("timedelta64[us]"))
    quotes = matches["date", "home", "away"][owner].with_columns(
        match=owner,
        selection=pl.Series(SELECTIONS).gather(selection),
        price=TICKS[USUAL[owner % 3, selection] + steps],
        known_at=pl.col("date") - lead,
    )
    return matches, quotes


def _stream_file(quotes: pl.DataFrame, folder: Path) -> str:
    market, kickoff = f"1.{100_000_000 + quotes['match'][0]}", f"{quotes['date'][0]:%FT%T}.000Z"
    flags = ("bspMarket", "bspReconciled", "inPlay", "runnersVoidable", "discountAllowed")
    definition = {
        **dict.fromkeys(flags, False),
        **dict.fromkeys(
            ("turnInPlayEnabled", "persistenceEnabled", "complete", "crossMatching"), True
        ),
        **dict.fromkeys(("marketTime", "suspendTime", "openDate"), kickoff),
        "eventId": market[2:],
        "eventTypeId": "1",
        "marketType": "MATCH_ODDS",
        "bettingType": "ODDS",
        "marketBaseRate": 5.0,
        "numberOfWinners": 1,
        "numberOfActiveRunners": 3,
        "betDelay": 0,
        "status": "OPEN",
        "regulators": ["MR_INT"],
        "timezone": "UTC",
        "version": 1,
        "runners": [{"id": n, "sortPriority": n, "status": "ACTIVE"} for n in (1, 2, 3)],
    }
    times, last = quotes["known_at"].dt.epoch("ms").to_list(), dict[int, float]()
    changes: list[tuple[int, dict[str, object]]] = [(times[0], {"marketDefinition": definition})]
    for time, (selection, price) in zip(times, quotes["selection", "price"].rows(), strict=True):
        runner = SELECTIONS.index(selection) + 1
        ladder = [[last[runner], 0]] if runner in last else []
        changes.append((time, {"rc": [{"id": runner, "atb": [*ladder, [price, 100]]}]}))
        last[runner] = price
    lines = (
        json.dumps({"op": "mcm", "clk": "0", "pt": time, "mc": [{"id": market, **change}]})
        for time, change in changes
    )
    (folder / market).write_text("\n".join(lines) + "\n")
    return str(folder / market)
