import polars as pl
import pytest

from overround.report.influence import influence_table
from overround.report.pages.sweep import sweep_page
from overround.runs.sweep.run import sweep
from support import small

EDGE, ODDS = "strategies.value.min_edge", "strategies.value.max_odds"


def swept(**tables):
    scenario = small(models={"goals": {"kind": "dixon-coles", "retrain": "season"}}, **tables)
    result = sweep(scenario, cache=False, jobs=1)
    return result, sweep_page(result.summary, result.variants, result.periods, result.bets)


def test_a_sweeps_charts_agree_with_its_tables(visit):
    result, page = swept(
        strategies={"value": {"kind": "value", "model": "goals"}},
        sweep={EDGE: {"from": 0, "to": 0.295, "steps": 60}, ODDS: [10, 3]},
    )
    charts, summary = page.charts(setting="max_odds", figure="Profit"), result.summary
    winner, walk = (line.y[-1] for line in charts["walk_forward"].data)
    assert winner == pytest.approx(summary["best"]["profit"], abs=1e-3)
    assert walk == pytest.approx(summary["walk_forward"]["profit"], abs=1e-3)

    worst, best, mean, star = charts["settings"].data
    short = result.variants.filter(pl.col(ODDS) == 3, pl.col("bets") >= 30)
    assert mean.x == ("3", "10")
    profit = short["profit"]
    expected = [profit.min(), profit.max(), profit.mean()]
    assert [worst.y[0], best.y[0], mean.y[0]] == pytest.approx(expected, abs=1e-5)
    assert float(star.x[0]) == summary["best"]["settings"][ODDS]

    cells = charts["pairs"].data[0]
    assert (len(cells.x), cells.x[1]) == (30, "0.01")
    group = short.filter(pl.col(EDGE).is_between(0.009, 0.016))
    assert cells.z[0][1] == pytest.approx(group["profit"].mean(), abs=1e-5)

    shown = visit(page.html(), width=360)
    assert shown.inner_text("#verdict") == summary["verdict"]
    assert shown.locator("figure").count() == 5
    assert f"profit {summary['walk_forward']['profit']:+,.2f}" in shown.inner_text("#totals")
    leader = shown.locator("#leaders tbody th").first.inner_text()
    assert leader == f"Variant {summary['best']['variant']}"


def test_a_value_with_too_few_bets_to_win_is_not_called_the_best():
    key = "strategies.s.max_odds"
    scenario = small(strategies={"s": {"kind": "favourite"}}, sweep={key: [1.02, 2, 3]})
    result = sweep(scenario, overrides={"data.margin": 0.15}, cache=False, jobs=1)
    assert result.variants["profit"].arg_max() == 0  # by not betting
    (row,) = influence_table(result.summary, result.variants).rows
    assert row.figures["best"] == str(result.summary["best"]["settings"][key]).removesuffix(".0")
    assert result.charts()["settings"].data[0].y[0] is None


def test_a_sweep_of_one_text_setting_of_a_model_has_a_curve_and_no_heat_map():
    result, page = swept(sweep={"models.goals.window": ["2y", "1y", "all"]})
    charts = page.charts(figure="RPS")
    assert "pairs" not in charts
    curve = charts["settings"].data[0]
    assert curve.x == ("2y", "1y", "all")
    assert curve.y == pytest.approx(result.variants["rps"].to_list(), abs=1e-6)
