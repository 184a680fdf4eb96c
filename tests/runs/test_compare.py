import datetime as dt

import numpy as np
import polars as pl
import pytest

from overround import InputError, compare
from overround.analysis.difference import roi_differences
from support import run, small

STRATEGIES = {"short": {"kind": "favourite"}, "long": {"kind": "favourite", "min_odds": 2}}


def backtest(out=None, **period):
    return run(small(strategies=STRATEGIES) | {"walk_forward": period}, out=out)


def test_runs_are_cut_to_their_common_period(tmp_path):
    backtest(tmp_path / "a", start="2018-07-01", end="2021-07-01")
    backtest(tmp_path / "b", start="2019-07-01")
    found = compare(tmp_path / "a", tmp_path / "b", strategies=["short"], out=tmp_path / "c")
    alone = backtest(start="2019-07-01", end="2021-07-01").summary["strategies"]["short"]
    figures = found.summary["strategies"]
    assert list(figures) == ["a/short", "b/short"]
    assert figures["a/short"]["profit"] == pytest.approx(alone["profit"])
    assert figures["b/short"]["max_drawdown"] == pytest.approx(alone["max_drawdown"])
    assert found.summary["differences"][0]["interval"] == [0, 0]
    assert (tmp_path / "c/report.html").exists()
    with pytest.raises(InputError, match="one of the runs"):
        compare(tmp_path / "a", out=tmp_path / "a")


def test_runs_that_share_no_period_are_refused():
    with pytest.raises(InputError, match="share no period"):
        compare(backtest(end="2019-07-01"), backtest(start="2020-07-01"))


def test_shared_luck_cancels_and_a_false_difference_is_rare():
    random = np.random.default_rng(0)
    dates = [dt.date(2020, 1, 1) + dt.timedelta(days) for days in range(700)]

    def bets(won, odds):
        return pl.DataFrame({"date": dates, "stake": 1.0, "profit": won * odds - 1.0})

    won = random.random(700) < 0.5
    (better,) = roi_differences({"a": bets(won, 2.0), "b": bets(won, 2.02)}, 0)
    assert (better["first"], better["p_value"]) == ("b", 0.001)
    assert 0.008 < better["interval"][0] < better["interval"][1] < 0.012

    pairs = ({n: bets(random.random(700) < 0.4, 2.5) for n in "ab"} for _ in range(200))
    assert 2 <= sum(roi_differences(pair, 0)[0]["p_value"] <= 0.05 for pair in pairs) <= 20


def test_a_run_whose_bets_were_changed_is_not_opened(tmp_path):
    backtest(tmp_path / "a").bets[1:].write_parquet(tmp_path / "a/bets.parquet")
    with pytest.raises(InputError, match=r"bets\.parquet has changed"):
        compare(tmp_path / "a")


def test_a_strategy_s_own_bankroll_holds_in_a_comparison_and_on_the_page():
    result = run(small(strategies=STRATEGIES), overrides={"strategies.long.bankroll": 100})
    ran, compared = (each.summary["strategies"]["long"] for each in (result, compare(result)))
    for key in ("bankroll", "final_bankroll", "max_drawdown"):
        assert compared[key] == pytest.approx(ran[key])
    charts = result.charts()
    assert [line.y[0] for line in charts["bankroll"].data] == [1000, 100]
    assert min(charts["drawdown"].data[1].y) == pytest.approx(-ran["max_drawdown"], abs=1e-4)
    assert "Bankroll 1,000 (long 100)" in repr(result)


def test_models_are_compared_on_the_matches_that_both_forecast(tmp_path):
    own = run(small(models={"m": {"kind": "dixon-coles", "window": "60 matches"}}))
    market = run(
        small(name="Market", models={"m": {"kind": "market"}}, betting={"prices": "closing"})
    )
    found = compare(own, market, out=tmp_path / "both")
    (pair,), alone = found.summary["model_differences"], own.summary["models"]["m"]
    assert (pair["first"], pair["matches"]) == ("Market/m", alone["forecasts"])
    assert pair["rps_lead"] == pytest.approx(alone["rps_gap"])
    assert pair["interval"] == pytest.approx(alone["rps_gap_interval"], rel=0.15)
    assert "Market/m over Backtest/m" in repr(found)
    with pytest.raises(InputError, match="fewer than two models"):
        compare(own)
