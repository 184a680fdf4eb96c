import random

import numpy as np
import pytest
from pydantic import PrivateAttr
from scipy.stats import poisson

from overround import Forecast, InputError, Model
from support import run, small


class Hoarder(Model):
    _windows: list = PrivateAttr(default_factory=list)

    def forecast(self, past, fixtures, seed):
        self._windows.append(past)
        home = 1 / (1 + len(self._windows))
        return np.tile([home, 0, 1 - home], (len(fixtures), 1))


class Initialised(Model):
    def __init__(self, strength=1.0):
        self.strength = strength


def test_what_one_refit_leaves_on_a_model_reaches_no_other():
    forecasts = run(small(models={"m": {"kind": Hoarder}})).forecasts
    assert set(forecasts["p_home"]) == {0.5}


def test_a_model_that_sets_an_attribute_is_told_how_to_declare_a_setting():
    with pytest.raises(InputError, match=r"cannot set self\.strength\. Declare a setting"):
        run(small(models={"m": {"kind": Initialised}}))


class Gridded(Model):
    rate: float = 3.7
    scale: float = 1.0

    def forecast(self, past, fixtures, seed):
        goals = poisson.pmf(np.arange(16), self.rate)
        return Forecast(grids=np.tile(np.outer(goals, goals) * self.scale, (len(fixtures), 1, 1)))


def test_a_grid_that_lacks_only_its_highest_scores_is_made_whole():
    assert poisson.cdf(15, 3.7) ** 2 < 0.999997
    forecasts = run(small(models={"m": Gridded(retrain="never")})).forecasts
    assert forecasts.select("p_home", "p_draw", "p_away").sum_horizontal()[0] == pytest.approx(
        1, 1e-12
    )
    with pytest.raises(InputError, match=r"a grid that sums to 0\.89"):
        run(small(models={"m": Gridded(scale=0.9)}))


class Careless(Model):
    def forecast(self, past, fixtures, seed):
        return np.random.dirichlet([5 + random.random()] * 3, len(fixtures))  # noqa: NPY002


def test_a_model_that_draws_from_the_shared_generators_is_seeded_all_the_same():
    first, again, other = (
        run(small(models={"m": Careless()}, seed=seed), jobs=jobs).forecasts
        for seed, jobs in ((0, 1), (0, 2), (1, 2))
    )
    assert first.equals(again)
    assert not first.equals(other)
