"""No change to the future changes the past, and nothing incidental changes anything."""

import datetime as dt
import random
from functools import cache

import polars as pl
import pytest
from hypothesis import given, settings, strategies as st

from support import (
    HEADER,
    alter_future,
    books_of,
    match_file,
    run,
    run_on,
    small,
    small_league,
    with_fixtures,
    with_swapped,
)

FEATURES = ["elo", "form", "rest", "table", "market"]
MODELS = {
    "market": {"kind": "market"},
    "goals": {"kind": "dixon-coles"},
    "softmax": {"kind": "softmax", "features": FEATURES},
    **{
        kind: {"kind": kind, "n_estimators": 8, "min_child_weight": 1, "retrain": "4w"}
        for kind in ("lightgbm", "xgboost")
    },
}
STRATEGIES = {"value": {"kind": "value", "model": list(MODELS), "stake": {"kind": "kelly"}}}
FORECAST = ("model", "home", "away", "date", "p_home", "p_draw", "p_away")
BET = ("strategy", "placed_at", "home", "selection", "odds", "probability", "stake")


def scenario(prices="early"):
    return small(betting={"prices": prices}, models=MODELS, strategies=STRATEGIES)


@cache
def original():
    return run_on(small_league(), scenario())


def decided_by(result, time):
    forecasts = result.forecasts.filter(pl.col("decided_at") <= time)
    bets = pl.concat([result.bets, result.unsettled]).filter(pl.col("placed_at") <= time)
    return forecasts.select(FORECAST).rows(), sorted(bets.select(BET).rows())


@settings(max_examples=8)
@given(st.integers(0, 400))
def test_changing_what_is_not_yet_known_changes_no_forecast_or_stake(row):
    time = original().forecasts["decided_at"][row]
    altered = run_on(alter_future(small_league(), time), scenario())
    assert decided_by(altered, time) == decided_by(original(), time)
    assert altered.summary["models"] != original().summary["models"]


def test_closing_prices_move_only_the_clv_of_early_bets():
    league = small_league()
    altered = run_on(
        with_swapped(league, "home", "draw", pl.col("timing") == "closing"), scenario()
    )
    assert altered.bets.drop("^closing_.*$").equals(original().bets.drop("^closing_.*$"))
    assert not altered.bets["closing_edge"].equals(original().bets["closing_edge"])


def test_an_unplayed_fixture_gets_the_forecast_and_stake_that_it_had_as_history():
    friday = dt.datetime(2021, 10, 1, 12)
    league = with_fixtures(small_league(), friday.date(), dt.date(2021, 10, 4))
    upcoming = run_on(league, scenario())
    assert upcoming.unsettled.height
    assert decided_by(upcoming, friday) == decided_by(original(), friday)


@pytest.mark.parametrize("jobs", [1, 3])
def test_the_same_seed_gives_the_same_result_at_any_jobs(jobs):
    result = run(scenario(), jobs=jobs)
    assert result.forecasts.equals(original().forecasts)
    assert result.bets.equals(original().bets)
    assert result.summary["strategies"] == original().summary["strategies"]


def test_repeats_differ_for_random_models_alone():
    result = run_on(small_league(), scenario() | {"repeats": 2})
    forecasts = result.forecasts.group_by("model").agg(pl.col("p_home").n_unique())
    assert dict(forecasts.rows())["xgboost"] > 1.5 * dict(forecasts.rows())["goals"]
    assert result.summary["strategies"]["value-xgboost"]["profit_spread"] > 0


@settings(max_examples=4)
@given(st.integers())
def test_the_order_of_rows_changes_nothing(tmp_path, seed):
    league = small_league()
    prices = books_of(league, bookmaker="soft", timing="early", market="1x2")
    columns = ("league", "date", "time", "home", "away", "home_goals", "away_goals")
    table = league.matches.select(columns).hstack(prices.select(h="home", d="draw", a="away"))
    rows = [",".join(map(str, row)) for row in table.rows()]
    results = []
    for order in (rows, random.Random(seed).sample(rows, len(rows))):
        data = match_file(tmp_path, *order, header=HEADER)
        results.append(run(scenario() | {"data": data, "betting": {}}))
    assert results[0].bets.height > 100
    assert results[0].bets.equals(results[1].bets)
    assert results[0].forecasts.equals(results[1].forecasts)
