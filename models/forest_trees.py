"""Grows scikit-learn's trees on bootstrap samples, and averages them.

The result is that of its `RandomForestClassifier`. That class spends about as long in Python as in
growing a small tree, holding the GIL, so refits on threads would queue behind each other.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from overround.arrays import Floats, Ints
from overround.models.design import Sample


def bootstraps(matches: int, count: int, seed: int) -> Iterator[tuple[Ints, np.random.RandomState]]:
    """How often each match is drawn, and a generator for the rest, as in scikit-learn's bagging."""
    random = np.random.RandomState(seed)
    for each in random.randint(np.iinfo(np.int32).max, size=count).tolist():
        random.seed(each)
        drawn = np.bincount(random.randint(0, matches, matches), minlength=matches)
        random.seed(each)
        yield drawn, random


def grow(
    sample: Sample, trees: int, settings: Mapping[str, Any], seed: int
) -> tuple[Floats, Floats]:
    """The probabilities of the sample's new rows, and the importance of each feature."""
    from sklearn import config_context
    from sklearn.tree import DecisionTreeClassifier

    rows, outcomes, weights = sample.labelled()
    matches, shares = len(sample.train), 1.0 if weights is None else weights
    train = np.asfortranarray(sample.train[rows], np.float32)  # a split reads down one column
    new = np.ascontiguousarray(sample.new, np.float32)
    seen, labels = np.unique(outcomes, return_inverse=True)
    tree = DecisionTreeClassifier(**settings)
    votes, importance = np.zeros((len(new), len(seen))), np.zeros(train.shape[1])
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for drawn, random in bootstraps(matches, trees, seed):
            tree.random_state = random
            grown = tree.fit(train, labels, drawn[rows] * shares, check_input=False).tree_
            votes += grown.predict(new)
            importance += grown.compute_feature_importances()
    probabilities = np.zeros((len(new), sample.target.shape[1]))
    probabilities[:, seen] = votes / trees
    return probabilities, importance
