"""Gradient-boosted trees. Results are noisy, so the default trees are few, shallow and well fed."""

from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, model_validator

from overround.errors import unknown
from overround.models.design import Sample
from overround.models.learner import Learned, Learner, Share
from overround.plugins.faults import users_fault

_TREES_ONLY = {"max_depth", "min_child_weight", "subsample", "colsample_bytree", "max_bin"}


class Boosted(Learner):
    """The settings that LightGBM and XGBoost share.

    Parameters
    ----------
    n_estimators
        The number of trees.
    learning_rate
        How much each tree adds.
    max_depth
        The most splits from root to leaf, or 0 for no limit.
    min_child_weight
        The least weight in a leaf.
    reg_lambda
        The ridge penalty on a leaf's value.
    subsample
        The share of the matches that each tree sees.
    colsample_bytree
        The share of the features that each tree sees.
    max_bin
        The number of bins into which a feature is cut.
    parameters
        Any others, under the library's own names.
    """

    n_estimators: PositiveInt = 80
    learning_rate: Share = 0.05
    max_depth: NonNegativeInt = 2
    min_child_weight: NonNegativeFloat = 20.0
    reg_lambda: NonNegativeFloat = 20.0
    subsample: Share = 0.7
    colsample_bytree: Share = 0.6
    max_bin: int = Field(default=32, ge=2)
    parameters: dict[str, Any] = Field(default={})

    @model_validator(mode="before")
    @classmethod
    def _defaults_give_way(cls, values: Any) -> Any:
        """A default must not hold back, or clash with, what `parameters` ask for."""
        if not isinstance(values, Mapping) or not isinstance(values.get("parameters"), Mapping):
            return values
        asked, implied = cls._by_main_name(values["parameters"]), dict[str, float]()
        if asked.keys() & {"num_leaves", "max_leaves"}:
            implied["max_depth"] = 0
        if "goss" in (asked.get("boosting"), asked.get("data_sample_strategy")):
            implied["subsample"] = 1.0  # it draws its own samples
        return {**implied, **values}

    @property
    def is_random(self) -> bool:
        return min(self.subsample, self.colsample_bytree) < 1 or bool(self.parameters)

    @staticmethod
    def _main_names() -> Mapping[str, str]:
        """The library's main name for each of a parameter's aliases."""
        raise NotImplementedError

    @classmethod
    def _by_main_name(cls, parameters: Mapping[str, Any]) -> dict[str, Any]:
        return {cls._main_names().get(key, key): value for key, value in parameters.items()}

    def learn(self, sample: Sample, seed: int) -> Learned:
        with users_fault(applies=bool(self.parameters)):  # only the library can check those
            return self._boost(sample, seed)

    def _boost(self, sample: Sample, seed: int) -> Learned:
        raise NotImplementedError

    def _parameters(self, sample: Sample, seed: int, **fixed: object) -> dict[str, Any]:
        """Each goes by its main name, since a library given two aliases may heed either."""
        shared = Boosted.model_fields.keys() - Learner.model_fields.keys()
        given = self.model_dump(include=shared - {"n_estimators", "parameters"}) | fixed
        given |= {"num_class": sample.target.shape[1], "seed": seed, "nthread": 1}
        if not self.parameters:
            return given
        return self._by_main_name(given) | self._by_main_name(self.parameters)


class LightGBM(Boosted):
    """LightGBM's boosted trees.

    It also takes the settings of `Boosted`, such as `n_estimators`, and those of any learner.

    Examples
    --------
    >>> from overround import models
    >>> model = models.LightGBM(n_estimators=200, parameters={"num_leaves": 7})
    """

    library: ClassVar[str] = "lightgbm"

    @model_validator(mode="after")
    def _knows_its_parameters(self) -> Self:
        for key in self.parameters:
            if key not in self._main_names():  # LightGBM would ignore it without a word
                raise ValueError(unknown("LightGBM parameter", key, self._main_names()))
        return self

    @staticmethod
    def _main_names() -> Mapping[str, str]:
        return _lightgbm_names()

    def _boost(self, sample: Sample, seed: int) -> Learned:
        import lightgbm

        depth = int(self.parameters.get("max_depth", self.max_depth))
        parameters = self._parameters(
            sample,
            seed,
            objective="multiclass",
            num_leaves=2 ** (depth if 0 < depth < 10 else 10),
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
    """XGBoost's boosted trees.

    It also takes the settings of `Boosted`, such as `n_estimators`, and those of any learner.

    Examples
    --------
    >>> from overround import models
    >>> model = models.XGBoost(max_depth=3, parameters={"gamma": 1})
    """

    library: ClassVar[str] = "xgboost"

    @staticmethod
    def _main_names() -> Mapping[str, str]:
        return {"eta": "learning_rate", "lambda": "reg_lambda", "random_state": "seed"}

    def _boost(self, sample: Sample, seed: int) -> Learned:
        import xgboost

        parameters = self._parameters(sample, seed, objective="multi:softprob")
        rows, labels, weights = sample.labelled()
        data = xgboost.DMatrix(sample.train[rows], labels, weight=weights, nthread=1)
        rounds = parameters.pop("n_estimators", self.n_estimators)
        if parameters.get("booster") == "gblinear":
            # It has no trees, and its penalty is for each match, where theirs is for all together.
            for key in _TREES_ONLY - self.parameters.keys():
                del parameters[key]
            if "reg_lambda" not in self._by_main_name(self.parameters):
                parameters["reg_lambda"] /= len(sample.train)
            linear = xgboost.train(parameters, data, rounds)
            new = xgboost.DMatrix(sample.new, nthread=1)
            return Learned(linear.predict(new).astype(np.float64))
        booster = xgboost.train(parameters, data, rounds)
        gains = booster.get_score(importance_type="total_gain")
        importance = np.array([gains.get(f"f{i}", 0.0) for i in range(sample.train.shape[1])])
        return Learned(booster.inplace_predict(sample.new).astype(np.float64), importance)


KINDS = {"lightgbm": LightGBM, "xgboost": XGBoost}
