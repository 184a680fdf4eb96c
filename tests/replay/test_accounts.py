"""Limits, balances, restrictions, sizes and delays, alone and under a portfolio."""

import datetime as dt
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings, strategies as st

import overround
from overround import HOME, Bookmaker, InputError, Offer, rule
from overround.scenario.betting import Betting
from overround.timeline.unknown import alter_unknown
from support import EPL, SMALL, match_file, read, run, run_on, small, write

SHOPS = ("ace", "bob", "cat")
HEADER = "league,date,time,home,away,home_goals,away_goals," + ",".join(
    f"{name}_{selection}_odds"
    for name in (*SHOPS, "sharp", "sharp_closing")
    for selection in ("home", "draw", "away")
)
PRICES = "2.4,3.2,3,2.2,3.3,3.3,1.95,3.6,3.9,2,4,4,2,4,4"


def weeks(folder, *scores):
    days = (dt.date(2024, 1, 6) + dt.timedelta(weeks=n) for n in range(len(scores)))
    rows = [f"E0,{day},15:00,H{n},A{n},{scores[n]},{PRICES}" for n, day in enumerate(days)]
    return match_file(folder, *rows, header=HEADER)


def home(amount=100, **more):
    return {"kind": "always", "selection": "home", "stake": {"amount": amount}, **more}


def result_of(data, strategy, accounts, **betting):
    betting = {"bookmaker": SHOPS, "reference": "sharp", **betting}
    return run(
        {"data": data, "betting": betting, "accounts": accounts, "strategies": {"s": strategy}}
    )


def fills(result):
    return [
        (name, pytest.approx(stake)) for name, stake in result.bets["bookmaker", "stake"].rows()
    ]


def test_what_one_account_will_not_take_goes_to_the_next_best_price(tmp_path):
    accounts = {"ace": {"max_stake": 30}, "bob": {"max_win": 24}, "cat": {"balance": 15}}
    result = result_of(weeks(tmp_path, "1,0"), home(), accounts)
    assert fills(result) == [("ace", 30), ("bob", 20), ("cat", 15)]
    assert result.bets["profit"].to_list() == pytest.approx([42, 24, 14.25])
    assert result.bets["closing_edge"].to_list() == pytest.approx([0.2, 0.1, -0.025])
    figures = result.summary["strategies"]["s"]
    assert (figures["asked"], figures["staked"]) == pytest.approx((100, 65))
    assert figures["unfilled"] == pytest.approx({"balance": 35})
    assert figures["bookmakers"]["bob"]["roi"] == pytest.approx(1.2)
    assert "by bookmaker" in repr(result)


@pytest.mark.parametrize("kind", ["buchdahl", "stop-loss"])
def test_a_price_that_the_strategy_would_not_take_gets_nothing(tmp_path, kind):
    strategy = {"kind": kind, "stake": {"amount": 100}}
    result = result_of(weeks(tmp_path, "1,0"), strategy, {n: {"max_stake": 30} for n in SHOPS})
    assert fills(result) == [("ace", 30), ("bob", 30)]


@pytest.mark.parametrize("plan", ["kelly", "joint-kelly"])
def test_a_kelly_stake_is_sized_again_at_the_worse_price(tmp_path, plan):
    strategy = {"kind": "buchdahl", "stake": {"kind": plan, "fraction": 1}}
    result = result_of(weeks(tmp_path, "1,0"), strategy, {"ace": {"max_stake": 30}})
    assert result.bets["stake"].to_list() == pytest.approx([30, 1000 * 0.1 / 1.2 - 30], rel=1e-4)


@pytest.mark.parametrize(
    ("limit", "stake"),
    [
        ({"E0": 40, "default": 5}, 40),
        ({"totals": 40, "default": 5}, 5),
        ({"E0": 40, "1x2": 25}, 25),
        ({"E0": {"1x2": 60}, "1x2": 25}, 60),
        ({"totals": 1}, 100),
    ],
)
def test_limits_by_league_and_market(tmp_path, limit, stake):
    result = result_of(weeks(tmp_path, "1,0"), home(), {"ace": {"max_stake": limit}})
    assert fills(result)[0] == ("ace", stake)


@pytest.mark.parametrize(
    ("restrict", "stakes", "date"),
    [
        ({"after_bets": 2, "clv_above": 0.1, "to": 0.1}, [50, 50, 5, 5], "2024-01-13"),
        ({"after_bets": 2, "clv_above": 0.3, "to": 0.1}, [50] * 4, None),
        ({"profit_above": 60, "to": 0}, [50, 50, 50], "2024-01-20"),
    ],
)
def test_a_bookmaker_restricts_by_the_bets_that_have_settled(tmp_path, restrict, stakes, date):
    data, accounts = (
        weeks(tmp_path, "0,1", "1,0", "1,0", "1,0"),
        {"max_stake": 50, "restrict": restrict},
    )
    result = result_of(data, home(), {"ace": accounts})
    assert result.bets.filter(bookmaker="ace")["stake"].to_list() == pytest.approx(stakes)
    assert result.summary["strategies"]["s"]["bookmakers"]["ace"]["restricted_on"] == date
    assert result.bets["stake"].sum() == pytest.approx(400)


@rule
def only_at(offer: Offer, shop: Bookmaker) -> bool:
    return offer.selection == HOME and offer.bookmaker == shop


def test_a_strategy_has_its_own_bookmakers_and_a_rule_names_one(tmp_path):
    data = weeks(tmp_path, "1,0")
    assert fills(result_of(data, home(bookmaker=["cat", "bob"]), {})) == [("bob", 100)]
    named = {"kind": only_at, "shop": "Ace", "stake": {"amount": 100}}
    assert fills(result_of(data, named, {"ace": {"max_stake": 30}})) == [("ace", 30)]


def test_capacity_shows_where_the_edge_stops_scaling(tmp_path):
    strategy = {"kind": "buchdahl", "stake": {"amount": 10}}
    accounts = {name: {"max_stake": 30} for name in SHOPS}
    result = result_of(weeks(tmp_path, "1,0"), strategy, accounts, capacity=[1, 5, 100])
    steps = result.summary["strategies"]["s"]["capacity"]
    found = [(each["asked"], each["staked"], each["profit"]) for each in steps]
    assert np.array(found) == pytest.approx(np.array([(10, 10, 14), (50, 50, 66), (1000, 60, 78)]))


def timed(folder, *books, size=None):
    """Each book is a time and a home price."""
    rows = [
        f"2024-03-16 15:00,Ash,Oak,{name},{odds},2024-03-16T{time}Z"
        for time, price in books
        for name, odds in (
            ("home", price),
            ("draw", 3.4),
            ("away", round(1 / (0.74 - 1 / price), 2)),
        )
    ]
    path = write(folder / "feed.csv", "date,home,away,selection,price,known_at", *rows)
    matches = match_file(folder, "E0,16/03/2024,15:00,Ash,Oak,1,0")
    data = read(matches | {"join": [{"source": "file", "path": path}]})
    return replace(data, quotes=data.quotes.with_columns(size=pl.lit(size, pl.Float64)))


def test_a_size_is_used_up_across_a_portfolio_until_the_quote_is_renewed(tmp_path):
    data = timed(tmp_path, ("12:50:00", 2), ("13:50:00", 2.1), size=70)
    strategies = {"a": home(50, rebet=True), "b": home(50, rebet=True)}
    strategies["all"] = {"kind": "portfolio", "strategies": {"a": 1, "b": 1}}
    scenario = {"data": SMALL, "betting": {"decide": ["2h", "90min", "1h"]}}
    result = run_on(data, scenario | {"strategies": strategies})
    bets = result.bets.filter(strategy="all")
    assert bets["member", "odds", "stake"].rows() == [
        *(("a", 2, 50), ("b", 2, 20), ("a", 2.1, 50), ("b", 2.1, 20))
    ]
    assert result.summary["strategies"]["all"]["unfilled"] == {"size": 160}


def test_the_levels_of_a_ladder_are_taken_from_the_best_down(tmp_path):
    levels = [("home", 2.1, 25), ("home", 2.2, 10), ("home", 2.0, 900), ("home", 2.1, 25)]
    rows = [
        f"2024-03-16 15:00,Ash,Oak,{name},{odds},{size},2024-03-16T12:50:00Z"
        for name, odds, size in [*levels, ("draw", 3.4, 50), ("away", 3.6, 50)]
    ]
    path = write(tmp_path / "feed.csv", "date,home,away,selection,price,size,known_at", *rows)
    data = match_file(tmp_path, "E0,16/03/2024,15:00,Ash,Oak,1,0")
    data["join"] = [{"source": "file", "path": path}]
    strategies = {"any": home(), "choosy": home(min_odds=2.05)}
    bets = run({"data": data, "betting": {"decide": "2h"}, "strategies": strategies}).bets
    assert bets["odds", "stake"].rows() == [(2.2, 10), (2.1, 25), (2, 65), (2.2, 10), (2.1, 25)]


@pytest.mark.parametrize(("later", "odds"), [(2.3, [2.3]), (2.15, [2.15]), (1.9, [])])
def test_a_delayed_order_meets_the_later_price_or_lapses(tmp_path, later, odds):
    data = timed(tmp_path, ("12:50:00", 2.2), ("13:00:20", later), ("13:00:31", 2.6))
    scenario = {"data": SMALL, "betting": {"decide": "2h", "delay": "30s"}}
    result = run_on(data, scenario | {"strategies": {"s": home(min_odds=2.1)}})
    assert result.bets["odds"].to_list() == odds
    assert all(f"{each:%T}" == "13:00:30" for each in result.bets["placed_at"])
    assert result.summary["strategies"]["s"]["unfilled"] == ({} if odds else {"price": 100})


def test_a_delayed_order_is_never_filled_in_play(tmp_path):
    data = timed(tmp_path, ("14:59:50", 2.2))
    scenario = {"data": SMALL, "betting": {"decide": "updates", "delay": "30s"}}
    assert run_on(data, scenario | {"strategies": {"s": home()}}).bets.is_empty()


def test_the_reference_ledger(data):
    scenario = {
        "data": EPL | {"seasons": "2019/20..2024/25"},
        "betting": {"bookmaker": ["bet365", "pinnacle"], "bankroll": 10**6},
        "accounts": {"bet365": {"max_stake": 30}, "pinnacle": {"max_stake": 50}},
        "strategies": {"s": home()},
    }
    figures = run(scenario, data=data).summary["strategies"]["s"]
    assert (figures["bets"], figures["asked"], figures["staked"]) == (4560, 228_000, 182_400)
    assert figures["profit"] == pytest.approx(-9223.90)


MEMBERS = {
    "home": home(2),
    "draw": {"kind": "always", "selection": "draw"},
    "favourite": {"kind": "favourite", "stake": {"kind": "to-win"}},
    "careful": {"kind": "stop-loss", "min_edge": -0.03, "limit": 10**6},
}
WEIGHTS = {"home": 1, "draw": 0.5, "favourite": 3, "careful": 2}


def with_portfolio(weights=WEIGHTS, **more):
    return MEMBERS | {"all": {"kind": "portfolio", "strategies": weights, **more}}


def test_a_portfolio_of_flat_strategies_earns_the_sum_of_its_members(tmp_path):
    scenario = small(betting={"bankroll": 10**5}, strategies=with_portfolio())
    result = run(scenario, out=tmp_path / "run")
    found = result.summary["strategies"]
    parts = {name: weight * found[name]["profit"] for name, weight in WEIGHTS.items()}
    assert found["all"]["profit"] == pytest.approx(sum(parts.values()))
    assert {n: each["profit"] for n, each in found["all"]["members"].items()} == pytest.approx(
        parts
    )
    pairs = {(each["first"], each["second"]): each for each in found["all"]["member_pairs"]}
    favourites = result.bets.filter(strategy="favourite")["selection"]
    assert pairs["favourite", "home"]["same_bets"] == (favourites == "home").sum()
    assert pairs["draw", "home"]["opposed"] == found["home"]["bets"]
    assert pairs["draw", "home"]["correlation"] < -0.2
    assert run(tmp_path / "run").bets.equals(result.bets)
    assert "all" in overround.compare(result).summary["strategies"]


def test_members_make_the_same_bet_only_at_the_same_line():
    game = {
        "date": "2024-03-09",
        "home": "Aston",
        "away": "Brill",
        "home_goals": 2,
        "away_goals": 1,
    }
    prices = {
        "over_2.5_odds": 1.9,
        "under_2.5_odds": 1.9,
        "over_3.5_odds": 3,
        "under_3.5_odds": 1.35,
    }
    members = {
        "high": {"kind": "always", "selection": "over", "line": 3.5},
        "low": {"kind": "always", "selection": "over", "line": 2.5},
        "overs": {"where": "selection = 'over'"},
        "under": {"kind": "always", "selection": "under", "line": 3.5},
    }
    both = {"kind": "portfolio", "strategies": dict.fromkeys(members, 1)}
    scenario = {
        "data": {"source": "file", "table": pl.DataFrame([game | prices])},
        "betting": {"markets": "totals"},
        "strategies": members | {"all": both},
    }
    found = run(scenario).summary["strategies"]["all"]["member_pairs"]
    assert {(p["first"], p["second"]): (p["same_bets"], p["opposed"]) for p in found} == {
        ("high", "low"): (0, 0),
        ("high", "overs"): (1, 0),
        ("high", "under"): (0, 1),
        ("low", "overs"): (1, 0),
        ("low", "under"): (0, 1),
        ("overs", "under"): (0, 1),
    }


def test_joint_kelly_sizes_across_members(tmp_path):
    strategies = {name: {"kind": "buchdahl", "bookmaker": "ace"} for name in "ab"}
    plan = {"kind": "joint-kelly", "fraction": 1}
    strategies["all"] = {"kind": "portfolio", "strategies": {"a": 1, "b": 1}, "stake": plan}
    betting = {"bookmaker": SHOPS, "reference": "sharp"}
    bets = run({"data": weeks(tmp_path, "1,0"), "betting": betting, "strategies": strategies}).bets
    assert bets.filter(strategy="all")["stake"].sum() == pytest.approx(1000 * 0.2 / 1.4, rel=1e-4)


def test_a_sweep_of_weights_gives_each_variant_the_figures_of_its_run():
    strategies = with_portfolio({"home": 1, "draw": 1})
    scenario = small(strategies=strategies, accounts={"soft": {"max_stake": 2.5}})
    key = "strategies.all.strategies.draw"
    swept = overround.sweep(scenario | {"sweep": {key: [0, 2, 4]}}, cache=False)
    for weight, profit in swept.variants[key, "profit"].rows():
        figures = run(scenario, overrides={key: weight}).summary["strategies"]["all"]
        assert profit == pytest.approx(figures["profit"])
    assert swept.bets["stake"].max() <= 2.5


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"accounts": {"sharp": {}}}, "accounts.sharp: that bookmaker is not bet with"),
        ({"accounts": {"soft": {"max_stake": -1}}}, "accounts.soft.max_stake: should be"),
        ({"accounts": {"soft": {"max_win": {"totals": -1}}}}, "max_win: totals should be"),
        ({"accounts": {"soft": {"max_stake": {"E9": 1}}}}, "unknown league or market 'E9'"),
        ({"accounts": {"soft": {"restrict": {"to": 0.5}}}}, "set max_stake or max_win"),
        ({"strategies": with_portfolio({"all": 1})}, "all cannot hold itself"),
        ({"strategies": with_portfolio({"hom": 1})}, "Did you mean 'home'"),
        ({"strategies": with_portfolio({"home": -1})}, "strategies.all.strategies.home"),
        ({"strategies": with_portfolio(min_odds=2)}, "min_odds: set that on the portfolio's"),
        (
            {"strategies": with_portfolio({"log": 1}) | {"log": {"kind": "recorded", "path": "a"}}},
            "log is a log of bets",
        ),
        ({"strategies": {"s": home(bookmaker="sharp")}}, "among betting.bookmaker"),
        ({"betting": {"delay": "30s"}}, "delay needs timed quotes"),
        ({"betting": {"delay": "30s", "prices": "closing"}}, "after kick-off"),
        ({"betting": {"capacity": [1, 2]}}, "needs something to limit"),
    ],
)
def test_mistakes(tables, message):
    with pytest.raises(InputError, match=message):
        run(small(**{"strategies": {"s": home()}, **tables}))


@cache
def sized_league():
    return read(SMALL | {"seasons": "2021/22", "divisions": 1, "updates": 3, "size": 6})


ACCOUNT = st.fixed_dictionaries(
    {"max_stake": st.floats(0.5, 8)},
    optional={
        "max_win": st.floats(1, 12),
        "balance": st.floats(5, 60),
        "restrict": st.fixed_dictionaries(
            {"after_bets": st.integers(1, 40), "to": st.sampled_from([0, 0.3])},
            optional={"clv_above": st.floats(-0.05, 0.05), "profit_above": st.floats(0, 9)},
        ),
    },
)


@settings(max_examples=10)
@given(
    st.fixed_dictionaries({"soft": ACCOUNT, "loose": ACCOUNT}),
    st.fixed_dictionaries(dict.fromkeys(("value", "lay", "careful"), st.floats(0.2, 3))),
    st.sampled_from([None, "5min"]),
    st.integers(0, 80 * 24),
)
def test_money_is_conserved_no_limit_is_passed_and_the_future_changes_no_fill(
    accounts, weights, delay, hours
):
    strategies = {
        "value": {"kind": "buchdahl", "rebet": True, "stake": {"kind": "kelly"}},
        "lay": home(4, sides="lay"),
        "careful": {"kind": "stop-loss", "rebet": True, "stake": {"amount": 3}},
        "all": {"kind": "portfolio", "strategies": weights},
    }
    betting = {
        "bookmaker": list(accounts),
        "reference": "sharp",
        "decide": "updates",
        "delay": delay,
    }
    betting |= {"bankroll": 150, "sides": ["back", "lay"], "lay_spread": 0.02, "commission": 0.02}
    scenario = {"data": SMALL, "betting": betting, "accounts": accounts, "strategies": strategies}
    result = run_on(sized_league(), scenario)
    bets, figures = result.bets.filter(strategy="all"), result.summary["strategies"]["all"]
    assert figures["final_bankroll"] == pytest.approx(150 + bets["profit"].sum(), abs=1e-9)
    assert figures["asked"] == pytest.approx(figures["staked"] + sum(figures["unfilled"].values()))

    def least_cash(own, start):
        placed, settled = (own[name].to_numpy() for name in ("placed_at", "settled_at"))
        moved = np.where(settled <= placed[:, None], own["profit"], -own["liability"])
        return (start + (moved * (placed <= placed[:, None])).sum(axis=1)).min(initial=start)

    assert least_cash(bets, 150) > -1e-9
    quoted = pl.col("placed_at").dt.epoch("s") - pl.col("price_age").round()
    for name, account in accounts.items():
        own = bets.filter(bookmaker=name).with_columns(quoted=quoted)
        assert least_cash(own, account.get("balance", np.inf)) > -1e-9
        by_quote = own.group_by("match", "selection", "side", "quoted", "odds").agg(pl.sum("stake"))
        assert (by_quote["stake"] <= min(account["max_stake"], 6) + 1e-9).all()
        wins = by_quote.filter(side="back").select(pl.col("stake") * (pl.col("odds") - 1))
        assert (wins["stake"] <= account.get("max_win", np.inf) + 1e-9).all()
        if day := figures["bookmakers"].get(name, {}).get("restricted_on"):
            after = own.filter(pl.col("placed_at").dt.date() > dt.date.fromisoformat(day))
            assert (after["stake"] <= account["restrict"]["to"] * account["max_stake"] + 1e-9).all()

    cutoff = dt.datetime(2021, 8, 14) + dt.timedelta(hours=hours)
    time = int(cutoff.replace(tzinfo=dt.UTC).timestamp())
    altered = run_on(alter_unknown(sized_league(), Betting(**betting), time), scenario).bets
    filled = ["strategy", "member", "placed_at", "match", "selection", "bookmaker", "odds", "stake"]
    past = pl.col("placed_at") <= cutoff
    assert altered.filter(past)[filled].equals(result.bets.filter(past)[filled])


def test_sized_prices_whose_times_are_not_read_are_no_ladder(tmp_path):
    rows = (
        f"2024-03-16,Ash,Oak,{name},{price},50,{day}"
        for day, prices in (("Monday", (2.4, 3.3, 3)), ("Friday", (2, 3.5, 3.8)))
        for name, price in zip(("home", "draw", "away"), prices, strict=True)
    )
    path = write(tmp_path / "feed.csv", "date,home,away,selection,price,size,seen on", *rows)
    data = match_file(tmp_path, "E0,16/03/2024,15:00,Ash,Oak,1,0")
    data["join"] = [{"source": "file", "path": path}]
    with pytest.raises(InputError, match="If a column has their times"):
        run({"data": data, "strategies": {"s": {"kind": "favourite"}}})
