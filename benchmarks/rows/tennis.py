import heapq
import math
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np
import polars as pl

from benchmarks.harness import Bench, Comparison, agree
from benchmarks.inputs import prepare
from overround.data.tables import KICKOFF
from overround.environment import make_environment
from overround.runs.backtest import backtest
from overround.scenario.spans import DAY, seconds

Row = tuple[Any, ...]


def measure(bench: Bench) -> Iterator[Comparison]:
    first = 2022 if bench.small else 2000
    scenario = {
        "data": {"source": "tennis-data", "seasons": f"{first}..2025"},
        "walk_forward": {"start": f"{first + 1}-01-01", "retrain": "season", "window": "3y"},
        "betting": {"bookmaker": "pinnacle", "bankroll": 1e6},
        "models": {"elo": {"kind": "elo", "on": "games"}},
        "strategies": {"value": {"kind": "value", "model": "elo"}},
    }
    plan, data = prepare(bench, scenario)
    rows = data.matches.select(
        "season",
        KICKOFF.dt.epoch("s"),
        pl.col("result_at").dt.epoch("s"),
        *("home", "away", "home_goals", "away_goals", "home_games", "away_games"),
    ).rows()
    tested = (data.matches["date"].dt.year() > first).arg_max() or 0
    theirs, chances = bench.time(lambda: _forecasts(rows, tested))
    ours, result = bench.time(lambda: backtest(plan, data, make_environment(cache=False)), runs=9)
    agree(
        "forecasts", abs(result.forecasts["p_home"].to_numpy() - np.array(chances)).max(), 0, 1e-6
    )
    work = f"Weighted Elo over {len(rows):,} tennis matches, to bets"
    yield Comparison(work, "plain Python", theirs, ours, 3)


def _forecasts(rows: list[Row], tested: int) -> list[float]:
    """Weighted Elo, turned into probabilities by a logistic curve that is fitted each season."""
    gaps, results = _ratings(rows)
    found, intercept, slope = {}, 0.0, 0.0
    by_season = sorted(range(tested, len(rows)), key=lambda match: rows[match][0])
    for _, group in groupby(by_season, lambda match: rows[match][0]):
        matches = list(group)
        cutoff, since = rows[matches[0]][1], rows[matches[0]][1] - seconds("3y")
        past = [(gaps[match], won) for known, match, won in results if since <= known <= cutoff]
        mean = sum(gap for gap, _ in past) / len(past)
        spread = math.sqrt(sum((gap - mean) ** 2 for gap, _ in past) / len(past))
        scaled = [((gap - mean) / spread, won) for gap, won in past]
        intercept, slope = _fit(scaled, intercept, slope)
        for match in matches:  # the mean of the two ways to list the players
            one = 1 / (1 + math.exp(-intercept - slope * (gaps[match] - mean) / spread))
            other = 1 / (1 + math.exp(-intercept - slope * (-gaps[match] - mean) / spread))
            found[match] = (one + 1 - other) / 2
    return [found[match] for match in range(tested, len(rows))]


def _ratings(rows: list[Row]) -> tuple[list[float], list[tuple[int, int, bool]]]:
    """Each match's gap in ratings, and the results in the order that they became known."""
    rating: dict[str, float] = {}
    played: dict[str, int] = {}
    waiting: list[tuple[int, int]] = []
    gaps, results, level = [], [], 1500.0
    for match, (_, start, over, home, away, sets, *_) in enumerate(rows):
        while waiting and waiting[0][0] <= start:
            known, earlier = heapq.heappop(waiting)
            one, other, own, lost, games, conceded = rows[earlier][3:]
            won = own > lost
            share = (games if won else conceded) / (games + conceded) if games or conceded else 0.5
            move = 250 * share * (won - 1 / (1 + 10 ** ((rating[other] - rating[one]) / 400)))
            rating[one] += move / (played[one] + 5) ** 0.4
            rating[other] -= move / (played[other] + 5) ** 0.4
            played[one] += 1
            played[other] += 1
            level += 0.01 * ((rating[one] + rating[other]) / 2 - level)
            results.append((known, earlier, won))
        for player in (home, away):
            if player not in rating:
                rating[player] = level - (100 if start - rows[0][1] >= 100 * DAY else 0)
                played[player] = 0
        gaps.append(rating[home] - rating[away])
        if sets is not None:
            heapq.heappush(waiting, (over, match))
    return gaps, results


def _fit(past: list[tuple[float, bool]], intercept: float, slope: float) -> tuple[float, float]:
    """Newton's method, from last season's answer, with the engine's small penalty."""
    while True:
        pull, lean, weight, cross, square = -5e-5 * intercept, -0.5 * slope, 5e-5, 0.0, 0.5
        for gap, won in past:
            chance = 1 / (1 + math.exp(-intercept - slope * gap))
            miss, variance = won - chance, chance * (1 - chance)
            pull += miss
            lean += miss * gap
            weight += variance
            cross += variance * gap
            square += variance * gap * gap
        scale = weight * square - cross * cross
        up, steeper = (pull * square - lean * cross) / scale, (lean * weight - pull * cross) / scale
        intercept, slope = intercept + up, slope + steeper
        if abs(up) + abs(steeper) < 1e-4:
            return intercept, slope
