"""Any classifier that follows scikit-learn's conventions."""

import inspect
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import ConfigDict, model_validator

from overround.errors import unknown
from overround.forecast.kinds import MODELS
from overround.models.design import Sample
from overround.models.learner import Learned, Learner
from overround.models.margins import BLOCKS, SHUFFLING, class_margins, learn_from_margins
from overround.plugins.faults import users_fault


class Classifier(Learner):
    """The class that `estimator` names. Other keys go to its constructor."""

    model_config = ConfigDict(extra="allow")

    estimator: str

    @model_validator(mode="after")
    def _fits_its_class(self) -> Self:
        parameters = inspect.signature(self._class).parameters
        if not any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
            for key in (self.model_extra or {}).keys() - parameters.keys():
                raise ValueError(unknown("key", key, [*parameters, *Learner.model_fields]))
        if not self._gives("predict_proba") and not self._gives("decision_function"):
            raise ValueError(f"{self.estimator} has neither predict_proba nor decision_function.")
        return self

    @property
    def _class(self) -> Any:
        return MODELS.find(self.estimator, "estimator", Path.cwd())

    def _gives(self, method: str) -> bool:
        return hasattr(self._new(0), method)

    def _new(self, seed: int) -> Any:
        estimator = self._class(**self.model_extra or {})
        if getattr(estimator, "random_state", 0) is None:
            estimator.random_state = seed
        return estimator

    @property
    def takes_probabilities(self) -> bool:
        weighs = "sample_weight" in inspect.signature(self._class.fit).parameters
        return weighs and self._gives("predict_proba")

    def code(self) -> list[object]:
        return [type(self), self._class]

    @users_fault()
    def learn(self, sample: Sample, seed: int) -> Learned:
        if self._gives("predict_proba"):
            return learn_with(self._new(seed), sample)
        return learn_from_margins(lambda part: class_margins(self._new(seed), part), sample, BLOCKS)


def learn_with(estimator: Any, sample: Sample) -> Learned:
    rows, outcomes, weights = sample.labelled()
    seen, labels = np.unique(outcomes, return_inverse=True)
    weighted = {} if weights is None else {"sample_weight": weights}
    shuffles = getattr(estimator, "solver", "") == "liblinear" or hasattr(estimator, "probability")
    with SHUFFLING if shuffles else nullcontext():
        estimator.fit(sample.train[rows], labels, **weighted)
    probabilities = np.zeros((len(sample.new), sample.target.shape[1]))
    probabilities[:, seen] = estimator.predict_proba(sample.new)
    return Learned(probabilities, getattr(estimator, "feature_importances_", None))


KINDS = {"classifier": Classifier}
