"""The event loop.

First a rule chooses among all the offers; it has no memory, so it needs no ledger. Those become
orders, each marked with its strategy. Then, for each slate of orders that are decided at one time:
the results known by then settle, the staking plans size the slate from one bankroll, and the
orders are filled.

These functions are templates. `compile` copies them with a plug-in in place of `judge` or `plan`,
so that it is inlined, and one definition serves a single run and a million-variant sweep.
`interpret` runs the same source as Python, so fields are read by subscript, which both understand.
"""

import math
from typing import Any

import numpy as np

from overround.arrays import Floats, Ints, Records
from overround.replay.fills import fill
from overround.replay.ledger import (
    SIZED,
    Ledger,
    cash,
    is_oversized,
    list_open_bets,
    next_slate,
    open_ledger,
    settle_until,
)
from overround.replay.offer import Slate
from overround.replay.routing import Routing, hide_fallbacks, review_accounts

judge: Any = None  # (offer, settings) to a verdict or a score
plan: Any = None  # (offer, bankroll, settings) to a stake, or (slate, settings) to stakes
size: Any = None  # one of the `size_` functions
size_rest: Any = None
SCORES = False
MARKETS = SIDES = 0  # a bit for each that the rule is shown, or 0 for all
MORE_MARKETS = 0  # and for the markets from code 64 on
STRICT = False  # whether an oversized stake is a fault, or is just cut


def choose(
    offers: Records, settings: Floats, min_odds: float, max_odds: float, chosen: Ints
) -> int:
    """Fill `chosen`, and count it. If the rule's choice is outside the odds, there is no bet."""
    count, pick, best = 0, -1, -np.inf
    for index in range(len(offers)):
        offer = offers[index]
        if (
            (
                not (MARKETS or MORE_MARKETS)
                or (MARKETS if offer["market"] < 64 else MORE_MARKETS) >> int(offer["market"] & 63)
                & 1
            )
            and (not SIDES or SIDES >> offer["side"] & 1)
            and not (offer["modelled"] and math.isnan(offer["edge"]))
        ):
            verdict = judge(offer, settings)
            if SCORES:
                if verdict > best:
                    pick, best = index, verdict
            elif verdict:
                pick = index
        if not SCORES or offer["last"]:
            if pick >= 0 and min_odds <= offers[pick]["odds"] <= max_odds:
                chosen[count] = pick
                count += 1
            pick, best = -1, -np.inf
    return count


def run_orders(
    offers: Records,
    settlements: Records,
    count: int,
    settings: Floats,
    ledger: Ledger,
    routing: Routing | None,
) -> None:
    """Size, fill and settle the ledger's first `count` orders. `settings` has a row a strategy."""
    open_ledger(ledger)
    zero: Any = np.int64(0)  # a literal 0 would have every step compiled twice
    stop = zero
    while ledger.funds[0]["fault"] < 0:
        start, stop = next_slate(ledger, offers, settlements, stop, count)
        if start == stop:
            break
        if routing is not None:
            review_accounts(ledger, routing)
            hide_fallbacks(ledger, routing, start, stop)
        size(offers, settlements, start, stop, settings, ledger, zero)
        fill(ledger, routing, offers, settlements, start, stop)
    settle_until(ledger, len(ledger.due))
    if routing is not None:
        review_accounts(ledger, routing)


# Each of these sets the stakes asked for in those of a slate's orders whose plan is `number`.


def size_each(
    offers: Records,
    settlements: Records,
    start: int,
    stop: int,
    settings: Floats,
    ledger: Ledger,
    number: int,
) -> None:
    funds = ledger.funds[0]
    bankroll = funds["bankroll"]
    for order in range(start, stop):
        if ledger.plan[order] == number:
            offer = offers[ledger.offer[order]]
            ledger.asked[order] = plan(offer, bankroll, settings[ledger.strategy[order]])
            if STRICT and is_oversized(ledger.asked[order], offer["risk"], funds):
                funds["fault"] = order


def size_together(
    offers: Records,
    settlements: Records,
    start: int,
    stop: int,
    settings: Floats,
    ledger: Ledger,
    number: int,
) -> None:
    funds, orders = ledger.funds[0], np.empty(stop - start, np.int64)
    for first in range(start, stop):
        if ledger.plan[first] != number:
            continue
        strategy, count = ledger.strategy[first], 0
        for order in range(first, stop):
            group = ledger.terms[ledger.strategy[order]]["group"]
            if ledger.plan[order] == number and group == ledger.terms[strategy]["group"]:
                orders[count], ledger.plan[order] = order, SIZED
                count += 1
        held = list_open_bets(ledger, settlements, start)
        shown, held_stakes = np.empty(held + count, offers.dtype), np.empty(held)
        for place in range(held + count):
            order = ledger.open[place] if place < held else orders[place - held]
            shown[place] = offers[ledger.offer[order]]
            if place < held:  # as the plan counts them, before a portfolio's weight
                own, sizing = ledger.terms[ledger.strategy[order]], ledger.terms[strategy]
                weight = own["weight"] if own["group"] == sizing["group"] else sizing["weight"]
                held_stakes[place] = ledger.stake[order] / weight
        slate = Slate(shown[held:], funds["bankroll"], cash(ledger), shown[:held], held_stakes)
        stakes = plan(slate, settings[strategy])
        for place in range(count):
            order, risk = orders[place], offers[ledger.offer[orders[place]]]["risk"]
            ledger.asked[order] = stakes[place] if len(stakes) == count else np.nan
            if STRICT and is_oversized(ledger.asked[order], risk, funds):
                funds["fault"] = order


def size_in_turn(
    offers: Records,
    settlements: Records,
    start: int,
    stop: int,
    settings: Floats,
    ledger: Ledger,
    number: int,
) -> None:
    """One plan, and then those after it."""
    size(offers, settlements, start, stop, settings, ledger, number)
    size_rest(offers, settlements, start, stop, settings, ledger, number + 1)
