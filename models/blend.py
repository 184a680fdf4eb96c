"""Blends of models with each other and with the market."""

from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, model_validator

from overround.arrays import Floats
from overround.forecast.contract import Fixtures, Forecast, Past
from overround.models.combined import Combined, minimum, pooled
from overround.models.softmax import softmax
from overround.scenario.settings import OneOrMore


class Blend(Combined):
    """A weighted mean of other models' forecasts. Unless given, the weights are learnt.

    It also takes `window` and `retrain`, as any `Model` does.

    Parameters
    ----------
    models
        Names in the scenario, or else kinds.
    weights
        A weight for each model. By default they are the likeliest on the window, and their mean is
        the run's `importance`.
    pool
        "log" takes a mean of log probabilities, and "linear" a mean of probabilities.

    Examples
    --------
    >>> from overround import models
    >>> model = models.Blend(models=["dixon-coles", "market"], weights=[1, 3])
    """

    learns_sides: ClassVar[bool] = False
    is_random: ClassVar[bool] = False

    models: OneOrMore[str] = Field(default=("dixon-coles", "market"), min_length=2)
    weights: tuple[NonNegativeFloat, ...] | None = None
    pool: Literal["log", "linear"] = "log"
    features: tuple[()] = ()

    @model_validator(mode="after")
    def _a_weight_each(self) -> Self:
        if len(set(self.models)) < len(self.models):
            raise ValueError("name each of its models once.")
        if self.weights is not None and (
            len(self.weights) != len(self.models) or not any(self.weights)
        ):
            raise ValueError(f"give {len(self.models)} weights, one for each model, not all 0.")
        return self

    @property
    def learns(self) -> bool:  # type: ignore[override]
        return self.weights is None

    @property
    def bases(self) -> tuple[str, ...]:
        return self.models

    def combine(self, past: Past, fixtures: Fixtures, seed: int) -> Forecast:
        weights = np.array(self.weights or self._learn(*self._lessons(past)))
        weights = weights / weights.sum()
        importance = dict(zip(self.models, weights.tolist(), strict=True))
        return Forecast(pooled(self._views(fixtures), weights, self.pool), importance=importance)

    def _learn(self, views: Floats, target: Floats) -> Floats:
        """The likeliest weights, with a prior worth one match that keeps each above 0."""
        terms = np.log(views) if self.pool == "log" else views

        def loss(free: Floats) -> tuple[float, Floats]:
            weights = softmax(free[None])[0]
            chances = pooled(views, weights, self.pool)
            pull = chances - target if self.pool == "log" else -target / chances
            slopes = weights * np.einsum("bms,ms->b", terms, pull) - 1 / len(free)
            value = -(target * np.log(chances)).sum() - np.log(weights).mean()
            return value, slopes - weights * slopes.sum()

        return np.exp(minimum(loss, len(views)))


KINDS = {"blend": Blend}
