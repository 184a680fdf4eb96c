from pathlib import Path

import pytest

from overround import InputError
from overround.data.load import load_data, read_source
from overround.environment import make_environment
from support import match_file, write

PAST = ("E0,19/08/2023,15:00,Ash,Oak,1,0,2,3.5,4", "E0,16/03/2024,15:00,Oak,Ash,,,2,3.5,4")


def merged(folder, *rows, header="date,home,away,B365H,B365D,B365A", **settings):
    source, environment = (
        read_source({**match_file(folder, *PAST), **settings}, Path.cwd()),
        make_environment(),
    )
    fixtures = source.read_fixtures(write(folder / "fixtures.csv", header, *rows), environment)
    return load_data(source, environment, 0, fixtures)


def test_a_fixture_takes_the_historys_league_spellings_and_season(tmp_path):
    data = merged(tmp_path, "2024-03-23,ASH,oak,2,3.5,4", "2024-08-17,Ash,Elm,2,3.5,4")
    assert data.matches[list(data.fixtures)]["league", "season", "home", "away"].rows() == [
        ("E0", "2023/24", "Ash", "Oak"),
        ("E0", "2024/25", "Ash", "Elm"),
    ]


def test_a_fixture_is_not_doubled_and_only_an_unplayed_match_takes_its_prices(tmp_path):
    data = merged(tmp_path, "2023-08-19,Ash,Oak,1.9,3.5,4", "2024-03-16,Oak,Ash,1.9,3.5,4")
    assert data.fixtures == (0, 1)
    assert data.matches["home_goals"].to_list() == [1, None]
    assert data.quotes.filter(selection="home")["match", "odds"].rows() == [(0, 2), (1, 1.9)]


def test_fixtures_get_the_joins(tmp_path):
    join = {
        "source": "file",
        "path": write(tmp_path / "t.csv", "date,team,value", "2024-03-20,Ash,7"),
    }
    data = merged(tmp_path, "2024-03-23,Ash,Oak,2,3.5,4", join=[join])
    assert data.matches["home_value"].to_list() == [None, None, 7]


def test_other_leagues_are_left_out(tmp_path):
    with pytest.raises(InputError, match="no fixture in E0"):
        merged(tmp_path, "D1,2024-03-23,X,Y", header="Div,Date,Home,Away")


def test_the_publishers_lists(data):
    table = {"source": "football-data", "leagues": ["E0", "ARG"], "seasons": "2023"}
    source, environment = read_source(table, Path.cwd()), make_environment(data)
    found = load_data(source, environment, 0, source.fixtures(environment))
    assert found.matches.filter(league="E0").height == 380
    assert set(found.matches[list(found.fixtures)]["league"]) == {"E0", "ARG"}
