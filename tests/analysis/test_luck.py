from dataclasses import replace
from math import comb

import numpy as np
import pytest

from overround.analysis.luck import Record, bets_to_confirm, profit_rank, roi_uncertainty
from overround.analysis.risk import risk_figures
from overround.analysis.verdict import holm
from support import run, small


def record(won, odds, stake=1.0, match=None):
    won = np.asarray(won, bool)
    order, stake = np.arange(len(won)), np.broadcast_to(stake, len(won)).astype(float)
    profit = stake * (won * odds - 1)
    match = order if match is None else match
    return Record(order, order, match, stake, stake, stake * odds, profit)


def test_a_short_run_of_winning_favourites_proves_nothing():
    odds = np.linspace(1.1, 1.2, 12)
    low, _, p_value = roi_uncertainty(record([True] * 12, odds), 0)
    assert p_value == pytest.approx(np.prod(1 / odds), abs=0.03)
    assert low < -0.1


def test_the_same_run_at_long_prices_is_no_luck():
    low, _, p_value = roi_uncertainty(record([True] * 12, np.linspace(2, 3, 12)), 0)
    assert p_value < 0.01
    assert low > 0


@pytest.mark.parametrize(("bets", "wins", "odds"), [(20, 2, 15.0), (1000, 520, 2.0)])
def test_the_percentile_is_the_binomial_s(bets, wins, odds):
    chance = 1 / odds
    each = [comb(bets, k) * chance**k * (1 - chance) ** (bets - k) for k in range(wins + 1)]
    found = profit_rank(record(np.arange(bets) < wins, odds), np.zeros(bets), 0)
    assert found["percentile"] == pytest.approx(sum(each) - each[-1] / 2, abs=0.025)


def test_two_bets_on_one_result_spread_as_one_of_twice_the_size():
    won = np.arange(600) % 2
    twice = record(won.repeat(2), 2.0, match=np.arange(1200) // 2)
    once = profit_rank(record(won, 2.0, stake=2.0), np.zeros(600), 0)["profit_range"]
    assert profit_rank(twice, np.zeros(1200), 0)["profit_range"] == pytest.approx(once)


def test_a_lay_is_a_back_of_the_other_side_with_its_roi_on_the_backer_s_stake():
    back = record(np.arange(300) % 5 > 0, 4 / 3, stake=3.0)
    lay = replace(back, stake=back.stake / 3)
    low, high, p_value = roi_uncertainty(back, 0)
    assert roi_uncertainty(lay, 0) == pytest.approx((3 * low, 3 * high, p_value))
    assert profit_rank(lay, np.full(300, 0.03), 0)["percentile"] == pytest.approx(
        profit_rank(back, np.full(300, 0.01), 0)["percentile"]
    )


def test_pushes_narrow_the_spread():
    bets = record(np.arange(800) % 2, 2.0)
    bets.profit[:400] = 0
    assert bets.dispersion == pytest.approx(0.5)


def test_bets_with_no_probability_are_left_out():
    bets, edge = record([1, 1, 1, 0], 2.0), np.array([np.nan, np.nan, np.nan, 0.0])
    assert profit_rank(bets, edge, 0)["percentile"] == pytest.approx(0.25, abs=0.02)
    assert profit_rank(bets, edge * np.nan, 0) is None


def test_an_edge_of_a_tenth_at_evens_takes_619_bets():
    assert bets_to_confirm(record(np.arange(100) < 55, 2.0), 100) == 619
    assert bets_to_confirm(record(np.arange(100) < 45, 2.0), 100) is None


def test_ruin_at_flat_stakes_is_the_gambler_s():
    won = np.random.default_rng(0).permutation(np.arange(1000) < 600)
    risk = risk_figures([record(np.append([True] * 3, won[:-3]), 2.0)], 3.0, -0.2, 0)
    assert not risk["compounding"]
    assert risk["record"]["ruin"] == pytest.approx((0.4 / 0.6) ** 3, abs=0.04)
    assert risk["market"]["ruin"] == 1


def test_stakes_that_follow_the_bankroll_compound():
    won = np.arange(20) % 2 == 0
    funds = 100 * np.cumprod(np.append(1, np.where(won, 1.1, 0.9)))[:-1]
    risk = risk_figures([record(won, 2.0, stake=funds / 10)], 100.0, None, 0)
    paths = np.cumprod(np.random.default_rng(1).choice([1.1, 0.9], (20_000, 20)), axis=1)
    deepest = (1 - paths / np.maximum.accumulate(np.maximum(paths, 1), axis=1)).max(axis=1)
    assert risk["compounding"]
    assert risk["record"]["ruin"] == 0
    assert risk["record"]["drawdown"]["40%"] == pytest.approx(np.mean(deepest >= 0.4), abs=0.04)


@pytest.mark.parametrize(
    ("won", "depth", "ruin"),
    [
        ([0, 0, 1, 1], "60%", 0),
        ([1, 1, 1, 1, 0, 0, 0, 0], "50%", 0),
        ([0, 0, 0, 1, 1, 1], "90%", 1),
    ],
)
def test_a_fall_within_a_week_counts_unless_its_bets_settle_together(won, depth, ruin):
    bets = record(won * 10, 2.0)
    bets = replace(bets, week=bets.week // len(won))  # each of which ends where it began
    risk = risk_figures([bets], 3.0, None, 0)["record"]
    assert [name for name, chance in risk["drawdown"].items() if chance][-1] == depth
    assert risk["ruin"] == ruin
    together = risk_figures([replace(bets, settled_at=bets.week)], 3.0, None, 0)["record"]
    assert together["ruin"] == together["drawdown"]["10%"] == 0


def test_holm_s_correction():
    adjusted = holm({"a": 0.01, "b": 0.04, "c": 0.03, "d": 0.005})
    assert adjusted == pytest.approx({"a": 0.03, "b": 0.06, "c": 0.06, "d": 0.02})


def test_a_run_gives_each_strategy_a_verdict():
    none = {"kind": "favourite", "min_odds": 99}
    found = run(small(strategies={"all": {"kind": "favourite"}, "none": none})).summary
    strategies = found["strategies"]
    assert strategies["none"]["verdict"] == "No bet was settled."
    assert strategies["all"]["p_value_adjusted"] == strategies["all"]["p_value"]
    assert ("Could be luck" in strategies["all"]["verdict"]) == (strategies["all"]["profit"] > 0)


def test_ruin_and_an_idle_rule_are_said_plainly():
    strategies = {
        "bold": {"kind": "favourite", "stake": {"kind": "percent", "percent": 100}},
        "idle": {"kind": "buchdahl", "min_edge": 5},
    }
    summary = run(small(strategies=strategies, betting={"prices": "closing"})).summary
    assert summary["strategies"]["bold"]["verdict"].startswith("Ruined")
    assert "idle chose no offer" in " ".join(summary["notes"])
