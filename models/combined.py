"""What calibration, blends and stacks share.

They learn only from forecasts that other models made out of sample, each at its own decision.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import ClassVar

import numpy as np

from overround.arrays import Flags, Floats
from overround.forecast.contract import Fixtures, Forecast, Model, Past
from overround.models.grids import tilt
from overround.models.neutral import either_way_round
from overround.models.softmax import softmax

_LEAST_PROBABILITY = 1e-6


class Combined(Model):
    libraries: ClassVar[tuple[str, ...]] = ("scipy.optimize",)
    learns_sides: ClassVar[bool] = True  # it can come to favour the side that is listed first

    def combine(self, past: Past, fixtures: Fixtures, seed: int) -> Forecast:
        raise NotImplementedError

    def forecast(self, past: Past, fixtures: Fixtures, seed: int) -> Forecast:
        if self.learns_sides:
            made = either_way_round(partial(self.combine, seed=seed), past, fixtures)
        else:
            made = self.combine(past, fixtures, seed)
        chances = np.array(made.probabilities)
        chances[~self._known(fixtures).any(axis=0)] = np.nan
        grids = [base.grids for base in fixtures.bases.values() if base.grids is not None]
        scores = tilt(_mean(np.stack(grids)), chances) if grids else None
        return replace(made, probabilities=chances, grids=scores)

    def _known(self, rows: Fixtures) -> Flags:
        return np.stack([~np.isnan(rows.bases[name].probabilities[:, 0]) for name in self.bases])

    def _views(self, rows: Fixtures) -> Floats:
        """Probabilities by base, match and selection. A base that declined has the others' mean."""
        views = np.stack([rows.bases[name].probabilities for name in self.bases])
        return np.fmax(np.where(np.isnan(views), _mean(views), views), _LEAST_PROBABILITY)

    def _lessons(self, past: Past) -> tuple[Floats, Floats]:
        """The views and targets of the past matches that every base forecast."""
        whole = self._known(past).all(axis=0)
        return self._views(past)[:, whole], past.target[whole]


def _mean(layers: Floats) -> Floats:
    """Over the first axis, of the values that there are."""
    count = np.count_nonzero(~np.isnan(layers), axis=0)
    mean: Floats = np.nansum(layers, axis=0) / np.where(count, count, np.nan)
    return mean


def pooled(views: Floats, weights: Floats, pool: str) -> Floats:
    mean: Floats = (weights[:, None, None] * (np.log(views) if pool == "log" else views)).sum(0)
    return softmax(mean) if pool == "log" else mean / mean.sum(axis=1, keepdims=True)


def minimum(loss: Callable[[Floats], tuple[float, Floats]], size: int) -> Floats:
    from scipy.optimize import minimize

    return np.asarray(minimize(loss, np.zeros(size), jac=True, options={"gtol": 1e-4}).x)
