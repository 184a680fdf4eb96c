from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.stats import binom

from overround.replay.joint import joint_stakes
from overround.replay.offer import OFFER
from support import match_file, run, write


def offers(chances, odds, one_match=False):
    made = np.zeros(len(odds), OFFER)
    made["selection" if one_match else "match"] = np.arange(len(odds))
    made["win"], made["odds"], made["risk"], made["home_rate"] = chances, odds, 1, np.nan
    made["loss"], made["gain"] = 1 - made["win"], made["odds"] - 1
    made["edge"] = made["win"] * made["odds"] - 1
    return made


def shares(new):
    return joint_stakes(new, new[:0], np.empty(0), 1.0)


@pytest.mark.parametrize(
    ("chances", "odds", "one_match", "expected"),
    [
        ([0.5, 0.3, 0.2], [2.2, 3.2, 3.5], True, [0.1097561, 0.0317073, 0]),
        ([0.45, 0.3, 0.25], [2.4, 3.5, 3.2], True, [0.1, 0.06, 0]),
        ([0.6] * 2, [2] * 2, False, [0.1923077] * 2),
        ([0.7] * 3, [2] * 3, False, [0.2902] * 3),
        ([0.55] * 5, [2] * 5, False, [0.0959141] * 5),
        ([0.5, 0.4, 0.3], [2.2, 2.8, 3.8], False, [0.0821859, 0.0657411, 0.0492740]),
        ([1.0, 0.5], [2, 2], False, [1, 0]),
    ],
)
def test_known_answers(chances, odds, one_match, expected):
    digits = 5e-5 if expected[0] == 0.2902 else 1e-7
    assert shares(offers(chances, odds, one_match)) == pytest.approx(expected, abs=digits)


@pytest.mark.parametrize("chance", [0.502, 0.55])
def test_a_hundred_equal_bets_match_the_binomial_sum(chance):
    wins = np.arange(101)
    best = minimize_scalar(
        lambda share: -binom.pmf(wins, 100, chance) @ np.log1p(share * (2 * wins - 100)),
        bounds=(0, 0.01),
        options={"xatol": 1e-12},
    )
    found = shares(offers([chance] * 100, [2] * 100))
    assert found == pytest.approx([best.x] * 100, abs=1e-8)
    assert found.sum() <= 1 + 1e-9


@pytest.mark.parametrize("seed", range(8))
def test_no_small_change_beats_the_stakes_when_every_outcome_is_listed(seed):
    random = np.random.default_rng(seed)
    chances = random.uniform(0.02, 0.9, 9)
    odds = np.maximum(random.uniform(0.9, 1.1 + seed / 8, 9) / chances, 1.05)
    made, held = offers(chances, odds), np.array([0.05, 0.1])
    stakes = np.r_[held, joint_stakes(made[2:], made[:2], held, 1.0)]
    won = np.array(list(product([0, 1], repeat=9)))
    weight, paid = np.where(won, chances, 1 - chances).prod(axis=1), won * odds - 1
    slope = (weight / (1 + paid @ stakes) @ paid)[2:]
    staked = stakes[2:] > 0
    # Every bet made gains alike from more stake: nothing, unless the cash has run out.
    level = 0 if stakes.sum() < 0.999 else slope[staked].mean()
    assert stakes.sum() <= 1 + 1e-9
    assert slope[staked] == pytest.approx(level, abs=1e-4)
    assert (slope[~staked] <= level + 1e-4).all()


def test_sure_profits_take_all_the_cash():
    random = np.random.default_rng(0)
    for matches in [2, 4, 5, 40] * 5:
        chances, implied = random.dirichlet([3, 2, 2], (2, matches))
        made = offers(chances.ravel(), 1 / (0.97 * implied.ravel()))
        made["match"], made["selection"] = np.divmod(np.arange(len(made)), 3)
        stakes = shares(made)
        assert stakes.sum() == pytest.approx(1, abs=1e-4)
        assert stakes @ made["edge"] >= 1 / 0.97 - 1


def test_a_scenario_s_joint_kelly_allows_for_a_match_still_in_play(tmp_path):
    header = "Div,Date,Time,Home,Away,FTHG,FTAG,B365CH,B365CD,B365CA"
    rows = [f"E0,09/03/2024,{hour}:00,A{hour},B{hour},1,0,2,3.5,4" for hour in (12, 13)]
    forecasts = [f"2024-03-09,A{hour},B{hour},.6,.2,.2" for hour in (12, 13)]
    path = write(tmp_path / "p.csv", "date,home,away,p_home,p_draw,p_away", *forecasts)
    stake = {"kind": "joint-kelly", "fraction": 0.5}
    scenario = {
        "data": match_file(tmp_path, *rows, header=header),
        "betting": {"prices": "closing"},
        "models": {"m": {"kind": "file", "path": path}},
        "strategies": {"s": {"kind": "value", "model": "m", "stake": stake}},
    }

    def growth(share):
        ends = product([(0.6, 1), (0.4, -1)], repeat=2)
        return sum(p * q * np.log(1 + 0.2 * a + share * b) for (p, a), (q, b) in ends)

    second = minimize_scalar(lambda x: -growth(x), bounds=(0, 0.5), options={"xatol": 1e-10}).x
    assert run(scenario).bets["stake"].to_list() == pytest.approx([100, 500 * second])
