import numpy as np
import pytest
from pydantic import PrivateAttr

from overround import InputError, Model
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
