import polars as pl
import pytest

from overround import InputError
from support import match_file, run, run_on, small, small_league, write

HEADER = "date,home,away,market,selection,line,side,odds,stake,probability"
ROWS = ["E0,09/03/2024,,A,B,1,0,2,3.5,4", "E0,16/03/2024,,-C,D,1,1,2,3.5,4"]


def settle(folder, *bets, header=HEADER, **betting):
    strategy = {"kind": "recorded", "path": write(folder / "bets.csv", header, *bets)}
    return run(
        {"data": match_file(folder, *ROWS), "betting": betting, "strategies": {"s": strategy}}
    )


@pytest.mark.parametrize(
    ("bets", "profit"),
    [
        (["1x2,home,,back,7,20,", "1x2,home,,lay,4,35,"], 14.25),
        (["1x2,away,,back,7,20,", "1x2,away,,lay,4,35,"], 14.25),
        (["1x2,home,,back,3,10,", "1x2,draw,,back,4,10,"], 9.5),
        (["1x2,home,,back,1.5,10,", "1x2,draw,,back,4,10,"], -5),
        (["1x2,home,,back,3,10,", "totals,over,2.5,back,2,10,"], 9),
        (["handicap,home,-0.5,back,3,10,", "handicap,away,0.5,back,2,10,"], 9.5),
        (["handicap,home,-0.5,back,3,10,", "handicap,away,-0.5,back,2,10,"], 9),
    ],
)
def test_commission_is_on_each_market_s_net_winnings(tmp_path, bets, profit):
    result = settle(tmp_path, *(f"2024-03-09,A,B,{bet}" for bet in bets), commission=0.05)
    assert result.bets["profit"].sum() == pytest.approx(profit)
    assert result.summary["strategies"]["s"]["final_bankroll"] == pytest.approx(1000 + profit)


def test_bets_stand_as_written_whatever_the_limits(tmp_path):
    bets = settle(
        tmp_path,
        "2024-03-16,'-C,D,handicap,away,+0.25,back,1.9,100,0.6",
        "9 Mar 2024, a ,B,,Home,,,6/4,£10,0.5",
        "2024-03-09,A,B,1x2,draw,,back,3.5,,",
        "2024-03-09,A,B,1x2,away,,back,,0,",
        "2024-04-01,A,D,1x2,away,,back,3,5,",
        "Total,,,,,,,,115,",
        max_stake=1,
        slippage=0.5,
    ).bets
    assert bets["home", "odds", "stake"].rows() == [("A", 2.5, 10), ("-C", 1.9, 100)]
    assert bets["profit"].to_list() == pytest.approx([15, 45])
    assert bets["probability"].to_list() == pytest.approx([0.5, 0.6])
    assert bets["edge"][0] == pytest.approx(0.25)


def test_a_log_as_a_bettor_keeps_it(tmp_path):
    picks = ("1", "X", "1 -0.75", "Bee +0.75", "Under 2.5")
    rows = (f"2024-03-09,A,Bee,{pick},2,10,Sharp" for pick in picks)
    result = settle(tmp_path, *rows, header="Date,Home,Away,Pick,Price,Amount,Bookie")
    assert set(
        result.bets["market", "selection", "line", "profit", "bookmaker"].drop_nulls().rows()
    ) >= {
        ("handicap", "home", -0.75, 5, "sharp"),
        ("handicap", "away", 0.75, -5, "sharp"),
        ("totals", "under", 2.5, 10, "sharp"),
    }
    assert result.bets.filter(market="1x2")["profit"].to_list() == [10, -10]
    assert "read Bee as B." in " ".join(result.summary["notes"])


@pytest.mark.parametrize("headers", ["Bet type,Back/Lay", "Market,Type", "Market,Bet type"])
def test_the_market_and_side_are_not_lost_under_other_headers(tmp_path, headers):
    header = f"Date,Home,Away,{headers},Selection,Odds,Stake"
    bets = settle(tmp_path, "2024-03-16,-C,D,Draw No Bet,Lay,2,2,10", header=header).bets
    assert bets["market", "side", "profit"].rows() == [("draw-no-bet", "lay", 0)]


def test_a_liability_needs_a_side(tmp_path):
    with pytest.raises(InputError, match="line 2: `liability` is '70'"):
        settle(
            tmp_path, "2024-03-09,A,B,X,8,10,70", header="date,home,away,pick,odds,stake,liability"
        )


def test_commission_follows_the_bookmaker_as_written_or_else_the_scenarios(tmp_path):
    rows = (f"2024-03-09,A,B,1,3,10,{name}" for name in ("Betfair Exchange", "", "Coral"))
    betting = {"bookmaker": "bet365", "commission": {"betfair-exchange": 0.05, "bet365": 0.1}}
    header = "date,home,away,pick,odds,stake,bookmaker"
    assert sorted(settle(tmp_path, *rows, header=header, **betting).bets["profit"]) == [18, 19, 20]


@pytest.mark.parametrize("bet", ["2024-03-11,A,Porto", "2024-03-09,A,D"])
def test_a_cup_tie_is_not_taken_for_a_league_match(tmp_path, bet):
    result = settle(tmp_path, f"{bet},1x2,home,,back,2,1,", "2024-03-16,-C,D,1x2,home,,back,2,1,")
    assert (result.bets["home"].to_list(), result.unsettled["home"].to_list()) == (["-C"], ["A"])


def test_a_file_with_no_stakes_is_no_bets(tmp_path):
    assert settle(tmp_path, "2024-03-09,A,B,1x2,draw,,back,3.5,0,").bets.is_empty()


def test_a_run_s_own_bets_settle_alike_as_a_record(tmp_path):
    betting = {"markets": ["1x2", "handicap"], "sides": ["back", "lay"], "lay_spread": 0.05}
    betting["commission"] = 0.02
    strategy = {"kind": "buchdahl", "min_edge": -0.05, "stake": {"kind": "percent"}}
    first = run_on(small_league(), small(betting=betting, strategies={"s": strategy})).bets
    first.reverse().write_csv(tmp_path / "bets.csv")
    record = {"kind": "recorded", "path": tmp_path / "bets.csv"}
    second = run_on(small_league(), small(betting=betting, strategies={"s": record})).bets
    assert first["side"].n_unique() == 2
    assert first.select(pl.col(pl.String)).equals(second.select(pl.col(pl.String)))
    for column in ("stake", "profit", "edge", "closing_edge"):
        assert second[column].to_list() == pytest.approx(first[column].to_list())


@pytest.mark.parametrize(
    ("bet", "message"),
    [
        ("Y,Z,1x2,home,,back,2,1,", "The data has no such match"),
        ("A,,1x2,home,,back,2,1,", "does not name two teams"),
        ("A,B,1x2,over,,back,2,1,", "`selection` is unclear. In 1x2 it must be"),
        ("A,B,first scorer,Smith,,back,2,1,", "is unclear"),
        ("A,B,double,home,,back,2,1,", "no single bet on a match, but double"),
        ("A,B,totals,over,,back,2,1,", "In totals it needs a line"),
        ("A,B,totals,over,2.4,back,2,1,", "`line` is no multiple of 0.25"),
        ("A,B,totals,over,two,back,2,1,", "`line` is unclear"),
    ],
)
def test_a_bet_that_cannot_be_settled_is_listed_with_the_reason(tmp_path, bet, message):
    result = settle(tmp_path, f"2024-03-09,{bet}", "2024-03-09,A,B,1x2,home,,back,2,5,")
    assert (result.bets["profit"].to_list(), result.unsettled.height) == ([5], 1)
    assert result.differences["file_line"].to_list() == [2]
    assert message in result.differences["remark"][0]
    assert "can settle 1 bet (bets.csv, line 2)" in " ".join(result.summary["notes"])


@pytest.mark.parametrize(
    ("bet", "message"),
    [
        ("A,B,1x2,home,,buy,2,1,", "line 2: `side` is 'buy'"),
        ("A,B,1x2,home,,back,,1,", "line 2: `odds` is blank"),
        ("A,B,1x2,home,,back,2,-1,", "line 2: `stake` is '-1'"),
        ("A,B,1x2,home,,back,2,ten,", "line 2: `stake` is 'ten'"),
        ("A,B,1x2,home,,back,2,1,55", "line 2: `probability` is '55'"),
        ("A,B,1x2,home,,back,2,1001,", "line 2: a bankroll that began at 1,000 lacks the cash"),
    ],
)
def test_mistakes(tmp_path, bet, message):
    with pytest.raises(InputError, match=message):
        settle(tmp_path, f"2024-03-09,{bet}")


def test_a_record_needs_no_prices_in_the_data(tmp_path):
    data = match_file(tmp_path, "2024-03-09,A,B,2,1", header="Date,Home,Away,FTHG,FTAG")
    path = write(tmp_path / "bets.csv", HEADER, "2024-03-09,A,B,totals,over,2.75,back,1.9,100,")
    result = run({"data": data, "strategies": {"s": {"kind": "recorded", "path": path}}})
    assert result.bets["profit"].to_list() == pytest.approx([45])
    assert result.summary["strategies"]["s"]["clv"] is None
