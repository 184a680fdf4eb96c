import sqlite3
from contextlib import closing

import pytest

from overround import InputError
from overround.features.column import Column
from support import read, timeline_of, write

DEPTHS = {"home": (1, 3, 3, 3, 3, 6, 6, 8, 8, 8, 11), "away": (1, 10, 10, 7, 7, 7, 7, 3, 3, 3, 3)}
MATCH = {
    **{"id": 7, "country_id": 1, "season": "2010/2011", "date": "2011-03-05 00:00:00"},
    **{"match_api_id": 70, "home_team_api_id": 1, "away_team_api_id": 2},
    **{"home_team_goal": 1, "away_team_goal": 0, "B365H": 2, "B365D": 3.5, "B365A": 4},
    **{f"{side}_player_Y{n}": y for side, ys in DEPTHS.items() for n, y in enumerate(ys, 1)},
    **{
        f"{side}_player_{n}": n if side == "home" else None for side in DEPTHS for n in range(1, 12)
    },
}
TABLES = {
    "Country(id, name)": [(1, "England")],
    "Team(team_api_id, team_long_name, team_short_name)": [(1, "Ash", "ASH"), (2, "Oak", "OAK")],
    f"Match({', '.join(MATCH)})": [tuple(MATCH.values())],
    "Team_Attributes(id, team_api_id, date, defencePressure)": [
        (1, 1, "2010-02-22 00:00:00", 40),
        (2, 1, "2011-03-04 00:00:00", 50),
        (3, 2, "2011-09-01 00:00:00", 60),
    ],
    "Player(player_api_id, birthday, height, weight)": [
        (1, "1991-03-05 00:00:00", 182.88, 187),
        (2, "unknown", None, 150),
    ],
    "Player_Attributes(id, player_api_id, date, overall_rating)": [
        (1, 1, "2011-03-04 00:00:00", 71),
        (2, 1, "2011-03-05 00:00:00", 99),
        (3, 2, "2007-02-22 00:00:00", 99),
    ],
}


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "my #1 database?.sqlite"
    with closing(sqlite3.connect(path)) as database, database:
        for name, rows in TABLES.items():
            database.execute(f"CREATE TABLE {name}")
            database.executemany(
                f"INSERT INTO {name} VALUES ({','.join('?' * len(rows[0]))})", rows
            )
    return {"source": "european-soccer", "path": path}


def test_formations_prices_and_ratings_from_before_the_match(table):
    data = read(table)
    row = data.matches.row(0, named=True)
    assert (row["league"], row["home_formation"], row["away_formation"]) == (
        "E0",
        "4-2-3-1",
        "4-4-2",
    )
    assert (row["home_player_1_overall_rating"], row["home_player_2_overall_rating"]) == (71, None)
    assert (row["home_team_defence_pressure"], row["away_team_defence_pressure"]) == (50, None)
    assert data.quotes.filter(selection="draw")["bookmaker", "timing", "odds"].rows() == [
        ("bet365", "early", 3.5)
    ]


def test_each_starter_has_a_height_a_weight_and_an_age_on_the_day(table):
    row = read(table).matches.row(0, named=True)
    bodies = [[row[f"home_player_{n}_{x}"] for x in ("height", "weight", "age")] for n in (1, 2, 3)]
    assert bodies == [[182.88, 187, 20], [None, 150, None], [None, None, None]]
    assert (row["home_line_up_weight"], row["away_line_up_weight"]) == (168.5, None)


@pytest.mark.parametrize("change", ["DROP TABLE Player", "DELETE FROM Player"])
def test_a_copy_without_the_players_still_gives_their_ratings(table, change):
    with closing(sqlite3.connect(table["path"])) as database, database:
        database.execute(change)
    row = read(table).matches.row(0, named=True)
    assert (row["home_player_1_overall_rating"], row["home_player_1_age"]) == (71, None)


def test_an_early_decision_sees_older_attributes_and_no_line_up(table):
    timeline = timeline_of(table)
    assert Column(name="home_team_*").build(timeline).values.tolist() == [[40]]
    with pytest.raises(InputError, match="only known at kick-off"):
        Column(name="*_player_*").build(timeline)


def test_another_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="not the European Soccer Database"):
        read({"source": "european-soccer", "path": write(tmp_path / "page.sqlite", "<html>" * 99)})


def test_the_real_database(data, cache):
    matches = read({"source": "european-soccer", "leagues": "E0"}, data).matches
    assert matches.height == 3040
    assert matches["home_formation"].count() == 2962
    assert len(list(cache.glob("parsed/*"))) == 1
    assert read({"source": "european-soccer", "leagues": "E0"}, data).matches.equals(matches)
    assert read({"source": "european-soccer", "leagues": "D1"}, data).matches.height == 2448
