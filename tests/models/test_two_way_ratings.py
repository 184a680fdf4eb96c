"""The ratings in tennis, American football, basketball and any other sport of points."""

import datetime as dt
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from overround import InputError
from overround.cli import make_app
from overround.constants.sets import DatedSets
from overround.data.quotes import sort_quotes
from overround.environment import make_environment
from overround.features.fitted import shipped_sets
from overround.forecast.kinds import read_model
from overround.markets.points import BellCurve
from overround.models import two_way_ratings
from overround.models.fitting import recipes
from overround.scenario.objects import kind_of
from overround.sports import SPORTS
from support import SMALL, alter_future, read, run, run_on, small

OTHERS = ["tennis", "american-football", "basketball", "points"]
MODELS = {kind: {"kind": kind} for kind in ("market-ratings", "performance-ratings")}
PLAN = {"start": "2020-07-01", "retrain": "26w"}
CUT = dt.datetime(2021, 2, 10, 23, 59, 59)


@cache
def league(sport, teams=8):
    return read(SMALL | {"sport": sport, "teams": teams, "seasons": "2018..2021"})


def result_of(data, models=MODELS, plan=PLAN, **tables):
    table = SMALL | {"sport": data.sport.name}
    return run_on(data, small(data=table, models=models, walk_forward=plan, **tables))


def forecasts(data, **tables):
    return result_of(data, **tables).forecasts


def with_columns(data, known=None, **columns):
    matches = data.matches.with_columns(**columns)
    return replace(
        data,
        matches=matches,
        known={**data.known, **dict.fromkeys(columns, known)} if known else data.known,
    )


def turned(data, rows):
    """The same data, with the sides of these matches swapped."""
    swap = {"home": "away", "away": "home"}
    other = {
        name: "_".join(swap.get(word, word) for word in name.split("_"))
        for name in data.matches.columns
    }
    matches = data.matches.with_columns(
        pl.when(pl.Series(rows)).then(opposite).otherwise(name).alias(name)
        for name, opposite in other.items()
    )
    quoted = pl.Series(rows).gather(data.quotes["match"]) & (pl.col("market") == "moneyline")
    selection = pl.when(quoted).then(pl.col("selection").replace(swap)).otherwise("selection")
    return replace(data, matches=matches, quotes=sort_quotes(data.quotes.with_columns(selection)))


@pytest.mark.parametrize("sport", OTHERS)
def test_prices_teach_more_than_scores_and_both_beat_a_coin(sport):
    scores = result_of(league(sport, 16)).summary["models"]
    market, performance = (scores[kind]["log_loss"] for kind in MODELS)
    assert market < performance < np.log(2)
    assert market == pytest.approx(scores["market-ratings"]["market_log_loss"], abs=0.025)


@pytest.mark.parametrize("sport", OTHERS)
def test_no_later_result_or_price_changes_a_forecast(sport):
    before, after = forecasts(league(sport)), forecasts(alter_future(league(sport), CUT))
    decided = pl.col("decided_at") <= CUT
    chances = [each.filter(decided).select("p_home", "p_away") for each in (before, after)]
    assert chances[0].height
    assert chances[0].equals(chances[1])
    assert not before["p_home"].equals(after["p_home"])


@pytest.mark.parametrize("sport", ["tennis", "basketball"])
def test_swapping_the_sides_of_neutral_matches_mirrors_their_forecasts_exactly(sport):
    data = with_columns(league(sport), neutral=True)
    rows = np.random.default_rng(0).random(data.matches.height) < 0.5
    before, after = forecasts(data), forecasts(turned(data, rows))
    swapped = before["home"] != after["home"]
    assert 0.4 < swapped.mean() < 0.6
    assert (
        before["p_home"].to_list() == after["p_away"].zip_with(swapped, after["p_home"]).to_list()
    )


def test_performance_ratings_read_no_price_and_stand_in_where_there_is_none():
    data = league("basketball")
    bare = result_of(replace(data, quotes=data.quotes.filter(market="totals")))
    own = forecasts(data).filter(model="performance-ratings")["p_home"]
    assert all(bare.forecasts.filter(model=kind)["p_home"].equals(own) for kind in MODELS)
    assert any("ratings use performances" in note for note in bare.summary["notes"])


def test_spreads_stand_in_for_moneylines():
    data = league("american-football", 16)
    spreads = forecasts(replace(data, quotes=data.quotes.filter(market="handicap")))
    best = forecasts(data).filter(model="market-ratings")["p_home"]
    market, performance = ((spreads.filter(model=kind)["p_home"] - best).std() for kind in MODELS)
    assert market < 0.7 * performance


def test_points_learns_its_scale_from_the_data():
    data = league("points")
    larger = with_columns(data, **{name: 4 * pl.col(name) for name in ("home_goals", "away_goals")})
    assert not shipped_sets(SPORTS["points"]).dates
    assert forecasts(larger)["p_home"].to_numpy() == pytest.approx(forecasts(data)["p_home"])


def test_a_term_by_surface_is_learnt():
    data = league("tennis", 16)
    plain = replace(data, matches=data.matches.drop("surface"), known={})
    with_it, without = (
        result_of(each).summary["models"]["market-ratings"] for each in (data, plain)
    )
    assert with_it["log_loss"] < without["log_loss"] - 0.003


@cache
def with_reserves():
    """In one match of six, a home side starts its reserve, and scores 14 points fewer."""
    data = league("american-football", 16)
    out = pl.Series(np.random.default_rng(0).random(data.matches.height) < 1 / 6)
    data = with_columns(data, home_goals=(pl.col("home_goals") - 14 * out.cast(int)).clip(0))
    starter = pl.col("home") + pl.when(out).then(pl.lit(" reserve")).otherwise(pl.lit(""))
    return with_columns(data, "kickoff", home_quarterback=starter, away_quarterback="away"), out


@pytest.mark.parametrize(("prices", "seen"), [("closing", True), ("early", False)])
def test_the_quarterback_counts_only_from_kick_off(prices, seen):
    data, out = with_reserves()
    found = forecasts(data, betting={"prices": prices}).filter(model="performance-ratings")
    reserve, chance = out.tail(found.height), found["p_home"]
    drop = chance.filter(~reserve).mean() - chance.filter(reserve).mean()
    assert drop > 0.15 if seen else abs(drop) < 0.04


def test_a_column_that_is_not_known_before_is_not_read():
    data = league("basketball")
    ranks = {f"{side}_rank": pl.col(f"{side}_goals") for side in ("home", "away")}
    assert forecasts(with_columns(data, **ranks))["p_home"].equals(forecasts(data)["p_home"])


def test_leads_agree_with_the_moneyline_and_totals_with_the_scores(monkeypatch):
    made, forecast = [], two_way_ratings.forecast

    def kept(*given):
        made.append(forecast(*given))
        return made[-1]

    monkeypatch.setattr(two_way_ratings, "forecast", kept)
    data, markets = league("american-football", 16), ["handicap", "totals"]
    result = result_of(
        data,
        {"m": {"kind": "market-ratings"}},
        betting={"markets": markets},
        strategies={"v": {"kind": "every-value", "model": "m"}},
    )
    assert set(result.bets["market"]) == set(markets)
    chances, leads, totals = (
        np.concatenate([getattr(each, name) for each in made])
        for name in ("probabilities", "leads", "totals")
    )
    assert leads[:, 100:].sum(axis=1) / (1 - leads[:, 99]) == pytest.approx(chances[:, 0])
    assert leads[:, 99 + 7].mean() > 1.3 * leads[:, 99 + 5].mean()
    scored = data.matches["home_goals"] + data.matches["away_goals"]
    assert (totals @ np.arange(199)).mean() == pytest.approx(scored.mean(), abs=1.5)


def test_closing_line_is_for_football():
    with pytest.raises(InputError, match="football"):
        forecasts(league("tennis"), models={"m": {"kind": "closing-line"}})


def test_the_command_fits_a_sport_on_nothing_from_its_date_on(monkeypatch, tmp_path):
    sport, file = "american-football", tmp_path / "sets.toml"
    recipe = recipes.RECIPES[sport]._replace(dates=(CUT.date() + dt.timedelta(1),))

    def written(data):
        monkeypatch.setitem(recipes.RECIPES, sport, recipe)
        monkeypatch.setattr(recipes.Recipe, "seasons_before", lambda *_: data)
        make_app()(["fit", str(file), "--sport", sport], standalone_mode=False)
        return file.read_text("utf-8")

    text = written(league(sport))
    assert written(alter_future(league(sport), CUT)) == text
    sets = DatedSets.from_toml(text).by_set
    moved = {name.split(".")[0] for name, (default, fitted) in sets.items() if default != fitted}
    assert moved == {"performance", "prices", "total", "priced_total"}


def test_an_unknown_sport_is_refused():
    with pytest.raises(InputError, match="tennis"):
        recipes.fit(make_environment(), "tenis")


NBA = {"source": "file", "sport": "basketball", "path": "nba/games.csv"}
ATP = {"source": "tennis-data", "leagues": ["ATP"], "seasons": "2017..2025"}
NFL = {"source": "nflverse"}
PINNACLE = {"bookmaker": "pinnacle", "reference": "pinnacle"}


@pytest.mark.parametrize(
    ("table", "start", "matches", "most"),
    [
        (ATP, "2021-01-01", 12_549, 0.599),
        (NBA, "2017-07-01", 6_259, 0.617),
        (NFL, "2021-07-01", 1_420, 0.626),
    ],
)
def test_on_real_seasons_it_is_near_the_market_and_no_better(data, table, start, matches, most):
    scenario = {
        "data": table | ({"path": str(data / table["path"])} if "path" in table else {}),
        "walk_forward": {"start": start, "retrain": "26w"},
        "betting": {"prices": "closing"} | (PINNACLE if table is ATP else {}),
        "models": {"m": {"kind": "market-ratings"}},
    }
    result = run(scenario, data=data)
    scored = result.forecasts.drop_nulls(["market_home", "home_goals"]).drop_nans("market_home")
    scored = scored.filter(pl.col("home_goals") != pl.col("away_goals"))
    won = scored["p_home"].zip_with(scored["home_goals"] > scored["away_goals"], scored["p_away"])
    assert len(won) == matches
    assert result.summary["models"]["m"]["market_log_loss"] + 0.004 < -won.log().mean() <= most


def test_three_seasons_are_enough_to_give_a_key_number_most_of_its_mass():
    leads = np.random.default_rng(0).normal(0, 13, 800).round()
    leads[:80] = np.tile([3.0, -3.0], 40)
    (chances,) = BellCurve.of(leads, np.zeros(800), 99, signed=True).chances(np.zeros(1))
    assert chances[[96, 102]].sum() == pytest.approx(np.mean(abs(leads) == 3), abs=0.015)


@pytest.mark.parametrize("kind", ["performance-ratings", "market-ratings"])
def test_it_is_the_same_kind_in_every_sport(kind):
    assert kind_of(read_model({"kind": kind}, "", Path(), SPORTS["tennis"])) == kind
