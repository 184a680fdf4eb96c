"""On neutral ground it cannot matter which side is listed first."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from overround import feature
from overround.features.contract import Category, build_features
from overround.models.goal_solver import fit_goals
from overround.models.goal_terms import Matches
from overround.models.neutral import turned_features
from overround.models.softmax import Softmax
from overround.scenario.betting import Betting
from overround.timeline.timeline import Timeline
from support import run_on, small, small_league

NEUTRAL = pl.col("match") % 5 == 0
CHANCES = ("p_home", "p_draw", "p_away")


def league(turned, neutral=NEUTRAL):
    """The small league with no prices, and with its neutral matches listed one way or the other."""
    data = small_league()
    pairs = [("home", "away"), *((f"home_{name}", f"away_{name}") for name in data.statistics)]
    swapped = {
        own: pl.when(neutral & turned).then(other).otherwise(own)
        for pair in pairs
        for own, other in (pair, pair[::-1])
    }
    matches = data.matches.with_columns(neutral=neutral, **swapped)
    return replace(data, matches=matches, quotes=data.quotes.clear())


@feature
def hosted(past):
    return past.at_home.mean()


@pytest.mark.parametrize(
    "kind",
    [
        *("elo", "pi-ratings", "form", "table", "rest", hosted),
        *("streaks", "venue-form", "head-to-head", "promoted"),
        {"kind": "template", "statistics": ["at_home", "goals"]},
    ],
)
def test_a_feature_is_the_same_with_the_sides_swapped(kind):
    features = Softmax(features=[kind]).features
    one, other = (Timeline(league(turned), Betting()) for turned in (False, True))
    names, values = build_features(one, features)
    expected = np.where(one.neutral[:, None], turned_features(names, values), values)
    np.testing.assert_allclose(build_features(other, features).values, expected, atol=1e-9)


def test_teams_change_sides_by_name_and_not_by_code():
    home, away = Category("home"), Category("away")
    home.levels, away.levels = ("A", "B"), ("B", "C", "A")
    turned = turned_features((home, away, "rain"), np.array([[0, 0, 7.0], [1, 1, 8.0]]))
    np.testing.assert_array_equal(turned, [[1, 2, 7], [np.nan, 0, 8]])


def test_no_model_gives_the_first_named_side_an_advantage_that_it_learnt_at_home_grounds():
    models = {
        **{kind: {"kind": kind} for kind in ("elo", "pi-ratings", "dixon-coles", "softmax")},
        "teams": {"kind": "softmax", "features": ["teams", "table"]},
        "stack": {"kind": "stack", "models": ["elo"], "features": ["form"]},
        "isotonic": {"kind": "calibrated", "model": "elo", "method": "isotonic"},
    }
    scenario = small(models=models) | {"betting": {}}
    scenario["walk_forward"]["retrain"] = "season"
    last = pl.col("match") == pl.col("match").max()
    one, other = (
        run_on(league(turned, last), scenario).forecasts.group_by("model").last().sort("model")
        for turned in (False, True)
    )
    assert one["home"].to_list() == other["away"].to_list()
    assert one.height == len(models)
    np.testing.assert_allclose(one.select(CHANCES), other.select(CHANCES[::-1]), atol=1e-9)


def test_goal_rates_are_fitted_to_each_sort_of_ground():
    """Equal teams score 2 and 0.5 at a home ground, and so 1 each on neutral ground."""
    home, away = np.tile([0, 1], 8), np.tile([1, 0], 8)
    neutral, zeros = np.arange(16) >= 4, np.zeros(16, int)
    goals = np.where(neutral, 1.0, 2.0), np.where(neutral, 1.0, np.arange(16) // 2)
    matches = Matches(zeros, zeros, home, away, neutral, *goals, *goals, np.ones(16))
    fit = fit_goals(matches, 0.0, False)
    assert fit.converged
    assert fit.home_rate == pytest.approx(goals[0], abs=1e-4)
    assert fit.away_rate == pytest.approx(np.where(neutral, 1.0, 0.5), abs=1e-4)
