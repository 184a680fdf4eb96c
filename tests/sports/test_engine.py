"""The rest of the product, on simulated sports."""

from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
import pytest

import overround
from overround.data.joins.neutral import turn_columns, turn_quotes
from overround.markets.catalogue import MARKETS
from overround.markets.points import BellCurve, at_other_lines
from support import books_of, read, run, run_on

SPORTS = ("tennis", "american-football", "basketball", "points")
ELO = {"kind": "elo", "retrain": "season"}
VALUE = {"kind": "value", "model": "elo", "stake": {"kind": "kelly", "fraction": 0.1}}


def source(sport):
    return {"source": "simulated", "sport": sport, "teams": 12, "seasons": "2018..2021"}


def scenario(sport, **tables):
    betting = {"bookmaker": "soft", "reference": "sharp", **tables.pop("betting", {})}
    start = {"walk_forward": {"start": "2020-07-01"}, "models": {"elo": ELO}}
    return {"data": source(sport), "betting": betting, **start, **tables}


@cache
def simulated(sport):
    return read(source(sport))


@pytest.mark.parametrize("sport", SPORTS)
def test_a_fair_book_gives_no_profit(sport):
    markets = ["moneyline"] + ["handicap", "totals"] * (sport != "tennis")
    fair = source(sport) | {"margin": 0, "noise": 0, "teams": 40, "seasons": "2019..2021"}
    strategies = {
        side: {"kind": "every", "where": f"selection in {sides}"}
        for side, sides in (("first", ("home", "over")), ("second", ("away", "under")))
    }
    betting = {"bookmaker": "soft", "markets": markets, "bankroll": 1e6}
    bets = run({"data": fair, "betting": betting, "strategies": strategies}).bets
    profit = pl.col("profit")
    found = bets.group_by("market", "selection").agg(z=profit.sum() / (profit**2).sum().sqrt())
    assert found.height == 2 * len(markets)
    assert found["z"].abs().max() < 3.3
    assert bets["closing_edge"].abs().max() < 1e-9


LEARNERS = {
    "softmax": {"features": ["elo", "form", "rest", "streaks"]},
    "elo": {"on": "odds", "target": "closing"},
    "lightgbm": {},
    "xgboost": {},
    "forest": {"n_estimators": 10},
    "knn": {},
    "svc": {},
    "network": {"epochs": 3},
    "blend": {"models": ["elo", "market"]},
    "calibrated": {"model": "elo"},
    "stack": {"models": ["elo", "softmax"]},
}


def test_every_sort_of_learner_works_on_two_outcomes_with_ties_left_out():
    models = {kind: {"kind": kind, "retrain": "season"} | own for kind, own in LEARNERS.items()}
    data = simulated("points")
    result = run_on(data, scenario("points", models=models))
    tested = data.matches.filter(pl.col("date") >= pl.date(2020, 7, 1))
    decided = tested.filter(pl.col("home_goals") != pl.col("away_goals")).height
    assert decided < tested.height
    for name, figures in result.summary["models"].items():
        assert (figures["market"], figures["forecasts"]) == ("moneyline", decided), name
        assert figures["log_loss"] < 0.75, name
    assert result.summary["models"]["elo"]["log_loss"] < np.log(2)


def swapped(data):
    turn = pl.lit(True).alias("reversed")
    matches = turn_columns(data.matches.with_columns(turn), data.matches.columns).drop("reversed")
    quotes = turn_quotes(data.quotes.with_columns(turn)).drop("reversed")
    return replace(data, matches=matches, quotes=quotes)


def test_swapping_the_sides_of_every_tennis_match_changes_no_bet():
    models = {"elo": ELO | {"by": "surface", "features": ["form", "rest"]}}
    strategies = {"value": VALUE, "favourite": {"kind": "favourite"}}
    settings = scenario(
        "tennis", models=models, strategies=strategies, betting={"retirement": "one-set"}
    )
    player = pl.when(selection="home").then("home").otherwise("away").alias("player")
    first, second = (
        run_on(data, settings).bets.with_columns(player).sort("strategy", "date", "player")
        for data in (simulated("tennis"), swapped(simulated("tennis")))
    )
    assert first.height > 1000
    assert first["player", "odds"].equals(second["player", "odds"])
    np.testing.assert_allclose(first["profit"], second["profit"], atol=1e-5)


@pytest.mark.parametrize("sport", SPORTS[:3])
def test_the_audit_passes(sport):
    models = {"elo": ELO | {"features": ["form", "rest"]}}
    betting = {"retirement": "stands", "decide": ["early", "kickoff"]}
    settings = scenario(sport, models=models, strategies={"value": VALUE}, betting=betting)
    audit = overround.audit(settings | {"seed": 1}, cutoffs=2)
    assert audit.passed, audit


def test_the_audit_catches_a_result_in_a_column():
    matches = simulated("basketball").matches
    odds = books_of(simulated("basketball"), bookmaker="soft", timing="early", market="moneyline")
    table = matches.select("date", "time", "home", "away", "home_goals", "away_goals").with_columns(
        home_odds=odds["home"],
        away_odds=odds["away"],
        tip=pl.col("home_goals") - pl.col("away_goals"),
    )
    data = {"source": "file", "table": table, "sport": "basketball", "known_before": "tip"}
    models = {"m": {"kind": "softmax", "features": "tip", "retrain": "season"}}
    settings = scenario("basketball", models=models) | {"data": data, "betting": {}}
    assert not overround.audit(settings, cutoffs=1).passed


def test_angles_accounts_and_sweeps_work_unchanged():
    angle = {"where": "team_rest_days <= most and odds > 2", "parameters": {"most": 1}}
    settings = scenario(
        "tennis",
        models={},
        strategies={"tired": angle | {"stake": {"kind": "flat", "amount": 2}}},
        accounts={"soft": {"max_stake": 1.5}},
    )
    bets = run(settings).bets
    assert set(bets["stake"]) == {1.5}
    swept = overround.sweep(settings | {"sweep": {"strategies.tired.parameters.most": [1, 7]}})
    first = swept.variants.sort("variant").row(0, named=True)
    assert (first["bets"], first["profit"]) == (bets.height, pytest.approx(bets["profit"].sum()))


def test_picks_give_the_backtests_forecasts(tmp_path):
    data, day = simulated("basketball"), pl.date(2021, 10, 1)
    settings = scenario(
        "basketball", strategies={"value": VALUE}, walk_forward={"start": "2021-09-27"}
    )
    settings["models"] = {"elo": {"kind": "elo", "window": "all"}}
    coming = data.matches.filter(pl.col("date").is_between(day, pl.date(2021, 10, 4)))
    listed = coming.select("date", "time", "home", "away", home_odds=2.1, away_odds=1.75)
    listed.write_csv(tmp_path / "games.csv", time_format="%H:%M")
    picks = overround.picks(settings, fixtures=tmp_path / "games.csv", as_of="2021-10-01 12:00")
    both = picks.fixtures.join(run(settings).forecasts, on=("date", "home", "away"))
    assert both.height == coming.height
    np.testing.assert_allclose(both["p_home"], both["p_home_right"], atol=1e-9)
    assert set(picks.bets["market"]) == {"moneyline"}
    assert "draw" not in str(picks).lower()


def key_numbers():
    random = np.random.default_rng(0)
    leads = random.normal(0, 13, 20_000).round()
    leads = np.where(np.isin(abs(leads), (0, 2, 4)), random.choice([-3, 3], len(leads)), leads)
    return leads, BellCurve.of(leads, np.zeros(len(leads)), 99, signed=True)


def test_a_shape_learns_key_numbers_and_that_there_are_no_ties():
    leads, shape = key_numbers()
    chances = shape.chances(np.zeros(1))[0]
    for lead in (-3, 0, 3, 7):
        assert chances[99 + lead] == pytest.approx((leads == lead).mean(), abs=0.005)


def test_the_half_point_across_a_key_number_is_worth_its_mass():
    leads, shape = key_numbers()
    lines, covers = np.array([-3.5, -3.0, -2.75, -2.5]), (leads > 3.5).mean()
    found = at_other_lines(shape, MARKETS["handicap"], np.full(4, -3.5), np.full(4, covers), lines)
    three = (leads == 3).mean()
    rest = 1 - covers - three
    wanted = [
        [covers, 0, 0, 0, 1 - covers],
        [covers, 0, three, 0, rest],
        [covers, three, 0, 0, rest],
        [covers + three, 0, 0, 0, rest],
    ]
    np.testing.assert_allclose(found, wanted, atol=0.005)
    assert found[0, 0] == pytest.approx(covers, abs=1e-12)


def test_a_moved_line_has_closing_value_once_there_are_results_to_learn_from():
    data = simulated("basketball")
    moved = pl.when(market="handicap", timing="closing").then(pl.col("line") - 2).otherwise("line")
    data = replace(data, quotes=data.quotes.with_columns(line=moved))
    strategies = {"home": {"kind": "always", "selection": "home"}}
    settings = {"data": source("basketball"), "strategies": strategies}
    bets = run_on(data, settings | {"betting": {"bookmaker": "soft", "markets": "handicap"}}).bets
    gain = (bets["closing_edge"] - bets["market_edge"]).fill_nan(None)
    assert gain[:120].count() == 0
    # Two points, where a lead's spread is 14.5, are 5.5 points of chance at a price near 1.9.
    assert gain[200:].mean() == pytest.approx(0.105, abs=0.015)


def test_a_model_of_your_own_can_price_the_spread():
    class Sure(overround.Model):
        def forecast(self, past, fixtures, seed):
            leads = np.zeros((len(fixtures), 2 * fixtures.sport.highest + 1))
            leads[:, fixtures.sport.highest + 40] = 1.0
            return overround.Forecast(np.tile([0.9, 0.1], (len(fixtures), 1)), leads=leads)

    strategies = {"value": {"kind": "value", "model": "sure"}}
    settings = scenario("basketball", models={"sure": Sure(retrain="never")}, strategies=strategies)
    settings["betting"]["markets"] = "handicap"
    bets = run(settings).bets
    assert (set(bets["selection"]), set(bets["probability"])) == ({"home"}, {1.0})


def test_a_sweep_of_models_leaves_ties_out_as_a_run_does():
    settings = scenario("points")
    figures = run(settings).summary["models"]["elo"]
    swept = overround.sweep(settings | {"sweep": {"models.elo.C": [1.0, 0.001]}}).variants
    first = swept.sort("variant").row(0, named=True)
    assert (first["forecasts"], first["rps"]) == (
        figures["forecasts"],
        pytest.approx(figures["rps"]),
    )


def test_a_tennis_match_is_explained_whichever_player_is_named_first():
    result = run(scenario("tennis", strategies={"value": VALUE}))
    home, away, date = result.bets["home", "away", "date"].row(0)
    found = overround.explain(result, f"{away} v {home} {date}").summary
    assert (found["match"]["home"], len(found["bets"]), found["changes"]) == (home, 1, [])
