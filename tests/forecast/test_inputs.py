"""A model can read its own files before the refits, but none of the results."""

import numpy as np
import pytest

from overround import InputError, Model
from support import run, small, write


def chances(home):
    return np.stack([home, np.full(len(home), 0.25), 0.75 - home], axis=1)


class Peeks(Model):
    at: str

    def inputs(self, schedule, note):
        return {"peek": eval(self.at)}


@pytest.mark.parametrize(
    "at",
    ["schedule.home_goals", "schedule.matches['home_goals']", "schedule.prices", "schedule.data"],
)
def test_it_is_handed_no_result_or_price(at):
    with pytest.raises(InputError, match=r"(?s)models\.m failed: .*test_inputs\.py, line"):
        run(small(models={"m": Peeks(at=at)}))


def test_it_cannot_take_the_engine_s_place():
    with pytest.raises(InputError, match="would see every result to come"):
        type("Mine", (Model,), {"build_inputs": None, "__module__": __name__})


def test_its_columns_follow_its_features_and_it_never_sees_those_whole():
    class Numbered(Model):
        def inputs(self, schedule, note):
            assert super().inputs(schedule, note).values.size == 0
            return {"host": schedule.matches["home_id"]}

        def forecast(self, past, fixtures, seed):
            assert fixtures.feature_names == ("elo_difference", "host")
            return chances((fixtures.features[:, 1] == fixtures.home) / 2)

    assert set(run(small(models={"m": Numbered(features="elo")})).forecasts["p_home"]) == {0.5}


def test_what_it_reads_there_reaches_its_forecasts_and_the_cache_s_key(tmp_path, cache):
    folder = str(tmp_path)

    class Reads(Model):
        def inputs(self, schedule, note):
            with open(f"{folder}/home.txt") as file:  # noqa: PTH123
                self._home = float(file.read())

        def forecast(self, past, fixtures, seed):
            return chances(np.full(len(fixtures), self._home))

    for home in (0.25, 0.5):
        write(tmp_path / "home.txt", str(home))
        result = run(small(models={"m": Reads(retrain="never")}), cache=True)
        assert set(result.forecasts["p_home"]) == {home}
