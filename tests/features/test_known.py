"""Columns and prices reach a feature only once they are known, with values worked by hand."""

import math

import numpy as np
import polars as pl
import pytest

import overround
from overround import InputError
from overround.features.main_prices import main_prices
from overround.markets.grid import result_probabilities, score_grids
from support import SMALL, match_file, small_league, timeline_of

HEADER = "date,home,away,home_goals,away_goals,B365H,B365D,B365A,B365CH,B365CD,B365CA,absent"
ROWS = ("2023-08-12,A,B,1,0,2,4,4,4,4,2,3", "2023-08-19,B,A,0,0,2.5,5,2.5,2,4,4,1")


def features(folder, asked, betting, **data):
    table = match_file(folder, *ROWS, header=HEADER) | data
    return overround.feature_table({"data": table, "betting": betting}, asked)


@pytest.mark.parametrize("betting", [{"prices": "closing"}, {"decide": "kickoff"}])
def test_a_column_known_at_kickoff_serves_a_decision_then(tmp_path, betting):
    table = features(tmp_path, ["absent"], betting, known_at_kickoff="absent")
    assert table["absent"].to_list() == [3, 1]


@pytest.mark.parametrize("betting", [{}, {"decide": "1min"}, {"decide": ["early", "kickoff"]}])
def test_it_is_refused_to_any_sooner_decision(tmp_path, betting):
    with pytest.raises(InputError, match="only known at kick-off"):
        features(tmp_path, ["absent"], betting, known_at_kickoff="absent")


def test_an_undeclared_column_is_refused_even_at_kickoff(tmp_path):
    with pytest.raises(InputError, match="only known after"):
        features(tmp_path, ["absent"], {"prices": "closing"})


def test_the_schedule_is_known_in_advance(tmp_path):
    asked = ["tier", "neutral", {"kind": "elo", "by": "league", "k": 10, "home_advantage": 0}]
    table = features(tmp_path, asked, {})
    assert table["tier", "neutral"].rows() == [(0, 0), (0, 0)]
    assert table["elo_by_league_difference"].to_list() == table["elo_difference"].to_list()


@pytest.mark.parametrize(
    ("betting", "home"),
    [
        ({}, [0.5, 0.4]),
        ({"prices": "closing"}, [0.25, 0.5]),
        ({"decide": ["early", "kickoff"]}, [0.5, 0.25, 0.4, 0.5]),
    ],
)
def test_the_market_is_that_of_each_decision(tmp_path, betting, home):
    np.testing.assert_allclose(features(tmp_path, ["market"], betting)["market_home"], home)


def test_early_prices_are_the_early_ones_even_at_kickoff(tmp_path):
    table = features(tmp_path, ["early-prices"], {"prices": "closing"})
    np.testing.assert_allclose(table["early_lead"], [math.log(2), 0], atol=1e-9)
    np.testing.assert_allclose(table["early_draw"], [-math.log(2) / 2, -math.log(2)], atol=1e-9)


@pytest.mark.parametrize(
    ("betting", "first"), [({}, [0.5, 0.25, 0.25]), ({"prices": "closing"}, [0.25, 0.25, 0.5])]
)
def test_the_main_prices_and_their_rates_are_those_of_the_decision(tmp_path, betting, first):
    values = main_prices(timeline_of(match_file(tmp_path, *ROWS, header=HEADER), **betting)).values
    np.testing.assert_allclose(values[0, 2:5], first)
    home, _, away = result_probabilities(score_grids(*values[:1, :2].T.copy(), np.zeros(1)))[0]
    assert home - away == pytest.approx(first[0] - first[2], abs=0.005)


def test_a_matchs_prices_reach_past_prices_only_in_later_matches(tmp_path):
    def leads(close):
        rows = (
            ROWS[0],
            f"2023-08-19,B,A,0,0,2.5,5,2.5,{close},1",
            "2023-08-26,A,B,0,0,3,3,3,3,3,3,0",
        )
        data = match_file(tmp_path, *rows, header=HEADER)
        scenario = {"data": data, "betting": {"prices": "closing"}}
        return overround.feature_table(scenario, ["past-prices"])["priced_lead"].to_list()

    b_favoured, a_favoured = leads("2,4,4"), leads("4,4,2")
    assert b_favoured[1] == a_favoured[1] < 1
    assert b_favoured[2] < a_favoured[2]


def test_elo_on_odds_moves_by_the_earlier_matchs_close(tmp_path):
    asked = [{"kind": "elo", "on": "odds", "k": 100, "home_advantage": 0}]
    # A's close was a win in four and a draw in four, so it lost 100 × (0.5 − 0.375) to B.
    np.testing.assert_allclose(features(tmp_path, asked, {})[:, -1], [0, 25], atol=1e-6)


def test_past_prices_follow_the_true_strengths_without_a_matchs_own_prices():
    scenario = {"data": SMALL, "betting": {"reference": "sharp"}}
    table = overround.feature_table(scenario, ["past-prices"])
    truth = small_league().matches.select(truth=pl.col("true_p_home") - pl.col("true_p_away"))
    later = table.hstack(truth)[table.height // 2 :]
    # Strengths drift, so a rating that had seen the match's own prices would fit far better.
    assert 0.9 < later.select(pl.corr("priced_lead", "truth")).item() < 0.99
