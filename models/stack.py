"""Stacking: a learner on top of other models."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from overround.environment import Note
from overround.errors import InputError
from overround.features.contract import Columns
from overround.forecast.ask import ask
from overround.forecast.contract import Fixtures, Forecast, Model, Past
from overround.forecast.kinds import read_model
from overround.models.combined import Combined, pooled
from overround.models.learner import Learner
from overround.plugins.lookup import absolute_kind
from overround.scenario.objects import as_written
from overround.scenario.settings import OneOrMore, folder_of
from overround.timeline.timeline import Timeline

_LEAST_STACKED = 100  # with fewer matches to learn from, it weighs its models equally


class Stack(Combined):
    """Any learner, on other models' forecasts and any features of its own.

    It also takes the settings of any `Model`.

    Parameters
    ----------
    models
        Names in the scenario, or else kinds. Their log probabilities are its features, beside any
        `features`.
    learner
        A learner, its table, or a scikit-learn classifier. It takes the stack's `features` and
        `target`. With under 100 matches to learn from, the models are blended equally.

    Examples
    --------
    >>> from overround import models
    >>> model = models.Stack(models=["elo", "dixon-coles"], learner=models.Softmax(C=1))
    """

    models: OneOrMore[str] = Field(default=("dixon-coles", "market"), min_length=1)
    learner: Any = {"kind": "softmax", "C": 0.1}  # noqa: RUF012

    @field_validator("learner", mode="before")
    @classmethod
    def _a_learner(cls, table: Any, info: ValidationInfo) -> Mapping[str, Any]:
        table = as_written(table)
        table, folder = table if isinstance(table, Mapping) else {"kind": table}, folder_of(info)
        if shared := sorted(table.keys() & Model.model_fields.keys()):
            raise ValueError(f"set {shared[0]} on the stack itself.")
        try:
            learner = read_model(table, "", folder)
            if isinstance(learner, Learner):  # and can it learn the stack's target?
                read_model({**table, "target": info.data.get("target", "1x2")}, "", folder)
        except InputError as error:
            raise ValueError(str(error).removeprefix(".").removeprefix("scenario: ")) from None
        if not isinstance(learner, Learner):
            raise ValueError(f'{table["kind"]} does not learn from features, as "softmax" does.')
        return {**table, "kind": absolute_kind(table["kind"], folder)}

    @cached_property
    def _learner(self) -> Model:
        table = {**self.learner, "features": self.features, "target": self.target}
        return read_model(table, "learner", Path.cwd())

    @property
    def bases(self) -> tuple[str, ...]:
        return self.models

    @property
    def is_random(self) -> bool:
        return self._learner.is_random

    @property
    def libraries(self) -> tuple[str, ...]:  # type: ignore[override]
        return self._learner.libraries

    def build_inputs(self, timeline: Timeline, note: Note) -> Columns:
        return self._learner.build_inputs(timeline, note)

    def code(self) -> list[object]:
        return [type(self), *self._learner.code()]

    def combine(self, past: Past, fixtures: Fixtures, seed: int) -> Forecast:
        whole = np.flatnonzero(self._known(past).all(axis=0))
        if len(whole) < _LEAST_STACKED:
            equal = np.full(len(self.models), 1 / len(self.models))
            return Forecast(pooled(self._views(fixtures), equal, "log"))
        past = replace(past, **self._widened(past)).take(whole)
        return ask(self._learner, past, replace(fixtures, **self._widened(fixtures)), seed)

    def _widened(self, rows: Fixtures) -> dict[str, Any]:
        """Each base's log probabilities, less their mean, before the learner's own inputs."""
        logs = np.log(self._views(rows))
        names = [f"{name}_{i + 1}" for name in self.models for i in range(logs.shape[2])]
        return {
            "features": np.hstack([*(logs - logs.mean(axis=2, keepdims=True)), rows.features]),
            "feature_names": (*names, *rows.feature_names),
        }


KINDS = {"stack": Stack}
