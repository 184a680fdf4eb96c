"""What `parameters` ask of a boosting library is what it does."""

import numpy as np
import pytest

from overround import InputError
from overround.models.boosted import LightGBM, XGBoost
from overround.models.design import Sample
from support import run, small

RANDOM = np.random.default_rng(0)
FEATURES = RANDOM.normal(size=(3000, 4))
OUTCOME = np.digitize(FEATURES.sum(axis=1) + RANDOM.normal(size=3000), [-1, 1])
SAMPLE = Sample(FEATURES, OUTCOME, np.eye(3)[OUTCOME], FEATURES)


def learnt(kind, **settings):
    model = kind(**{"n_estimators": 3, "min_child_weight": 1, **settings})
    again = kind(**model.model_dump())  # as its run folder would repeat it
    chances = model.learn(SAMPLE, 0).probabilities
    assert np.array_equal(chances, again.learn(SAMPLE, 0).probabilities)
    return chances


def test_a_depth_among_the_parameters_is_not_held_back_by_the_leaves():
    assert np.array_equal(
        learnt(LightGBM, parameters={"max_depth": 6}), learnt(LightGBM, max_depth=6)
    )


@pytest.mark.parametrize(
    ("kind", "key"), [(LightGBM, "num_leaves"), (LightGBM, "max_leaf"), (XGBoost, "max_leaves")]
)
def test_a_number_of_leaves_is_held_back_only_by_a_depth_that_is_written(kind, key):
    leafy = {"parameters": {key: 31}}
    assert np.array_equal(learnt(kind, **leafy), learnt(kind, **leafy, max_depth=30))
    assert not np.array_equal(learnt(kind, **leafy), learnt(kind, **leafy, max_depth=2))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("kind", "parameters"),
    [
        (LightGBM, {"boosting_type": "goss"}),
        (LightGBM, {"data_sample_strategy": "goss"}),
        (XGBoost, {"booster": "gblinear"}),
    ],
)
def test_other_boosters_learn(kind, parameters):
    chances = learnt(kind, parameters=parameters, n_estimators=60)
    assert (chances * SAMPLE.target).sum(axis=1).mean() > 0.45  # by chance, 0.35


def test_a_parameter_that_the_library_refuses_is_the_user_s_mistake():
    with pytest.raises(InputError, match=r"models\.m: the refit of .* failed: XGBoostError"):
        run(small(models={"m": {"kind": "xgboost", "parameters": {"booster": "nope"}}}))
