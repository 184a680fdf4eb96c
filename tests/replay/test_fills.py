"""Where limits, decisions, delays and portfolios meet."""

import datetime as dt

import pytest

from overround import HOME, InputError, rule
from support import match_file, run, write

SHARP = ("sharp", 2, 4, 4)


def feed(folder, *books):
    """Each book is a time, a bookmaker, three prices and maybe a size."""
    rows = (
        f"2024-03-16 15:00,Ash,Oak,2024-03-16T{time}Z,{name},{selection},{price},{''.join(size)}"
        for time, name, home, draw, away, *size in books
        for selection, price in (("home", home), ("draw", draw), ("away", away))
    )
    header = "date,home,away,known_at,bookmaker,selection,price,size"
    join = {"source": "file", "path": write(folder / "feed.csv", header, *rows)}
    return match_file(folder, "E0,16/03/2024,15:00,Ash,Oak,1,0") | {"join": [join]}


def two_shops(folder):
    books = ("ace", 2.4, 3.2, 3), ("bob", 2.2, 3.3, 3.3), SHARP
    return feed(folder, *(("12:50:00", *each) for each in books))


def home(amount=100, **more):
    return {"kind": "always", "selection": "home", "stake": {"amount": amount}, **more}


def result_of(data, strategy, accounts=None, others=None, **betting):
    betting = {"bookmaker": ["ace", "bob"], "reference": "sharp", "decide": "2h", **betting}
    strategies = {"s": strategy, **(others or {})}
    return run(
        {"data": data, "betting": betting, "accounts": accounts or {}, "strategies": strategies}
    )


def fills(*arguments, **options):
    bets = result_of(*arguments, **options).bets.filter(strategy="s")
    return [(odds, round(stake, 2)) for odds, stake in bets["odds", "stake"].rows()]


def test_money_kept_at_one_account_is_not_staked_at_another(tmp_path):
    found = fills(two_shops(tmp_path), home(800, bookmaker="bob"), {"ace": {"balance": 900}})
    assert found == [(2.2, 100)]


def test_the_limit_on_a_match_is_used_at_the_best_price_first(tmp_path):
    accounts = {"ace": {"max_stake": 30}}
    assert fills(two_shops(tmp_path), home(), accounts, max_match_exposure=30) == [(2.4, 30)]


def test_what_rounding_leaves_goes_to_the_next_price(tmp_path):
    found = fills(two_shops(tmp_path), home(20), {"ace": {"max_stake": 9}}, rounding=5)
    assert found == [(2.4, 5), (2.2, 15)]


def test_a_class_falls_back_only_on_prices_above_its_min_edge(tmp_path):
    strategy = {"kind": "stop-loss", "min_edge": 0.15, "stake": {"amount": 100}}
    assert fills(two_shops(tmp_path), strategy, {"ace": {"max_stake": 1}}) == [(2.4, 1)]


@pytest.mark.parametrize("key", ["min_stake", "rounding"])
def test_the_least_stake_does_not_grow_with_capacity(tmp_path, key):
    betting = {"bookmaker": "ace", "capacity": [1, 100], key: 2}
    result = result_of(two_shops(tmp_path), home(10), {"ace": {"max_stake": 30}}, **betting)
    curve = result.summary["strategies"]["s"]["capacity"]
    assert [each["staked"] for each in curve] == pytest.approx([10, 30])


def test_a_restriction_that_could_never_bite_is_refused(tmp_path):
    account = {"max_stake": {"totals": 50}, "restrict": {"to": 0.5}}
    with pytest.raises(InputError, match="`default`"):
        result_of(two_shops(tmp_path), home(), {"ace": account})
    with pytest.raises(InputError, match="clv_above needs closing prices"):
        result_of(two_shops(tmp_path), home(), {"ace": {"restrict": {"clv_above": 0, "to": 0}}})


def polled(folder, *size):
    """One price, which is listed again each minute while the reference moves."""
    ace = ((f"13:0{n}:00", "ace", 2.4, 3.2, 3, *size) for n in range(5))
    return feed(folder, *ace, *((f"13:0{n}:00", "sharp", 2 + n / 1000, 4, 4) for n in range(5)))


def test_a_price_that_is_only_listed_again_brings_no_new_money(tmp_path):
    betting = {"bookmaker": "ace", "decide": "updates"}
    assert fills(polled(tmp_path, "20"), home(rebet=True), **betting) == [(2.4, 20)]


@pytest.mark.parametrize(("rebet", "asked"), [(False, 100), (True, 500)])
def test_an_order_that_is_tried_again_is_asked_for_once(tmp_path, rebet, asked):
    betting = {"bookmaker": "ace", "decide": "updates"}
    result = result_of(polled(tmp_path), home(rebet=rebet), {"ace": {"balance": 0}}, **betting)
    figures = result.summary["strategies"]["s"]
    assert (figures["asked"], figures["unfilled"]) == (asked, {"balance": asked})


def test_no_price_is_made_from_quotes_with_sizes(tmp_path):
    strategy = {"kind": "always", "selection": "home-or-draw"}
    betting = {"bookmaker": "ace", "markets": "double-chance"}
    assert len(fills(polled(tmp_path), strategy, **betting)) == 1
    with pytest.raises(InputError, match="on double-chance"):
        fills(polled(tmp_path, "20"), strategy, **betting)


@pytest.mark.parametrize("kind", ["kelly", "joint-kelly"])
def test_a_weighted_member_tops_up_to_its_weighted_stake(tmp_path, kind):
    member = {"kind": "buchdahl", "rebet": True, "stake": {"kind": kind}}
    half = {"kind": "portfolio", "strategies": {"k": 0.5}}
    found = fills(polled(tmp_path), half, others={"k": member}, bookmaker="ace", decide="updates")
    assert found == [(2.4, round(1000 * 0.25 * 0.5 * 0.2 / 1.4, 2))]


def test_a_member_of_no_weight_takes_no_share_of_joint_kelly(tmp_path):
    others = {name: {"kind": "buchdahl", "bookmaker": name} for name in ("ace", "bob")}
    stake = {"kind": "joint-kelly", "fraction": 1}
    both = {"kind": "portfolio", "strategies": {"ace": 0, "bob": 1}, "stake": stake}
    assert fills(two_shops(tmp_path), both, others=others) == [(2.2, 83.33)]


def test_members_with_and_without_a_where_share_a_portfolio(tmp_path):
    others = {"a": home(2), "b": {"where": "selection = 'draw'"}}
    both = {"kind": "portfolio", "strategies": {"a": 1, "b": 1}}
    assert fills(two_shops(tmp_path), both, others=others) == [(2.4, 2), (3.3, 1)]


def test_a_class_does_not_see_an_order_before_it_is_filled(tmp_path):
    seen = []

    @rule
    class Watcher:
        def choose(self, offers, bankroll, open_bets):
            time = dt.datetime.fromtimestamp(offers[0].time, dt.UTC)
            seen.append((f"{time:%H:%M}", [bet.offer.odds for bet in open_bets]))
            return [each for each in offers if each.selection == HOME]

    data = feed(tmp_path, ("12:50:00", "ace", 2.2, 3.3, 3.3), ("13:25:00", "ace", 2.77, 3.3, 2.6))
    betting = {"decide": ["2h", "110min", "85min"], "delay": "30min", "reference": "ace"}
    result_of(data, {"kind": Watcher, "rebet": True}, bookmaker="ace", **betting)
    assert seen == [("13:00", []), ("13:10", []), ("13:35", [2.77])]


def test_a_decision_at_kickoff_waits_for_a_match_that_is_put_back(tmp_path):
    rows = (
        f"2024-03-16 {kickoff},Ash,Oak,2024-03-16T{time}:00Z,{selection},{price}"
        for kickoff, time, odds in (("15:00", "14:50", 2.2), ("20:00", "19:50", 2.5))
        for selection, price in (("home", odds), ("draw", 3.3), ("away", 3))
    )
    path = write(tmp_path / "feed.csv", "date,home,away,known_at,selection,price", *rows)
    data = match_file(tmp_path, "E0,16/03/2024,20:00,Ash,Oak,1,0")
    data["join"] = [{"source": "file", "path": path, "timezone": "UTC"}]
    bets = run({"data": data, "betting": {"decide": "kickoff"}, "strategies": {"s": home()}}).bets
    assert bets["placed_at", "odds"].rows() == [(dt.datetime(2024, 3, 16, 20), 2.5)]
