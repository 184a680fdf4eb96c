from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from overround import InputError
from overround.forecast.folds import make_folds, period_rows
from overround.scenario.betting import Betting
from overround.scenario.spans import DAY
from overround.scenario.walk_forward import WalkForward
from overround.timeline.clock import week_of
from overround.timeline.timeline import Timeline
from support import match_file, run, small, small_league, timeline_of


def folds_of(**plan):
    timeline, plan = Timeline(small_league(), Betting()), WalkForward(start="2020-07-01", **plan)
    rows = period_rows(timeline, plan)
    return timeline.clock, rows, make_folds(timeline, rows, plan)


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


def protocol(timeline, **plan):
    plan = WalkForward(**plan)
    rows = period_rows(timeline, plan)
    return rows, make_folds(timeline, rows, plan)


@pytest.fixture(scope="module")
def timeline():
    """Two leagues of 8 teams, with 56 matches a season each."""
    return Timeline(small_league(), Betting())


def test_a_split_by_share_fits_once_on_whole_days(timeline):
    rows, [(train, cutoff, test)] = protocol(timeline, split=0.7)
    dates = timeline.matches["date"]
    assert test.tolist() == rows.tolist() == list(range(rows[0], len(timeline)))
    assert len(rows) / len(timeline) == pytest.approx(0.3, abs=0.01)
    assert dates[int(rows[0]) - 1] < dates[int(rows[0])]
    assert sorted(train) == np.flatnonzero(timeline.clock.result_at <= cutoff).tolist()


def test_a_held_out_season_and_a_part_of_it(timeline):
    seasons = timeline.matches["season"].to_numpy()
    rows, [whole] = protocol(timeline, split="2020/21")
    assert set(seasons[rows]) == {"2020/21"}
    assert (len(whole.train), len(rows)) == (224, 112)
    rows, [part] = protocol(timeline, split="2020/21", season_share=0.5)
    assert len(rows) == 56
    assert 50 <= np.sum(seasons[part.train] == "2020/21") <= 56


@pytest.mark.parametrize("training", ["per-league", "leave-one-league-out"])
def test_training_by_league_sees_only_the_past(timeline, training):
    rows, folds = protocol(timeline, start="2020-07-01", window="all", training=training)
    league = timeline.ids.league
    assert sorted(np.concatenate([fold.test for fold in folds])) == rows.tolist()
    for train, cutoff, test in folds:
        [tested] = set(league[test])
        allowed = (league == tested) == (training == "per-league")
        assert cutoff == timeline.clock.decided_at[test].min()
        assert (
            sorted(train) == np.flatnonzero(allowed & (timeline.clock.result_at <= cutoff)).tolist()
        )


def test_skipped_rounds_neither_train_nor_test(timeline):
    rows, [fold] = protocol(timeline, split="2020/21", skip_rounds=4)
    assert (len(fold.train), len(rows)) == (4 * 40, 2 * 40)


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ({"split": 70}, "such as 0.7"),
        ({"split": "2030/31"}, "no season 2030/31"),
        ({"split": 0.7, "season_share": 0.4}, "needs a held-out season"),
        ({"split": 0.7, "skip_rounds": 14}, "no matches .* skip_rounds = 14"),
    ],
)
def test_mistakes_in_a_protocol_are_named(plan, message):
    with pytest.raises(InputError, match=message):
        run(small(walk_forward=plan, models={"m": {"kind": "softmax"}}))


def test_one_league_cannot_be_left_out(tmp_path):
    timeline = timeline_of(match_file(tmp_path, "E0,02/03/2024,15:00,A,B,1,0"))
    with pytest.raises(InputError, match="two leagues"):
        protocol(timeline, training="leave-one-league-out")


def test_a_season_without_a_required_statistic_is_left_out():
    data = small_league()
    gap = (pl.col("season") == "2018/19") & (pl.col("tier") == 1)
    matches = data.matches.with_columns(home_xg=pl.when(~gap).then("home_xg"))
    timeline = Timeline(replace(data, matches=matches), Betting())
    _, [fold] = protocol(timeline, split="2020/21", require="xg")
    assert len(fold.train) == 3 * 56
