import datetime as dt

import polars as pl
import pytest

from overround import InputError
from support import HEADER, match_file, read, write


def test_dates_of_every_era_in_any_order(tmp_path):
    rows = ("E0,01/02/2020,,A,B,1,0", "E0,14/08/93,,A,B,1,0", "E0,01/02/03,,A,B,1,0")
    dates = read(match_file(tmp_path, *rows)).matches["date"].to_list()
    assert dates == [dt.date(1993, 8, 14), dt.date(2003, 2, 1), dt.date(2020, 2, 1)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_encodings(tmp_path, encoding):
    path = tmp_path / "m.csv"
    path.write_text(f"{HEADER}\nD2,13/02/2020,,Münster,King’s Lynn,1,0\n", encoding=encoding)
    matches = read({"source": "file", "path": path}).matches
    assert matches["league", "home", "away"].row(0) == ("D2", "Münster", "King’s Lynn")


def test_bad_cells_are_counted_with_their_lines_and_the_rest_stands(tmp_path):
    rows = [f"E0,13/02/2020,,A{i},B{i},1,0,{price},3.5,4" for i, price in enumerate("0#-x")]
    rows += ["", ",".join(["#REF!"] * 10), "E0,13/02/2020,,C,D,1,0,2\xa0,3.5,4"]
    data = read(match_file(tmp_path, *rows))
    assert data.matches.height == 5
    assert data.quotes.filter(selection="home")["odds"].to_list() == [2]
    assert data.defects["line"].unique().sort().to_list() == [2, 3, 4, 5, 7]


def test_case_and_spaces_make_one_team_but_like_names_stay_apart(tmp_path):
    names = ["M'Gladbach", " M'gladbach ", "Norwich", "Northwich", "Barcelona", "Barcelona B"]
    rows = [f"D1,{13 + i}/02/2020,,{name},X,1,0" for i, name in enumerate(names)]
    assert read(match_file(tmp_path, *rows)).matches["home"].n_unique() == 5


def test_a_glob_reads_each_match_once_and_refuses_two_versions(tmp_path):
    folder = tmp_path / "data [old]"
    for name in "ab":
        write(folder / f"{name}.csv", HEADER, "E0,13/02/2020,,A,B,1,0,2,3.5,4")
    table = {"source": "file", "path": folder / "*.csv"}
    assert (read(table).matches.height, read(table).quotes.height) == (1, 3)
    write(folder / "b.csv", HEADER, "E0,13/02/2020,,A,B,1,1,2,3.5,4")
    with pytest.raises(InputError, match=r"a\.csv, line 2 and .*b\.csv, line 2"):
        read(table)


def test_pasted_seasons_are_refused_at_their_first_line(data):
    with pytest.raises(InputError, match="line 542"):
        read({"source": "file", "path": data / "user-files/concatenated_seasons_SC3.csv"})


def test_seasons_are_found_from_the_schedule_where_a_file_names_none(data, tmp_path):
    published = read({"source": "football-data", "leagues": "I1", "seasons": "2018..2022"}, data)
    path = tmp_path / "all.csv"
    published.matches.select(Date="date", Home="home", Away="away").write_csv(path)
    found = read({"source": "file", "path": path}).matches
    assert found["season"].equals(published.matches["season"])
    assert found.filter(pl.col("date") == dt.date(2020, 8, 2))["season"][0] == "2019/20"
