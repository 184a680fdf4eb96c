"""Which match a row is about: in a series, in a doubleheader, and listed the other way round."""

import datetime as dt
from pathlib import Path

import polars as pl
import pytest

import overround
from overround import InputError
from overround.data.load import betting_on, read_source
from overround.scenario.betting import Betting
from support import match_file, read, run, write

NEW_YORK = {"timezone": "America/New_York"}
HOME = {"home": {"kind": "always", "selection": "home"}}
# On the UK's clock the first two start on one day, and so do the last three.
SERIES = (
    ("2023-06-01", "19:10", "3-2", 1.5),
    ("2023-06-02", "13:05", "3-2", 1.6),
    ("2023-06-02", "19:10", "1-5", 1.7),
    ("2023-06-03", "12:05", "4-0", 1.8),
    ("2023-06-03", "16:10", "2-6", 1.9),
)
NIGHTS = (("2023-06-01", "", "3-2", 1.5), ("2023-06-02", "", "1-5", 1.7))


def games(folder, rows, priced=True):
    header = "date,time,home,away,score" + (",home_odds,away_odds" if priced else "")
    lines = (
        f"{date},{time},Owls,Foxes,{score}" + (f",{odds},{1 / (1.05 - 1 / odds):.2f}" * priced)
        for date, time, score, odds in rows
    )
    return match_file(folder, *lines, header=header) | {"sport": "points"}


def feed(folder, *starts):
    """Every game is listed in one snapshot, as it is while a series goes on."""
    rows = (
        f"{start}:00Z,Owls,Foxes,2023-06-01T20:00:00Z,book,h2h,{name},{price:.2f}"
        for start, odds in starts
        for name, price in (("Owls", odds), ("Foxes", 1 / (1.05 - 1 / odds)))
    )
    header = "commence_time,home_team,away_team,last_update,bookmaker,market,name,price"
    path = write(folder / "feed.csv", header, *rows)
    return {"join": {"source": "file", "path": str(path), "max_age": "3d"}}


def profits(data, strategies=HOME, **betting):
    bets = run({"data": data, "betting": betting, "strategies": strategies}).bets
    return bets.sort("odds")["profit"].round(6).to_list()


def log(*rows, **settings):
    header = ["date", "home", "away", "selection", "odds"]
    bets = pl.DataFrame(list(rows), header, orient="row").with_columns(stake=1)
    return {"log": {"kind": "recorded", "table": bets} | settings}


def test_each_game_of_a_series_is_its_own(tmp_path):
    assert profits(games(tmp_path, SERIES) | NEW_YORK) == [0.5, 0.6, -1, 0.8, -1]
    alike = [(date, "", score, odds) for date, _, score, odds in SERIES[:2]]
    assert profits(games(tmp_path, alike)) == [0.5, 0.6]


def test_a_doubleheader_needs_its_times(tmp_path):
    untimed = [(date, "", score, odds) for date, _, score, odds in SERIES[3:]]
    with pytest.raises(InputError, match="no `time` to tell two matches apart"):
        read(games(tmp_path, untimed))


def test_a_series_may_run_from_one_file_into_the_next(tmp_path):
    header = "date,home,away,score"
    write(tmp_path / "may.csv", header, "2023-05-31,Owls,Foxes,3-2")
    write(tmp_path / "june.csv", header, "2023-06-01,Owls,Foxes,1-5")
    assert read({"source": "file", "path": str(tmp_path), "sport": "points"}).matches.height == 2


def test_a_feed_joins_each_game_by_its_time(tmp_path):
    starts = ("01T23:10", "02T17:05", "02T23:10", "03T16:05", "03T20:10")
    quotes = feed(tmp_path, *((f"2023-06-{s}", g[3]) for s, g in zip(starts, SERIES, strict=True)))
    data = games(tmp_path, SERIES, priced=False) | NEW_YORK | quotes
    assert profits(data, decide="10min") == [0.5, 0.6, -1, 0.8, -1]


def test_a_night_games_prices_never_go_to_the_next_days(tmp_path):
    quotes = feed(tmp_path, ("2023-06-01T23:10", 1.5), ("2023-06-02T23:10", 1.7))
    data = games(tmp_path, NIGHTS, priced=False) | quotes
    assert profits(data | NEW_YORK, decide="10min") == [0.5, -1]
    with pytest.raises(InputError, match=r"either of two matches.*timezone"):
        read(data)


def test_other_names_are_paired_across_the_uks_midnight(tmp_path):
    days = [dt.date(2023, 1, 1) + dt.timedelta(4 * n) for n in range(16)]
    scores = (f"{day},Owls,Foxes,{100 + n % 2 * 9}-104" for n, day in enumerate(days))
    data = match_file(tmp_path, *scores, header="date,home,away,score") | {"sport": "basketball"}
    prices = (f"{day + dt.timedelta(1)} 00:30,Oak Owls,Fen Foxes,1.9,1.9" for day in days)
    path = write(tmp_path / "odds.csv", "date,home,away,home_odds,away_odds", *prices)
    assert len(profits(data | {"join": {"source": "file", "path": str(path)}})) == 16


def test_a_logged_bet_is_on_the_game_of_its_own_day(tmp_path):
    nights = [(date, "19:10", score, odds) for date, _, score, odds in NIGHTS]
    bets = [(f"2023-06-0{n}", "Owls", "Foxes", "Owls", 1 + n / 2) for n in (1, 2, 3)]
    data = games(tmp_path, nights) | NEW_YORK
    result = run({"data": data, "strategies": log(*bets, **NEW_YORK)})
    assert result.bets.sort("odds")["profit"].to_list() == [0.5, -1]  # the third is yet to come
    with pytest.raises(InputError, match="either of two matches"):
        profits(data, log(*bets))
    assert profits(data, log(*bets, timezone="Etc/GMT-1")) == [1, -1]


def test_a_bet_on_a_doubleheader_needs_its_time(tmp_path):
    data, bet = games(tmp_path, SERIES) | NEW_YORK, ("2023-06-03", "Owls", "Foxes", "Owls", 2.0)
    with pytest.raises(InputError, match="either of two matches"):
        profits(data, log(bet, **NEW_YORK))
    assert profits(data, log(("2023-06-03 16:10", *bet[1:]), **NEW_YORK)) == [-1]


def test_tomorrows_game_of_a_series_is_a_fixture(tmp_path):
    header = "date,home,away,home_odds,away_odds"
    listed = write(tmp_path / "next.csv", header, "2023-06-03,Owls,Foxes,2.2,1.7")
    scenario = {"data": games(tmp_path, NIGHTS), "strategies": HOME}
    picks = overround.picks(scenario, fixtures=listed, as_of="2023-06-03 09:00")
    assert picks.bets["odds"].to_list() == [2.2]


def test_each_fixture_of_a_doubleheader_has_its_own_forecast_and_price(tmp_path):
    rows = "2023-06-04,13:00,Owls,Foxes,2.2,1.7", "2023-06-04,19:00,Owls,Foxes,1.5,2.6"
    listed = write(tmp_path / "next.csv", "date,time,home,away,home_odds,away_odds", *rows)
    scenario = {"data": games(tmp_path, SERIES), "models": {"m": {"kind": "market"}}}
    scenario["strategies"] = HOME
    found = overround.picks(scenario, fixtures=listed, as_of="2023-06-04 09:00").fixtures
    assert found.select("odds_home", pl.col("p_home") > 0.5).rows() == [(2.2, False), (1.5, True)]


def tennis(folder):
    rows = ("2023-01-02,Abel,Bo,6-4 6-2,2,1.8", "2023-01-02,Cy,Dunn,4-6 3-6,2,1.8")
    header = "date,home,away,score,home_odds,away_odds"
    return match_file(folder, *rows, header=header) | {"sport": "tennis"}


@pytest.mark.parametrize(
    ("starts", "times"),
    [
        ({"Bo": "11:00", "Cy": "18:00"}, ["11:00:00", "18:00:00"]),
        ({"Bo": "15:00"}, ["12:00:00", "12:30:00"]),  # or the final would come first
        ({"Cy": "11:00"}, ["None", "12:30:00"]),
    ],
)
def test_a_feeds_times_replace_assumed_ones_but_keep_the_rounds_in_order(tmp_path, starts, times):
    rows = ("2023-01-02,SF,Abel,Bo,2-0", "2023-01-02,F,Abel,Cy,2-1")
    data = match_file(tmp_path, *rows, header="date,round,home,away,score") | {"sport": "tennis"}
    quotes = (
        f"2023-01-02T{start}:00Z,{other},Abel,2023-01-02T10:00:00Z,book,{name},1.9"
        for other, start in starts.items()
        for name in ("Abel", other)
    )
    header = "commence_time,home_team,away_team,last_update,bookmaker,name,price"
    path = write(tmp_path / "feed.csv", header, *quotes)
    matches = read(data | {"join": {"source": "file", "path": str(path)}}).matches
    assert matches["away"].to_list() == ["Bo", "Cy"]
    assert [str(time) for time in matches["time"]] == times


def test_a_decision_before_the_start_can_use_a_feed_joined_to_closing_prices():
    joined = read_source(
        {"source": "nflverse", "join": {"source": "file", "path": "x.csv"}}, Path()
    )
    assert betting_on(joined, Betting(decide="10min")).prices is None
    assert betting_on(joined, Betting(decide="kickoff")).prices == "closing"


def test_a_log_may_list_the_players_either_way_round(tmp_path):
    bets = (
        ("2023-01-02", "Bo", "Abel", "Abel", 2.0),
        ("2023-01-02", "Dunn", "Cy", "2", 2.1),
        ("2023-01-02", "Dunn", "Cy", "Dunn -4.5 games", 2.2),
        ("2023-01-02", "Dunn", "Cy", "Dunn -5.5 games", 2.3),
    )
    assert profits(tennis(tmp_path), log(*bets)) == [1, -1, 1.2, -1]


@pytest.mark.parametrize(
    ("header", "cells"), [("p_home,p_away", "0.3,0.7"), ("selection,probability", "home,0.3")]
)
def test_forecasts_that_list_the_winner_first_are_all_used(tmp_path, header, cells):
    rows = (f"2023-01-02,Abel,Bo,{cells}", f"2023-01-02,Dunn,Cy,{cells}")
    path = write(tmp_path / "p.csv", f"date,home,away,{header}", *rows)
    scenario = {"data": tennis(tmp_path), "models": {"m": {"kind": "file", "path": str(path)}}}
    bets = run(scenario | {"strategies": {"v": {"kind": "value", "model": "m"}}}).bets
    assert bets.sort("home")["selection", "profit"].rows() == [("away", -1), ("home", -1)]


def test_a_log_may_give_surnames_or_full_names(tmp_path):
    rows = (
        "2023-01-02,Del Rey J.M.,Moss A.,2-0",
        "2023-01-02,Moss B.,Otto C.,0-2",
        "2023-01-03,Vale D.,Vale E.,2-1",
    )
    data = match_file(tmp_path, *rows, header="date,home,away,score") | {"sport": "tennis"}
    settled = (
        ("2023-01-02", "Moss", "Del Rey", "Del Rey", 2.0),
        ("2023-01-03", "Moss", "Otto", "Moss", 2.1),
        ("2023-01-02", "Carl Otto", "Ben Moss", "Otto", 2.2),
        ("2023-01-02", "Del Rey J.M.", "Moss A.", "Moss to win", 2.3),
    )
    unclear = (
        ("2023-01-03", "Vale", "Vale", "home", 3.0),
        ("2023-01-03", "Vale D.", "Vale E.", "Vale", 3.1),
        ("2023-01-02", "Zed Moss", "Otto Z.", "home", 3.2),
        ("2023-01-09", "Moss", "Otto", "Otto", 3.3),
    )
    assert profits(data, log(*settled, *unclear)) == [1, -1, 1.2, -1]
