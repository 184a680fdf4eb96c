"""Typed settings are the scenario, and TOML is one way to make them."""

import inspect

import pytest

from manual import ROOT
from overround import (
    Betting,
    InputError,
    Scenario,
    Strategy,
    WalkForward,
    features,
    models,
    sources,
)
from overround.runs.kinds import FAMILIES
from overround.runs.plan import make_plan
from overround.scenario.scenario import load
from support import SMALL, run

HOMES = {"models": models, "features": features, "sources": sources, "joins": sources}


def public(module):
    found = (getattr(module, name) for name in dir(module) if name[0].isupper())
    return list(filter(inspect.isclass, found))


def test_typed_settings_give_the_run_that_their_tables_give(tmp_path):
    typed = Scenario(
        data=sources.Simulated(teams=8, seasons=SMALL["seasons"]),
        walk_forward=WalkForward(start="2020-07-01", retrain="season"),
        betting=Betting(bookmaker="soft"),
        models={"m": models.Softmax(features=[features.Elo(k=30)], select=models.Variance())},
        strategies={"s": Strategy(kind="value", model="m", min_edge=0.1, stake={"kind": "kelly"})},
    )
    model = {"kind": "softmax", "features": [{"kind": "elo", "k": 30}], "select": "variance"}
    strategy = {"kind": "value", "model": "m", "min_edge": 0.1, "stake": {"kind": "kelly"}}
    tables = {
        "data": SMALL,
        "walk_forward": {"start": "2020-07-01", "retrain": "season"},
        "betting": {"bookmaker": "soft"},
        "models": {"m": model},
        "strategies": {"s": strategy},
    }
    result, expected = run(typed, out=tmp_path / "run"), run(tables)
    assert result.bets.height
    assert result.scenario == expected.scenario
    assert result.bets.equals(expected.bets)
    assert run(tmp_path / "run").bets.equals(expected.bets)
    changed = run(typed, overrides={"models.m.C": 1.0, "betting": Betting(bookmaker="best")})
    assert changed.scenario["models"]["m"] == expected.scenario["models"]["m"] | {"C": 1.0}


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("scenarios/**/*.toml")), ids=lambda path: path.stem
)
def test_a_file_s_settings_mean_the_same_as_objects(path):
    plan = make_plan(*load(path))
    untuned = {name: each for name, each in plan.models.items() if not hasattr(each, "tune")}
    tables = dict(plan.scenario) | {"data": plan.source, "models": plan.scenario.models | untuned}
    assert make_plan(*load(Scenario(**tables))).resolved() == plan.resolved()


def test_a_wrong_setting_is_an_input_error_at_once():
    with pytest.raises(InputError, match=r"DixonColes: unknown key 'decoy'\. Did you mean 'decay'"):
        models.DixonColes(decoy=0.1)
    with pytest.raises(InputError, match=r"Betting\.bankroll: should be greater than 0"):
        Betting(bankroll=-1)


@pytest.mark.parametrize("family", HOMES)
def test_every_kind_has_a_public_class(family):
    kinds = FAMILIES[family]
    found = {kinds.find(kind, "kind", ROOT) for kind in kinds.kinds()}
    assert found - set(public(HOMES[family])) == set()
