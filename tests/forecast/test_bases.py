"""Models that read other models' forecasts, and a timeline that stops at a given time."""

import datetime as dt

import numpy as np
import polars as pl
import pytest

from overround import InputError
from overround.scenario.betting import Betting
from overround.timeline.timeline import Timeline
from support import run, small, small_league, write

READER = """
import numpy as np
from overround import Model

class Reader(Model):
    reads_grids = True
    of: str
    seen: bool = False

    @property
    def bases(self):
        return (self.of,)

    @property
    def is_random(self):
        return False

    def forecast(self, past, fixtures, seed):
        base = fixtures.bases[self.of]
        if not self.seen:
            return base.probabilities
        share = np.mean(~np.isnan(past.bases[self.of].probabilities))
        assert base.grids.shape == (len(fixtures.home), 16, 16)
        return np.tile([share, 0, 1 - share], (len(fixtures.home), 1))
"""


@pytest.fixture
def reader(tmp_path):
    path = write(tmp_path / "reader.py", READER)
    return lambda of, **keys: {"kind": f"{path}:Reader", "of": of, **keys}


def chances(result, model):
    return result.forecasts.filter(model=model).select("date", "repeat", "p_home", "p_draw")


@pytest.mark.parametrize("retrain", ["4w", "never"])
def test_being_read_changes_none_of_a_models_forecasts(reader, retrain):
    goals = {"kind": "dixon-coles", "retrain": retrain}
    alone = run(small(models={"goals": goals}))
    read = run(small(models={"c": reader("b"), "b": reader("goals"), "goals": goals}))
    assert list(read.summary["models"]) == ["c", "b", "goals"]
    for name in ("goals", "b", "c"):
        assert chances(read, name).equals(chances(alone, "goals"))


def test_a_kind_serves_as_a_base_and_is_forecast_over_the_readers_window(reader):
    result = run(small(models={"m": reader("dixon-coles", seen=True, window="200d")}))
    assert list(result.summary["models"]) == ["m"]
    assert result.forecasts["p_home"].min() == 1
    assert result.forecasts["date"].min() >= dt.date(2020, 7, 1)


def test_each_repeat_reads_the_same_repeat_of_a_random_base(reader):
    trees = {"kind": "xgboost", "n_estimators": 3, "min_child_weight": 1, "retrain": "season"}
    result = run(small(models={"m": reader("trees"), "trees": trees}, repeats=2))
    assert result.summary["models"]["m"]["repeats"] == 2
    assert chances(result, "m").equals(chances(result, "trees"))


def test_circles_and_unknown_bases_are_refused(reader):
    with pytest.raises(InputError, match="circle: a reads b reads a"):
        run(small(models={"a": reader("b"), "b": reader("a")}))
    with pytest.raises(InputError, match=r"models\.a: unknown model 'gaols'.*mean 'goals'"):
        run(small(models={"a": reader("gaols"), "goals": {"kind": "poisson"}}))


def test_a_world_at_a_time_has_no_later_result_and_decides_what_is_to_come_then():
    now = int(np.datetime64("2021-10-02T16:00", "s").astype(int))
    whole, timeline = Timeline(small_league(), Betting()), Timeline(small_league(), Betting(), now)
    coming = whole.clock.kickoff >= now
    assert np.array_equal(timeline.played, whole.clock.result_at <= now)
    assert timeline.matches.filter(pl.Series(~timeline.played))["home_shots"].count() == 0
    assert set(timeline.clock.decided_at[coming]) == {now}
    assert np.array_equal(timeline.clock.decided_at[~coming], whole.clock.decided_at[~coming])
