"""Calibration, blends and stacks, on forecasts whose faults are known."""

import numpy as np
import pytest

from overround import InputError
from overround.forecast.contract import Base, Past
from overround.markets.grid import result_probabilities, score_grids
from overround.models.blend import Blend
from overround.models.calibrated import Calibrated
from overround.models.stack import Stack
from support import run, small

COUNT = 20_000
RANDOM = np.random.default_rng(0)
TRUTH, NOISE = RANDOM.dirichlet([5, 4, 4], (2, COUNT))
OUTCOME = (RANDOM.random((COUNT, 1)) > TRUTH.cumsum(axis=1)).sum(axis=1)
BRASH = TRUTH**2 / (TRUTH**2).sum(axis=1, keepdims=True)


def combine(model, seen=COUNT, grids=None, **views):
    ids, zeros = [np.zeros(COUNT, int)] * 5, np.zeros(COUNT)
    bases = {name: Base(view, grids) for name, view in views.items()}
    results = (zeros, zeros, OUTCOME, np.eye(3)[OUTCOME], {})
    rows = Past(*ids, zeros, np.empty((COUNT, 0)), (), *results, neutral=zeros > 0, bases=bases)
    return model.forecast(rows.take(np.arange(seen)), rows.take(np.arange(500)), 0)


def error(forecast):
    return abs(forecast.probabilities - TRUTH[:500]).mean()


@pytest.mark.parametrize(("method", "most"), [("temperature", 0.005), ("isotonic", 0.025)])
def test_calibration_tames_a_brash_model_and_needs_evidence_to(method, most):
    model = Calibrated(model="m", method=method)
    assert error(combine(model, m=BRASH)) < most
    assert combine(model, seen=0, m=BRASH).probabilities == pytest.approx(BRASH[:500], abs=1e-5)


def test_a_blend_finds_the_weights_that_made_the_truth():
    flat = np.full_like(TRUTH, 1 / 3)
    log = combine(Blend(models=["a", "b"]), a=BRASH, b=flat)
    assert log.importance == pytest.approx({"a": 0.5, "b": 0.5}, abs=0.02)
    assert combine(Blend(models=["a", "b"], pool="linear"), a=TRUTH, b=NOISE).importance["a"] > 0.95


def test_fixed_weights_need_no_past_and_the_rest_stand_in_for_a_missing_model():
    gappy, other = TRUTH.copy(), NOISE.copy()
    gappy[:2] = other[0] = np.nan
    blend = Blend(models=["a", "b"], weights=[3, 1], pool="linear")
    made = combine(blend, seen=0, a=gappy, b=other).probabilities
    assert not blend.learns
    assert np.isnan(made[0]).all()
    assert made[1] == pytest.approx(NOISE[1])
    assert made[2:] == pytest.approx((0.75 * TRUTH + 0.25 * NOISE)[2:500])


def test_a_stack_recovers_the_truth_and_moves_the_grids_with_it():
    grids = score_grids(*np.full((2, COUNT), 1.3), np.zeros(COUNT))
    made = combine(Stack(models=["a", "b"]), grids=grids, a=BRASH, b=NOISE)
    assert error(made) < 0.01
    assert result_probabilities(made.grids) == pytest.approx(made.probabilities)


def test_each_runs_with_no_settings_and_its_run_can_be_repeated(tmp_path):
    models = {
        kind: {"kind": kind, "retrain": "season"} for kind in ("calibrated", "blend", "stack")
    }
    models["bayes"] = models["stack"] | {"learner": "sklearn.naive_bayes:GaussianNB"}
    first = run(small(models=models), out=tmp_path / "run")
    assert first.summary["models"]["blend"]["importance"]["market"] > 0.5
    assert run(tmp_path / "run").forecasts.equals(first.forecasts)


def test_a_stack_gives_its_learner_the_inputs_that_it_needs():
    stack = {"kind": "stack", "models": "market", "learner": "elo", "features": "rest"}
    figures = run(small(models={"m": stack | {"retrain": "never"}})).summary["models"]["m"]
    assert {"market_1", "elo_difference", "home_rest_days"} <= figures["importance"].keys()


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ({"kind": "blend", "weights": [1, 2, 3]}, "give 2 weights"),
        ({"kind": "blend", "models": ["market", "market"]}, "once"),
        ({"kind": "stack", "learner": "poisson"}, "does not learn from features"),
        ({"kind": "stack", "learner": "sofmax"}, r"m\.learner: kind: unknown model 'sofmax'"),
        ({"kind": "stack", "learner": {"kind": "softmax", "window": "1y"}}, "on the stack itself"),
        ({"kind": "stack", "learner": "svc", "target": "closing"}, "learner: this kind learns"),
        ({"kind": "calibrated", "target": "totals"}, "whose target is '1x2'"),
    ],
)
def test_mistakes_are_named(model, message):
    with pytest.raises(InputError, match=message):
        run(small(models={"m": model}))


def test_the_market_can_be_blended_on_totals():
    models = {name: {"kind": name, "target": "totals"} for name in ("market", "softmax")}
    models["both"] = {"kind": "blend", "models": list(models), "target": "totals"}
    figures = run(small(models=models, betting={"prices": "closing"})).summary["models"]
    assert figures["market"]["rps_gap"] == 0
    assert figures["both"]["rps"] < figures["softmax"]["rps"]
