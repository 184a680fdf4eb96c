"""Users' rules, staking plans and classes: how they run, what they see and how they fail."""

from pathlib import Path
from textwrap import dedent
from unittest.mock import patch

import cloudpickle
import numpy as np
import pytest
from hypothesis import assume, given, strategies as st

from overround import InputError
from overround.replay.compile import runs_compiled
from overround.replay.offers import list_offers
from overround.replay.orders import choose_orders
from overround.replay.play import play
from overround.replay.replay import replay
from overround.replay.strategy import read_strategies
from overround.scenario.betting import Betting
from overround.timeline.timeline import Timeline
from support import match_file, run, small_league, timeline_of, write

IMPORTS = "import numpy as np; from overround import *"
ROWS = [
    "E0,09/03/2024,15:00,A,B,1,0,2,3.5,4",
    "E0,10/03/2024,15:00,C,D,0,1,3,3.5,2.4",
    "E0,16/03/2024,15:00,B,C,1,1,2.5,3.2,3",
]


def played_by(table, strategy, bankroll=None):
    return play([choose_orders(table, strategy)], bankroll or strategy.bankroll)


def strategy_of(table):
    return read_strategies("s", table, (), 1000.0, Path.cwd())["s"]


def plug_in(folder, source):
    """The table that uses the plug-in `mine`, whose source starts at line 2."""
    kind = f"{write(folder / 'mine.py', IMPORTS, dedent(source).strip())}:mine"
    return (
        {"kind": "favourite", "stake": {"kind": kind}} if "@staking" in source else {"kind": kind}
    )


def replayed(folder, table):
    timeline, notes = timeline_of(match_file(folder, *ROWS)), []
    offer_table = list_offers(timeline, np.arange(len(timeline)))
    before = offer_table.offers.tobytes()
    bets = replay([offer_table], strategy_of(table), notes.append).bets
    assert offer_table.offers.tobytes() == before
    return bets, notes


@given(
    st.sampled_from(
        [{"kind": "random"}, {"kind": "buchdahl", "min_edge": -0.03}, {"kind": "stop-loss"}]
    ),
    st.sampled_from(["flat", "percent", "kelly", "to-win", "joint-kelly"]),
    st.fixed_dictionaries(
        {"bankroll": st.floats(5, 200), "prices": st.sampled_from(["early", "closing"])},
        optional={
            "commission": st.floats(0, 0.1),
            "slippage": st.floats(0, 0.02),
            "rounding": st.just(0.01),
            "max_stake": st.sampled_from([2, "3%"]),
            "max_match_exposure": st.floats(1, 9),
            "max_exposure": st.just("30%"),
        },
    ),
)
def test_compiled_and_interpreted_replays_give_identical_ledgers(rule, plan, frictions):
    shop = {"bookmaker": "best", "markets": ["1x2", "handicap"], "sides": ["back", "lay"]}
    timeline = Timeline(small_league(), Betting(lay_spread=0.02, **shop, **frictions))
    own = {"stake": {"kind": plan}, "bankroll": frictions["bankroll"]}
    offer_table, strategy = list_offers(timeline, np.arange(56)), strategy_of(rule | own)
    fast = played_by(offer_table, strategy)
    with patch("overround.replay.orders.why_uncompiled", return_value="forbidden"):
        slow = played_by(offer_table, strategy)
    assume(len(fast.offer))
    assert all(
        np.array_equal(ours, theirs) for ours, theirs in zip(fast[1:], slow[1:], strict=True)
    )
    assert frictions["bankroll"] + fast.profit.sum() == pytest.approx(fast.final_bankroll)
    due, passed = (
        offer_table.settlements["due"][fast.offer],
        offer_table.settlements["passed"][fast.offer, None],
    )
    risked, placed = fast.stake * offer_table.offers["risk"][fast.offer], np.tri(len(due))
    cash = frictions["bankroll"] + (placed * np.where(due < passed, fast.profit, -risked)).sum(1)
    assert cash.min() > -1e-9


def test_a_rule_runs_compiled_and_an_edit_is_never_missed(tmp_path):
    source = "@rule\ndef mine(offer: Offer) -> bool:\n    return offer.odds >= {}"
    for shortest, expected in ((4, 1), (3, 6)):
        table = plug_in(tmp_path, source.format(shortest))
        bets, notes = replayed(tmp_path, table)
        assert (bets.height, notes) == (expected, [])
        assert runs_compiled(strategy_of(table))


def test_a_changed_global_is_never_missed(tmp_path):
    table = plug_in(tmp_path, "X = 4\n@rule\ndef mine(offer) -> bool:\n    return offer.odds >= X")
    assert replayed(tmp_path, table)[0].height == 1
    strategy_of(table).rule.function.__globals__["X"] = 3
    assert replayed(tmp_path, table)[0].height == 6


def test_what_numba_refuses_runs_as_python_and_says_so(tmp_path):
    source = """
    from fractions import Fraction
    @rule
    def mine(offer: Offer, against: str = "5/2") -> bool:
        return Fraction(offer.odds - 1) == Fraction(against)
    """
    bets, (note,) = replayed(tmp_path, plug_in(tmp_path, source))
    assert bets["odds"].to_list() == [3.5, 3.5]
    assert note.startswith("mine runs as Python")
    assert "Fraction" in note


def test_a_plan_for_a_whole_slate_gets_copies(tmp_path):
    source = """
    @staking
    def mine(slate: Slate, total: float = 10.0):
        slate.offers[0].odds = 100.0
        return np.full(len(slate.offers), total / len(slate.offers))
    """
    bets, notes = replayed(tmp_path, plug_in(tmp_path, source))
    assert (bets["odds", "stake"].rows(), notes) == ([(2, 5), (2.4, 5), (2.5, 10)], [])


def test_a_class_hears_of_each_result_when_it_is_known_and_no_sooner(tmp_path):
    source = """
    LOG = []
    @rule
    class mine:
        def __init__(self, stake: float = 1.0):
            self.stake = stake
        def choose(self, offers, bankroll):
            LOG.append((sorted({offer.home for offer in offers}), bankroll))
            return {offer: self.stake for offer in offers if offer.selection == HOME}
        def settled(self, bet):
            LOG.append((bet.offer.home, bet.profit))
            self.stake += 1
    """
    table = plug_in(tmp_path, source) | {"stake": 10}
    for _ in range(2):
        assert replayed(tmp_path, table)[0]["stake"].to_list() == [10, 10, 12]
    log = strategy_of(table).rule.function.choose.__globals__["LOG"]
    assert log == [(["A", "C"], 1000), ("A", 10), ("C", -10), (["B"], 1000), ("B", -12)] * 2


def test_a_strategy_and_its_card_can_be_sent_to_a_worker():
    offer_table = list_offers(Timeline(small_league(), Betting(bookmaker="best")), np.arange(56))
    for table in ({"kind": "always", "selection": "draw", "markets": "1x2"}, {"kind": "stop-loss"}):
        strategy = strategy_of(table)
        sent, copy = cloudpickle.loads(cloudpickle.dumps((offer_table, strategy)))
        assert np.array_equal(
            played_by(sent, copy).profit,
            played_by(offer_table, strategy).profit,
        )


def test_a_replay_can_cover_part_of_the_period_from_another_bankroll():
    offer_table = list_offers(Timeline(small_league(), Betting(bookmaker="soft")), np.arange(56))
    times, strategy = np.unique(offer_table.offers["time"]), strategy_of({"kind": "favourite"})
    played = play([choose_orders(offer_table, strategy).during(times[2], times[4])], 50)
    assert set(played.table.offers["time"][played.offer]) == set(times[2:4])
    assert played.final_bankroll == pytest.approx(50 + played.profit.sum())


def test_a_fixed_stake_is_cut_to_a_bankroll_that_an_earlier_replay_shrank(tmp_path):
    offer_table = list_offers(timeline_of(match_file(tmp_path, *ROWS)), np.arange(3))
    strategy = strategy_of(plug_in(tmp_path, "@staking\ndef mine(offer, bankroll):\n    return 10"))
    assert played_by(offer_table, strategy, bankroll=4).stake[0] == 2


STAKE = (
    "@staking\ndef mine(offer, bankroll):\n    if offer.odds == 2.4:\n        {}\n    return 1.0"
)
RULE = "@rule\ndef mine(offer) -> bool:\n    if offer.odds == 2.4:\n        {}\n    return True"
CLASS = "@rule\nclass mine:\n    def choose(self, offers, bankroll):\n        {}"


@pytest.mark.parametrize(
    ("template", "line", "words"),
    [
        (STAKE, "return -5.0", "stake of -5, which is no amount.* on C v D on 2024-03-10"),
        (STAKE, "return 2 * bankroll", r"risk 2,000.00, more than .*\(1,000.00\), on C v D"),
        (STAKE, "return float(np.array(np.nan, object))", "stake of nan.* on C v D"),
        (STAKE, "return None", "stake of None.* on C v D"),
        (RULE, "return 1 / (offer.odds - 2.4) > 0", "C v D.*ZeroDivisionError"),
        (RULE, "offer.odds = 9.0", "C v D.*AttributeError"),
        (RULE, "return offer.home_goals > 0", "C v D.*unknown field of an offer 'home_goals'"),
        (RULE, "return offer.home == 'C'", "C v D.*offer.home reaches only a rule that is a class"),
        (CLASS, "return offers[99]", "A v B.*IndexError"),
        (CLASS, "return {offers[-1]: -1}", "stake of -1.* on C v D"),
        (CLASS, "return [offers[0]._replace(odds=9)]", "offers that it has just been given"),
    ],
)
def test_a_fault_names_the_plug_in_the_match_and_the_line(tmp_path, template, line, words):
    table = plug_in(tmp_path, template.format(line))
    with pytest.raises(InputError, match=rf"strategies\.s: mine.*{words}") as caught:
        run({"data": match_file(tmp_path, *ROWS), "strategies": {"s": table}})
    assert str(caught.value).endswith(f"mine.py, line 5: {line}")
