"""An instance, a pipeline or a closure stands wherever a kind does."""

import threading
from collections.abc import Callable

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import overround
from overround import InputError, Model, Offer, rule, staking
from support import run, small

ONCE = {"features": ["elo"], "retrain": "never"}


def chances(home, fixtures):
    return np.tile([home, 0.25, 0.75 - home], (len(fixtures), 1))


class Fixed(Model):
    home: float = 0.5

    def forecast(self, past, fixtures, seed):
        return chances(self.home, fixtures)


class Holder(Model):
    table: pl.DataFrame
    weights: np.ndarray
    scale: Callable
    more: float = 0.0

    def forecast(self, past, fixtures, seed):
        return chances(self.scale(self.table["x"][0] * self.weights.sum()) + self.more, fixtures)


class Secretive(Fixed):
    _more: float = 0.0

    def forecast(self, past, fixtures, seed):
        return chances(self.home + self._more, fixtures)


def longer_than(odds):
    @rule
    def long_shots(offer: Offer, most: float = 99.0) -> bool:
        return odds <= offer.odds <= most

    return long_shots


def home_chance(model, **options):
    return run(small(models={"m": model}), **options).forecasts["p_home"].unique().item()


def test_a_model_instance_runs_takes_overrides_and_repeats_from_its_folder(tmp_path):
    assert home_chance(Fixed(home=0.4), out=tmp_path / "run") == 0.4
    assert home_chance(Fixed(home=0.4), overrides={"models.m.home": 0.3}) == 0.3
    assert home_chance({"kind": Fixed(home=0.4), "retrain": "never"}) == 0.4
    assert set(run(tmp_path / "run").forecasts["p_home"]) == {0.4}


def test_a_setting_may_be_any_object_but_a_folder_cannot_repeat_it(tmp_path):
    held = {"table": pl.DataFrame({"x": [0.25]}), "scale": lambda x: x / 4}
    model = Holder(**held, weights=np.ones(2))
    assert home_chance(model, out=tmp_path / "run") == 0.125
    assert home_chance({"kind": model, "more": 0.125, "scale": lambda x: x / 2}) == 0.375
    with pytest.raises(InputError, match=r"models\.m: table = <.*> was a Python object"):
        run(tmp_path / "run")


def test_what_an_instance_holds_beyond_its_settings_is_never_lost(tmp_path):
    model = Secretive(home=0.25)
    model._more = 0.125
    assert home_chance(model, out=tmp_path / "run") == 0.375
    with pytest.raises(InputError, match="cannot change home, because this Secretive holds more"):
        home_chance(model, overrides={"models.m.home": 0.5})
    with pytest.raises(InputError, match="was a Python object"):
        run(tmp_path / "run")


def test_a_pipeline_is_seeded_left_unfitted_and_differs_between_repeats():
    pipeline = make_pipeline(StandardScaler(), RandomForestClassifier(3, n_jobs=-1))
    scenario = small(models={"m": {"kind": pipeline, **ONCE}}, repeats=2)
    first, again = (run(scenario).forecasts for _ in range(2))
    assert first.equals(again)
    one, other = (each["p_home"] for each in first.partition_by("repeat"))
    assert not one.equals(other)
    assert pipeline[1].random_state is None
    assert not hasattr(pipeline[1], "estimators_")


def test_a_pipeline_s_parameters_can_be_set_swept_and_tuned():
    def pipeline(strength):
        return make_pipeline(StandardScaler(), LogisticRegression(C=strength))

    key, weak = "logisticregression__C", pipeline(0.001)
    models = {
        "set": {"kind": pipeline(1.0), key: 0.001, **ONCE},
        "made": {"kind": weak, **ONCE},
        "tuned": {"kind": pipeline(1.0), "tune": {key: [0.001]}, **ONCE},
        "stack": {"kind": "stack", "models": ["made"], "learner": weak, "retrain": "never"},
    }
    figures = run(small(models=models)).summary["models"]
    assert figures["set"]["rps"] == figures["made"]["rps"] == figures["tuned"]["rps"]
    for grid in ({f"models.m.{key}": [0.001, 1.0]}, {"models.m.kind": [weak, pipeline(1.0)]}):
        swept = overround.sweep(small(models={"m": models["made"]}, sweep=grid)).variants["rps"]
        assert swept[0] == pytest.approx(figures["made"]["rps"])
        assert swept[1] != pytest.approx(swept[0])


def test_closures_stand_for_a_rule_a_staking_plan_and_a_feature(tmp_path):
    amount, last = 7.0, 3

    @staking
    def level(offer, bankroll):
        return amount

    def recent(past):
        return past.points[-last:].mean()

    def short(offer: Offer) -> bool:
        return offer.odds < amount / 4

    strategies = {"a": longer_than(4), "b": {"kind": longer_than(6), "stake": level}, "c": short}
    models = {"m": {"kind": "softmax", "features": [recent], "retrain": "never"}}
    scenario = small(strategies=strategies, models=models)
    result = run(scenario, out=tmp_path / "run")
    a, b, c = (result.bets.filter(strategy=name) for name in "abc")
    assert c["odds"].max() < 1.75 < 4 <= a["odds"].min() < 6 <= b["odds"].min()
    assert set(b["stake"]) == {7.0}
    assert overround.Result.load(tmp_path / "run").summary == result.summary
    assert overround.audit(scenario, cutoffs=1).passed


def test_a_sweep_tells_closures_apart_and_saves(tmp_path):
    grid = {"strategies.s.kind": [longer_than(4), longer_than(6)], "strategies.s.most": [8, 99]}
    scenario = small(strategies={"s": longer_than(4)}, sweep=grid)
    bets = overround.sweep(scenario, out=tmp_path / "sweep").variants.sort("variant")["bets"]
    assert bets.n_unique() == 4
    assert bets[1] == run(small(strategies={"s": longer_than(4)})).bets.height


def test_a_sweep_tries_instances_and_frames():
    swept = small(models={"m": Fixed()}, sweep={"models.m": [Fixed(home=0.1), Fixed(home=0.45)]})
    variants = overround.sweep(swept).variants.sort("rps")
    assert variants["models.m"].str.contains("home=0.45").to_list() == [True, False]


def test_objects_are_cached_by_what_they_hold(cache):
    calls = []

    def made(home, lock=None):
        class Local(Model):
            def forecast(self, past, fixtures, seed):
                calls.append(lock)
                return chances(home, fixtures)

        calls.clear()
        return home_chance(Local(retrain="never"), cache=True), bool(calls)

    assert [made(home) for home in (0.5, 0.5, 0.25)] == [(0.5, True), (0.5, False), (0.25, True)]
    assert [made(0.5, threading.Lock()) for _ in range(2)] == [(0.5, True)] * 2


class Sated:
    def __init__(self, most):
        self.left = most

    def choose(self, offers, bankroll):
        self.left -= 1
        return offers[:1] if self.left >= 0 else []


def test_each_replay_gets_its_own_copy_of_a_strategy_with_memory():
    bettor = Sated(3)
    strategies = {"a": bettor, "b": bettor, "c": {"kind": Sated, "most": 3}}
    figures = run(small(strategies=strategies)).summary["strategies"]
    assert [each["bets"] for each in figures.values()] == [3, 3, 3]
    assert bettor.left == 3


@overround.feature
def points(past, last: int = 3):
    return past.points[-last:].mean()


def test_a_feature_with_its_settings_repeats_from_its_folder(tmp_path):
    model = overround.models.Softmax(features=[points(last=5), points], retrain="never")
    result = run(small(models={"m": model}), out=tmp_path / "run")
    assert [each["last"] for each in result.scenario["models"]["m"]["features"]] == [5, 3]
    assert run(tmp_path / "run").forecasts.equals(result.forecasts)
