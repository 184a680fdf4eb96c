"""Sweeps of portfolios and accounts, and the evidence of bets that are split into fills."""

import datetime as dt
import math

import pytest

from overround.runs.sweep.grid import Grid
from overround.runs.sweep.run import sweep
from overround.scenario.scenario import load
from support import run, small, write

ODDS = [1.11, 1.12, 1.13] * 8
EVIDENCE = ("distinct_bets", "p_value", "roi_interval", "bets_to_confirm")


def always(selection="home", amount=1, **keys):
    return {"kind": "always", "selection": selection, "stake": {"amount": amount}, **keys}


def portfolio(**weights):
    return {"kind": "portfolio", "strategies": weights}


def winning_favourites(folder, fills, how):
    """Strategy `s` stakes 30 on each, in so many fills."""
    matches = ["league,date,time,home,away,home_goals,away_goals"]
    quotes = ["date,home,away,known_at,bookmaker,selection,price"]
    for n, odds in enumerate(ODDS):
        day = dt.date(2023, 1, 7) + dt.timedelta(weeks=n)
        matches.append(f"E0,{day},15:00,H{n},A{n},1,0")
        for hour in (10, 11, 12, 13):
            for name, price in (("home", odds), ("draw", 10), ("away", 20)):
                quotes.append(f"{day} 15:00,H{n},A{n},{day}T{hour}:50:00Z,ace,{name},{price}")
    data, feed = (
        {"source": "file", "path": str(write(folder / name, "\n".join(rows)))}
        for name, rows in (("matches.csv", matches), ("quotes.csv", quotes))
    )
    data |= {"timezone": "UTC", "join": [feed | {"timezone": "UTC"}]}
    if how == "decisions":
        betting = {"decide": ["3h", "2h", "1h"][:fills]}
        strategies = {"s": always(amount=30 / fills, rebet=True)}
    else:
        members = {f"m{n}": always(amount=30 / fills) for n in range(fills)}
        betting = {"decide": "1h"}
        strategies = members | {"s": portfolio(**dict.fromkeys(members, 1))}
    return {"data": data, "betting": {"bookmaker": "ace", **betting}, "strategies": strategies}


@pytest.mark.parametrize("how", ["members", "decisions"])
def test_a_run_finds_no_more_evidence_in_split_bets(tmp_path, how):
    whole, split = (
        run(winning_favourites(tmp_path, fills, how)).summary["strategies"]["s"] for fills in (1, 3)
    )
    assert (split["bets"], split["distinct_bets"]) == (72, 24)
    assert split["p_value"] == pytest.approx(1 / math.prod(ODDS), abs=0.015)
    for key in EVIDENCE:
        assert split[key] == pytest.approx(whole[key])
    assert split["luck"]["market"]["percentile"] == whole["luck"]["market"]["percentile"]


@pytest.mark.parametrize(("fills", "how"), [(1, "decisions"), (3, "decisions"), (3, "members")])
def test_a_sweep_calls_24_winning_favourites_luck_however_they_are_split(tmp_path, fills, how):
    def swept(min_count):
        grid = {"strategies.s.bankroll": [1000], "min_count": min_count}
        return sweep(winning_favourites(tmp_path, fills, how) | {"sweep": grid})

    result = swept(24)
    assert result.variants["bets"][0] == 24 * fills
    assert result.variants["z"][0] == pytest.approx(math.sqrt(24 * 0.12))
    assert 1 / math.prod(ODDS) <= result.summary["p_value"] <= 0.1
    assert swept(25).summary["p_value"] is None


def test_other_selections_of_a_match_are_other_bets():
    strategies = {"a": always(), "b": always("draw"), "c": always(), "s": portfolio(a=1, b=1, c=1)}
    figures = run(small(strategies=strategies)).summary["strategies"]
    assert figures["s"]["distinct_bets"] == 2 * figures["a"]["distinct_bets"]
    assert figures["a"]["distinct_bets"] == figures["a"]["bets"]


def nested(grid):
    strategies = {
        "a": always(),
        "b": {"kind": "value", "model": "goals"},
        "c": always("draw"),
        "inner": portfolio(a=1, b=1),
        "outer": portfolio(a=1, inner=2),
    }
    models = {"goals": {"kind": "dixon-coles", "retrain": "season"}}
    return small(models=models, strategies=strategies, sweep=grid)


@pytest.mark.parametrize(
    "grid",
    [
        {"strategies.outer.strategies.a": [0, 3]},
        {"strategies.outer.strategies.inner": [0, 0.5]},
        {"strategies.outer.strategies.a": [1], "strategies.inner.strategies.a": [0, 2]},
        {"strategies.outer.strategies.a": [1], "strategies.b.min_edge": [0, 0.1]},
        {"strategies.outer.strategies.a": [1], "models.goals.window": ["1y", "2y"]},
        {"strategies.outer.strategies.c": [1], "strategies.c.stake.amount": [1, 2]},
    ],
)
def test_a_portfolio_s_variants_equal_its_runs(grid):
    rows = sweep(nested(grid)).variants.filter(name="outer")
    assert rows["profit"].n_unique() == 2
    for row in rows.iter_rows(named=True):
        alone = run(nested(grid), overrides={key: row[key] for key in grid}, cache=True)
        for key in ("bets", "staked", "profit"):
            assert row[key] == pytest.approx(alone.summary["strategies"]["outer"][key])


def test_a_portfolio_takes_only_the_keys_that_bear_on_it():
    def names(grid):
        return Grid(*load(nested(grid))).table()["name"].to_list()

    assert names({"models.goals.window": ["1y"]}) == ["b", "inner", "outer"]
    weight = {"strategies.inner.strategies.a": [1]}
    assert names(weight | {"strategies.c.max_odds": [3, 4]}) == ["c", "c", "inner"]
    crossed = {"strategies.a.min_odds": [2, 4], "strategies.a.max_odds": [3]}
    assert names(weight | crossed) == ["a", "inner"]


@pytest.mark.parametrize(
    ("key", "values", "doubted"),
    [
        ("accounts.soft.restrict.after_bets", [10, 20, 30, 40], True),
        ("strategies.a.max_odds", [2, 3, 20], False),
    ],
)
def test_a_fresh_account_in_the_walk_forward_is_a_doubt(key, values, doubted):
    accounts = {"soft": {"restrict": {"after_bets": 30, "to": 0}}}
    grid = {key: values, "min_count": 5, "period": "1w"}
    result = sweep(small(strategies={"a": always()}, accounts=accounts, sweep=grid))
    assert result.summary["walk_forward"]["switches"]
    assert any("fresh account at soft" in each for each in result.summary["doubts"]) == doubted
