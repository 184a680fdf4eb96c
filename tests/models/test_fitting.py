"""No constant comes from the future, and the shipped ones are what the fitter gives."""

import datetime as dt

import numpy as np
import polars as pl
import pytest

from overround import InputError
from overround.cli import make_app
from overround.constants.search import Fit
from overround.constants.sets import DatedSets
from overround.environment import make_environment
from overround.features.fitted import shipped_sets, use_constants
from overround.models.fitting import recipes
from overround.models.fitting.football_constants import CONSTANTS
from overround.models.fitting.weights import fit_formulas
from overround.scenario.betting import Betting
from overround.sports import SPORTS
from overround.timeline.timeline import Timeline
from support import SMALL, alter_future, read, run_on, small, small_league

FEATURES = ["performance", "past-prices", "early-prices", "attack-defence", "stakes"]
KINDS = ["performance-ratings", "market-ratings", "closing-line", "attack-defence"]
MODELS = {kind: {"kind": kind} for kind in KINDS} | {
    name + "-feature": {"kind": "softmax", "features": name} for name in FEATURES
}


def forecasts(league, start, retrain="26w"):
    plan = {"start": start, "retrain": retrain}
    return run_on(league, small(models=MODELS, walk_forward=plan)).forecasts


@pytest.mark.parametrize("sport", SPORTS)
def test_the_shipped_file_has_the_listed_constants_and_their_defaults(sport):
    sets, recipe = shipped_sets(SPORTS[sport]), recipes.RECIPES[sport]
    defaults = {name: constant.default for name, constant in recipe.constants.items()}
    assert {name: values[0] for name, values in sets.by_set.items()} == defaults
    assert sets.dates == recipe.dates


@pytest.mark.parametrize("retrain", ["26w", "never"])
def test_a_set_reaches_no_forecast_that_was_decided_before_its_date(monkeypatch, retrain):
    league, date = read(SMALL | {"seasons": "2020/21..2022/23"}), dt.date(2022, 7, 1)
    before, later = forecasts(league, "2021-07-01", retrain), shipped_sets().dates.index(date) + 1
    for name, values in shipped_sets().by_set.items():
        changed = np.append(values[:later], 0.8 * values[later:])
        monkeypatch.setitem(shipped_sets().by_set, name, changed)
    moved = before.filter(before["p_home"] != forecasts(league, "2021-07-01", retrain)["p_home"])
    assert moved["decided_at"].min().date() >= date
    assert set(moved["model"]) == set(MODELS)


def test_moving_the_start_changes_no_forecast_from_the_next_refit_on():
    early, late = (forecasts(small_league(), start) for start in ("2019-01-01", "2020-07-01"))
    shared = pl.col("date") >= dt.date(2021, 2, 1)
    assert early.filter(shared).height
    assert early.filter(shared).equals(late.filter(shared))


def test_before_the_first_set_the_defaults_forecast_better_than_chance():
    league = read(SMALL | {"seasons": "1996/97..1999/00"})
    scenario = small(
        models={kind: MODELS[kind] for kind in KINDS},
        walk_forward={"start": "1997-07-01", "retrain": "26w"},
    )
    assert max(m["log_loss"] for m in run_on(league, scenario).summary["models"].values()) < np.log(
        3
    )


def test_the_command_fits_a_set_on_nothing_from_its_date_on(monkeypatch, tmp_path):
    date, file = dt.date(2021, 1, 1), tmp_path / "sets.toml"
    recipe = recipes.RECIPES["football"]._replace(dates=(date, dt.date(2022, 1, 1)))

    def written(league):
        monkeypatch.setattr(recipes.Recipe, "seasons_before", lambda *_: league)
        monkeypatch.setitem(recipes.RECIPES, "football", recipe)
        make_app()(["fit", str(file), "--until", "2021"], standalone_mode=False)
        return file.read_text("utf-8")

    text = written(small_league())
    assert written(alter_future(small_league(), dt.datetime(2020, 12, 31, 23, 59, 59))) == text
    sets = DatedSets.from_toml(text)
    assert sets.dates == (date,)
    assert np.mean([default != fitted for default, fitted in sets.by_set.values()]) > 0.9


def test_a_year_before_the_first_set_is_refused():
    with pytest.raises(InputError, match="the first set is of 2004-07-01"):
        recipes.fit(make_environment(), until=2003)


def test_the_shipped_weights_suit_the_features_as_they_are_now_built(data):
    """If this fails, a feature has changed: run `backtest fit` again."""
    recipe = recipes.RECIPES["football"]
    league = recipe.seasons_before(recipe.dates[0], make_environment(data))
    shipped = shipped_sets().numbered(1)
    timeline, fit = Timeline(league, Betting()), Fit(CONSTANTS, shipped)
    use_constants(timeline, fit.constants(len(timeline)))
    fit_formulas(timeline, fit)
    assert fit.values == pytest.approx(shipped, abs=0.03)
