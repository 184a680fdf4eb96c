"""Files as other sports' publishers lay them out, and those that would show a false profit."""

import datetime as dt

import polars as pl
import pytest

from overround import InputError
from support import match_file, read, run

HOME = {"home": {"kind": "always", "selection": "home"}}
SETS = "date,player1,player2,score,winner,odds1,odds2"


def table(folder, sport, header, *rows):
    return match_file(folder, *rows, header=header) | {"sport": sport}


def profits(data, strategies=HOME, **betting):
    bets = run({"data": data, "betting": betting, "strategies": strategies}).bets
    return bets.sort("settled_at", "home")["profit"].round(6).to_list()


def day(number):
    return dt.date(2023, 1, 1) + dt.timedelta(number)


def test_ranking_points_are_no_score(tmp_path):
    header = "Date,Round,Player_1,Player_2,Winner,Pts_1,Pts_2,Odd_1,Odd_2,Score"
    rows = (
        "2023-01-02,1st Round,A,B,A,900,700,1.5,2.6,6-4 6-2",
        "2023-01-03,2nd Round,A,C,C,900,-1,1.4,3,4-6 6-3 6-7",
    )
    assert profits(table(tmp_path, "tennis", header, *rows)) == [0.5, -1]
    with pytest.raises(InputError, match='sport = "tennis"'):
        read(table(tmp_path, "football", header, *rows))


@pytest.mark.parametrize("unit", ["score", "points", "runs"])
def test_goals_beside_points_are_only_a_part_of_the_score(tmp_path, unit):
    header = f"date,home,away,home_{unit},away_{unit},home_goals,away_goals,home_odds,away_odds"
    data = table(tmp_path, "points", header, "2023-06-01,A,B,80,81,12,11,1.5,2.6")
    assert profits(data) == [-1]
    named = {"home_goals": "home_goals", "away_goals": "away_goals"}
    assert profits(data | {"columns": named}) == [0.5]


@pytest.mark.parametrize("line", ["line", "puck_line", "run_line"])
def test_a_price_on_the_line_is_no_moneyline(tmp_path, line):
    header = f"date,home,away,score,home_{line},home_{line}_odds,away_{line}_odds"
    data = table(tmp_path, "points", header, "2023-06-01,A,B,3-2,-1.5,2.9,1.4")
    assert read(data).quotes["market"].unique().to_list() == ["handicap"]
    assert profits(data, markets="spread") == [-1]


@pytest.mark.parametrize("part", ["q1", "1st_quarter", "f5", "set1", "first_set", "map_2", "1p"])
def test_a_price_on_a_part_of_the_match_is_no_bookmakers(tmp_path, part):
    header = f"date,home,away,score,{part}_home_odds,{part}_away_odds"
    assert read(table(tmp_path, "points", header, "2023-06-01,A,B,3-2,2,1.8")).quotes.is_empty()


def test_a_file_by_winner_and_loser_is_refused_with_the_cause(tmp_path):
    header = "tourney_date,winner_name,loser_name,score"
    with pytest.raises(InputError, match="gives the result away"):
        read(table(tmp_path, "tennis", header, "20230102,A,B,6-4 6-2"))


def test_a_score_that_the_named_winner_lost_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"line 2: `winner` is 'B'.*that side lost"):
        read(table(tmp_path, "tennis", SETS, "2023-01-01,A,B,6-4 6-2,B,2,1.8"))


@pytest.mark.parametrize("score", ["6-4 2-1", "6-4", "1-0", "6-4 6-4 1-3"])
def test_an_unfinished_score_is_a_retirement_though_it_is_not_marked(tmp_path, score):
    rows = (f"2023-01-01,A,B,{score},B,2,1.8", "2023-01-02,C,D,6-1 6-1,C,1.5,2.6")
    data = table(tmp_path, "tennis", SETS, *rows)
    assert profits(data) == [0.5]
    assert profits(data, retirement="one-set") == [-1, 0.5]


def test_a_file_may_give_only_the_winner(tmp_path):
    rows = ("2023-01-01,A,B,0-1,B,2,1.8", "2023-01-02,C,D,1-0,C,1.5,2.6")
    assert profits(table(tmp_path, "tennis", SETS, *rows)) == [-1, 0.5]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("score", "3-2 OT"),
        ("score,status", "3-2,Final/SO"),
        ("score,overtime", "3-2,yes"),
        ("score,home_regulation,away_regulation", "3-2,2,2"),
    ],
)
def test_a_bet_with_a_draw_is_on_regulation_time(tmp_path, header, cells):
    header = f"date,home,away,{header},home_odds,draw_odds,away_odds"
    data = table(tmp_path, "points", header, f"2023-01-01,A,B,{cells},2.4,4,2.6")
    assert profits(data, markets="1x2") == [-1]
    assert profits(data, {"draw": {"kind": "always", "selection": "draw"}}, markets="1x2") == [3]
    assert read(data).matches["home_goals"].to_list() == [3]


def test_prices_on_draws_that_never_come_are_refused(tmp_path):
    header = "date,home,away,score,home_odds,draw_odds,away_odds"
    rows = (f"{day(n)},H{n},A{n},{('3-2', '1-2')[n % 2]},2.4,4,2.6" for n in range(60))
    with pytest.raises(InputError, match="expect about 15 draws, and there are 0"):
        read(table(tmp_path, "points", header, *rows))


def test_the_favourites_spread_does_not_pass_for_the_home_sides():
    games = pl.DataFrame({"n": range(40), "date": map(day, range(40))}).select(
        "date",
        home=pl.format("H{}", "n"),
        away=pl.format("A{}", "n"),
        home_score=20 + pl.col("n") % 2 * 7,
        away_score=24,
        home_spread=-1.5 - pl.col("n") % 9,
        home_spread_odds=1.91,
        away_spread_odds=1.91,
    )
    data = {"source": "file", "sport": "american-football"}
    with pytest.raises(InputError, match="looks like the favourite's"):
        read(data | {"table": games})
    assert read(data | {"table": games.with_columns(home_spread=-1.5)}).quotes.height == 80


def test_the_advice_on_prices_names_no_draw_where_there_is_none(tmp_path):
    with pytest.raises(InputError, match=r'home_odds = "\.\.\.", away_odds'):
        profits(table(tmp_path, "basketball", "date,home,away,score", "2023-01-01,A,B,99-90"))


@pytest.mark.parametrize("draw", ["draw", "tie"])
def test_a_moneyline_beside_three_prices_is_a_book_of_its_own(tmp_path, draw):
    header = f"date,home,away,score,home_ml,away_ml,home_odds,{draw}_odds,away_odds"
    data = table(tmp_path, "points", header, "2023-01-01,A,B,3-2 OT,1.8,2.05,2.4,4,2.6")
    assert profits(data) == [0.8]
    assert profits(data, markets="1x2") == [-1]


def test_a_bet_on_regulation_time_is_not_settled_after_overtime(tmp_path):
    data = table(tmp_path, "points", "date,home,away,score", "2023-01-01,Owls,B,3-2 OT")
    log = pl.DataFrame({"period": ["regulation", "full game"], "stake": [1, 2]}).with_columns(
        date=day(0), home=pl.lit("Owls"), away=pl.lit("B"), selection=pl.lit("Owls"), odds=2.0
    )
    assert profits(data, {"log": {"kind": "recorded", "table": log}}) == [2]
