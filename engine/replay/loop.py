"""The event loop.

First the rule chooses among all the offers; it has no memory, so it needs no ledger. Then, for each
time at which something was chosen: results known by then settle, the staking plan sizes the whole
slate from one bankroll, and the ledger places the bets.

These functions are templates. `compile` copies them with a plug-in in place of `judge` or `plan`,
so that it is inlined, and one definition serves a single run and a million-variant sweep.
`interpret` runs the same source as Python, so fields are read by subscript, which both understand.
"""

import math
from typing import Any

import numpy as np

from overround.arrays import Floats, Ints, Records
from overround.replay.contract import Slate
from overround.replay.ledger import (
    Ledger,
    Limits,
    cash,
    is_oversized,
    open_account,
    place,
    settle_until,
)

judge: Any = None  # (offer, settings) to a verdict or a score
plan: Any = None  # (offer, bankroll, settings) to a stake, or (slate, settings) to stakes
size: Any = None  # `size_each` or `size_together`
SCORES = False
MARKETS = SIDES = 0  # a bit for each that the rule is shown, or 0 for all
STRICT = False  # whether an oversized stake is a fault, or is just cut


def choose(
    offers: Records, settings: Floats, min_odds: float, max_odds: float, chosen: Ints
) -> int:
    """Fill `chosen`, and count it. The odds filter comes last, so it promotes no second choice."""
    count, pick, best = 0, -1, -np.inf
    for index in range(len(offers)):
        offer = offers[index]
        if (
            (not MARKETS or MARKETS >> offer["market"] & 1)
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


def play(
    offers: Records,
    settlements: Records,
    count: int,
    settings: Floats,
    limits: Limits,
    ledger: Ledger,
) -> None:
    """Stake and settle the first `count` offers of `ledger.chosen`."""
    open_account(ledger, limits)
    account, chosen = ledger.account[0], ledger.chosen
    start: Any = np.int64(0)  # a literal 0 would have every step compiled twice
    while start < count and account["fault"] < 0:
        stop, time = start + 1, offers[chosen[start]]["time"]
        while stop < count and offers[chosen[stop]]["time"] == time:
            stop += 1
        settle_until(ledger, settlements[chosen[start]]["passed"])
        size(offers, settlements, start, stop, settings, ledger)
        for bet in range(start, stop if STRICT else start):
            if is_oversized(ledger.stakes[bet], offers[chosen[bet]]["risk"], account):
                account["fault"] = bet
        place(ledger, offers, settlements, start, stop, limits)
        start = stop
    settle_until(ledger, len(ledger.moments))


def size_each(
    offers: Records, settlements: Records, start: int, stop: int, settings: Floats, ledger: Ledger
) -> None:
    bankroll = ledger.account[0]["bankroll"]
    for bet in range(start, stop):
        ledger.stakes[bet] = plan(offers[ledger.chosen[bet]], bankroll, settings)


def size_together(
    offers: Records, settlements: Records, start: int, stop: int, settings: Floats, ledger: Ledger
) -> None:
    account, chosen = ledger.account[0], ledger.chosen
    oldest, passed = account["oldest"], account["passed"]
    while oldest < start and settlements[chosen[oldest]]["due"] < passed:
        oldest += 1
    account["oldest"] = oldest
    # The open bets, then the slate.
    shown, held, count = np.empty(stop - oldest, offers.dtype), np.empty(start - oldest), 0
    for bet in range(oldest, start):
        if ledger.stakes[bet] > 0 and settlements[chosen[bet]]["due"] >= passed:
            shown[count], held[count] = offers[chosen[bet]], ledger.stakes[bet]
            count += 1
    for bet in range(start, stop):
        shown[count + bet - start] = offers[chosen[bet]]
    new = shown[count : count + stop - start]
    stakes = plan(
        Slate(new, account["bankroll"], cash(ledger), shown[:count], held[:count]), settings
    )
    for bet in range(start, stop):
        ledger.stakes[bet] = stakes[bet - start] if len(stakes) == stop - start else np.nan
