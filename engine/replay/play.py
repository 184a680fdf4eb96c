"""Runs some strategies' orders through the loop from one bankroll, compiled as far as they can be.

Compiled code cannot say where it failed. So when a user's plan fails there, the same loop runs
again as Python, which names the match and the line.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from overround.arrays import Flags, Floats, Ints, Records
from overround.compiled import rebind
from overround.environment import Note
from overround.errors import InputError
from overround.replay import fills, loop
from overround.replay.compile import Compiled, compile_loop, compile_size
from overround.replay.interpret import interpret_size
from overround.replay.ledger import PASSED_BY, SIZED, Ledger, commissions, new_ledger, read_terms
from overround.replay.memory import Bettor
from overround.replay.offer_table import OfferTable, merge_tables
from overround.replay.orders import Orders, compiles, forgiving
from overround.replay.routing import SHORTFALLS, Routing, new_routing
from overround.replay.shown import shown_offers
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
    shortfalls: dict[str, float]  # of what was asked, by why the accounts did not take it
    routing: Routing | None


def play(
    parts: Sequence[Orders],
    bankroll: float,
    note: Note | None = None,
    in_turn: bool = False,
    scale: float = 1.0,
    fill: Callable[..., None] | None = None,
) -> Played:
    """Parts that take over from each other `in_turn` count each other's bets as their own.

    With a `scale`, the accounts treat all money as that many times larger. With a stand-in for
    `fills.fill`, the loop runs as Python.
    """
    if len(parts) == 1:
        table, offer, owner = parts[0].table, parts[0].offer, None
    else:
        table, owner = merge_tables([(part.table, part.offer) for part in parts])
        offer = np.arange(len(owner))
    terms = [terms_of(part.strategy, part.table.betting) for part in parts]
    again = any(part.table.betting.decides_again for part in parts)
    again |= in_turn and any(part.stakes is not None for part in parts)  # a log bet before
    ledger = ledger_for(table, len(offer), bankroll, terms, again)._replace(offer=offer)
    for key in ("min_stake", "rounding"):
        ledger.terms[key] /= scale
    ledger.funds["usual"] = parts[0].strategy.bankroll
    if owner is not None:
        names = [part.strategy.name for part in parts]
        ledger.strategy[:] = owner
        ledger.terms["holder"] = (
            [names.index(each) for each in names] if in_turn else range(len(parts))
        )
        ledger.terms["group"] = [
            -1 if part.strategy.sized_jointly else at for at, part in enumerate(parts)
        ]
    routing = _run(table, parts, ledger, scale, note, fill)
    if (order := ledger.funds[0]["fault"]) >= 0:
        name = parts[ledger.strategy[order]].strategy.staking.name
        match = table.describe(int(table.offers["match"][offer[order]]))
        raise InputError(f"{name} asked for {ledger.asked[order]} on {match}.")
    return _read(table, ledger, routing)


def terms_of(strategy: Strategy, betting: Betting) -> Records:
    """Recorded bets were struck, so no limit applies to them."""
    terms = read_terms(Betting() if strategy.is_recorded else betting, strategy.bankroll)
    terms["weight"], terms["rebet"] = strategy.weight, strategy.rebet or strategy.is_recorded
    terms["tops_up"], terms["follows_kelly"] = (
        strategy.staking.tops_up,
        strategy.staking.follows_kelly,
    )
    return terms


def ledger_for(
    table: OfferTable, orders: int, bankroll: float, terms: Sequence[Records], again: bool
) -> Ledger:
    times, matches = len(table.settlement_times), table.matches.height
    return new_ledger(bankroll, orders, times, table.accounts, terms, matches, again)


def _run(
    table: OfferTable,
    parts: Sequence[Orders],
    ledger: Ledger,
    scale: float,
    note: Note | None,
    fill: Callable[..., None] | None,
) -> Routing | None:
    strategies = [part.strategy for part in parts]
    plans = [(each.staking, each.staking_settings) for each in strategies]

    def run(run_orders: Any, sizers: Sequence[Compiled], numbers: Sequence[int]) -> Routing | None:
        ledger.terms["plan"] = numbers
        for number, part in enumerate(parts):
            if part.stakes is not None:
                ledger.terms["plan"][number] = SIZED
                ledger.asked[ledger.strategy == number] = part.stakes
        routing = new_routing(table, scale, ledger.funds[0]["decides_again"])
        count = len(ledger.offer)
        offers = shown_offers(table, *(plan for plan, _ in plans))
        run_orders(offers, table.settlements, count, _settings(sizers), ledger, routing)
        return routing

    has_class = any(each.rule.remembers for each in strategies)
    if not has_class and fill is None and all(compiles(*plan, note) for plan in plans):
        with forgiving(*(plan for plan, _ in plans)):
            sizers = [compile_size(*plan) for plan in plans]
            distinct = list(dict.fromkeys(each.function for each in sizers))
            numbers = [distinct.index(each.function) for each in sizers]
            routing = run(compile_loop(*distinct), sizers, numbers)
            if ledger.funds[0]["fault"] < 0:
                return routing

    sizers = [
        compile_size(*plan) if plan[0].is_built_in else interpret_size(*plan, table, ledger)
        for plan in plans
    ]
    steps: list[Any] = [each.function for each in sizers]
    numbers = [plans.index(plan) for plan in plans]
    for at, strategy in enumerate(strategies):
        if strategy.rule.remembers:
            steps.append(Bettor(table, strategy, numbers[at], ledger))
            numbers[at] = len(steps) - 1

    def size(offers: Records, settlements: Records, start: int, stop: int, *rest: Any) -> None:
        """The classes choose first, and then the plans size."""
        for among in (range(len(sizers), len(steps)), range(len(sizers))):
            for number in sorted(set(ledger.plan[start:stop].tolist())) if among else ():
                if number in among:
                    steps[number](offers, settlements, start, stop, *rest[:-1], number)

    routing = run(rebind(loop.run_orders, size=size, fill=fill or fills.fill), sizers, numbers)
    if ledger.funds[0]["fault"] < 0:
        for bettor in steps[len(sizers) :]:
            bettor.hear_results()
    return routing


def _settings(sizers: Sequence[Compiled]) -> Floats:
    """A row for each strategy of its plan's numbers."""
    rows = np.zeros((len(sizers), max(len(each.settings) for each in sizers)))
    for row, each in zip(rows, sizers, strict=True):
        row[: len(each.settings)] = each.settings
    return rows


def _read(table: OfferTable, ledger: Ledger, routing: Routing | None) -> Played:
    filled, funds = ledger.stake, ledger.funds[0]
    placed, wanted = np.flatnonzero(filled > 0), ledger.plan != PASSED_BY
    offer, stake = ledger.offer[placed], ledger.stake[placed]
    fee = np.zeros(len(placed))
    if table.accounts["commission"].any():
        fee = commissions(ledger, table.offers, table.settlements, placed)
    if routing is not None and len(filled):  # each order's, with its fall-backs'
        firsts = np.flatnonzero(~routing.routes["falls_back"][ledger.offer])
        filled = np.zeros(len(filled))
        filled[firsts] = np.add.reduceat(ledger.stake, firsts)
    asked, final, shortfalls = ledger.asked, np.ones(len(filled), bool), {}
    if funds["decides_again"]:
        final = ~_asked_again(table, ledger)
        asked = np.where(final, asked, filled)
    if not table.has_result.all():
        settled = table.has_result[ledger.offer]
        asked, final = asked[settled], final & settled
    if routing is not None:
        own = routing.shortfalls.take(ledger.offer[final & (ledger.asked > 0)])
        amounts = np.bincount(own["reason"], own["amount"], len(SHORTFALLS))
        shortfalls = dict(zip(SHORTFALLS, amounts.tolist(), strict=True))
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
        unfunded=int(np.count_nonzero(wanted) - np.count_nonzero(filled)),
        shortfalls=shortfalls,
        routing=routing,
    )


def _asked_again(table: OfferTable, ledger: Ledger) -> Flags:
    """The orders whose unfilled part a later decision asks for again, so that it counts once."""
    orders, again = np.flatnonzero(ledger.asked > 0), np.zeros(len(ledger.asked), bool)
    terms, rows = ledger.terms.take(ledger.strategy[orders]), ledger.offer[orders]
    keys = {name: table.offers[name][rows] for name in ("match", "market", "selection", "side")}
    asks = pl.DataFrame({**keys, "holder": terms["holder"], "time": table.offers["time"][rows]})
    later = asks.select(pl.col("time") < pl.col("time").max().over(*keys, "holder")).to_series()
    again[orders] = later.to_numpy() & (terms["tops_up"] | ~terms["rebet"])
    return again
