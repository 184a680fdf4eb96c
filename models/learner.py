"""What every model that learns from features shares."""

from functools import partial
from typing import Annotated, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from overround.arrays import Floats
from overround.features.contract import Features
from overround.forecast.contract import Fixtures, Forecast, Model, Past
from overround.models.design import Sample, design_of
from overround.models.neutral import either_way_round
from overround.models.selection import Steps

Share = Annotated[float, Field(gt=0, le=1)]


class Learned(NamedTuple):
    probabilities: Floats
    importance: Floats | None = None  # a weight for each feature, on any scale


class Learner(Model):
    """A model that learns from features. It starts afresh at each refit.

    Parameters
    ----------
    select
        A step that selects features inside every window, or a list of steps to apply in order.
    scale
        Whether to standardise each feature, or else leave it in its own units.
    """

    library: ClassVar[str] = ""

    features: Features = ("elo", "form")  # type: ignore[assignment]
    select: Steps = ()
    scale: bool = True

    @model_validator(mode="after")
    def _can_learn_its_target(self) -> Self:
        if self.target == "closing" and not self.takes_probabilities:
            raise ValueError(
                'this kind learns from outcomes alone, so its target cannot be "closing". '
                "Softmax regression and the trees can learn from closing prices."
            )
        return self

    @property
    def takes_probabilities(self) -> bool:
        return True

    @property
    def libraries(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(filter(None, [self.library, *(step.library for step in self.select)]))

    def learn(self, sample: Sample, seed: int) -> Learned:
        raise NotImplementedError

    def forecast(self, past: Past, fixtures: Fixtures, seed: int) -> Forecast:
        return either_way_round(partial(self._select_and_learn, seed=seed), past, fixtures)

    def _select_and_learn(self, past: Past, fixtures: Fixtures, seed: int) -> Forecast:
        design = design_of(past, fixtures, self.scale)
        for step in self.select:
            if design.names and np.count_nonzero(design.sample.counts) > 1:
                design = step.apply(design, lambda trial: self._learn_or_count(trial, seed)[0])
        probabilities, weights = self._learn_or_count(design.sample, seed)
        importance: dict[str, float] = {}
        if weights is not None and weights.any():
            # Two features may have one name, as Elo at two speeds does.
            for name, share in zip(design.names, (weights / weights.sum()).tolist(), strict=True):
                importance[name] = importance.get(name, 0.0) + share
        picked = design.names if self.select else ()
        return Forecast(probabilities, importance=importance, picked=picked)

    def _learn_or_count(self, sample: Sample, seed: int) -> Learned:
        """With nothing to learn from, the forecast is how often each outcome came."""
        counts = sample.counts
        if not sample.train.size or np.count_nonzero(counts) < 2:
            return Learned(np.tile((counts + 1) / (counts + 1).sum(), (len(sample.new), 1)))
        probabilities, weights = self.learn(sample, seed)
        # An outcome that the window lacks is rare, not impossible.
        probabilities = np.where(counts > 0, probabilities, 1 / (len(sample.train) + len(counts)))
        return Learned(probabilities / probabilities.sum(axis=1, keepdims=True), weights)
