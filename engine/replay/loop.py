"""The event loop.

First the rule chooses among all the offers; it has no memory, so it needs no ledger. Then, for each
time at which something was chosen: results known by then settle, the staking plan sizes the whole
slate from one bankroll, and the ledger places the bets.

These functions are templates. `compile` copies them with a plug-in in place of `judge` or `plan`,
so that it is inlined, and one definition serves a single run and a million-variant sweep.
"""

from typing import Any

import numpy as np

from overround.arrays import Floats, Ints, Records
from overround.replay.contract import Slate
from overround.replay.ledger import Ledger, Limits, cash, open_account, place, settle_until

judge: Any = None  # (offer, settings) to a verdict or a score
plan: Any = None  # (offer, bankroll, settings) to a stake, or (slate, settings) to stakes
size: Any = None  # `size_each` or `size_together`
SCORES = False


def choose(
    offers: Records, settings: Floats, min_odds: float, max_odds: float, chosen: Ints
) -> int:
    """Fill `chosen`, and count it. The odds filter comes last, so it promotes no second choice."""
    count, pick, best = 0, -1, -np.inf
    for index in range(len(offers)):
        offer = offers[index]
        if not (offer.modelled and np.isnan(offer.edge)):
            verdict = judge(offer, settings)
            if SCORES:
                if verdict > best:
                    pick, best = index, verdict
            elif verdict:
                pick = index
        if offer.last or not SCORES:
            if pick >= 0 and min_odds <= offers[pick].odds <= max_odds:
                chosen[count] = pick
                count += 1
            pick, best = -1, -np.inf
    return count


def play(
    offers: Records, fates: Records, count: int, settings: Floats, limits: Limits, ledger: Ledger
) -> None:
    """Stake and settle the first `count` offers of `ledger.chosen`."""
    open_account(ledger, limits)
    chosen, start = ledger.chosen, 0
    while start < count and ledger.account[0].fault < 0:
        stop = start + 1
        while stop < count and offers[chosen[stop]].time == offers[chosen[start]].time:
            stop += 1
        settle_until(ledger, fates[chosen[start]].passed)
        size(offers, fates, start, stop, settings, ledger)
        place(ledger, fates, start, stop, limits)
        start = stop
    settle_until(ledger, len(ledger.moments))


def size_each(
    offers: Records, fates: Records, start: int, stop: int, settings: Floats, ledger: Ledger
) -> None:
    bankroll = ledger.account[0].bankroll
    for bet in range(start, stop):
        ledger.stakes[bet] = plan(offers[ledger.chosen[bet]], bankroll, settings)


def size_together(
    offers: Records, fates: Records, start: int, stop: int, settings: Floats, ledger: Ledger
) -> None:
    account, chosen = ledger.account[0], ledger.chosen
    while account.oldest < start and fates[chosen[account.oldest]].due < account.passed:
        account.oldest += 1
    bets, count = np.empty(start - account.oldest, np.int64), 0
    for bet in range(account.oldest, start):
        if ledger.stakes[bet] > 0 and fates[chosen[bet]].due >= account.passed:
            bets[count] = bet
            count += 1
    bets = bets[:count]
    open_bets = offers[chosen[bets]], ledger.stakes[bets]
    slate = Slate(offers[chosen[start:stop]], account.bankroll, cash(ledger), *open_bets)
    stakes = plan(slate, settings)
    for bet in range(start, stop):
        ledger.stakes[bet] = stakes[bet - start] if len(stakes) == stop - start else np.nan
