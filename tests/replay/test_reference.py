"""The Premier League ledger, against figures that separate code worked out."""

import pytest

from support import EPL, run

BETTING = {"bookmaker": "bet365", "reference": "pinnacle", "margin": "multiplicative"}


def test_the_favourite(data):
    scenario = {"data": EPL, "betting": BETTING, "strategies": {"s": {"kind": "favourite"}}}
    figures = run(scenario, data=data).summary["strategies"]["s"]
    assert (figures["bets"], figures["hit_rate"]) == (3800, 2108 / 3800)
    assert (figures["profit"], figures["final_bankroll"]) == pytest.approx((-92.57, 907.43))
    assert figures["clv"] == pytest.approx(-0.041382, abs=1e-6)
    own = run(scenario, data=data, overrides={"betting.reference": "bet365"}).summary
    assert own["strategies"]["s"]["market_expected_profit"] == pytest.approx(-159.662, abs=1e-3)


def test_value_on_published_forecasts(data):
    scenario = {
        "data": EPL,
        "betting": BETTING,
        "models": {
            "file": {"kind": "file", "path": data / "forecasts/dixon_coles_epl.csv"},
            "market": {"kind": "market"},
        },
        "strategies": {"s": {"kind": "value", "model": "file", "min_edge": 0.05}},
    }
    summary = run(scenario, data=data).summary
    figures, model = summary["strategies"]["s"], summary["models"]["file"]
    assert (figures["bets"], figures["skipped"]["no_forecast"]) == (2641, 16)
    assert figures["profit"] == pytest.approx(-82.45)
    assert figures["expected_profit"] == pytest.approx(685.578, abs=1e-3)
    assert figures["clv"] == pytest.approx(-0.039654, abs=1e-6)
    assert model["forecasts"] == 3784
    assert (model["rps"], model["accuracy"]) == pytest.approx((0.200314, 0.539905), abs=1e-6)
    assert summary["models"]["market"]["market_rps"] == pytest.approx(0.193229, abs=1e-6)


@pytest.mark.parametrize(
    ("market", "selection", "bets", "profit"),
    [("totals", "over", 2279, -116.32), ("handicap", "home", 2280, -109.435)],
)
def test_one_selection_in_every_match(data, market, selection, bets, profit):
    scenario = {
        "data": EPL | {"seasons": "2019/20..2024/25"},
        "betting": BETTING | {"markets": market},
        "strategies": {"s": {"kind": "always", "selection": selection}},
    }
    figures = run(scenario, data=data).summary["strategies"]["s"]
    assert (figures["bets"], figures["profit"]) == (bets, pytest.approx(profit))
    assert figures["clv_coverage"] > 0.99


@pytest.mark.parametrize("name", ["markets", "strategies"])
def test_the_shipped_scenarios_bet_with_every_strategy(data, name):
    overrides = {"data.seasons": "2018/19..2019/20", "walk_forward.retrain": "season"}
    figures = run(name, data=data, overrides=overrides).summary["strategies"]
    assert len(figures) == 7
    assert all(each["bets"] > 10 and each["clv_coverage"] > 0.99 for each in figures.values())
