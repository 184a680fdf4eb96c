"""One refit forecasts many matches, and later ones must not reach the earlier."""

import numpy as np
import pytest

from overround.forecast.kinds import MODELS
from support import run, small

NEED_A_FILE = ("adjusted", "classifier", "file", "fivethirtyeight")


@pytest.mark.parametrize(
    "kind", [kind for kind in MODELS.kinds() if kind not in NEED_A_FILE and "network" not in kind]
)
def test_a_forecast_does_not_depend_on_the_rest_of_its_batch(kind):
    def forecasts(end):
        plan = {"start": "2020-07-01", "end": end, "retrain": "never", "window": "200 matches"}
        made = run(small(models={"m": {"kind": kind}}, walk_forward=plan)).forecasts
        return made["p_home", "p_draw", "p_away"].to_numpy()

    few, every = forecasts("2020-09-01"), forecasts("2022-07-01")
    assert 0 < len(few) < len(every)
    np.testing.assert_array_equal(few, every[: len(few)])
