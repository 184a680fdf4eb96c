import polars as pl
import pytest

from overround import InputError
from support import match_file, run

ROWS = [
    "E0,10/03/2024,15:00,A,B,1,0,2,4,4",
    "E0,12/03/2024,20:00,C,D,1,0,2,4,4",
    "E0,13/03/2024,20:00,E,F,1,0,2,4,4",
]
EVERYTHING = {"kind": "buchdahl", "min_edge": -1, "stake": {"amount": 10}}


def bets(folder, strategy=EVERYTHING, **betting):
    scenario = {"data": match_file(folder, *ROWS), "strategies": {"s": strategy}}
    return run(scenario | {"betting": {"bankroll": 100, **betting}}).bets


@pytest.mark.parametrize(
    ("limits", "alone", "in_a_pair"),
    [
        ({"max_stake": 4}, 4, 4),
        ({"max_stake": "3%"}, 3, 3),
        ({"max_match_exposure": 15}, 5, 5),
        ({"max_match_exposure": "6%"}, 2, 2),
        ({"max_exposure": 24}, 8, 4),
        ({"max_exposure": 24, "max_match_exposure": 18}, 6, 4),
        ({"max_exposure": 20, "rounding": 0.5}, 6.5, 3),
    ],
    ids=str,
)
def test_limits_cut_stakes_pro_rata(tmp_path, limits, alone, in_a_pair):
    # Each match returns two of its three equal stakes.
    after = (100 - alone) / 100 if "%" in str(limits) else 1
    stakes = bets(tmp_path, **limits)["stake"].to_list()
    assert stakes == pytest.approx([alone] * 3 + [in_a_pair * after] * 6)


def test_open_bets_count_towards_the_exposure_limit(tmp_path):
    header = "Div,Date,Time,Home,Away,FTHG,FTAG,B365CH,B365CD,B365CA"
    rows = [f"E0,09/03/2024,{hour}:00,A{hour},B{hour},1,0,2,4,4" for hour in (12, 13, 14, 15)]
    scenario = {
        "data": match_file(tmp_path, *rows, header=header),
        "betting": {"prices": "closing", "max_exposure": 15},
        "strategies": {"s": {"kind": "favourite", "stake": {"kind": "flat", "amount": 10}}},
    }
    assert run(scenario).bets["home", "stake"].rows() == [("A12", 10), ("A13", 5), ("A15", 10)]


def test_slippage_takes_its_share_of_the_winnings_on_both_sides(tmp_path):
    placed = bets(tmp_path, slippage=0.1, sides=["back", "lay"], lay_spread=0, bankroll=1000)
    home = placed.filter(home="A", selection="home")
    assert home["odds"].to_list() == pytest.approx([1.9, 2.1])
    assert home["profit"].to_list() == pytest.approx([9, -11])


def test_staking_to_win_and_by_percent_allow_for_commission_and_liability(tmp_path):
    to_win = {"kind": "favourite", "stake": {"kind": "to-win", "amount": 19}}
    assert bets(tmp_path, to_win, commission=0.05)["profit"].to_list() == pytest.approx([19] * 3)
    percent = {"kind": "always", "selection": "away", "stake": {"kind": "percent", "percent": 6}}
    laid = bets(tmp_path, percent | {"bankroll": 50}, sides="lay", lay_spread=0)
    assert laid.select(pl.first("stake", "liability")).row(0) == pytest.approx((1, 3))


@pytest.mark.parametrize(
    ("betting", "message"),
    [
        ({"commission": 5}, "commission: should be a fraction, such as 0.02"),
        ({"commission": {"bet356": 0.02}}, "Did you mean 'bet365'"),
        ({"max_exposure": "lots"}, "max_exposure: should be an amount above 0, or a share"),
        ({"min_stake": 5, "max_stake": 2}, "no bet could be placed"),
        ({"min_book": 1.2}, "leaves out every book"),
    ],
)
def test_mistakes(tmp_path, betting, message):
    with pytest.raises(InputError, match=message):
        bets(tmp_path, **betting)
