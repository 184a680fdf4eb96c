from importlib.resources import files

import pytest

from overround.runs.plan import make_plan
from overround.scenario.scenario import load
from support import run

PAPERS = sorted(path.name[:-5] for path in (files("overround.scenarios") / "papers").iterdir())


@pytest.mark.parametrize("name", PAPERS)
def test_each_scenario_is_valid(name):
    assert make_plan(*load(f"papers/{name}")).models


def test_the_thesis_s_held_out_season(data):
    """The counts and the favourite's share were worked out from the files by separate code."""
    models = {"bookmakers": {"kind": "market"}, "m": {"kind": "softmax", "features": "xg-lags"}}
    overrides = {"models": models, "strategies": {}}
    found = run("papers/survey-validation", data=data, overrides=overrides).summary["models"]
    assert found["m"]["forecasts"] == 1724
    assert len(found["m"]["importance"]) == 28
    assert found["bookmakers"]["accuracy"] == pytest.approx(0.538, abs=0.001)


def test_the_second_paper_s_features(data):
    model = {"kind": "softmax", "features": ["teams", "formations", "team-attributes"]}
    result = run("papers/forward-selection", data=data, overrides={"models": {"m": model}})
    used = result.summary["models"]["m"]["importance"]
    assert {"home=Manchester United", "home_formation=4-4-2"} <= used.keys()
    assert "away_team_chance_creation_passing_class=Risky" in used
    assert "home=Bournemouth" not in used  # first promoted in a season that is held out
    figures = result.summary["models"]["m"]
    assert (result.summary["data"]["matches"], figures["forecasts"]) == (3040, 760)
    assert sum(row[0] for row in figures["confusion"]) == 329  # home wins, 43.3%


def test_the_full_set_has_the_thesis_s_980_features(data):
    overrides = {"models": {"m": {"kind": "tree", "features": "full-set", "max_depth": 1}}}
    result = run("papers/feature-sets", data=data, overrides=overrides)
    assert len(result.summary["models"]["m"]["importance"]) == 980
