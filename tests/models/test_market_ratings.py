from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from overround.markets.grid import result_probabilities
from overround.markets.scores import GOALS
from overround.models.grids import grids_matching
from support import match_file, run, run_on, small, small_league

KINDS = ("performance-ratings", "market-ratings", "closing-line")
MODELS = {kind: {"kind": kind, "retrain": "8w"} for kind in KINDS}


def forecasts_on(**changes):
    result = run_on(replace(small_league(), **changes), small(models=MODELS) | {"betting": {}})
    by_kind = [result.forecasts.filter(model=kind)["p_home"].to_list() for kind in KINDS]
    assert all(len(each) == result.summary["data"]["tested"] for each in by_kind)
    return by_kind, " ".join(result.summary["notes"])


def test_with_no_prices_all_three_are_the_model_that_reads_none():
    (blind, rated, line), notes = forecasts_on(quotes=small_league().quotes.clear())
    assert blind == rated == line == forecasts_on()[0][0]
    assert "No prices in SIM1-1, SIM1-2" in notes


def test_with_closing_prices_alone_closing_line_is_market_ratings():
    (blind, rated, line), notes = forecasts_on(
        quotes=small_league().quotes.filter(timing="closing")
    )
    assert blind != rated == line
    assert "No early prices" in notes


def test_with_early_prices_alone_and_no_shots_they_use_what_there_is():
    league = small_league()
    matches = league.matches.select(pl.exclude("^.*_(shots.*|corners|xg|reds)$"))
    (blind, rated, line), notes = forecasts_on(
        quotes=league.quotes.filter(timing="early"), matches=matches
    )
    assert blind != rated != line
    assert "No closing prices" in notes
    assert "No shots" in notes


def test_one_match_is_enough_to_start_from(tmp_path):
    rows = ("E0,01/08/2020,15:00,A,B,9,0,1.01,30,90", "E0,08/08/2020,15:00,C,A,0,0,,,")
    table = match_file(tmp_path, *rows)
    made = run({"data": table, "walk_forward": {"start": "2020-08-05"}, "models": MODELS}).forecasts
    assert made.height == 3
    assert made.select(pl.min_horizontal("p_home", "p_draw", "p_away")).to_series().min() > 0.05


def test_a_grid_has_the_forecasts_results_and_about_its_total():
    chances = np.array([[0.45, 0.27, 0.28], [0.85, 0.1, 0.05], [0.15, 0.25, 0.6], [1, 0, 0]])
    total = np.array([2.6, 3.5, 2.4, 3.0])
    grids = grids_matching(chances, total, 0.015, -0.03)
    assert result_probabilities(grids) == pytest.approx(chances)
    goals = np.add.outer(np.arange(GOALS), np.arange(GOALS))
    assert (grids * goals).sum(axis=(1, 2))[:3] == pytest.approx(total[:3], abs=0.05)


def test_they_beat_dixon_coles_on_one_league_with_closing_prices_alone(data):
    scenario = {
        "data": {"source": "football-data", "leagues": "NOR", "seasons": "2012..2018"},
        "walk_forward": {"start": "2014-01-01", "retrain": "8w"},
        "models": MODELS | {"goals": {"kind": "dixon-coles"}},
    }
    gap = {name: m["rps_gap"] for name, m in run(scenario, data=data).summary["models"].items()}
    assert gap["market-ratings"] < gap["performance-ratings"] < gap["goals"]


def test_on_neutral_ground_it_matters_not_which_side_is_listed_first():
    league = small_league()
    neutral = pl.col("match") % 3 == 0
    matches = league.matches.with_columns(neutral=neutral)
    sides = {"home": "away", "away": "home"}
    paired = [name for name in matches.columns if name[:4] in sides]
    swapped = matches.with_columns(
        pl.when(neutral).then(sides[name[:4]] + name[4:]).otherwise(name).alias(name)
        for name in paired
    )
    turned, selection = neutral & (pl.col("market") == "1x2"), pl.col("selection")
    other = selection.cast(pl.String).replace(sides).cast(league.quotes["selection"].dtype)
    quotes = league.quotes.with_columns(selection=pl.when(turned).then(other).otherwise(selection))
    listed, mirrored = (
        run_on(data, small(models=MODELS)).forecasts
        for data in (
            replace(league, matches=matches),
            replace(league, matches=swapped, quotes=quotes),
        )
    )
    moved = (listed["home"] != mirrored["home"]).to_numpy()
    assert 0.3 < moved.mean() < 0.4
    expected = np.where(moved, listed["p_away"], listed["p_home"])
    assert mirrored["p_home"].to_numpy() == pytest.approx(expected, abs=1e-6)
