"""Any classifier that follows scikit-learn's conventions."""

import inspect
from contextlib import nullcontext
from copy import deepcopy
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import ConfigDict, model_validator

from overround.errors import unknown
from overround.forecast.kinds import MODELS
from overround.models.design import Sample
from overround.models.learner import Learned, Learner
from overround.models.margins import BLOCKS, SHUFFLING, class_margins, learn_from_margins
from overround.plugins.faults import plugin_errors, users_fault
from overround.plugins.held import released
from overround.scenario.settings import Kind


class Classifier(Learner):
    """Any scikit-learn classifier or pipeline, as a learner.

    Each refit gets an unfitted copy, in which every `random_state` that is None has the run's seed.

    Parameters
    ----------
    estimator
        An instance, a class, or the name of either, such as "sklearn.naive_bayes:GaussianNB".
        Other keys go to a class's constructor, or to an instance's `set_params`.

    Examples
    --------
    >>> from overround import models
    >>> from sklearn.naive_bayes import GaussianNB
    >>> model = models.Classifier(estimator=GaussianNB(), features=["elo"], var_smoothing=0.1)
    """

    model_config = ConfigDict(extra="allow")

    estimator: Kind

    @model_validator(mode="after")
    def _fits_its_estimator(self) -> Self:
        given = self._given
        if isinstance(given, type):
            parameters = dict(inspect.signature(given).parameters)
            takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
        else:
            parameters = given.get_params() if hasattr(given, "get_params") else {}
            takes_any = False
        for key in self.model_extra or ():
            if key not in parameters and not takes_any:
                raise ValueError(unknown("key", key, [*parameters, *Learner.model_fields]))
        with plugin_errors(self.estimator):
            classifies = self._gives("predict_proba") or self._gives("decision_function")
        if not classifies:
            raise ValueError(f"{self.estimator} has neither predict_proba nor decision_function.")
        return self

    @property
    def _given(self) -> Any:
        return MODELS.find(self.estimator, "estimator", Path.cwd())

    def _gives(self, method: str) -> bool:
        return hasattr(self._new(0), method)

    def _new(self, seed: int) -> Any:
        from sklearn import clone

        given, settings = self._given, deepcopy(released(self.model_extra or {}))
        if isinstance(given, type):
            estimator = given(**settings)
        else:
            estimator = clone(given, safe=False)
            if settings:
                estimator.set_params(**settings)
        unseeded = (each for each in _parts(estimator) if getattr(each, "random_state", 0) is None)
        for place, part in enumerate(unseeded):
            part.random_state = seed + place  # two forests in a vote must not be the same forest
        for part in _parts(estimator):
            if getattr(part, "n_jobs", None) is not None:  # threads would add up in any order
                part.n_jobs = 1
        return estimator

    @property
    def takes_probabilities(self) -> bool:
        weighs = "sample_weight" in inspect.signature(self._given.fit).parameters
        return weighs and self._gives("predict_proba")

    def code(self) -> list[object]:
        return [type(self), self._given]

    @users_fault()
    def learn(self, sample: Sample, seed: int) -> Learned:
        if self._gives("predict_proba"):
            return learn_with(self._new(seed), sample)
        return learn_from_margins(lambda part: class_margins(self._new(seed), part), sample, BLOCKS)


def learn_with(estimator: Any, sample: Sample) -> Learned:
    rows, outcomes, weights = sample.labelled()
    seen, labels = np.unique(outcomes, return_inverse=True)
    weighted = {} if weights is None else {"sample_weight": weights}
    with SHUFFLING if any(map(_shuffles, _parts(estimator))) else nullcontext():
        estimator.fit(sample.train[rows], labels, **weighted)
    probabilities = np.zeros((len(sample.new), sample.target.shape[1]))
    probabilities[:, seen] = estimator.predict_proba(sample.new)
    return Learned(probabilities, getattr(estimator, "feature_importances_", None))


def _shuffles(part: Any) -> bool:
    """Whether it may use liblinear or libsvm."""
    if hasattr(part, "solver"):
        return bool(part.solver == "liblinear")
    return hasattr(part, "probability") or hasattr(part, "dual")


def _parts(estimator: Any) -> list[Any]:
    """An estimator and all those inside it, with their splitters."""
    found, waiting = {}, [estimator]
    for each in waiting:
        if isinstance(each, list | tuple | dict):
            waiting += each.values() if isinstance(each, dict) else each
        elif id(each) not in found and (hasattr(each, "fit") or hasattr(each, "get_n_splits")):
            found[id(each)] = each
            waiting += getattr(each, "__dict__", {}).values()
    return [each for each in found.values() if not isinstance(each, type)]


KINDS = {"classifier": Classifier}
