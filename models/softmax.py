"""Multinomial logistic regression, solved by Newton's method."""

from itertools import combinations_with_replacement

import numpy as np
from pydantic import PositiveFloat

from overround.arrays import Floats
from overround.errors import InputError
from overround.models.learner import Learned, Learner, Sample

_INTERCEPT_PENALTY = 1e-4  # keeps the fit finite when the window lacks an outcome
_TOLERANCE = 1e-7


class Softmax(Learner):
    """Softmax regression with a ridge penalty."""

    C: PositiveFloat = 0.01  # the inverse of the penalty, as in scikit-learn

    @property
    def is_random(self) -> bool:
        return False

    def learn(self, sample: Sample, seed: int) -> Learned:
        weights = fit_softmax(sample.train, sample.target, 1 / self.C)
        return Learned(predict_softmax(weights, sample.new), abs(weights[:, 1:]).sum(axis=0))


def fit_softmax(
    features: Floats, target: Floats, penalty: float, offset: Floats | None = None
) -> Floats:
    """For each class, an intercept and a weight a feature. `target` may be any probabilities.

    With an `offset` to each logit, the fit is a correction, so its intercept is penalised too.
    """
    design, target = np.vstack([np.ones(len(features)), features.T]), target.T
    classes, width = len(target), len(design)
    # Only differences between classes matter, so solve in an orthonormal basis of those.
    basis = np.linalg.qr(np.eye(classes, classes - 1) - 1 / classes)[0]
    ridge = np.full((classes - 1, width), penalty)
    if offset is None:
        ridge[:, 0] = _INTERCEPT_PENALTY
    start = 0.0 if offset is None else np.ascontiguousarray(offset.T)
    observed = basis.T @ (target @ design.T)
    hessian = np.empty((classes - 1, width, classes - 1, width))
    theta, move, best = np.zeros_like(ridge), np.zeros_like(ridge), np.inf
    for _ in range(200):
        chances, log_totals = _normalise(basis @ theta @ design + start)
        loss = log_totals.sum() - (theta * (observed - ridge * theta / 2)).sum()
        if loss > best + 1e-9 * abs(best):
            move /= 2
            theta -= move
            continue
        best, means = loss, basis.T @ chances
        gradient = observed - means @ design.T - ridge * theta
        for i, j in combinations_with_replacement(range(classes - 1), 2):
            covariance = (basis[:, i] * basis[:, j]) @ chances - means[i] * means[j]
            hessian[i, :, j] = hessian[j, :, i] = (design * covariance) @ design.T
        system = hessian.reshape(ridge.size, -1) + np.diag(ridge.ravel())
        move = np.linalg.solve(system, gradient.ravel()).reshape(ridge.shape)
        theta += move
        if (gradient * move).sum() < _TOLERANCE:
            weights: Floats = basis @ theta
            return weights
    raise InputError("the fit did not converge. A smaller `C` helps.")


def predict_softmax(weights: Floats, features: Floats) -> Floats:
    return softmax(predict_logits(weights, features))


def predict_logits(weights: Floats, features: Floats) -> Floats:
    # Summed row by row, so that a match's forecast does not depend on the others in its batch.
    logits = (np.ascontiguousarray(features) * weights[:, None, 1:]).sum(axis=2) + weights[:, :1]
    return np.asarray(logits.T)


def softmax(logits: Floats) -> Floats:
    """Probabilities from a row of logits a match."""
    return _normalise(logits.T)[0].T


def _normalise(logits: Floats) -> tuple[Floats, Floats]:
    """Probabilities from a row of logits a class, and the log of each column's divisor."""
    top = logits.max(axis=0)
    powers = np.exp(logits - top)
    totals = powers.sum(axis=0)
    return powers / totals, top + np.log(totals)


KINDS = {"softmax": Softmax}
