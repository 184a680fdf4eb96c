import numpy as np
import pytest

from overround.forecast.folds import make_folds, period_rows
from overround.scenario.betting import Betting
from overround.scenario.spans import DAY
from overround.scenario.walk_forward import WalkForward
from overround.timeline.clock import week_of
from overround.timeline.world import World
from support import small_league


def folds_of(**plan):
    world, plan = World(small_league(), Betting()), WalkForward(start="2020-07-01", **plan)
    rows = period_rows(world, plan)
    return world.clock, rows, make_folds(world, rows, plan)


@pytest.mark.parametrize("retrain", ["1d", "1w", "4w", "season", "never"])
def test_each_match_is_forecast_once_from_all_that_its_window_knew(retrain):
    clock, rows, folds = folds_of(window="1y", retrain=retrain)
    assert sorted(np.concatenate([fold.test for fold in folds])) == rows.tolist()
    for train, cutoff, test in folds:
        assert cutoff == clock.decided_at[test].min()
        known = (clock.result_at <= cutoff) & (clock.result_at >= cutoff - 365 * DAY)
        assert sorted(train) == np.flatnonzero(known).tolist()


def test_how_often_it_refits():
    clock, rows, folds = folds_of(retrain="1w")
    weeks = sorted(set(week_of(clock.decided_at[rows])))
    assert [week_of(fold.cutoff) for fold in folds] == weeks
    assert len(folds_of(retrain="season")[2]) == 2
    assert len(folds_of(retrain="never")[2]) == 1


def test_windows_by_count_and_expanding():
    assert {len(fold.train) for fold in folds_of(window="50 matches")[2]} == {50}
    assert {fold.train[0] for fold in folds_of(window="all")[2]} == {0}
