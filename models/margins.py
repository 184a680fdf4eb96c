"""Probabilities from classifiers that give only margins.

The window is cut into blocks of time, each block gets its margins from a classifier trained on the
others, and a softmax regression maps those to the outcomes.
"""

from collections.abc import Callable
from threading import Lock
from typing import Any

import numpy as np

from overround.arrays import Floats
from overround.models.design import Sample
from overround.models.learner import Learned
from overround.models.softmax import fit_softmax, predict_softmax

BLOCKS = 3
SHUFFLING = Lock()  # liblinear and libsvm each shuffle with one generator for the whole process


def learn_from_margins(margins: Callable[[Sample], Floats], sample: Sample, blocks: int) -> Learned:
    train, outcome, target, _ = sample
    block = np.arange(len(train)) * blocks // len(train)
    unseen = [
        margins(Sample(train[rest], outcome[rest], target[rest], train[~rest]))
        for rest in (block != each for each in np.unique(block))
    ]
    weights = fit_softmax(np.vstack(unseen), target, 1.0)
    return Learned(predict_softmax(weights, margins(sample)))


def class_margins(classifier: Any, sample: Sample) -> Floats:
    """A column for each outcome. One that the sample lacks has 0."""
    margins, seen = np.zeros((len(sample.new), sample.target.shape[1])), np.unique(sample.outcome)
    if len(seen) > 1:
        with SHUFFLING:
            classifier.fit(sample.train, sample.outcome)
        found = classifier.decision_function(sample.new)
        margins[:, seen] = found if len(seen) > 2 else np.outer(found, [-0.5, 0.5])
    return margins
