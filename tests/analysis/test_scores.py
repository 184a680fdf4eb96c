import numpy as np
import pytest

from overround.analysis.scores import match_scores
from support import EPL, run


@pytest.mark.parametrize(
    ("probabilities", "outcome", "rps"),
    [
        ((0.8, 0.1, 0.1), 0, 0.025),
        ((0.5, 0.25, 0.25), 0, 0.15625),
        ((0.6, 0.15, 0.25), 0, 0.11125),
        ((0.35, 0.3, 0.35), 1, 0.1225),
        ((0.6, 0.3, 0.1), 1, 0.185),
    ],
)
def test_ranked_probability_score(probabilities, outcome, rps):
    assert match_scores(np.array([probabilities]), np.array([outcome]))["rps"] == pytest.approx(rps)


@pytest.mark.parametrize("selections", [2, 3, 5])
def test_a_tie_for_the_likeliest_goes_to_the_first(selections):
    random = np.random.default_rng(0)
    votes = random.integers(1, 4, (2, 200, selections))
    outcome = random.integers(0, selections, 200)
    scores = match_scores(votes / votes.sum(axis=2, keepdims=True), outcome)
    assert (scores["accuracy"] == (votes.argmax(axis=2) == outcome)).all()


def test_the_other_scores():
    scores = match_scores(np.array([[0.6, 0.3, 0.1]]), np.array([1]))
    found = [scores[name].item() for name in ("accuracy", "brier", "log_loss")]
    assert found == pytest.approx([0, 0.86, -np.log(0.3)])


@pytest.mark.parametrize(
    ("season", "rps"),
    [
        ("2019/20", 0.196774),
        ("2020/21", 0.182013),
        ("2021/22", 0.195275),
        ("2022/23", 0.194967),
        ("2023/24", 0.183912),
        ("2024/25", 0.183849),
    ],
)
def test_pinnacle_s_close_in_serie_a_scores_as_pitcan_published(data, season, rps):
    scenario = {
        "data": {**EPL, "leagues": "I1", "seasons": season},
        "betting": {"prices": "closing", "reference": "pinnacle", "margin": "shin"},
        "models": {"market": {"kind": "market"}},
    }
    figures = run(scenario, data=data).summary["models"]["market"]
    assert (figures["rps"], figures["market_rps"]) == pytest.approx((rps, rps), abs=1e-6)
