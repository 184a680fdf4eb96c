"""Only a finished match is settled, on its 90-minute score."""

import polars as pl
import pytest

from overround import InputError
from overround.features.stakes import stakes
from overround.features.table import Table
from support import match_file, read, run, timeline_of

GOALS = ("home_goals", "away_goals")


def marked(folder, header, *cells, score="2,1"):
    """A match for each of the cells, which are those under `header`."""
    rows = [f"2020-02-13,A{i:02},B{i:02},{score},{cell}" for i, cell in enumerate(cells)]
    return match_file(folder, *rows, header=f"date,home,away,home_goals,away_goals,{header}")


def goals(table):
    return read(table).matches[GOALS].rows()


@pytest.mark.parametrize("header", ["status", "Match Status", "fixture.status.short", "state"])
def test_only_a_word_for_finished_lets_a_score_stand(tmp_path, header):
    finished = ["FT", "Match Finished", "complete", "STATUS_FULL_TIME", "Final", ""]
    unfinished = ["CANC", "ABD", "IN_PLAY", "1H", "HT", "67'", "Match Postponed", "Not Finished"]
    awarded = ["AWARDED", "Walkover", "w/o"]
    matches = read(marked(tmp_path, header, *finished, *unfinished, *awarded)).matches
    assert matches["home_goals"].to_list() == [2] * 6 + [None] * 11
    assert matches["awarded_home"].to_list() == [None] * 14 + [2] * 3


def test_an_unknown_word_beside_a_score_is_refused_until_it_is_explained(tmp_path):
    table = marked(tmp_path, "status", "FT", "Slut", "Avbruten")
    with pytest.raises(InputError, match=r"line 3: `status` is 'Slut'.*statuses ="):
        read(table)
    table["statuses"] = {"slut": "finished", "Avbruten": "no-result"}
    assert goals(table) == [(2, 1), (2, 1), (None, None)]
    assert goals(marked(tmp_path, "status", "Kommande", score=",")) == [(None, None)]


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("state", "Texas"),
        ("duration", "94"),
        ("notes", "Postponed from January; penalty awarded to A; keeper suspended"),
        ("extra_time", "FALSE"),
        ("extratime_home", "0"),
        ("home_penalties", "1"),
        ("score", "2-1 (HT 1-0)"),
    ],
)
def test_columns_that_change_nothing(tmp_path, header, cell):
    assert goals(marked(tmp_path, header, cell)) == [(2, 1)]


@pytest.mark.parametrize(
    ("header", "cell"),
    [("completed", "false"), ("isResult", "0"), ("abandoned", "yes"), ("Notes", "Match awarded")],
)
def test_other_ways_to_say_that_there_was_no_result(tmp_path, header, cell):
    assert goals(marked(tmp_path, header, cell)) == [(None, None)]


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("status", "AET"),
        ("status", "PEN"),
        ("status_long,status_short", "Match Finished,AET"),
        ("status,score.duration", "FINISHED,EXTRA_TIME"),
        ("extra_time", "1"),
        ("ET", "2-1"),
        ("score.extratime.home", "1"),
        ("Notes", "A won on penalty kicks following extra time"),
        ("score", "2:1 n.V."),
    ],
)
def test_extra_time_is_refused_until_it_is_called_a_draw(tmp_path, header, cell):
    table = marked(tmp_path, header, cell)
    with pytest.raises(InputError, match=r'line 2: .*90 minutes.*extra_time = "draw"'):
        read(table)
    assert goals({**table, "extra_time": "draw"}) == [(1, 1)]


def test_scores_that_went_past_90_minutes(tmp_path):
    scores = [
        "2:1 pen.",
        "2:1 i.E.",
        '"2:1 (0:0, 1:1, 1:0)"',
        "(4) 1–1 (3)",
        "1-1 (4-3 p)",
        "2-1aet",
    ]
    plain = ['"2:1 (0:1, 2:0)"', "2-1 FT"]
    rows = [f"2020-02-13,A{i},B{i},{score}" for i, score in enumerate(scores + plain)]
    table = match_file(tmp_path, *rows, header="date,home,away,score")
    assert goals({**table, "extra_time": "draw"}) == [(1, 1)] * 6 + [(2, 1)] * 2


def test_the_90_minute_score_is_used_where_there_is_one(tmp_path):
    table = marked(tmp_path, "status,fulltime_home,fulltime_away", "AET,0,1", "FT,,", "2H,2,1")
    assert goals(table) == [(0, 1), (2, 1), (None, None)]


def test_a_full_time_score_alone_may_include_extra_time(tmp_path):
    header = "date,home,away,score.fullTime.home,score.fullTime.away,score.duration"
    with pytest.raises(InputError, match="90 minutes"):
        read(match_file(tmp_path, "2020-02-13,A,B,5,4,PENALTY_SHOOTOUT", header=header))


def test_an_assumed_draw_settles_the_result_but_no_market_on_goals(tmp_path):
    header = "status,1,X,2,over_1.5_odds,under_1.5_odds"
    data = {**marked(tmp_path, header, "AET,1.8,3.6,4.5,1.3,3.4"), "extra_time": "draw"}
    scenario = {"data": data, "strategies": {"s": {"kind": "favourite"}}}
    assert run(scenario).bets["profit"].to_list() == [-1]
    with pytest.raises(InputError, match=r"line 2: .*totals cannot be settled"):
        run({**scenario, "betting": {"markets": ["totals"]}})


def test_a_fault_in_a_league_that_is_not_kept_stops_nothing(tmp_path):
    table = marked(tmp_path, "league,status", "League,FT", "Cup,AET", "Cup,???x")
    assert goals({**table, "leagues": "League"}) == [(2, 1)]


def published(folder, *last):
    rows = [f"E0,{13 + i}/02/2020,A,B{i},1,1,0,0" for i in range(4)]
    header = "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,HTHG,HTAG"
    return match_file(folder, *last, *rows, header=header)


def test_a_win_to_nil_with_no_half_time_score_was_awarded_and_counts_in_the_table(tmp_path):
    timeline = timeline_of(published(tmp_path, "E0,01/02/2020,C,A,0,3,,"))
    assert timeline.played.tolist() == [False, True, True, True, True]
    table = Table().build(timeline)
    assert table.values[1, list(table.names).index("home_points")] == 3


def test_a_season_that_lacks_other_half_time_scores_has_no_awards(tmp_path):
    table = published(tmp_path, "E0,01/02/2020,C,A,0,3,,", "E0,02/02/2020,D,E,2,2,,")
    assert read(table).matches["home_goals"].count() == 6


def test_awarded_matches_count_in_what_is_at_stake(tmp_path):
    matches = read({"source": "simulated", "teams": 10, "divisions": 1, "seasons": 2020}).matches
    found = []
    for word in ("FT", "awarded", "abandoned"):
        status = pl.when(pl.col("match") % 9 == 0).then(pl.lit(word))
        rows = matches.select("date", "home", "away", pl.col(GOALS).cast(int), status=status)
        rows.write_csv(tmp_path / "m.csv")
        found.append(stakes(timeline_of({"source": "file", "path": tmp_path / "m.csv"})).tolist())
    assert found[0] == found[1] != found[2]


@pytest.mark.parametrize(
    ("header", "cells"), [("neutral", ["TRUE", "0", ""]), ("Location", ["Neutral", "Home", ""])]
)
def test_neutral_ground(tmp_path, header, cells):
    assert read(marked(tmp_path, header, *cells)).matches["neutral"].to_list() == [1, 0, 0]
