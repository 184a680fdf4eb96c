import datetime as dt

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import overround
from overround import InputError, features
from support import match_file, run, small

KEYS = ["date", "league", "home", "away"]


def test_matches_and_quotes_are_plain_and_each_quote_has_its_time():
    frame = pl.DataFrame(
        {"date": ["2024-03-09 15:00"], "home": "A", "away": "B", "score": "2-1", "referee": "Dean"}
        | {"handicap_line": -0.5, "handicap_home_odds": 1.9, "handicap_away_odds": 2.0}
    )
    data = overround.load_data({"data": frame})
    assert data.matches["home", "home_goals", "referee"].rows() == [("A", 2, "Dean")]
    assert not {"file", "line", "early_at", "awarded_home"} & set(data.matches.columns)
    friday = dt.datetime(2024, 3, 8, 12)
    assert data.quotes["home", "selection", "line", "odds", "known_at"].rows() == [
        ("A", "home", -0.5, 1.9, friday),
        ("A", "away", 0.5, 2.0, friday),
    ]


def test_a_feature_is_as_it_was_known_at_each_decision(tmp_path):
    table = match_file(
        tmp_path,
        "E0,02/03/2024,15:00,A,B,1,0,2,3.5,4",
        "E0,08/03/2024,20:00,A,C,3,0,2,3.5,4",
        "E0,10/03/2024,15:00,A,D,0,0,2,3.5,4",
    )

    def goals(past):
        return past.goals_for.sum()

    scenario = {"data": table, "betting": {"decide": ["early", "kickoff"]}}
    found = overround.feature_table(scenario, [goals]).filter(away="D")
    assert found["decided_at", "home_goals"].rows() == [
        (dt.datetime(2024, 3, 8, 12), 1),
        (dt.datetime(2024, 3, 10, 15), 4),
    ]


def test_features_keep_their_text_and_clashing_names_are_numbered():
    found = overround.feature_table(small(), ["elo", features.Elo(k=40), "teams"], cache=False)
    first, second = found.columns[5:7]
    assert second == f"{first}_2"
    assert not found[first].equals(found[second])
    assert found[found.columns[7]].equals(found["home"])


def test_a_column_that_comes_with_the_result_is_refused():
    with pytest.raises(InputError, match="look-ahead"):
        overround.feature_table(small(), ["home_shots"], cache=False)


def test_the_offers_are_those_that_a_strategy_bets_on():
    scenario = small(
        betting={"markets": ["1x2", "handicap"]},
        models={"g": {"kind": "poisson", "retrain": "season"}},
        strategies={"s": {"kind": "value", "model": "g"}},
    )
    result, offers = run(scenario), overround.offer_table(scenario, "g", cache=False)
    bets = result.bets.join(offers, [*KEYS, "market", "selection"])
    assert bets.height == result.bets.height > 50
    assert bets["edge"].equals(bets["edge_right"])
    assert bets["profit"].to_list() == pytest.approx(list(bets["payoff"] * bets["stake"]))
    plain = overround.offer_table(scenario, cache=False)
    assert plain["edge"].equals(plain["market_edge"])
    with pytest.raises(InputError, match="unknown model 'h'"):
        overround.offer_table(scenario, "h")


def test_a_goal_model_has_its_rates_even_on_1x2_alone(tmp_path):
    models = {"g": {"kind": "poisson", "retrain": "season"}, "m": {"kind": "market"}}
    alone = run(small(models=models))
    assert alone.market_forecasts.is_empty()
    assert alone.forecasts.filter(model="m")["home_rate"].count() == 0
    assert 1 < alone.forecasts["home_rate"].mean() < 2

    wide = run(small(models=models, betting={"markets": ["totals"]}), out=tmp_path / "run")
    assert_frame_equal(wide.forecasts, alone.forecasts)
    assert wide.market_forecasts["model", "market", "line"].unique().rows() == [
        ("g", "totals", 2.5)
    ]
    stored = overround.Result.load(tmp_path / "run")
    assert_frame_equal(stored.market_forecasts, wide.market_forecasts)
