"""Calibration by temperature or by isotonic regression."""

from typing import ClassVar, Literal

import numpy as np

from overround.arrays import Floats
from overround.forecast.contract import Fixtures, Forecast, Past
from overround.models.combined import Combined, minimum
from overround.models.softmax import softmax

_TEMPERATURE_PRECISION = 25.0  # of its log, about 0
_TRUSTED = 100  # isotonic calibration counts the forecast as it stands as this many matches


class Calibrated(Combined):
    """Another model's forecasts, corrected for how such forecasts have turned out.

    It also takes `window` and `retrain`, as any `Model` does.

    Parameters
    ----------
    model
        A name in the scenario, or else a kind.
    method
        "temperature" raises all probabilities to one power, and "isotonic" fits a rising curve for
        each outcome.

    Examples
    --------
    >>> from overround import models
    >>> model = models.Calibrated(model="forest", method="isotonic")
    """

    is_random: ClassVar[bool] = False

    model: str = "dixon-coles"
    method: Literal["temperature", "isotonic"] = "temperature"
    features: tuple[()] = ()

    @property
    def bases(self) -> tuple[str, ...]:
        return (self.model,)

    def combine(self, past: Past, fixtures: Fixtures, seed: int) -> Forecast:
        (seen,), target = self._lessons(past)
        (new,) = self._views(fixtures)
        correct = _temperature if self.method == "temperature" else _isotonic
        return Forecast(correct(seen, target, new))


def _temperature(seen: Floats, target: Floats, new: Floats) -> Floats:
    logs = np.log(seen)

    def loss(free: Floats) -> tuple[float, Floats]:
        power = np.exp(free)
        chances = softmax(power * logs)
        value = _TEMPERATURE_PRECISION * free[0] ** 2 / 2 - (target * np.log(chances)).sum()
        return value, _TEMPERATURE_PRECISION * free + power * ((chances - target) * logs).sum()

    return softmax(np.exp(minimum(loss, 1)) * np.log(new))


def _isotonic(seen: Floats, target: Floats, new: Floats) -> Floats:
    """For each selection, a rising line through the middle of each step of an isotonic fit."""
    from scipy.optimize import isotonic_regression

    anchors = (np.arange(_TRUSTED) + 0.5) / _TRUSTED
    chances = np.empty_like(new)
    for selection in range(new.shape[1]):
        said, place, count = np.unique(
            np.append(seen[:, selection], anchors), return_inverse=True, return_counts=True
        )
        came = np.bincount(place, np.append(target[:, selection], anchors)) / count
        fit = isotonic_regression(came, weights=count)
        firsts = fit.blocks[:-1]
        middles = np.add.reduceat(said * count, firsts) / fit.weights
        # A step of a few matches says little, so each leans to the forecasts that it holds.
        heights = (fit.x[firsts] * fit.weights + middles * _TRUSTED) / (fit.weights + _TRUSTED)
        chances[:, selection] = np.interp(
            new[:, selection], [0, *middles, 1], [0, *np.maximum.accumulate(heights), 1]
        )
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))


KINDS = {"calibrated": Calibrated}
