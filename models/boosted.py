"""Gradient-boosted trees. Results are noisy, so the default trees are few, shallow and well fed."""

from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt, model_validator

from overround.errors import unknown
from overround.models.design import Sample
from overround.models.learner import Learned, Learner, Share


class Boosted(Learner):
    n_estimators: PositiveInt = 80
    learning_rate: Share = 0.05
    max_depth: PositiveInt = 2
    min_child_weight: NonNegativeFloat = 20.0
    reg_lambda: NonNegativeFloat = 20.0
    subsample: Share = 0.7
    colsample_bytree: Share = 0.6
    max_bin: int = Field(32, ge=2)
    parameters: dict[str, Any] = Field({})  # any others, under the library's own names

    @property
    def is_random(self) -> bool:
        return min(self.subsample, self.colsample_bytree) < 1 or bool(self.parameters)

    def _main_names(self) -> Mapping[str, str]:
        """The library's main name for each of a parameter's aliases."""
        raise NotImplementedError

    def _parameters(self, sample: Sample, seed: int, **fixed: object) -> dict[str, Any]:
        """Under one name each: given two, a library heeds its favourite, and not the later."""
        shared = Boosted.model_fields.keys() - Learner.model_fields.keys()
        given = self.model_dump(include=shared - {"n_estimators", "parameters"}) | fixed
        given |= {"num_class": sample.target.shape[1], "seed": seed, "nthread": 1}
        main = self._main_names() if self.parameters else {}
        return {main.get(k, k): v for each in (given, self.parameters) for k, v in each.items()}


class LightGBM(Boosted):
    """LightGBM's boosted trees."""

    library: ClassVar[str] = "lightgbm"

    @model_validator(mode="after")
    def _knows_its_parameters(self) -> Self:
        for key in self.parameters:
            if key not in self._main_names():  # LightGBM would ignore it without a word
                raise ValueError(unknown("LightGBM parameter", key, self._main_names()))
        return self

    def _main_names(self) -> Mapping[str, str]:
        return _lightgbm_names()

    def learn(self, sample: Sample, seed: int) -> Learned:
        import lightgbm

        parameters = self._parameters(
            sample,
            seed,
            objective="multiclass",
            num_leaves=2 ** min(self.max_depth, 10),
            subsample_freq=1,
            deterministic=True,
            force_col_wise=True,
            verbosity=-1,
        )
        rows, labels, weights = sample.labelled()
        data = lightgbm.Dataset(sample.train[rows], labels, weight=weights, params=parameters)
        # Without `keep_training_booster`, the trees are written out as text and read back.
        booster = lightgbm.train(parameters, data, self.n_estimators, keep_training_booster=True)
        probabilities = np.asarray(booster.predict(sample.new, num_threads=1))
        return Learned(probabilities, booster.feature_importance("gain"))


@cache
def _lightgbm_names() -> dict[str, str]:
    from lightgbm.basic import _ConfigAliases  # it has no public list

    every = _ConfigAliases._get_all_param_aliases()
    return {alias: name for name, aliases in every.items() for alias in aliases}


class XGBoost(Boosted):
    """XGBoost's boosted trees."""

    library: ClassVar[str] = "xgboost"

    def _main_names(self) -> Mapping[str, str]:
        return {"eta": "learning_rate", "lambda": "reg_lambda", "random_state": "seed"}

    def learn(self, sample: Sample, seed: int) -> Learned:
        import xgboost

        parameters = self._parameters(sample, seed, objective="multi:softprob")
        rows, labels, weights = sample.labelled()
        data = xgboost.DMatrix(sample.train[rows], labels, weight=weights, nthread=1)
        booster = xgboost.train(parameters, data, self.n_estimators)
        gains = booster.get_score(importance_type="total_gain")
        importance = np.array([gains.get(f"f{i}", 0.0) for i in range(sample.train.shape[1])])
        return Learned(booster.inplace_predict(sample.new).astype(np.float64), importance)


KINDS = {"lightgbm": LightGBM, "xgboost": XGBoost}
