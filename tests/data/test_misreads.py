import datetime as dt
import io
import os
import sys
import zipfile

import polars as pl
import pytest

from overround import InputError
from overround.data.reading.dates import Calendar, read_instants
from overround.data.reading.price_headers import find_books
from overround.environment import make_environment
from overround.runs.sweep.grid import Grid
from overround.scenario.scenario import load
from support import match_file, read, write

SCORED = "date,home,away,score"


@pytest.mark.parametrize("score", ["2-1 aet", "2-1 (a.e.t.)", "2:1 ET", "2-1 after extra time"])
def test_a_score_after_extra_time_settles_no_bet(tmp_path, score):
    table = match_file(tmp_path, "2020-02-13,A,B,1-0", f"2020-02-20,B,A,{score}", header=SCORED)
    with pytest.raises(InputError, match=r"line 3: `score` is '2.1.*after extra time"):
        read(table)


@pytest.mark.parametrize(
    "score",
    [
        "02-Jan",
        "Feb-01",
        "01. Feb",
        "2024-01-02",
        "02/01/2024",
        "02:01:00",
        "2:01",
        "45293",
        "02-01",
    ],
)
def test_a_score_that_a_spreadsheet_made_a_date_is_refused(tmp_path, score):
    table = match_file(tmp_path, "2020-02-13,A,B,1-0", f"2020-02-20,B,A,{score}", header=SCORED)
    with pytest.raises(InputError, match=rf"line 3: `score` is '{score}'.*spreadsheet"):
        read(table)


def test_scores_that_are_no_result(tmp_path):
    scores = ("10-0", "2 : 1 (1:0)", "P-P", "", "1-0 (abandoned)", "3-0 awarded")
    rows = [f"2020-02-13,A{i},B{i},{score}" for i, score in enumerate(scores)]
    matches = read(match_file(tmp_path, *rows, "Total,,,306", header=SCORED)).matches
    assert matches["home_goals"].to_list() == [10, 2, None, None, None, None]


@pytest.mark.parametrize("zero", ["", "-"])
def test_a_sheet_that_shows_no_zeros_is_refused(tmp_path, zero):
    table = match_file(tmp_path, "E0,13/02/2020,,A,B,2,1", f"E0,20/02/2020,,B,A,2,{zero}")
    with pytest.raises(InputError, match="line 3: only one side's goals"):
        read(table)


def test_a_bare_date_is_known_when_it_ends_on_its_own_clock():
    rows = pl.DataFrame({"file": ["f"], "line": [2], "at": ["2020-02-13"]})
    known = read_instants(rows, "at", Calendar(zone="America/Los_Angeles"))
    assert known.to_list() == [dt.datetime(2020, 2, 14, 8)]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_folder_whose_name_is_not_in_the_locale_s_encoding(tmp_path):
    table = match_file(tmp_path / os.fsdecode(b"caf\xe9"), "2020-02-13,A,B,1-0", header=SCORED)
    assert read(table).matches["home_goals"].to_list() == [1]


def test_a_workbook_with_any_byte_changed_is_named(tmp_path):
    packed, path = io.BytesIO(), tmp_path / "odds.xlsx"
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("a", "<row/>" * 9)
    whole = packed.getvalue()
    for i, byte in enumerate(whole):
        path.write_bytes(whole[:i] + bytes([byte ^ 255]) + whole[i + 1 :])
        with pytest.raises(InputError, match=r"odds\.xlsx"):
            read({"source": "file", "path": str(path)})


def test_a_parquet_file_that_was_cut_short_is_named(tmp_path):
    path = tmp_path / "m.parquet"
    pl.DataFrame({"date": ["2020-02-13"], "home": ["A"], "away": ["B"]}).write_parquet(path)
    assert read({"source": "file", "path": path}).matches.height == 1
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match=r"m\.parquet is damaged"):
        read({"source": "file", "path": path})


@pytest.mark.parametrize("name", ["~$odds.toml", "x" * 300])
def test_a_path_that_the_system_refuses_is_named(name):
    with pytest.raises(InputError, match=name[-9:]):
        load(name)
    with pytest.raises(InputError, match=name[-9:]):
        read({"source": "file", "path": name})


def test_a_tilde_that_is_no_home_folder_stays_in_the_data_folder_and_in_a_sweep(tmp_path):
    assert make_environment("~$data").data.name == "~$data"
    scenario = {
        "data": {"source": "file", "path": "~$a.csv"},
        "walk_forward": {"start": "2020-07-01"},
        "models": {"elo": {"kind": "elo"}},
        "sweep": {"models.elo.k": [10, 20]},
    }
    assert Grid(load(scenario)[0], tmp_path).resolved()["data"]["path"] == str(tmp_path / "~$a.csv")


@pytest.mark.parametrize("text", ["a = " + "[" * 5000, "['line 99']\n['line 99']"], ids=len)
def test_a_scenario_that_trips_the_parser_is_named(tmp_path, text):
    with pytest.raises(InputError, match="not a valid scenario"):
        load(write(tmp_path / "s.toml", text))


def books(prefix):
    return find_books(tuple(f"{prefix}_{side}_odds" for side in ("home", "draw", "away")), "early")


@pytest.mark.parametrize("prefix", ["closing_pinnacle", "pinnacle_closing", "close_ps"])
def test_a_closing_price_is_never_taken_for_an_early_one(prefix):
    assert [book[:2] for book in books(prefix)] == [("pinnacle", "closing")]


@pytest.mark.parametrize("prefix", ["ht", "pinnacle_1st_half", "halftime", "bet365_corners"])
def test_prices_on_a_half_or_on_corners_are_not_the_match_s(prefix):
    market = "corners-1x2" if "corners" in prefix else "half-time-1x2"
    assert [book.market for book in books(prefix)] == [market]
    assert books(f"{prefix}_2nd_half") == books(f"{prefix}_1h_cards") == []


@pytest.mark.parametrize("name", ["soft", "betano", "betonline", "fairplay"])
def test_a_bookmaker_keeps_the_end_of_its_name(name):
    assert [book[:4] for book in books(name)] == [(name, "early", "1x2", "back")]
    assert [book[:4] for book in books(f"{name}_ft_lay")] == [(name, "early", "1x2", "lay")]


def test_a_closing_handicap_does_not_take_the_opening_line():
    names = ("handicap_line", "opening_handicap_line", "handicap_home_odds", "handicap_away_odds")
    for order in (names, names[::-1]):
        assert [book.line for book in find_books(order, "closing")] == ["handicap_line"]


@pytest.mark.parametrize(
    ("header", "cells", "markets"),
    [
        ("market", ("1x2", "1st half result"), ["1x2", "half-time-1x2"]),
        ("in_play", ("false", "true"), ["1x2"]),
    ],
)
def test_a_column_that_changes_what_the_prices_are_needs_no_other(tmp_path, header, cells, markets):
    rows = (f"2020-02-1{n},A{n},B{n},1-0,2,3.5,4,{cell}" for n, cell in enumerate(cells))
    headers = f"date,home,away,score,home_odds,draw_odds,away_odds,{header}"
    quotes = read(match_file(tmp_path, *rows, header=headers)).quotes
    assert quotes.filter(selection="home").sort("match")["market"].to_list() == markets


def test_a_handicap_with_a_draw_is_not_taken_for_one_that_returns_the_stake(tmp_path):
    header = "date,home,away,score,spread,spread_home_odds,spread_away_odds,spread_draw_odds"
    data = match_file(tmp_path, "2020-02-13,A,B,20-17,-3,1.95,1.95,19", header=header)
    assert read(data | {"sport": "points"}).quotes.is_empty()


def test_a_feeds_handicap_with_a_draw_is_left_out(tmp_path):
    three_way = ("Handicap,Ash,-3,1.95", "Handicap,Bay,3,1.95", "Handicap,Draw,-3,9")
    asian = ("Asian Handicap,Ash,-2.5,1.9", "Asian Handicap,Bay,2.5,1.9")
    rows = (f"2020-02-13,Ash,Bay,3-0,{price}" for price in (*three_way, *asian))
    header = "date,home,away,score,market,selection,line,price"
    data = read(match_file(tmp_path, *rows, header=header) | {"sport": "points"})
    assert (data.quotes["line"].to_list(), data.defects.height) == ([-2.5, -2.5], 3)
