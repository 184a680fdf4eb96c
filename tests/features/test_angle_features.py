"""Rounds, runs, meetings and promotion, on seasons small enough to work out by eye."""

import datetime as dt

import numpy as np
import polars as pl

from overround import features
from overround.scenario.betting import Betting
from overround.timeline.timeline import Timeline
from support import alter_future, match_file, small_league, timeline_of


def table_of(feature, timeline):
    names, values = feature.build(timeline)
    return pl.DataFrame(values, names, orient="row").fill_nan(None)


def built(feature, folder, rows):
    return table_of(feature, timeline_of(match_file(folder, *rows)))


def row(day, home, away, score="1,0", league="E0"):
    return f"{league},{day:%d/%m/%Y},15:00,{home},{away},{score},2.0,3.5,4.0"


def season(year, teams="ABCD", league="E0", meetings=2):
    """A round a week."""
    a, b, c, d = teams
    rounds = [(a + b, c + d), (a + c, b + d), (a + d, b + c)]
    start = dt.date(year, 9, 1)
    return [
        row(start + dt.timedelta(weeks=week), *pair[:: 1 if week // 3 % 2 else -1], league=league)
        for week in range(3 * meetings)
        for pair in rounds[week % 3]
    ]


def test_rounds_left_come_from_earlier_seasons_and_never_from_later_fixtures(tmp_path):
    rows = [*season(2018, meetings=4), *season(2019, meetings=4)[:8], *season(2020, meetings=4)]
    found = built(features.Round(), tmp_path, rows).gather_every(2)
    assert found["round"].to_list() == [*range(1, 13), *range(1, 5), *range(1, 13)]
    first = [None, None, 3, 2, 1, 0, *[None] * 6]  # it was expected to end after six
    assert found["rounds_left"].to_list() == [*first, 11, 10, 9, 8, *range(11, -1, -1)]
    cut = built(features.Round(), tmp_path, rows[:-9]).gather_every(2)
    assert cut.equals(found.head(cut.height))


def test_promotion_is_missing_where_the_data_cannot_tell(tmp_path):
    top = [*season(2018), *season(2019, "ABCE")]
    second = [*season(2018, "EFGH", "E1"), *season(2019, "DFGX", "E1")]

    def flags(rows):
        timeline = timeline_of(match_file(tmp_path, *rows))
        found = table_of(features.Promoted(), timeline).hstack(timeline.matches["season", "home"])
        assert set(found.filter(season="2018/19").select("^home_.*$").rows()) == {(None,) * 3}
        rows = found.filter(season="2019/20").select("home", "^home_.*$").rows()
        return {team: tuple(own) for team, *own in rows if team in "DEFX"}

    up, down, stayed, unsure = (1, 1, 0), (1, 0, 1), (0, 0, 0), (1, None, None)
    assert flags(top + second) == {"D": down, "E": up, "F": stayed, "X": up}
    assert flags(top) == {"E": up}
    assert flags(second) == {"D": unsure, "F": stayed, "X": unsure}


RESULTS = [
    row(dt.date(2021, 9, 4), "A", "B", "2,0"),
    row(dt.date(2021, 9, 11), "C", "A", "1,1"),
    row(dt.date(2021, 9, 18), "B", "A", "3,1"),
    row(dt.date(2021, 9, 25), "A", "C", "0,1"),
    row(dt.date(2021, 9, 27), "A", "B", "0,1"),  # decided on the Friday before the last result
    row(dt.date(2021, 10, 2), "A", "B", "0,2"),
    row(dt.date(2023, 9, 2), "A", "B", "0,1"),
    row(dt.date(2023, 9, 9), "A", "C", "0,0"),
]


def test_streaks_count_known_results_and_end_with_an_absence(tmp_path):
    found = built(features.Streaks(), tmp_path, RESULTS)
    assert found["home_loss_streak"].to_list() == [None, None, 1, 1, 1, 3, None, 1]
    assert found["home_winless_streak"].to_list() == [None, None, 1, 2, 2, 4, None, 1]
    assert found["away_unbeaten_streak"].to_list() == [None, 1, 2, 1, 1, 2, None, None]
    assert found.select("^home_last.*$").row(3) == (-1, -2, 1, 3)


def test_meetings_and_form_by_venue(tmp_path):
    meetings = built(features.HeadToHead(last=3), tmp_path, RESULTS)
    assert meetings["h2h_meetings"].to_list() == [0, 0, 1, 1, 2, 3, 3, 2]
    assert meetings["home_h2h_wins"].to_list() == [None, None, 0, 0, 1, 1, 0, 0]
    assert meetings.select("away_h2h_points", "h2h_draws", "h2h_goals").row(7) == (2, 1, 1.5)
    venue = built(features.VenueForm(last=2), tmp_path, RESULTS)
    assert venue["home_venue_points"].to_list() == [None, None, None, 3, 3, 0, 0, 0]
    assert venue["away_venue_goals_for"].to_list() == [None, None, 1, None, 0, 0.5, 1.5, 1]


def test_none_reads_a_later_result():
    old, new = (
        Timeline(each, Betting())
        for each in (small_league(), alter_future(small_league(), "2020-10-01"))
    )
    decided = old.clock.decided_at <= np.datetime64("2020-10-01", "s").astype(int)
    for kind in (features.Streaks, features.VenueForm, features.HeadToHead):
        before, after = table_of(kind(), old), table_of(kind(), new)
        assert before.filter(decided).equals(after.filter(decided))
        assert not before.equals(after)
