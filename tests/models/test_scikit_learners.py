import numpy as np
import pytest
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier

from overround import InputError
from overround.analysis.scores import match_scores
from overround.forecast.kinds import read_model
from overround.models.learner import Sample
from support import run, small

SVMS = ["svc", "two-layer-svm", "linear-svc"]
ENSEMBLES = ["bagged-trees", "forest", "adaboost", "gradient-boosting", "bagged-knn"]


def learner(kind, **settings):
    few = {"n_estimators": 10} if kind in ENSEMBLES else {}
    return read_model({"kind": kind, **few, **settings}, "model", None)


def task(signal=1.0, rows=500, width=4):
    """A sample, and the outcomes and true probabilities of its new rows."""
    random = np.random.default_rng(0)
    features = random.normal(size=(rows + 400, width))
    logits = signal * features[:, :3]
    outcome = (logits + random.gumbel(size=logits.shape)).argmax(axis=1)
    truth = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    sample = Sample(features[:rows], outcome[:rows], np.eye(3)[outcome[:rows]], features[rows:])
    return sample, outcome[rows:], truth[rows:]


@pytest.mark.parametrize("kind", ["tree", "knn", *ENSEMBLES, *SVMS])
def test_each_learns_and_says_truly_whether_it_is_random(kind):
    sample, outcome, _ = task(signal=2.0)
    model = learner(kind)
    first, again, other = (model.learn(sample, seed).probabilities for seed in (1, 1, 2))
    assert match_scores(first, outcome)["accuracy"].mean() > 0.6
    assert np.array_equal(first, again)
    assert model.is_random or np.array_equal(first, other)


@pytest.mark.parametrize(("kind", "per_split"), [("forest", "sqrt"), ("bagged-trees", None)])
def test_forests_are_scikit_learn_s(kind, per_split):
    sample = task()[0]
    ours = learner(kind, max_depth=0, min_samples_leaf=3).learn(sample, 7)
    theirs = RandomForestClassifier(10, min_samples_leaf=3, max_features=per_split, random_state=7)
    theirs.fit(sample.train, sample.outcome)
    assert ours.probabilities == pytest.approx(theirs.predict_proba(sample.new))
    assert ours.importance / ours.importance.sum() == pytest.approx(theirs.feature_importances_)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("count", [1, 30, 500])
def test_neighbours_are_scikit_learn_s(count, weights, monkeypatch):
    monkeypatch.setattr("overround.models.neighbours._MOST_FOUND", 5000)
    sample = task()[0]
    sample.new[0] = sample.train[0]
    one = KNeighborsClassifier(count, weights=weights)
    for kind, theirs in (("knn", one), ("bagged-knn", BaggingClassifier(one, 10, random_state=7))):
        ours = learner(kind, n_neighbors=count, weights=weights).learn(sample, 7).probabilities
        expected = theirs.fit(sample.train, sample.outcome).predict_proba(sample.new)
        assert ours == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("kind", SVMS)
def test_svm_probabilities_are_near_the_true_ones(kind):
    sample, _, truth = task(rows=900)
    assert abs(learner(kind).learn(sample, 0).probabilities - truth).mean() < 0.08


def test_an_svm_that_learns_noise_by_heart_is_not_confident():
    probabilities = learner("svc", C=1000).learn(task(0.0, width=20)[0], 0).probabilities
    assert abs(probabilities - 1 / 3).mean() < 0.06


@pytest.mark.parametrize("kind", ["tree", "knn", *ENSEMBLES, *SVMS])
@pytest.mark.parametrize(("window", "target"), [("4 matches", "1x2"), ("40 matches", "totals")])
def test_tiny_windows_and_two_way_markets(kind, window, target):
    few = {"n_estimators": 3} if kind in ENSEMBLES else {}
    model = {"kind": kind, "window": window, "retrain": "20w", "target": target, **few}
    figures = run(small(models={"m": model})).summary["models"]["m"]
    assert figures["forecasts"] == 224
    assert np.isfinite(figures["log_loss"])


@pytest.mark.parametrize("kind", ["tree", "forest", "gradient-boosting", "lightgbm", "xgboost"])
def test_closing_probabilities_teach_in_place_of_the_outcomes(kind):
    sample = task()[0]
    closing = sample._replace(target=np.tile([0.1, 0.2, 0.7], (len(sample.train), 1)))
    probabilities = learner(kind).learn(closing, 0).probabilities
    assert probabilities.mean(axis=0) == pytest.approx([0.1, 0.2, 0.7], abs=0.03)


@pytest.mark.parametrize("kind", ["knn", "svc", "sklearn.neighbors:KNeighborsClassifier"])
def test_a_kind_that_needs_outcomes_refuses_the_closing_target(kind):
    with pytest.raises(InputError, match="outcomes alone"):
        run(small(models={"m": {"kind": kind, "target": "closing"}}))
