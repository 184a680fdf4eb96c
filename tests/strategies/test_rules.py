import numpy as np
import pytest

from overround import InputError
from support import HEADER, match_file, run, run_on, small, small_league


def taken(folder, strategy, **betting):
    header = HEADER.replace("B365", "Max") + ",AvgH,AvgD,AvgA,PSH,PSD,PSA"
    rows = [
        "E0,09/03/2024,,A,B,1,0,2.23,3.6,3.7,2,3.4,3.5,2,4,4",
        "E0,09/03/2024,,C,D,1,0,2.22,3.5,4.1,2,3.4,3.8,2.25,3.6,3.6",
    ]
    scenario = {"data": match_file(folder, *rows, header=header), "strategies": {"s": strategy}}
    return run(scenario | {"betting": {"bookmaker": "best", **betting}}).bets["home", "odds"].rows()


def test_buchdahl_takes_the_prices_above_the_sharp_book_s(tmp_path):
    assert taken(tmp_path, {"kind": "buchdahl"}) == [("A", 2.23), ("C", 4.1)]
    assert taken(tmp_path, {"kind": "buchdahl", "min_edge": 0.12}) == [("C", 4.1)]


def test_the_consensus_rule_s_threshold(tmp_path):
    # 1 / (1 / 2 - 0.05) is 2.222.
    assert taken(tmp_path, {"kind": "consensus"}) == [("A", 2.23)]


def test_with_no_average_column_the_consensus_is_the_bookmakers_mean(tmp_path):
    row = "E0,09/03/2024,,A,B,1,0,2.24,3.3,3.3,1.88,3.6,4,1.88,3.6,4"
    data = match_file(tmp_path, row, header=HEADER + ",WHH,WHD,WHA,BWH,BWD,BWA")
    for alpha, bets in ((0.05, 1), (0.06, 0)):
        strategies = {"s": {"kind": "consensus", "alpha": alpha}}
        scenario = {"data": data, "betting": {"bookmaker": "bet365"}, "strategies": strategies}
        assert run(scenario).bets.height == bets


def test_always_names_a_wrong_selection(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'over'"):
        taken(tmp_path, {"kind": "always", "selection": "ovre"})


def test_a_random_pick_is_even_and_follows_its_seed():
    def picks(seed):
        scenario = small(strategies={"s": {"kind": "random", "seed": seed}}, walk_forward={})
        return run_on(small_league(), scenario).bets["selection"].to_numpy()

    first, other = picks(0), picks(1)
    assert (first == picks(0)).all()
    assert np.mean(first == other) == pytest.approx(1 / 3, abs=0.1)
    assert np.unique(first, return_counts=True)[1] / len(first) == pytest.approx(1 / 3, abs=0.1)


def test_the_stop_loss_rests_and_resumes(tmp_path):
    rows = [f"E0,{day:02}/03/2024,15:00,A{day},B{day},0,1,2,4,4" for day in (2, 9, 16, 23, 30)]
    strategy = {"kind": "stop-loss", "min_edge": -1, "max_odds": 2, "limit": 2, "days": 10}
    bets = run({"data": match_file(tmp_path, *rows), "strategies": {"s": strategy}}).bets
    assert bets["home"].to_list() == ["A2", "A9", "A23", "A30"]
