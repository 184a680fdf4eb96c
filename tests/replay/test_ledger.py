import polars as pl
import pytest
from hypothesis import given, strategies as st

from support import match_file, run, run_on, small, small_league, write

ALL_IN = {"kind": "favourite", "stake": {"kind": "percent", "percent": 100}}


def bet(folder, rows, strategy, forecasts=(), **betting):
    scenario = {
        "data": match_file(folder, *rows),
        "betting": {"bankroll": 100, **betting},
        "strategies": {"s": strategy},
    }
    if forecasts:
        path = write(folder / "p.csv", "date,home,away,p_home,p_draw,p_away", *forecasts)
        scenario["models"] = {"m": {"kind": "file", "path": path}}
    result = run(scenario)
    return result.bets, result.summary["strategies"]["s"]


def test_three_all_in_bets_on_one_day_share_the_bankroll(tmp_path):
    rows = [f"E0,09/03/2024,{12 + 4 * i}:00,A{i},B{i},1,0,2,3.5,4" for i in range(3)]
    bets, figures = bet(tmp_path, rows, ALL_IN)
    assert bets["stake"].to_list() == pytest.approx([100 / 3] * 3)
    assert figures["final_bankroll"] == pytest.approx(200)


@pytest.mark.parametrize(("second", "stakes"), [("14:59", [100]), ("15:00", [100, 200])])
def test_a_stake_is_back_only_when_its_result_is_known(tmp_path, second, stakes):
    rows = ["E0,09/03/2024,12:00,A,B,1,0,,,,2,3.5,4", f"E0,09/03/2024,{second},C,D,1,0,,,,2,3.5,4"]
    header = "Div,Date,Time,Home,Away,FTHG,FTAG,B365H,B365D,B365A,B365CH,B365CD,B365CA"
    scenario = {
        "data": match_file(tmp_path, *rows, header=header),
        "betting": {"bankroll": 100, "prices": "closing"},
        "strategies": {"s": ALL_IN},
    }
    assert run(scenario).bets["stake"].to_list() == stakes


def test_kelly_with_certainty_with_odds_of_one_and_with_no_edge(tmp_path):
    rows = [
        "E0,09/03/2024,,A,B,1,0,2,3.5,4",
        "E0,09/03/2024,,C,D,0,1,1,15,30",
        "E0,09/03/2024,,E,F,0,1,2,3.5,4",
        "E0,09/03/2024,,G,H,0,1,2,3.5,4",
    ]
    forecasts = ["2024-03-09,A,B,1,0,0", "2024-03-09,C,D,1,0,0", "2024-03-09,E,F,.5,.25,.25"]
    strategy = {"kind": "favourite", "model": "m", "stake": {"kind": "kelly", "fraction": 1}}
    bets, figures = bet(tmp_path, rows, strategy, forecasts, max_stake=10)
    assert bets["home", "stake"].rows() == [("A", 10)]
    assert figures["final_bankroll"] == 110
    assert figures["skipped"] == {"no_price": 1, "no_forecast": 1, "no_stake": 1, "no_result": 0}


def test_kelly_s_stake_rounds_down_and_is_dropped_under_the_minimum(tmp_path):
    rows = ["E0,09/03/2024,,A,B,1,0,2.2,3.2,3.5", "E0,09/03/2024,,C,D,1,0,2.2,3.2,3.5"]
    forecasts = ["2024-03-09,A,B,.5,.25,.25", "2024-03-09,C,D,.46,.27,.27"]
    strategy = {"kind": "value", "model": "m", "stake": {"kind": "kelly", "fraction": 0.5}}
    exact, _ = bet(tmp_path, rows, strategy, forecasts)
    assert exact["stake"].to_list() == pytest.approx([50 * 0.1 / 1.2, 0.5])
    rounded, _ = bet(tmp_path, rows, strategy, forecasts, rounding=0.1, min_stake=1)
    assert rounded["stake"].to_list() == pytest.approx([4.1])


def test_an_odds_filter_is_inclusive_and_promotes_no_second_choice(tmp_path):
    rows = ["E0,09/03/2024,,A,B,1,0,1.5,4,7", "E0,09/03/2024,,C,D,1,0,2.6,3.4,2.6"]
    bets, _ = bet(tmp_path, rows, {"kind": "favourite", "min_odds": 2.6})
    assert bets["home", "selection"].rows() == [("C", "home")]


def test_a_match_with_no_score_is_no_lost_bet(tmp_path):
    rows = ["E0,09/03/2024,,A,B,,,2,3.5,4", "E0,16/03/2024,,C,D,1,0,2,3.5,4"]
    bets, figures = bet(tmp_path, rows, ALL_IN)
    assert bets["home"].to_list() == ["C"]
    assert (figures["final_bankroll"], figures["skipped"]["no_result"]) == (200, 1)


@given(
    st.sampled_from(["flat", "percent", "kelly"]),
    st.floats(0.1, 100),
    st.sampled_from(["early", "closing"]),
)
def test_cash_is_conserved_and_never_negative(kind, size, prices):
    stake = {
        "kind": kind,
        {"flat": "amount", "percent": "percent", "kelly": "fraction"}[kind]: size
        / (50 if kind == "kelly" else 1),
    }
    scenario = small(
        betting={"bookmaker": "loose", "bankroll": 100, "prices": prices},
        models={"m": {"kind": "market"}},
        strategies={"s": {"kind": "value", "model": "m", "stake": stake}},
    )
    result = run_on(small_league(), scenario)
    bets, figures = result.bets, result.summary["strategies"]["s"]
    flows = pl.concat(
        [
            bets.select(time="settled_at", amount=pl.col("stake") + pl.col("profit")),
            bets.select(time="placed_at", amount=-pl.col("stake")),
        ]
    )
    cash = 100 + flows.sort("time", maintain_order=True)["amount"].cum_sum()
    assert cash.min() >= -1e-9
    assert cash[-1] == pytest.approx(figures["final_bankroll"], abs=1e-9)
    profits = bets.group_by("settled_at").agg(pl.sum("profit")).sort("settled_at")["profit"]
    bankroll = 100 + profits.cum_sum()
    drawdown = (1 - bankroll / bankroll.cum_max().clip(100)).max()
    assert figures["max_drawdown"] == pytest.approx(drawdown)
