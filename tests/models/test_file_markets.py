"""Forecasts of goals, and by market and line."""

import datetime as dt
from math import exp, log

import polars as pl
import pytest

import overround
from overround import InputError
from support import run, run_on, small, small_league, write

LONG = "date,home,away,market,line,selection,probability"
MATCHES = pl.DataFrame(
    {
        "date": ["2024-03-09 15:00"] * 3,
        "home": ["A", "C", "E"],
        "away": ["B", "D", "F"],
        "score": ["2-1", "1-0", "1-1"],
        "handicap_line": [-0.5, -1, -0.25],
    }
    | {"handicap_home_odds": 1.9, "handicap_away_odds": 1.9}
    | {"over_2.5_odds": 1.9, "under_2.5_odds": 1.9}
    | {"home_odds": 2.0, "draw_odds": 3.5, "away_odds": 4.0}
)


def scenario(folder, *lines, markets=("handicap",), **model):
    model |= {"kind": "file", "path": write(folder / "forecasts.csv", *lines)}
    return {"data": MATCHES, "betting": {"markets": list(markets)}, "models": {"m": model}}


def test_rates_price_every_market(tmp_path):
    lines = "date,home,away,home_rate,away_rate", "2024-03-09,A,B,1.5,1"
    result = run(scenario(tmp_path, *lines, markets=["1x2", "totals", "btts"]))
    assert result.forecasts["home_rate", "away_rate"].row(0) == pytest.approx((1.5, 1))
    over, both = 1 - exp(-2.5) * (1 + 2.5 + 2.5**2 / 2), (1 - exp(-1.5)) * (1 - exp(-1))
    figures = result.summary["models"]["m"]
    assert figures["markets"]["1x2"]["market_log_loss"] == figures["market_log_loss"]
    assert figures["markets"]["totals"]["log_loss"] == pytest.approx(-log(over))
    assert figures["markets"]["totals"]["market_log_loss"] == pytest.approx(log(2))
    assert figures["markets"]["btts"]["log_loss"] == pytest.approx(-log(both))
    assert figures["markets"]["btts"]["market_log_loss"] is None


def test_stated_probabilities_outrank_rates(tmp_path):
    header = "date,home,away,home_rate,away_rate,p_home,p_draw,p_away,selection,probability"
    rows = "2024-03-09,A,B,1.5,1,.7,.2,.1,,", "2024-03-09,A,B,,,,,,Over 2.5,.9"
    result = run(scenario(tmp_path, header, *rows, markets=["handicap", "totals"]))
    assert result.market_forecasts["probability"].to_list() == pytest.approx([0.9, 0.1, 0.7, 0.3])


def test_a_push_is_left_out_and_a_half_result_counts_by_half(tmp_path):
    tables = scenario(
        tmp_path,
        LONG,
        "2024-03-09,A,B,handicap,-0.5,home,.6",
        "2024-03-09,A,B,handicap,-1.5,home,.3",
        "2024-03-09,C,D,handicap,-1,home,.45",
        "2024-03-09,C,D,handicap,1,away,.3",
        "2024-03-09,E,F,handicap,0.25,away,.2",
    )
    result = run(tables)
    figures = result.summary["models"]["m"]["markets"]["handicap"]
    assert figures["forecasts"] == 2
    assert figures["log_loss"] == pytest.approx(-(log(0.6) + log(0.2) / 2) / 1.5)
    assert figures["market_log_loss"] == pytest.approx(log(2))
    assert f"{figures['log_loss']:.4f}" in repr(result)
    assert f"{figures['log_loss']:.4f}" in result.html()

    offers = overround.offer_table(tables, "m", cache=False)
    edges = offers["edge"].to_list()
    assert edges[:4] == pytest.approx([0.14, -0.24, 0.45 * 1.9 - 0.75, 0.3 * 1.9 - 0.75])
    assert edges[4] / edges[5] == pytest.approx((0.8 * 1.9 - 1) / (0.2 * 1.9 - 1))


def test_a_lay_has_the_other_side_of_the_probability(tmp_path):
    tables = scenario(tmp_path, LONG, "2024-03-09,A,B,totals,2.5,over,70", markets=["totals"])
    tables["betting"] |= {"sides": ["lay"], "lay_spread": 0.1}
    offers = overround.offer_table(tables, "m", cache=False)
    assert offers["probability"].to_list() == pytest.approx([0.3, 0.7, None, None, None, None])


def test_part_of_a_book_is_bet_but_not_scored(tmp_path):
    tables = scenario(tmp_path, LONG, "2024-03-09,A,B,1x2,,home,.6", markets=["1x2"])
    result = run(tables | {"strategies": {"s": {"kind": "value", "model": "m"}}})
    assert result.bets["home", "probability"].rows() == [("A", 0.6)]
    assert result.summary["models"]["m"]["forecasts"] == 0


def test_an_away_row_with_the_home_line_needs_the_setting(tmp_path):
    lines = LONG, "2024-03-09,A,B,handicap,-0.5,home,.6", "2024-03-09,A,B,handicap,-0.5,away,.4"
    with pytest.raises(InputError, match=r"line 3: `line` is -0.5.*handicap_line"):
        run(scenario(tmp_path, *lines))
    found = run(scenario(tmp_path, *lines, handicap_line="home")).market_forecasts
    assert found["line", "probability"].rows() == [(-0.5, 0.6), (0.5, 0.4)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("totals,2.5,under,.6", "line 2: `sum` is 1.2"),
        ("totals,2.5,under,.2", "line 2: `sum` is 0.8"),
        ("totals,2.5,over,.5", "line 2 and .*line 3"),
        ("totals,2.5,under,1.4", "line 3: `probability` is '1.4'"),
        ("totals,2.5,under,", "line 3: `probability` is blank"),
        ("totals,2.4,under,.4", "line 3: `line` is 2.4"),
        ("totals,,under,.4", "line 3.*needs a line"),
        ("scorer,,home,.4", "line 3: `market` is 'scorer'"),
    ],
)
def test_bad_rows_are_named(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        run(scenario(tmp_path, LONG, "2024-03-09,A,B,totals,2.5,over,.6", f"2024-03-09,A,B,{row}"))


@pytest.mark.parametrize(
    ("header", "cells", "message"),
    [
        ("home_rate,away_rate", "1.5,", "line 2: `away_rate` is blank"),
        ("home_rate,away_rate", "24,1", "line 2: `home_rate` is '24'"),
        ("lambda,mu", "1,1", "holds no forecast.*lambda, mu"),
    ],
)
def test_bad_rates_are_named(tmp_path, header, cells, message):
    with pytest.raises(InputError, match=message):
        run(scenario(tmp_path, f"date,home,away,{header}", f"2024-03-09,A,B,{cells}"))


@pytest.mark.parametrize("strategies", [{}, {"s": {"kind": "value", "model": "m"}}])
def test_a_match_is_scored_once_at_its_first_decision_with_a_forecast(strategies):
    noon, two = dt.datetime(2024, 3, 8, 12), dt.datetime(2024, 3, 9, 14)
    closing = {f"closing_{name}": MATCHES[name] for name in MATCHES.columns if "odds" in name}
    closing = {name: each for name, each in closing.items() if "handicap" not in name}
    late = pl.DataFrame({"date": "2024-03-09", "home": ["A", "C"], "away": ["B", "D"]})
    late = late.with_columns(home_rate=3.0, away_rate=0.5, known_at=two)
    early = late[1:].with_columns(home_rate=1.0, away_rate=1.0, known_at=noon)
    tables = {
        "data": MATCHES.with_columns(**closing),
        "betting": {"decide": ["early", "kickoff"], "markets": ["1x2", "totals"]},
        "strategies": strategies,
    }
    kickoff = two + dt.timedelta(hours=1)
    for table, times, rates in (
        (late, [kickoff, kickoff], [3, 3]),
        (pl.concat([late, early]), [kickoff, noon], [3, 1]),
    ):
        result = run(tables | {"models": {"m": {"kind": "file", "table": table}}})
        assert result.forecasts["decided_at"].to_list() == times
        assert result.forecasts["home_rate"].to_list() == pytest.approx(rates, abs=1e-5)
        assert result.market_forecasts.filter(selection="over")["decided_at"].to_list() == times
        assert result.summary["models"]["m"]["markets"]["totals"]["forecasts"] == 2
        assert result.summary["notes"] == ["m has no forecast for 1 of 3 matches."]
        assert result.bets.filter(home="A")["placed_at"].to_list() == [kickoff] * 2 * len(
            strategies
        )


def test_a_run_s_own_tables_score_the_same_as_a_file():
    betting = {"markets": ["totals", "handicap", "double-chance"]}
    goals = {"m": {"kind": "dixon-coles", "retrain": "season"}}
    first = run_on(small_league(), small(models=goals, betting=betting))
    again = {"m": {"kind": "file", "table": first.market_forecasts}}
    second = run_on(small_league(), small(models=again, betting=betting))
    for market in betting["markets"]:
        one, two = (each.summary["models"]["m"]["markets"][market] for each in (first, second))
        assert one["forecasts"] == two["forecasts"] > 80
        assert one["log_loss"] == pytest.approx(two["log_loss"])


def test_a_file_that_knows_the_goals_is_doubted():
    over = pl.col("home_goals") + pl.col("away_goals") > 2.5
    table = small_league().matches.select(
        *("date", "home", "away"),
        selection=pl.lit("over 2.5"),
        probability=0.4 + 0.2 * over,
        known_at=dt.datetime(2000, 1, 1),
    )
    tables = small(models={"m": {"kind": "file", "table": table}}, betting={"markets": ["totals"]})
    doubts = " ".join(run_on(small_league(), tables).summary["models"]["m"]["doubts"])
    assert "forecast better than the market" in doubts
    assert "p_over / p_under" in doubts
