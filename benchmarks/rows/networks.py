"""Fifty 28-15-3 networks on 3,200 matches. Keras trains a few, and its time is scaled to 50."""

import json
import sys
from collections.abc import Iterator

import numpy as np

from benchmarks.harness import HERE, Bench, Comparison, agree, output_of
from overround.models.learner import Sample
from overround.models.networks import DropoutNetworks

MEMBERS, ROWS, FEATURES = 50, 3200, 28


def measure(bench: Bench) -> Iterator[Comparison]:
    epochs, timed = (5, 1) if bench.small else (100, 5)
    sample, truth = _invented()
    path = bench.scratch / "networks.npz"
    np.savez(path, train=sample.train, target=sample.target, new=sample.new)
    # Keras comes with our own TensorFlow, so it runs in this environment.
    settings = json.dumps({"arrays": str(path), "epochs": epochs, "networks": timed})
    theirs = json.loads(output_of(sys.executable, HERE / "peers/keras_loop.py", settings))

    def forecast(members: int) -> np.ndarray:
        return DropoutNetworks(members=members, dropout=0, epochs=epochs).learn(sample, 0)[0]

    def log_loss(probabilities: np.ndarray) -> float:
        return float(-(truth * np.log(probabilities)).sum(axis=1).mean())

    seconds, ours = bench.time(lambda: forecast(MEMBERS))
    expected = log_loss(np.array(theirs["forecast"]))
    agree(f"the log-loss of {timed} networks", log_loss(forecast(timed)), expected, 0.02)
    # A larger ensemble may forecast better, but not worse.
    agree(f"the log-loss of {MEMBERS} networks", max(log_loss(ours), expected), expected, 0.01)
    work = f"Train {MEMBERS} networks (Keras: {timed}, scaled)"
    yield Comparison(work, "Keras loop", theirs["seconds"] * MEMBERS / timed, seconds, 50)


def _invented() -> tuple[Sample, np.ndarray]:
    """A training set, and the true probabilities of the matches to forecast."""
    random = np.random.default_rng(0)
    features = random.normal(size=(2 * ROWS, FEATURES))
    logits = features @ random.normal(scale=0.15, size=(FEATURES, 3))
    outcome = (logits[:ROWS] + random.gumbel(size=(ROWS, 3))).argmax(axis=1)
    powers = np.exp(logits[ROWS:])
    sample = Sample(features[:ROWS], outcome, np.eye(3)[outcome], features[ROWS:])
    return sample, powers / powers.sum(axis=1, keepdims=True)
