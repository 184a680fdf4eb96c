"""What every model that learns from features shares."""

from typing import NamedTuple

import numpy as np

from overround.arrays import Floats, Ints
from overround.features.contract import Features
from overround.forecast.contract import Fixtures, Forecast, Model, Past


class Sample(NamedTuple):
    """Features that are complete, and standardised by the training window alone."""

    train: Floats
    outcome: Ints
    target: Floats
    new: Floats


class Learned(NamedTuple):
    probabilities: Floats
    importance: Floats | None = None  # a weight for each feature, on any scale


class Learner(Model):
    features: Features = ("elo", "form")  # type: ignore[assignment]

    def learn(self, sample: Sample, seed: int) -> Learned:
        raise NotImplementedError

    def forecast(self, past: Past, fixtures: Fixtures, seed: int) -> Forecast:
        kept, train, new = _standardise(past.features, fixtures.features)
        counts = past.target.sum(axis=0)
        if not len(kept) or np.count_nonzero(counts) < 2:
            return Forecast(np.tile((counts + 1) / (counts + 1).sum(), (len(new), 1)))
        probabilities, weights = self.learn(Sample(train, past.outcome, past.target, new), seed)
        # An outcome that the window lacks is rare, not impossible.
        probabilities = np.where(counts > 0, probabilities, 1 / (len(train) + len(counts)))
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        if weights is None or not weights.any():
            return Forecast(probabilities)
        names = (past.feature_names[column] for column in kept)
        importance = dict(zip(names, (weights / weights.sum()).tolist(), strict=True))
        return Forecast(probabilities, importance=importance)


def _standardise(train: Floats, new: Floats) -> tuple[Ints, Floats, Floats]:
    """Drop the columns that do not vary, and put the mean where a value is missing."""
    columns = np.ascontiguousarray(train.T)
    kept = np.flatnonzero(np.fmax.reduce(columns, axis=1) > np.fmin.reduce(columns, axis=1))
    columns, new = columns[kept], new[:, kept]
    missing = np.isnan(columns)
    columns[missing] = 0.0
    mean = columns.sum(axis=1) / (len(train) - np.count_nonzero(missing, axis=1))
    columns -= mean[:, None]
    columns[missing] = 0.0
    spread = np.sqrt(np.einsum("ij,ij->i", columns, columns) / len(train))
    columns /= spread[:, None]
    return kept, columns.T, np.where(np.isnan(new), 0.0, (new - mean) / spread)
