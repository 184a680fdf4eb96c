import numpy as np
import pytest

from overround import InputError
from overround.features.contract import Category
from overround.forecast.contract import Fixtures, Past
from overround.models.design import design_of
from overround.models.softmax import Softmax
from support import alter_future, run, run_on, small, small_league

NAMES = ("noise", "strong", "twin", "tiny", "weak")


def window(features, outcome, names, new):
    def before(values):
        zeros = np.zeros(len(values), int)
        return zeros, zeros, zeros, zeros, zeros, zeros * 1.0, values, names

    results = outcome * 1.0, outcome * 1.0, outcome, np.eye(3)[outcome], {}
    past = Past(*before(features), *results, neutral=np.zeros(len(features), bool))
    return past, Fixtures(*before(new), neutral=np.zeros(len(new), bool))


@pytest.fixture(scope="module")
def planted():
    random = np.random.default_rng(0)
    noise, strong, jitter, tiny, weak = random.normal(size=(5, 1500))
    outcome = np.digitize(strong + 0.5 * weak + 0.5 * random.normal(size=1500), [-0.4, 0.4])
    features = np.column_stack([noise, strong, 0.3 * jitter - strong, tiny / 100, weak])
    return window(features, outcome, NAMES, features[:40])


@pytest.mark.parametrize(
    ("select", "expected"),
    [
        ("variance", ("noise", "strong", "twin", "weak")),
        ("correlation", ("strong", "weak")),
        ({"kind": "correlation", "between": 1}, ("strong", "twin", "weak")),
        ({"kind": "correlation", "label": 0.99}, ()),
        ({"kind": "importance", "count": 2, "n_estimators": 30}, ("strong", "twin")),
        ({"kind": "forward", "count": 2}, ("strong", "weak")),
        ({"kind": "forward", "count": 1, "score": "accuracy"}, ("strong",)),
        (["correlation", {"kind": "pca", "count": 9}], ("component_1", "component_2")),
    ],
)
def test_each_step_finds_what_was_planted(planted, select, expected):
    forecast = Softmax(select=select, C=1).forecast(*planted, 0)
    assert forecast.picked == expected
    assert forecast.probabilities.sum(axis=1) == pytest.approx(1)


def test_all_the_components_forecast_as_the_features_do(planted):
    plain, turned = (Softmax(select=each).forecast(*planted, 0) for each in ([], "pca"))
    assert turned.probabilities == pytest.approx(plain.probabilities, abs=1e-6)


def test_forward_search_is_judged_on_the_latest_matches():
    """One feature tells the outcome only early on, which a shuffled hold-out would reward."""
    random = np.random.default_rng(0)
    outcome = random.integers(0, 3, 600)
    faded = np.where(np.arange(600) < 420, outcome, random.integers(0, 3, 600))
    features = np.column_stack([faded, outcome + 2 * random.normal(size=600)])
    model = Softmax(select={"kind": "forward", "count": 1}, C=1)
    forecast = model.forecast(*window(features, outcome, ("faded", "steady"), features[:1]), 0)
    assert forecast.picked == ("steady",)


def test_the_window_fixes_the_one_hot_columns():
    shape = Category("shape")
    shape.levels = ("4-4-2", "3-5-2", "5-4-1")
    train, new = np.array([[0, 1, 0, np.nan]]).T, np.array([[1, 2, np.nan]]).T
    design = design_of(*window(train, np.array([0, 1, 2, 0]), (shape,), new), scale=False)
    assert design.names == ("shape=4-4-2", "shape=3-5-2")
    assert design.sample.new.tolist() == [[0, 1], [0, 0], [0, 0]]


def test_selection_sees_no_later_result_and_reports_its_picks():
    select = [
        "variance",
        {"kind": "correlation", "label": 0.05},
        {"kind": "importance", "count": 4, "n_estimators": 5},
        {"kind": "forward", "count": 2},
    ]
    model = {"kind": "knn", "features": ["teams", "history", "template"], "select": select}
    scenario = small(models={"m": model | {"retrain": "season"}})
    result = run_on(small_league(), scenario)
    altered = run_on(alter_future(small_league(), "2021-01-01"), scenario)
    early = (result.forecasts["date"].dt.year() < 2021).arg_true()
    assert len(early)
    assert altered.forecasts["p_home"][early].equals(result.forecasts["p_home"][early])
    assert not altered.forecasts["p_home"].equals(result.forecasts["p_home"])
    assert sum(result.summary["models"]["m"]["picked"].values()) == pytest.approx(2)


@pytest.mark.parametrize(
    ("select", "message"),
    [("foward", "Did you mean 'forward'"), ({"kind": "pca", "cuont": 2}, "Did you mean 'count'")],
)
def test_mistakes_are_named(select, message):
    with pytest.raises(InputError, match=message):
        run(small(models={"m": {"kind": "softmax", "select": select}}))
