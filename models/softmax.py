"""Multinomial logistic regression, solved by Newton's method."""

import math
from functools import cache
from itertools import combinations_with_replacement

import numpy as np
from pydantic import PositiveFloat

from overround.arrays import Floats
from overround.compiled import step
from overround.errors import InputError
from overround.models.design import Sample, weighed
from overround.models.learner import Learned, Learner

_INTERCEPT_PENALTY = 1e-4  # keeps the fit finite when the window lacks an outcome
_TOLERANCE = 1e-4  # on twice what the last step gains. What is left after it is about its square


class Softmax(Learner):
    """Softmax regression with a ridge penalty.

    It also takes the settings of any learner: `features`, `select`, `scale`, and those of `Model`.

    Parameters
    ----------
    C
        The inverse of the penalty, as in scikit-learn.

    Examples
    --------
    >>> from overround import models
    >>> model = models.Softmax(features=["elo", "form"], C=0.1)
    """

    C: PositiveFloat = 0.01  # the inverse of the penalty, as in scikit-learn

    @property
    def is_random(self) -> bool:
        return False

    def gains_from_threads(self, matches: int, features: int) -> bool:
        """A small fit is many short calls, and threads would spend longer handing over the GIL."""
        return matches > 5000 or features > 50 or bool(self.select)

    def learn(self, sample: Sample, seed: int) -> Learned:
        weights = fit_softmax(sample.train, sample.target, 1 / self.C)
        return Learned(predict_softmax(weights, sample.new), abs(weights[:, 1:]).sum(axis=0))


def fit_softmax(features: Floats, target: Floats, penalty: float) -> Floats:
    """For each class, an intercept and a weight a feature. `target` may be any probabilities."""
    design, target = np.ones((1 + features.shape[1], len(features))), target.T
    design[1:] = features.T
    classes, width, basis = len(target), len(design), _contrasts(len(target))
    ridge = np.full((classes - 1, width), penalty)
    ridge[:, 0] = _INTERCEPT_PENALTY
    observed, room = basis.T @ (target @ design.T), design.copy()
    # With no weights every class has the same chance, so the first step needs no exponentials.
    move = np.linalg.solve(room @ design.T / classes + np.diag(ridge[0]), observed.T).T
    theta, best = move.copy(), len(features) * math.log(classes)
    for _ in range(200):
        chances = basis @ theta @ design
        loss = _normalise(chances) - np.vdot(theta, observed - ridge * theta / 2)
        if loss > best + 1e-9 * abs(best):
            move /= 2
            theta -= move
            continue
        means = basis.T @ chances
        best, gradient = loss, observed - means @ design.T - ridge * theta
        hessian = _curvature(design, basis, chances, means, room)
        hessian.flat[:: len(hessian) + 1] += ridge.ravel()
        move = np.linalg.solve(hessian, gradient.ravel()).reshape(ridge.shape)
        theta += move
        if np.vdot(gradient, move) < _TOLERANCE:
            weights: Floats = basis @ theta
            return weights
    raise InputError("the fit did not converge. A smaller `C` helps.")


@cache
def _contrasts(classes: int) -> Floats:
    """Only differences between classes matter, so the fit is in an orthonormal basis of those."""
    return np.asarray(np.linalg.qr(np.eye(classes, classes - 1) - 1 / classes)[0])


def _curvature(
    design: Floats, basis: Floats, chances: Floats, means: Floats, room: Floats
) -> Floats:
    shape = len(means), len(design)
    blocks = np.empty(shape * 2)
    for i, j in combinations_with_replacement(range(len(means)), 2):
        covariance = (basis[:, i] * basis[:, j]) @ chances - means[i] * means[j]
        blocks[i, :, j] = blocks[j, :, i] = np.multiply(design, covariance, room) @ design.T
    return blocks.reshape(shape[0] * shape[1], -1)


def predict_softmax(weights: Floats, features: Floats) -> Floats:
    return softmax(predict_logits(weights, features))


def predict_logits(weights: Floats, features: Floats) -> Floats:
    return weighed(weights[:, 1:], features) + weights[:, 0]


def softmax(logits: Floats) -> Floats:
    """Probabilities from a row of logits a match."""
    chances = np.array(logits.T, np.float64, order="C")
    _normalise(chances)
    return chances.T


@step
def _normalise(logits: Floats) -> float:
    """Turn a row of logits a class into probabilities. Gives the summed logs of the divisors."""
    logs, product = 0.0, 1.0  # multiplying the divisors spares most of the logarithms
    for match in range(logits.shape[1]):
        top = 0
        for place in range(1, len(logits)):
            top = place if logits[place, match] > logits[top, match] else top
        highest, total = logits[top, match], 1.0
        for other in range(len(logits) - 1):
            place = other + (other >= top)
            logits[place, match] = math.exp(logits[place, match] - highest)
            total += logits[place, match]
        logits[top, match], share = 1.0, 1.0 / total
        for place in range(len(logits)):
            logits[place, match] *= share
        logs, product = logs + highest, product * total
        if product > 1e300:
            logs, product = logs + math.log(product), 1.0
    return logs + math.log(product)


KINDS = {"softmax": Softmax}
