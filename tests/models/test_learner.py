import datetime as dt

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from overround import InputError
from overround.models.softmax import fit_softmax, predict_softmax
from support import match_file, run, small

KINDS = [
    "softmax",
    "lightgbm",
    "xgboost",
    "sklearn.linear_model:LogisticRegression",
    "sklearn.svm:SVC",
]


def test_softmax_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    features = random.normal(size=(400, 4))
    outcome = (features[:, :3] + random.gumbel(size=(400, 3))).argmax(axis=1)
    expected = LogisticRegression(C=0.1, tol=1e-10).fit(features, outcome).predict_proba(features)
    weights = fit_softmax(features, np.eye(3)[outcome], 10.0)
    assert predict_softmax(weights, features) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_a_window_with_no_draws_constant_features_and_new_teams(tmp_path, kind):
    days = (dt.date(2020, 1, 4) + dt.timedelta(weeks=week) for week in range(200))
    rows = [
        f"E0,{day},,T{i % 5},T{(i + 2) % 5},{2 if i % 4 else 0},1" for i, day in enumerate(days)
    ]
    scenario = {
        "data": match_file(tmp_path, *rows, "E0,2024-08-10,,New,Newer,,"),
        "walk_forward": {"start": "2024-08-01", "window": "all"},
        "models": {"m": {"kind": kind, "features": ["rest", "table", "form"]}},
    }
    home, draw, away = run(scenario).forecasts["p_home", "p_draw", "p_away"].row(0)
    assert home > away > draw > 0
    assert home + draw + away == pytest.approx(1)


@pytest.mark.parametrize("kind", ["lightgbm", "xgboost"])
def test_a_parameter_counts_under_any_of_its_names(kind):
    def forecasts(**settings):
        return run(small(models={"m": {"kind": kind, "retrain": "never", **settings}})).forecasts

    by_alias = forecasts(parameters={"eta": 0.3, "lambda": 1})
    assert by_alias.equals(forecasts(learning_rate=0.3, reg_lambda=1))


def test_a_parameter_that_lightgbm_would_ignore_is_refused():
    with pytest.raises(InputError, match="Did you mean 'extra_trees'"):
        run(small(models={"m": {"kind": "lightgbm", "parameters": {"extra_treess": True}}}))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_jobs_change_nothing_where_the_library_has_one_generator():
    model = {"kind": "sklearn.linear_model:LogisticRegression", "solver": "liblinear", "dual": True}
    scenario = small(models={"m": model | {"target": "totals"}})
    assert run(scenario, jobs=1).forecasts.equals(run(scenario, jobs=4).forecasts)


def test_two_features_of_one_name_share_its_importance():
    features = [{"kind": "elo", "k": k} for k in (5, 50)]
    model = {"kind": "softmax", "features": features, "retrain": "never"}
    importance = run(small(models={"m": model})).summary["models"]["m"]["importance"]
    assert importance == pytest.approx({"elo_difference": 1})


def test_a_classifier_takes_its_own_settings_and_names_a_wrong_one():
    stump = {"kind": "sklearn.tree:DecisionTreeClassifier", "retrain": "never"}
    forecasts = run(small(models={"m": stump | {"max_depth": 1}})).forecasts
    assert forecasts["p_home"].n_unique() == 2
    with pytest.raises(InputError, match="Did you mean 'max_depth'"):
        run(small(models={"m": stump | {"max_dept": 1}}))


def test_too_many_levels_to_one_hot_are_refused():
    data = {"source": "simulated", "countries": 200, "teams": 4, "seasons": "2019..2020"}
    with pytest.raises(InputError, match=r"3,200 columns.*per-league"):
        run(small(models={"m": {"kind": "softmax", "features": "teams"}}) | {"data": data})
