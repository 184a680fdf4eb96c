import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from overround import InputError
from overround.environment import make_environment
from overround.runs.audit.run import audit_plan
from overround.runs.plan import make_plan
from overround.scenario.scenario import load
from support import run, run_on, small, small_league, write

FIXED = """
import numpy as np
from overround import Model

class Fixed(Model):
    home: float

    def forecast(self, past, fixtures, seed):
        rest = (1 - self.home) / 2
        return np.tile([self.home, rest, rest], (len(fixtures.home), 1))
"""


def scenario(**model):
    return small(models={"m": {"retrain": "8w", **model}})


def chances(result):
    return result.forecasts.select("p_home", "p_draw", "p_away").to_numpy()


def test_each_window_chooses_on_its_own_most_recent_part(tmp_path):
    """Home sides win all matches before 2021 and none after, so the choice soon turns."""
    league, early = small_league(), (pl.col("date").dt.year() < 2021).cast(pl.Float64)
    turned = league.matches.with_columns(home_goals=early, away_goals=1 - early)
    kind = f"{write(tmp_path / 'fixed.py', FIXED)}:Fixed"
    tuned = scenario(kind=kind, tune={"home": [0.1, 0.9]}, tune_on=0.1, window="all", retrain="1w")
    result = run_on(replace(league, matches=turned), tuned)
    tuning = result.summary["models"]["m"]["tuning"]
    first, second = tuning["changes"]
    assert (first["settings"], second["settings"]) == ("home = 0.9", "home = 0.1")
    assert "2021-08-14" < second["from"] < "2021-09-14"
    after = result.forecasts["decided_at"].dt.date().cast(pl.String) >= second["from"]
    assert result.forecasts["p_home"].to_list() == np.where(after, 0.1, 0.9).tolist()
    assert sum(tuning["shares"].values()) == pytest.approx(1)
    assert any(note.startswith("Tuning m chose home = ") for note in result.summary["notes"])


@pytest.mark.parametrize(
    ("kind", "key", "values"),
    [
        ("softmax", "C", [0.001, 10]),
        ("softmax", "features", [["teams"], ["elo", "market", "teams"]]),
        ("softmax", "window", ["40 matches", "90 matches"]),
        ("dixon-coles", "window", ["1y", "60 matches", "500d"]),
        ("sklearn.tree:DecisionTreeClassifier", "min_samples_leaf", [25, 40]),
    ],
)
def test_a_refit_equals_that_of_the_candidate_that_it_chose(kind, key, values):
    tuned = run_on(small_league(), scenario(kind=kind, tune={key: values}))
    days = tuned.forecasts["decided_at"].dt.date().cast(pl.String).to_numpy()
    expected = np.zeros_like(chances(tuned))
    for change in tuned.summary["models"]["m"]["tuning"]["changes"]:
        value = json.loads(change["settings"].removeprefix(f"{key} = "))
        alone = chances(run_on(small_league(), scenario(kind=kind, **{key: value})))
        expected[days >= change["from"]] = alone[days >= change["from"]]
    assert np.array_equal(chances(tuned), expected)


def test_changing_the_future_changes_no_earlier_choice_forecast_or_stake():
    models = {
        "goals": {"kind": "dixon-coles", "tune": {"decay": [0, 0.01], "window": ["1y", "2y"]}},
        "form": {"kind": "softmax", "tune": [{"C": 0.001}, {"C": 1, "features": "market"}]},
    }
    value = {"kind": "value", "model": list(models), "stake": {"kind": "kelly"}}
    plan = make_plan(*load(small(models=models, strategies={"value": value})))
    result = audit_plan(plan, small_league(), make_environment(jobs=1), 10)
    assert result.passed, result


def test_a_stored_run_repeats_and_the_cache_tells_kinds_and_candidates_apart(tmp_path, cache):
    first = run(scenario(kind="poisson", tune={"prior": [1, 30]}), cache=True, out=tmp_path / "a")
    for again in (run(tmp_path / "a"), run(tmp_path / "a", cache=True)):
        assert again.forecasts.equals(first.forecasts)
        assert again.summary["models"] == first.summary["models"]
    for kind, priors in (("dixon-coles", [1, 30]), ("poisson", [2, 40])):
        other = run(scenario(kind=kind, tune={"prior": priors}), cache=True)
        assert not other.forecasts.equals(first.forecasts)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"tune": {"c": [1]}}, "unknown key 'c'. Did you mean 'C'?"),
        ({"tune": {"C": [1, -1]}}, "models.m.C: should be greater than 0"),
        ({"tune": {"C": 1}}, "models.m.tune.C must be a list"),
        ({"tune": {"C": []}}, "models.m.tune.C must be a list"),
        ({"tune": {}}, "needs some candidates"),
        ({"tune": {"retrain": ["1w"]}}, "retrain cannot be tuned"),
        ({"tune": [{"window": "1y"}, {"C": 1}]}, "give every candidate a window"),
        ({"tune": {"C": [1]}, "tune_on": 1}, "models.m.tune_on: should be less than 1"),
        ({"tune": {key: [1] * 100 for key in "Cabde"}}, "10,000,000,000 candidates"),
    ],
)
def test_a_mistake_is_refused_before_any_work(keys, message):
    with pytest.raises(InputError) as error:
        make_plan(*load(scenario(kind="softmax", **keys)))
    assert message in str(error.value)
