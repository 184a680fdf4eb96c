"""Fills one slate's orders: from the stakes that were asked for to the bets that are placed."""

from typing import Any

import numpy as np

from overround.arrays import Records
from overround.compiled import step
from overround.replay.holdings import hold, risked_on, staked_on
from overround.replay.ledger import Ledger, cash
from overround.replay.routing import Routing, commit, route


@step
def fill(
    ledger: Ledger,
    routing: Routing | None,
    offers: Records,
    settlements: Records,
    start: int,
    stop: int,
) -> None:
    """Cut the orders from `start` to `stop` to the limits and the cash, and book them."""
    funds, terms = ledger.funds[0], ledger.terms[ledger.strategy[start]]
    wanted = 0.0
    for order in range(start, stop):
        asked, offer = ledger.asked[order], offers[ledger.offer[order]]
        if not 0.0 <= asked < np.inf:
            funds.fault = order
            return
        own = ledger.terms[ledger.strategy[order]]
        asked *= own.weight
        if funds.decides_again and own.tops_up:
            held = staked_on(ledger.holdings, offer, own.holder)
            asked = asked - held if asked > held * (1.0 + 1e-9) else 0.0
        ledger.asked[order] = ledger.stake[order] = asked
        wanted += asked * offer.risk
    if routing is not None:
        wanted = route(ledger, routing, offers, start, stop)
    free = cash(ledger)
    if terms.capped and free > 0:
        wanted = _cap(ledger, offers, start, stop, terms)
        room = min(terms.exposure, terms.exposure_share * funds.bankroll) - funds.at_stake
        free = max(min(free, room), 0.0)
    share = free / wanted if wanted > free else 1.0
    _book(ledger, routing, offers, settlements, start, stop, share, terms)


@step
def _cap(ledger: Ledger, offers: Records, start: int, stop: int, terms: Any) -> float:
    """Hold each stake, and then each match, to its limit. Gives what they would risk in all."""
    stakes, bankroll, wanted = ledger.stake, ledger.funds[0].bankroll, 0.0
    most = min(terms.max_stake, terms.stake_share * bankroll)
    limit = min(terms.match_exposure, terms.match_share * bankroll)
    while start < stop:
        match, end, risked = offers[ledger.offer[start]].match, start, 0.0
        while end < stop and offers[ledger.offer[end]].match == match:
            stakes[end] = min(stakes[end], most)
            risked += stakes[end] * offers[ledger.offer[end]].risk
            end += 1
        room = max(limit - risked_on(ledger.holdings, match), 0.0)
        for order in range(start, end if risked > room else start):
            stakes[order] *= room / risked
        wanted, start = wanted + min(risked, room), end
    return wanted


@step
def _book(
    ledger: Ledger,
    routing: Routing | None,
    offers: Records,
    settlements: Records,
    start: int,
    stop: int,
    share: float,
    terms: Any,
) -> None:
    """Place `share` of each stake, rounded down."""
    funds = ledger.funds[0]
    at_stake, last_due = funds.at_stake, funds.last_due
    rounding, least = terms.rounding, terms.min_stake * (1.0 - 1e-12)
    for order in range(start, stop):
        stake = ledger.stake[order] * share
        if rounding:
            stake = np.floor(stake / rounding + 1e-9) * rounding
        stake = ledger.stake[order] = stake if stake >= least else 0.0
        offer, settlement = offers[ledger.offer[order]], settlements[ledger.offer[order]]
        due, risked = ledger.due[settlement.due], stake * offer.risk
        profit = stake * settlement.payoff
        if stake:
            account, own = ledger.accounts[offer.bookmaker], ledger.terms[ledger.strategy[order]]
            profit -= hold(ledger.holdings, offer, account, own.holder, stake, settlement.payoff)
        due.risked += risked
        due.profit += profit
        at_stake += risked
        last_due = max(last_due, settlement.due)
        if routing is not None:  # noqa: SIM102 (numba drops only a whole branch)
            if stake:
                commit(routing, ledger.offer[order], offer, settlement, stake, profit)
    funds.at_stake, funds.last_due = at_stake, last_due
