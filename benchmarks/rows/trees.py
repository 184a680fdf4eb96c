import time
from collections.abc import Callable, Iterator
from typing import Any
from unittest.mock import patch

import lightgbm
import numpy as np
import xgboost
from sklearn.ensemble import RandomForestClassifier

from benchmarks.harness import Bench, Comparison, agree
from benchmarks.inputs import premier_league, prepare
from overround.analysis.scores import match_scores
from overround.arrays import Floats
from overround.environment import make_environment
from overround.forecast.targets import outcomes
from overround.models.design import Sample
from overround.models.learner import Learned
from overround.runs.prepared import PreparedRun, prepare_run

BOOSTING = {
    "num_class": 3,
    "learning_rate": 0.05,
    "max_depth": 2,
    "min_child_weight": 20,
    "reg_lambda": 20,
    "subsample": 0.7,
    "colsample_bytree": 0.6,
    "max_bin": 32,
}


def measure(bench: Bench) -> Iterator[Comparison]:
    for kind, plain in (("lightgbm", _lightgbm), ("xgboost", _xgboost), ("forest", _forest)):
        yield _compare(bench, kind, plain)


def _compare(bench: Bench, kind: str, plain: Callable[[Sample], Any]) -> Comparison:
    """The loop is handed its windows ready-made. Our side builds features and windows too."""
    scenario = premier_league(bench, {"kind": kind, "retrain": "8w" if bench.small else "4w"})
    plan, data = prepare(bench, scenario | {"strategies": {}})
    learner = type(plan.models["model"])
    learn, samples, learning = learner.learn, [], []

    def walk(jobs: int | None = None) -> PreparedRun:
        return prepare_run(plan, data, make_environment(jobs=jobs, cache=False))

    def watched(model: Any, sample: Sample, seed: int) -> Learned:
        began = time.perf_counter()
        learned = learn(model, sample, seed)
        learning.append(time.perf_counter() - began)
        samples.append(sample)
        return learned

    ours, prepared = bench.time(walk, runs=3)
    with patch.object(learner, "learn", watched):
        began = time.perf_counter()
        walk(jobs=1)
        share = 1 - sum(learning) / (time.perf_counter() - began)
    theirs, given = bench.time(lambda: np.vstack([plain(sample) for sample in samples]), runs=3)

    forecasts = prepared.forecasts["model"]
    outcome = outcomes(prepared.timeline, forecasts.question)[prepared.rows]

    def rps(probabilities: Floats) -> float:
        return float(match_scores(probabilities, outcome)["rps"].mean())

    agree("RPS", rps(forecasts.probabilities[0, prepared.rows]), rps(given), 0.002)
    work = f"{len(samples)} {kind} refits; engine's share {share:.1%}"
    return Comparison(work, "a serial loop", theirs, ours, 1.5)


def _lightgbm(sample: Sample) -> Any:
    settings = BOOSTING | {"objective": "multiclass", "subsample_freq": 1, "verbosity": -1}
    data = lightgbm.Dataset(sample.train, sample.outcome, params=settings)
    return lightgbm.train(settings | {"num_leaves": 4}, data, 80).predict(sample.new)


def _xgboost(sample: Sample) -> Any:
    data = xgboost.DMatrix(sample.train, sample.outcome)
    booster = xgboost.train(BOOSTING | {"objective": "multi:softprob"}, data, 80)
    return booster.inplace_predict(sample.new)


def _forest(sample: Sample) -> Any:
    forest = RandomForestClassifier(max_depth=5, min_samples_leaf=20, n_jobs=-1, random_state=0)
    return forest.fit(sample.train, sample.outcome).predict_proba(sample.new)
