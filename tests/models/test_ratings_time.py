"""No rating, and no model made of other models, sees what its decision could not."""

import datetime as dt
from dataclasses import replace
from functools import cache

import polars as pl
import pytest

from support import alter_future, run, run_on, small, small_league, with_fixtures

RATINGS = ["stakes", "pi-ratings", "attack-defence", "performance", "past-prices"]
BLIND = {
    **{on: {"kind": "elo", "on": on} for on in ("goals", "results", "odds")},
    **{kind: {"kind": kind} for kind in ("pi-ratings", "attack-defence")},
    **{kind: {"kind": kind} for kind in ("performance-ratings", "market-ratings")},
    "features": {"kind": "softmax", "features": RATINGS},
    "xg": {"kind": "dixon-coles", "fit_on": {"goals": 1, "xg": 1}},
    **{m: {"kind": "calibrated", "model": "xg", "method": m} for m in ("temperature", "isotonic")},
}
MODELS = BLIND | {
    "closing-line": {"kind": "closing-line"},
    "blend": {"kind": "blend", "models": ["temperature", "market"]},
    "stack": {"kind": "stack", "models": ["market-ratings", "xg", "market"], "features": "elo"},
}
FORECAST = ("model", "home", "away", "date", "p_home", "p_draw", "p_away")


def scenario(prices="early"):
    plan = {"start": "2020-07-01", "retrain": "8w"}
    return small(betting={"prices": prices}, models=MODELS, walk_forward=plan)


@cache
def original(prices="early"):
    return run_on(small_league(), scenario(prices)).forecasts


def decided_by(forecasts, time, models=MODELS):
    chosen = forecasts.filter(pl.col("decided_at") <= time, pl.col("model").is_in(list(models)))
    return chosen.select(FORECAST).rows()


@pytest.mark.parametrize("row", [0, 57, 105, 190])
def test_changing_what_is_not_yet_known_changes_no_forecast(row):
    time = original()["decided_at"][row]
    altered = run_on(alter_future(small_league(), time), scenario()).forecasts
    assert decided_by(altered, time) == decided_by(original(), time)
    moved = altered.filter(altered["p_home"] != original()["p_home"])
    assert set(moved["model"]) == set(MODELS)


def test_at_kick_off_only_the_market_sees_the_close():
    time, models = original("closing")["decided_at"][100], [*BLIND, "closing-line"]
    altered = run_on(alter_future(small_league(), time), scenario("closing")).forecasts
    assert decided_by(altered, time, models) == decided_by(original("closing"), time, models)
    assert decided_by(altered, time, ["blend"]) != decided_by(original("closing"), time, ["blend"])


def test_market_ratings_never_see_a_matchs_own_early_prices():
    league, friday = small_league(), dt.datetime(2021, 10, 1, 12)
    coming = (league.matches["date"] >= friday.date()).gather(league.quotes["match"])
    quotes = league.quotes.with_columns(
        odds=pl.when(coming, selection="home").then(1.5).otherwise("odds")
    )
    altered = run_on(replace(league, quotes=quotes), scenario()).forecasts
    assert decided_by(altered, friday, BLIND) == decided_by(original(), friday, BLIND)
    seeing = ["closing-line"]
    assert decided_by(altered, friday, seeing) != decided_by(original(), friday, seeing)


def test_an_unplayed_fixture_gets_the_forecast_that_it_had_as_history():
    friday = dt.datetime(2021, 10, 1, 12)
    league = with_fixtures(small_league(), friday.date(), dt.date(2021, 10, 4))
    upcoming = run_on(league, scenario()).forecasts
    assert upcoming["home_goals"].null_count()
    assert decided_by(upcoming, friday) == decided_by(original(), friday)


def test_jobs_and_the_cache_change_nothing(cache):
    for _ in range(2):
        assert run(scenario(), jobs=3, cache=True).forecasts.equals(original())
