"""A log is the record of what happened. In its data, A beat B 1-0 and C drew 1-1 with D."""

import polars as pl
import pytest

import overround
from overround import InputError, Result
from overround.report.pages.bet_list import pack_bets
from overround.sports import FOOTBALL
from support import match_file, run, write

ROWS = ["E0,09/03/2024,15:00,A,B,1,0,1.3,5.5,11", "E0,16/03/2024,15:00,C,D,1,1,2,3.5,4"]
WON, LOST = "2024-03-09,A,B,home", "2024-03-16,C,D,home"


def settle(folder, extra, *bets, betting=None, walk=None, **settings):
    path = write(folder / "bets.csv", f"date,home,away,selection,odds,stake,{extra}", *bets)
    return run_log(folder, betting, walk, path=path, **settings)


def run_log(folder, betting=None, walk=None, **settings):
    tables = {"betting": betting or {}, "walk_forward": walk or {}}
    strategy = {"kind": "recorded", **settings}
    return run({"data": match_file(folder, *ROWS), **tables, "strategies": {"s": strategy}})


def figures(result):
    return result.summary["strategies"]["s"]


@pytest.mark.parametrize(
    ("extra", "cells", "profit", "outcome"),
    [
        ("result", "Void", 0, "returned"),
        ("Status", "push", 0, "returned"),
        ("Outcome", "Half Lost", -5, "half-lost"),
        ("W/L", "W", 10, "won"),
        ("status,result", "Settled,Won", 10, "won"),
        ("status,result", "Cancelled,lost", 0, "returned"),
        ("result,P/L", "Cashed Out,£3.50", 3.5, "cashed-out"),
        ("result,Returns", "cash-out,4", -6, "cashed-out"),
        ("result,Cash out", "lost,12", 2, "cashed-out"),
        ("result,profit", "settled early,(2.50)", -2.5, "lost"),
        ("result", "-4", -4, "lost"),
        ("profit", "45", 45, "won"),
    ],
)
def test_the_log_stands_and_the_difference_is_listed(tmp_path, extra, cells, profit, outcome):
    result = settle(tmp_path, extra, f"{LOST},2,10,{cells}")
    assert result.bets["profit", "outcome"].rows() == [(profit, outcome)]
    assert pack_bets([result.bets], FOOTBALL)["names"]["outcome"] == [outcome]
    assert figures(result)["final_bankroll"] == pytest.approx(1000 + profit)
    assert result.differences["file_line", "profit", "our_profit"].rows() == [(2, profit, -10)]
    assert "where we make it -10.00" in " ".join(result.summary["notes"])


@pytest.mark.parametrize(
    ("extra", "cells"),
    [
        ("result", "L"),
        ("result", "1-1"),
        ("result", "D"),
        ("status,profit", "pending,0"),
        ("result,payout", "lost,20"),
        ("payout", "20"),
        ("Bet type,cashed out", "Single,no"),
        ("period,profit", "Full Time,-10"),
    ],
)
def test_what_agrees_with_us_or_says_nothing_is_no_difference(tmp_path, extra, cells):
    result = settle(tmp_path, extra, f"{LOST},2,10,{cells}")
    assert result.bets["side", "profit", "outcome"].rows() == [("back", -10, "lost")]
    assert result.differences.is_empty()


def test_a_formula_s_zero_beside_a_blank_result_is_no_void(tmp_path):
    result = settle(tmp_path, "result,profit", f"{WON},1.3,10,won,3", f"{LOST},2,10,,0")
    assert result.bets["profit"].to_list() == [3, -10]


@pytest.mark.parametrize(
    ("extra", "cell"),
    [("result", "cashed out"), ("result", "dead heat"), ("period", "2nd half"), ("type", "Treble")],
)
def test_the_full_time_score_does_not_settle_it(tmp_path, extra, cell):
    result = settle(tmp_path, extra, f"{WON},1.3,10,{cell}")
    assert (result.bets.height, result.unsettled.height, result.differences.height) == (0, 1, 1)


def test_a_second_half_bet_takes_the_log_s_result_and_has_no_edge(tmp_path):
    rows = f"{WON},2.6,10,2nd half,lost", f"{WON},1.3,10,,"
    bets = settle(tmp_path, "period,result", *rows).bets.sort("odds")
    assert bets["market", "selection"].rows() == [("1x2", "home"), ("other", "2nd half home")]
    assert bets["profit"].to_list() == pytest.approx([3, -10])
    assert bets["market_edge"].is_null().to_list() == [False, True]
    assert bets["match"].n_unique() == 1


def test_a_bet_in_play_is_not_set_against_the_prices_before_kick_off(tmp_path):
    rows = f"{WON},15,10,2024-03-09 16:40", f"{WON},1.3,10,2024-03-09 14:00"
    bets = settle(tmp_path, "placed at", *rows).bets.sort("odds")
    assert bets["profit"].to_list() == pytest.approx([3, 140])
    assert bets["market_edge"].is_null().to_list() == [False, True]


def test_odds_of_130_on_a_favourite_are_not_paid(tmp_path):
    others = f"{LOST},2,10,,", f"{LOST},2.1,10,,"
    for cells, paid in ((",", []), ("won,", []), ("won,3", [3])):
        result = settle(tmp_path, "result,profit", f"{WON},130,10,{cells}", *others)
        assert result.bets["profit"].to_list() == [*paid, -10, -10]
        assert "`odds_format`" in result.differences["remark"][0]
        assert figures(result)["market_expected_profit"] < 1
    result = settle(tmp_path, "result,profit", f"{WON},130,10,won,1290", *others)
    assert "more than ours do" in " ".join(figures(result)["doubts"])
    result = settle(tmp_path, "result,profit", f"{WON},+130,10,,", *others)
    assert result.bets["profit"][0] == pytest.approx(13)
    result = settle(tmp_path, "result,profit", f"{WON},130,10,,", *others, odds_format="decimal")
    assert result.bets["profit"][0] == 1290


def test_with_no_price_to_judge_by_only_an_outright_is_paid_at_130(tmp_path):
    rows = "2024-03-10,Y,Z,home,130,1,won", "2024-03-10,,,Y to go down,130,1,won"
    result = settle(tmp_path, "result", *rows, f"{LOST},2,10,", f"{LOST},2.1,10,")
    assert result.bets["profit"].to_list() == [129, -10, -10]
    assert result.unsettled["home"].to_list() == ["Y"]


def test_both_teams_may_be_in_one_column(tmp_path):
    rows = "2024-03-09,A v B,home,1.5,10,", "2024-03-09,League winner,A,3,10,lost"
    path = write(tmp_path / "bets.csv", "Date,Event,Selection,Odds,Stake,Result", *rows)
    assert sorted(run_log(tmp_path, path=path).bets["profit"]) == [-10, 5]


def test_a_log_s_own_profit_is_already_net_of_commission(tmp_path):
    rows = f"{WON},2,10,smarkets,9.8", f"{WON},2,20,smarkets,", "2024-03-09,A,B,X,5,4,smarkets,-4"
    result = settle(tmp_path, "bookmaker,profit", *rows)
    assert sorted(result.bets["profit"]) == pytest.approx([-4, 9.8, 19])
    assert figures(result)["final_bankroll"] == pytest.approx(1024.8)
    assert result.differences.is_empty()


def test_a_lay_s_result_is_the_layer_s(tmp_path):
    rows = (f"2024-03-10,Y,Z,home,4,10,lay,{word}" for word in ("won", "lost", "half lost"))
    assert sorted(settle(tmp_path, "side,result", *rows).bets["profit"]) == [-30, -15, 10]


def test_side_may_mean_the_team(tmp_path):
    bets = settle(tmp_path, "side,type", f"{WON},2,10,home,back", f"{LOST},2,10,C,lay").bets
    assert bets["side", "profit"].rows() == [("back", 10), ("lay", 10)]


def test_bets_with_no_match_count_in_the_figures_the_page_and_a_comparison(tmp_path):
    rows = (
        "2023-08-01,,,A to win the league,151,1,won",
        f"{LOST},2,10,",
        "2024-03-10,Porto,Braga,Over 2.5,1.8,10,lost",
        "2024-06-01,Porto,Braga,1,2,10,won",
        "2024-05-02,Porto,Benfica,1,2,10,",
    )
    result = settle(tmp_path, "result", *rows)
    assert result.bets["market", "profit"].rows() == [
        *(("other", 150), ("totals", -10), ("1x2", -10), ("1x2", 10))
    ]
    assert (figures(result)["bets"], figures(result)["final_bankroll"]) == (4, 1140)
    assert figures(result)["skipped"]["no_result"] == 1
    assert "24% of the stakes are on bets that neither" in " ".join(figures(result)["doubts"])
    result.save(tmp_path / "run", csv=True)
    assert Result.load(tmp_path / "run").differences.equals(result.differences)
    assert "A to win the league" in (tmp_path / "run/report.html").read_text()
    assert overround.compare(tmp_path / "run").summary["strategies"]["s"]["profit"] == 140
    march = settle(tmp_path, "result", *rows, walk={"start": "2024-03-01", "end": "2024-03-31"})
    assert figures(march)["profit"] == -20


def test_a_log_that_flatters_itself_is_doubted(tmp_path):
    for word, doubted in (("lost", False), ("void", True), ("cashed out", True)):
        result = settle(tmp_path, "result", f"{WON},1.3,100,won", f"{LOST},2,10,{word}")
        assert ("10.00 more than ours" in " ".join(figures(result)["doubts"])) == doubted


def test_globs_lists_and_frames(tmp_path):
    header = "date,home,away,selection,odds,stake"
    write(tmp_path / "log1.csv", header, f"{WON},1.5,10")
    write(tmp_path / "log2.csv", "Date;Home;Away;Pick;Price;Stake", "16/03/2024;C;D;X;250;2,5")
    write(tmp_path / "log3.csv", header)
    for path in (tmp_path / "log*.csv", [tmp_path / "log2.csv", tmp_path / "log?.csv"]):
        assert run_log(tmp_path, path=path).bets["profit"].to_list() == [5, 6.25]
    table = pl.read_csv(tmp_path / "log1.csv", try_parse_dates=True).with_columns(profit=4.5)
    assert run_log(tmp_path, table=table).bets["profit"].to_list() == [4.5]
    with pytest.raises(InputError, match="path is missing"):
        run_log(tmp_path)


def test_overlapping_exports_count_a_bet_once_where_it_has_an_id(tmp_path):
    for column, profit in (("bet id", [-10, 0]), ("note", [-10, -10, 0])):
        header = f"date,home,away,selection,odds,stake,{column},result"
        write(tmp_path / "log1.csv", header, f"{LOST},2,10,7,open")
        write(tmp_path / "log2.csv", header, f"{LOST},2,10,7,void", f"{LOST},2,10,8,lost")
        result = run_log(tmp_path, path=tmp_path / "log*.csv")
        assert sorted(result.bets["profit"]) == profit
        assert "nother log has" in " ".join(result.summary["notes"])
