"""The examples run with no data, and show what they say that they do."""

import json
import runpy

import pytest

import overround
from manual import ROOT, text_of

EXAMPLES = ROOT / "examples"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_best_angle_wins_only_in_hindsight():
    summary = overround.sweep(EXAMPLES / "angle_sweep.toml").summary
    assert summary["best"]["profit"] > 0
    assert summary["conclusion"] == "no-edge"


def test_the_own_models_forecast_and_pass_the_audit():
    made = runpy.run_path(EXAMPLES / "own_model.py")
    assert all(each["rps_gap"] > 0 for each in made["result"].summary["models"].values())
    assert made["audit"].passed


def test_limits_take_most_of_the_feed_s_edge():
    made = runpy.run_path(EXAMPLES / "feed_and_limits.py")
    free, limited = (made[run].summary["strategies"]["gap"] for run in ("free", "limited"))
    assert free["conclusion"] == "edge"
    assert 0 < limited["staked"] < free["staked"] / 2


def test_the_notebook_runs_cell_by_cell():
    names = {}
    for cell in json.loads((EXAMPLES / "explore.ipynb").read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["result"].summary["strategies"]["long-shots"]["conclusion"] == "no-edge"


def test_each_is_listed():
    files = [path.name for path in EXAMPLES.glob("*.*") if path.suffix != ".md"]
    assert [name for name in files if f"({name})" not in text_of("examples")] == []
