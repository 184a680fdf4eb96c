import datetime as dt

import polars as pl
import pytest

from overround.data.leagues import COUNTRIES, DIVISIONS
from support import read


@pytest.fixture(scope="module")
def divisions(data):
    leagues = sorted(DIVISIONS.keys() - {"N1", "B1", "T1"})
    return read({"source": "football-data", "leagues": leagues}, data)


@pytest.fixture(scope="module")
def countries(data):
    leagues = sorted(COUNTRIES.keys() - {"JPN", "SWE", "USA"})
    return read({"source": "football-data", "leagues": leagues}, data)


def at(table, file, line):
    return table.filter(pl.col("file").str.ends_with(f"{file}.csv"), line=line)


def test_every_played_match_is_read(divisions, countries):
    assert divisions.matches["home_goals"].count() == 209_227
    assert divisions.matches["awarded_home"].count() == 66
    assert countries.matches["home_goals"].count() == 43_288
    assert at(divisions.matches, "1819/G1", 199)["home_goals"].to_list() == [None]
    assert divisions.matches.filter(season="2026/27")["home_xg"].count() == 12


def test_names_are_the_same_in_every_encoding(divisions):
    names = set(divisions.matches["home"])
    assert {"King’s Lynn", "Preußen Münster"} <= names
    assert len({name for name in names if name.lower() == "m'gladbach"}) == 1


def test_new_files_have_closing_prices_and_their_own_seasons(countries):
    assert countries.quotes["timing"].unique().to_list() == ["closing"]
    assert countries.matches.filter(league="BRA", date=dt.date(2021, 2, 21))["season"][0] == "2020"


def test_the_fixture_list_of_new_leagues_has_current_prices(data):
    fixtures = read({"source": "file", "path": data / "football-data/new_league_fixtures.csv"})
    assert fixtures.quotes["timing"].unique().to_list() == ["early"]


def test_a_bookmaker_has_one_name_in_every_season(divisions):
    def seasons(bookmaker):
        matches = divisions.quotes.filter(bookmaker=bookmaker, market="1x2")["match"]
        return set(divisions.matches["season"].gather(matches))

    assert len(seasons("average")) == 22
    assert seasons("betfair") == {"2024/25"}
    assert seasons("betfred") == {"2025/26", "2026/27"}


@pytest.mark.parametrize(
    ("file", "line", "reason"),
    [
        ("0506/E0", 290, "sum"),
        ("0708/I2", 238, "sum"),
        ("2526/D1", 101, "sum"),
        ("0607/I2", 140, "far longer"),
        ("2223/G1", 123, "start to the clear favourite"),
    ],
)
def test_broken_books_are_left_out(divisions, file, line, reason):
    assert at(divisions.defects, file, line)["reason"].str.contains(reason).any()


def test_about_one_book_in_a_thousand_is_broken(divisions):
    assert (
        0.0005
        < divisions.defects.height
        / divisions.quotes.filter(pl.col("selection").is_in(["home", "over"])).height
        < 0.0015
    )
