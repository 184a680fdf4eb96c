"""Runs some strategies' orders through the loop from one bankroll, compiled as far as they can be.

Compiled code cannot say where it failed. So when a user's plan fails there, the same loop runs
again as Python, which names the match and the line.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from overround.arrays import Floats, Ints, Records
from overround.compiled import rebind
from overround.environment import Note
from overround.errors import InputError
from overround.replay import loop
from overround.replay.compile import Compiled, compile_loop, compile_size
from overround.replay.interpret import interpret_size
from overround.replay.ledger import PASSED_BY, SIZED, Ledger, commissions, new_ledger, read_terms
from overround.replay.memory import Bettor
from overround.replay.offer_table import OfferTable, merge_tables
from overround.replay.orders import Orders, compiles, forgiving
from overround.replay.strategy import Strategy
from overround.scenario.betting import Betting


class Played(NamedTuple):
    table: OfferTable
    # By bet:
    offer: Ints
    strategy: Ints
    stake: Floats
    profit: Floats  # net of `fee`
    fee: Floats
    due: Records  # by settlement time
    final_bankroll: float
    max_drawdown: float
    asked: float  # on the matches that have a result
    unfunded: int  # orders that got no stake


def play(
    parts: Sequence[Orders], bankroll: float, note: Note | None = None, in_turn: bool = False
) -> Played:
    """Parts that take over from each other `in_turn` count each other's bets as their own."""
    if len(parts) == 1:
        table, offer, owner = parts[0].table, parts[0].offer, None
    else:
        table, owner = merge_tables([part.table.take(part.offer) for part in parts])
        offer = np.arange(len(owner))
    terms = [terms_of(part.strategy, part.table.betting) for part in parts]
    again = any(part.table.betting.decides_again for part in parts)
    ledger = ledger_for(table, len(offer), bankroll, terms, again)._replace(offer=offer)
    ledger.funds["usual"] = parts[0].strategy.bankroll
    if owner is not None:
        ledger.strategy[:], ledger.terms["holder"] = owner, 0 if in_turn else range(len(parts))
    for number, part in enumerate(parts):
        if part.stakes is not None:
            ledger.asked[ledger.strategy == number] = part.stakes
    _run(table, parts, ledger, note)
    if (order := ledger.funds[0]["fault"]) >= 0:
        name = parts[ledger.strategy[order]].strategy.staking.name
        match = table.describe(int(table.offers["match"][offer[order]]))
        raise InputError(f"{name} asked for {ledger.asked[order]} on {match}.")
    return _read(table, ledger)


def terms_of(strategy: Strategy, betting: Betting) -> Records:
    """Recorded bets were struck, so no limit applies to them."""
    if strategy.is_recorded:
        return read_terms(Betting(), strategy.bankroll, rebet=True, tops_up=False)
    return read_terms(betting, strategy.bankroll, strategy.rebet, strategy.staking.tops_up)


def ledger_for(
    table: OfferTable, orders: int, bankroll: float, terms: Sequence[Records], again: bool
) -> Ledger:
    times, matches = len(table.settlement_times), table.matches.height
    return new_ledger(bankroll, orders, times, table.accounts, terms, matches, again)


def _run(table: OfferTable, parts: Sequence[Orders], ledger: Ledger, note: Note | None) -> None:
    strategies = [part.strategy for part in parts]
    arrays = table.offers, table.settlements, len(ledger.offer)
    plans = [(each.staking, each.staking_settings) for each in strategies]
    given = [part.stakes is not None for part in parts]
    classes = [each.rule.remembers and not each.is_recorded for each in strategies]
    if not any(classes) and all(compiles(*plan, note) for plan in plans):
        with forgiving(*(plan for plan, _ in plans)):
            sizers = [compile_size(*plan) for plan in plans]
            distinct = list(dict.fromkeys(each.function for each in sizers))
            numbers = [distinct.index(each.function) for each in sizers]
            ledger.terms["plan"] = np.where(given, SIZED, numbers)
            compile_loop(*distinct)(*arrays, _settings(sizers), ledger)
            if ledger.funds[0]["fault"] < 0:
                return
    sizers = [
        compile_size(*plan) if plan[0].is_built_in else interpret_size(*plan, table, ledger)
        for plan in plans
    ]
    steps = [
        Bettor(table, each, sizer.function, ledger) if is_class else sizer.function
        for each, sizer, is_class in zip(strategies, sizers, classes, strict=True)
    ]

    def size(offers: Records, settlements: Records, start: int, stop: int, *rest: Any) -> None:
        for number in set(ledger.plan[start:stop].tolist()) - {PASSED_BY, SIZED}:
            steps[number](offers, settlements, start, stop, *rest[:-1], number)

    ledger.terms["plan"] = np.where(given, SIZED, range(len(steps)))
    rebind(loop.run_orders, size=size)(*arrays, _settings(sizers), ledger)
    for each in steps:
        if isinstance(each, Bettor) and ledger.funds[0]["fault"] < 0:
            each.hear_results()


def _settings(sizers: Sequence[Compiled]) -> Floats:
    """A row for each strategy of its plan's numbers."""
    rows = np.zeros((len(sizers), max(len(each.settings) for each in sizers)))
    for row, each in zip(rows, sizers, strict=True):
        row[: len(each.settings)] = each.settings
    return rows


def _read(table: OfferTable, ledger: Ledger) -> Played:
    placed, funds = np.flatnonzero(ledger.stake > 0), ledger.funds[0]
    offer, stake = ledger.offer[placed], ledger.stake[placed]
    fee = commissions(ledger, table.offers, table.settlements, placed)
    asked = ledger.asked
    if not table.played.all():
        asked = asked[table.played[table.offers["match"][ledger.offer]]]
    return Played(
        table,
        offer,
        ledger.strategy[placed],
        stake,
        stake * table.settlements["payoff"][offer] - fee,
        fee,
        ledger.due,
        final_bankroll=float(funds["bankroll"]),
        max_drawdown=float(funds["drawdown"]),
        asked=float(asked.sum()),
        unfunded=int(np.count_nonzero(ledger.plan != PASSED_BY)) - len(placed),
    )
