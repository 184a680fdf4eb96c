"""The charts must agree with the summary, and with sums made here from the tables."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from overround import InputError, Result
from overround.report.pages import bet_list
from support import match_file, run, small

FAVOURITE = {"favourite": {"kind": "favourite"}}


def traces(figure):
    return {trace.name: trace for trace in figure.data}


def check_money(result, name):
    charts, figures = result.charts(strategy=name), result.summary["strategies"][name]
    ends = {key: trace.y[-1] for key, trace in traces(charts["expectation"]).items()}
    assert ends["Realised"] == pytest.approx(figures["profit"], abs=0.01)
    assert ends["Model expects"] == pytest.approx(figures["expected_profit"], abs=0.01)
    assert ends["Market expects"] == pytest.approx(figures["market_expected_profit"], abs=0.01)
    bankroll = traces(charts["bankroll"])[name].y
    assert [bankroll[0], bankroll[-1]] == pytest.approx([1000, figures["final_bankroll"]], abs=0.01)
    closing = traces(charts["clv"])[name].y[-1]
    assert closing == pytest.approx(figures["clv"] * figures["staked"], abs=0.01)
    splits = [figure for key, figure in charts.items() if key.startswith("by_")]
    assert len(splits) == 9
    for figure in splits:
        assert sum(traces(figure)["ROI"].customdata) == pytest.approx(figures["profit"], abs=0.05)
    return charts


def test_money_charts_end_at_the_summary_and_thinning_keeps_the_trough(result):
    drawdown = traces(check_money(result, "value")["drawdown"])["value"]
    deepest = result.summary["strategies"]["value"]["max_drawdown"]
    assert min(drawdown.y) == pytest.approx(-deepest, abs=1e-4)


def test_with_repeats_the_charts_are_means():
    scenario = small(
        repeats=3,
        models={"noise": {"kind": "sklearn.tree:ExtraTreeClassifier", "min_samples_leaf": 20}},
        strategies={"value": {"kind": "value", "model": "noise"}},
    )
    result = run(scenario, overrides={"walk_forward.retrain": "never"})
    assert result.summary["strategies"]["value"]["profit_spread"] > 0
    matrix = check_money(result, "value")["confusion"].data[0].z
    assert np.sum(matrix) == pytest.approx(result.summary["models"]["noise"]["forecasts"])


def test_the_band_holds_95_in_100_outcomes_drawn_from_the_markets_probabilities(result):
    bets = result.bets.filter(strategy="value")
    low, high = (each.y[-1] for each in result.charts(strategy="value")["expectation"].data[:2])
    chance, odds, stake = bets["market_probability", "odds", "stake"].to_numpy().T
    profits = ((np.random.default_rng(0).random((20_000, len(odds))) < chance) * odds - 1) @ stake
    assert np.mean((low < profits) & (profits < high)) == pytest.approx(0.95, abs=0.01)


def test_a_lay_has_the_same_range_of_luck_as_the_bet_that_it_takes(result):
    stake, odds = pl.col("stake"), pl.col("odds")
    laid = result.bets.with_columns(
        side=pl.lit("lay"),
        net_odds=2.0,
        liability=stake * (odds - 1),
        market_edge=-pl.col("market_edge"),
    )
    backs, lays = (each.charts(strategy="value") for each in (result, replace(result, bets=laid)))
    low, high = backs["expectation"].data[0], lays["expectation"].data[1]
    assert high.y == pytest.approx([-each for each in low.y], abs=0.02)
    assert lays["by_selection"].data[0].y[0] == "lay " + backs["by_selection"].data[0].y[0]


def test_a_band_of_odds_holds_its_lower_bound(tmp_path):
    rows = ("E0,09/03/2024,,A,B,1,0,2,3.5,4", "E0,10/03/2024,,C,D,0,0,1.99,3.5,4")
    result = run({"data": match_file(tmp_path, *rows), "strategies": FAVOURITE})
    bars = result.charts()["by_odds_band"].data[0]
    assert dict(zip(bars.y, bars.x, strict=True)) == {"1.5 to 2 (1)": -1, "2 to 3 (1)": 1}


def test_forecast_charts_agree_with_the_scores(result):
    charts, model = result.charts(model="form", selection="away"), result.summary["models"]["form"]
    lead = traces(charts["against_market"])["form"].y[-1]
    assert lead == pytest.approx(-model["rps_gap"] * model["priced"], abs=1e-3)

    rows = result.forecasts.filter(model="form")
    matrix = np.array(charts["confusion"].data[0].z)
    assert matrix.trace() / matrix.sum() == pytest.approx(model["accuracy"])
    assert matrix[1].sum() == (rows["home_goals"] == rows["away_goals"]).sum()

    for name, key in (("form", "p_away"), ("Market", "market_away")):
        shares = traces(charts["distribution"])[name]
        middles = shares.x0 + shares.dx * np.arange(len(shares.y))
        assert middles @ shares.y == pytest.approx(rows[key].mean(), abs=0.003)

    lead = (pl.col("home_goals") - pl.col("away_goals")).sign()
    tenth = pl.concat(
        rows.select(p=f"p_{side}", came=lead == sign)
        for side, sign in (("home", 1), ("draw", 0), ("away", -1))
    ).filter(pl.col("p").is_between(0.3, 0.4))
    points = traces(charts["calibration"])["form"]
    assert pytest.approx(tenth.mean().row(0), abs=1e-4) in zip(points.x, points.y, strict=True)
    assert max(charts["importance"].data[0].x) == round(max(model["importance"].values()), 4)


def test_a_notebook_shows_the_tables_and_names_a_wrong_choice(result, tmp_path):
    result.save(tmp_path)
    stored = Result.load(tmp_path)
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == stored.html()
    shown = stored._repr_html_()
    assert f">{result.summary['strategies']['value']['roi']:+.1%}</td>" in shown
    assert "<script" not in shown
    with pytest.raises(InputError, match="Did you mean 'value'"):
        stored.charts(strategy="valeu")


def test_a_page_leaves_out_what_the_run_lacks(tmp_path):
    scored = run(small(models={"goals": {"kind": "softmax", "target": "totals"}}))
    charts = scored.charts(selection="under")
    assert "bankroll" not in charts
    assert charts["confusion"].data[0].x == ("over", "under")
    idle = run(small(strategies={"idle": {"kind": "favourite", "min_odds": 99}}))
    table = match_file(tmp_path, "E0,13/03/2024,,C,D,1,0,2,3.5,4", "E0,23/03/2024,,D,C,,,2,3.5,4")
    unplayed = {"data": table, "walk_forward": {"start": "2024-03-20"}}
    ahead = run(unplayed | {"strategies": FAVOURITE, "models": {"m": {"kind": "market"}}})
    for result in (idle, ahead):
        assert not result.charts()
        assert '<p id="verdict">No bet was settled.' in result.html()
    assert ['id="bets"' in each.html() for each in (scored, idle, ahead)] == [False, False, True]


def test_fifty_strategies_differ_in_look_and_the_list_says_when_it_is_cut(monkeypatch):
    strategies = {f"s{n}": {"kind": "favourite", "min_odds": 1 + n / 50} for n in range(50)}
    result = run(small(strategies=strategies))
    shown = [each.line.color for each in result.charts()["bankroll"].data if not each.visible]
    assert len(shown) == len(set(shown)) == 8
    monkeypatch.setattr(bet_list, "MOST_BETS", 100)
    dates, html = result.bets["date"].sort(descending=True), result.html()
    assert f"the latest {(dates > dates[99]).sum()} of {result.bets.height:,} bets" in html
    assert 'data-chart="by_season"' in html
