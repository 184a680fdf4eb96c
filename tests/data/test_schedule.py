"""Matches that are listed twice, dates that do not fit, and teams with two names."""

import datetime as dt
from itertools import permutations

import pytest

from overround import InputError
from overround.data.load import load_data, read_source
from overround.environment import make_environment
from support import match_file, read, write

PLAIN = "date,home,away,home_goals,away_goals"
TIMED = "date,time,home,away,home_goals,away_goals,1,X,2"
TEAMS = ("Ashby Town", "Brill", "Corfe", "Dent", "Ely", "Frome")


def saturdays(first=dt.date(2019, 3, 2)):
    return [
        (first + dt.timedelta(weeks=week), home, away)
        for week, (home, away) in enumerate(permutations(TEAMS, 2))
    ]


def league(folder, games, **settings):
    rows = [f"{date},{home},{away},1,0" for date, home, away in games]
    return {**match_file(folder, *rows, header=PLAIN), **settings}


def test_exports_a_day_apart_count_once_and_at_the_safer_times(tmp_path):
    write(tmp_path / "local.csv", TIMED, "2020-02-14,,A,B,1,0,2,3.5,4")
    write(tmp_path / "uk.csv", TIMED, "2020-02-15,02:00,A,B,1,0,2,3.5,4")
    table = {"source": "file", "path": tmp_path / "*.csv"}
    data = read(table)
    assert data.matches["date", "time", "result_at"].rows() == [
        (dt.date(2020, 2, 14), None, dt.datetime(2020, 2, 15, 5))
    ]
    assert data.quotes.equals(read({**table, "path": tmp_path / "uk.csv"}).quotes)
    write(tmp_path / "uk.csv", TIMED, "2020-02-15,02:00,A,B,1,1,2,3.5,4")
    with pytest.raises(InputError, match=r"twice.*local.csv, line 2 and .*uk.csv, line 2"):
        read(table)


@pytest.mark.parametrize(
    ("second", "count"),
    [("16,A,B,1,1", 1), ("17,A,B,1,1", 2), ("16,A,B,2,0", 2), ("15,A,B,,", 2), ("15,B,A,1,1", 2)],
)
def test_a_replay_or_a_return_match_is_no_copy(tmp_path, second, count):
    table = match_file(tmp_path, "2020-02-14,A,B,1,1", f"2020-02-{second}", header=PLAIN)
    assert read(table).matches.height == count


def test_copies_of_two_meetings_in_one_week_count_twice(tmp_path):
    write(tmp_path / "local.csv", PLAIN, "2020-02-13,A,B,2,2", "2020-02-16,A,B,1,4")
    write(tmp_path / "uk.csv", PLAIN, "2020-02-14,A,B,2,2", "2020-02-17,A,B,1,4")
    matches = read({"source": "file", "path": tmp_path / "*.csv"}).matches
    assert matches["date"].dt.day().to_list() == [13, 16]


def test_teams_that_play_daily_can_repeat_a_score(tmp_path):
    games = [(f"2020-02-{13 + day}", "A", away) for day, away in enumerate("BBCDE")]
    assert read(league(tmp_path, games)).matches.height == 5


def test_a_conflict_in_a_season_that_is_not_kept_stops_nothing(tmp_path):
    rows = ("1990-02-14,A,B,1,1", "1990-02-14,A,B,2,1", "2020-02-14,A,B,0,0")
    table = match_file(tmp_path, *rows, header=PLAIN)
    assert read({**table, "seasons": 2020}).matches.height == 1
    with pytest.raises(InputError, match="line 2 and"):
        read(table)


@pytest.mark.parametrize(
    ("times", "zone", "time", "result_at"),
    [
        (("00:00", "0:00"), "Europe/London", None, (15, 0)),
        (("00:00", "15:00"), "Europe/London", dt.time(0), (15, 0)),
        (("00:00", "00:00"), "America/Mexico_City", None, (15, 6)),
        (("", ""), "Pacific/Auckland", None, (14, 15)),
    ],
)
def test_with_no_time_a_result_waits_for_the_day_s_end(tmp_path, times, zone, time, result_at):
    rows = [f"2020-02-{14 + i},{each},A{i},B,1,0,2,3.5,4" for i, each in enumerate(times)]
    matches = read({**match_file(tmp_path, *rows, header=TIMED), "timezone": zone}).matches
    assert matches["time", "result_at"].row(0) == (time, dt.datetime(2020, 2, *result_at))


@pytest.mark.parametrize("order", [list, sorted])
def test_days_and_months_swapped_in_part_are_refused(tmp_path, order):
    assert read(league(tmp_path, saturdays())).matches.height == 30
    games = [
        (date.replace(month=date.day, day=date.month) if date.day <= 12 else date, *teams)
        for date, *teams in saturdays()
    ]
    with pytest.raises(InputError, match=r"line \d+: day and month look swapped"):
        read(league(tmp_path, order(games)))


@pytest.mark.parametrize("year", [2018, 2020])
def test_a_wrong_year_shows_by_the_rows_around_it(tmp_path, year):
    games = saturdays()
    games[10] = (games[10][0].replace(year=year), *games[10][1:])
    with pytest.raises(InputError, match=rf"line 12: {year}-05-11 is far outside .* season"):
        read(league(tmp_path, games))


def test_a_date_before_the_season_that_its_row_names_is_refused(tmp_path):
    dates = ["2019-03-02", "2019-08-17", "2019-09-14", "2019-10-19", "2020-07-25"]
    rows = [f"2019/20,{date},A,B,1,0" for date in dates]
    assert read(match_file(tmp_path, *rows[1:], header=f"season,{PLAIN}")).matches.height == 4
    with pytest.raises(InputError, match="line 2: 2019-03-02 is far outside"):
        read(match_file(tmp_path, *rows, header=f"season,{PLAIN}"))


def misspelled(folder, name):
    games = saturdays()
    games[2] = (games[2][0], name, games[2][2])
    return league(folder, games)


def test_a_stray_spelling_is_refused_until_aliases_settle_it(tmp_path):
    table = misspelled(tmp_path, "Ashby Town F.C.")
    with pytest.raises(InputError, match=r'line 4: .*aliases = { "Ashby Town F.C." = "Ashby Town"'):
        read(table)
    for meant, count in (("Ashby Town", 6), ("Ashby Town F.C.", 7)):
        matches = read({**table, "aliases": {"Ashby Town F.C.": meant}}).matches
        assert matches["home"].n_unique() == count


@pytest.mark.parametrize(("name", "notes"), [("Ashby", 1), ("Ashby Twon", 1), ("Alton", 0)])
def test_a_name_that_is_only_alike_gets_a_note(tmp_path, name, notes):
    environment = make_environment(None)
    load_data(read_source(misspelled(tmp_path, name), tmp_path), environment, 0)
    assert sum(f"{name} looks like" in note for note in environment.notes) == notes


def test_like_names_in_a_cup_get_no_note(tmp_path):
    ties = ["Austria,Peru", "Australia,Chad", "Iran,Mali", "Togo,Cuba", "Peru,Chad", "Iran,Togo"]
    rows = (f"2024-03-0{day},{tie},1,0" for day, tie in enumerate([*ties, "Peru,Iran"], 1))
    environment = make_environment(None)
    load_data(read_source(match_file(tmp_path, *rows, header=PLAIN), tmp_path), environment, 0)
    assert not environment.notes


def test_two_exports_that_name_a_team_differently_do_not_double_its_matches(tmp_path):
    league(tmp_path / "a", saturdays())
    league(tmp_path / "b", [[str(c).replace("Ely", "Eels") for c in game] for game in saturdays()])
    table = {"source": "file", "path": tmp_path / "*/*.csv"}
    with pytest.raises(InputError, match='"Eels" = "Ely"'):
        read(table)
    assert read({**table, "aliases": {"Eels": "Ely"}}).matches.height == 30


def test_both_teams_in_one_cell(tmp_path):
    cells = ("A-Town - B", "C - D vs. E", "G @ F", "H - I - J")
    rows = [f"2020-02-14,{cell},1-0" for cell in cells]
    data = read(match_file(tmp_path, *rows, header="date,Match,score"))
    assert data.matches["home", "away"].rows() == [("A-Town", "B"), ("C - D", "E"), ("F", "G")]
    assert data.defects["line"].to_list() == [5]


def test_a_country_that_teams_travel_to_makes_no_league(tmp_path):
    rows = ("2020-02-14,A,B,1,0,Brazil", "2020-02-21,B,A,1,0,Peru")
    assert (
        read(match_file(tmp_path, *rows, header=f"{PLAIN},country")).matches["league"].n_unique()
        == 1
    )


def test_odd_headers(tmp_path):
    header = f"{PLAIN},HFKC,AFKC,n_odds_home,n_odds_draw,n_odds_away,LB,LB,LB"
    data = read(match_file(tmp_path, "2020-02-14,A,B,1,0,12,15,3,3,3,2,3.5,4", header=header))
    assert data.matches["home_fouls", "away_fouls"].row(0) == (12, 15)
    assert set(data.quotes["bookmaker"]) == {"ladbrokes"}
