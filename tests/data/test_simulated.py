import numpy as np
import polars as pl
import pytest

from support import SMALL, read, small_league


def test_it_is_seeded():
    assert read(SMALL).matches.equals(small_league().matches)
    assert not read({**SMALL, "seed": 1}).matches.equals(small_league().matches)


def test_everyone_meets_twice_and_some_are_promoted():
    matches = small_league().matches
    assert matches.select("season", "home", "away").is_unique().all()
    assert set(matches.group_by("season", "league").len()["len"]) == {8 * 7}
    assert matches.filter(tier=0)["home"].n_unique() > 8


def test_results_follow_the_true_probabilities_and_fair_prices_equal_them():
    league = read({"source": "simulated", "countries": 4, "margin": 0, "noise": 0})
    won = pl.col("home_goals") > pl.col("away_goals")
    for half in league.matches.partition_by("tier"):
        likely = half.filter(pl.col("true_p_home") > 0.5)
        assert abs(likely.select((won - pl.col("true_p_home")).mean()).item()) < 0.025
    odds = league.quotes.filter(bookmaker="soft", timing="early", market="1x2", selection="home")[
        "odds"
    ]
    assert 1 / odds.to_numpy() == pytest.approx(np.array(league.matches["true_p_home"]))
