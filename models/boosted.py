"""Gradient-boosted trees. Results are noisy, so the default trees are few, shallow and well fed."""

from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt

from overround.models.learner import Learned, Learner, Sample

Share = Annotated[float, Field(gt=0, le=1)]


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

    def _parameters(self, sample: Sample, seed: int) -> dict[str, Any]:
        shared = Boosted.model_fields.keys() - Learner.model_fields.keys()
        return self.model_dump(include=shared - {"n_estimators", "parameters"}) | {
            "num_class": sample.target.shape[1],
            "seed": seed,
            "nthread": 1,
            **self.parameters,
        }


class LightGBM(Boosted):
    """LightGBM's boosted trees."""

    libraries: ClassVar[tuple[str, ...]] = ("lightgbm",)

    def learn(self, sample: Sample, seed: int) -> Learned:
        import lightgbm

        parameters = {
            "objective": "multiclass",
            "num_leaves": 2 ** min(self.max_depth, 10),
            "subsample_freq": 1,
            "deterministic": True,
            "force_col_wise": True,
            "verbosity": -1,
            **self._parameters(sample, seed),
        }
        rows, labels, weights = sample.labelled()
        data = lightgbm.Dataset(sample.train[rows], labels, weight=weights, params=parameters)
        # Without `keep_training_booster`, the trees are written out as text and read back.
        booster = lightgbm.train(parameters, data, self.n_estimators, keep_training_booster=True)
        probabilities = np.asarray(booster.predict(sample.new, num_threads=1))
        return Learned(probabilities, booster.feature_importance("gain"))


class XGBoost(Boosted):
    """XGBoost's boosted trees."""

    libraries: ClassVar[tuple[str, ...]] = ("xgboost",)

    def learn(self, sample: Sample, seed: int) -> Learned:
        import xgboost

        parameters = {"objective": "multi:softprob", **self._parameters(sample, seed)}
        rows, labels, weights = sample.labelled()
        data = xgboost.DMatrix(sample.train[rows], labels, weight=weights, nthread=1)
        booster = xgboost.train(parameters, data, self.n_estimators)
        gains = booster.get_score(importance_type="total_gain")
        importance = np.array([gains.get(f"f{i}", 0.0) for i in range(sample.train.shape[1])])
        return Learned(booster.inplace_predict(sample.new).astype(np.float64), importance)


KINDS = {"lightgbm": LightGBM, "xgboost": XGBoost}
