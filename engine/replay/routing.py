"""Shares each order out among the accounts, and keeps each account's balance and standing.

A bookmaker knows only the bets that have settled. All strategies and decisions share a limit or a
size, until the price or its size changes.
"""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from overround.arrays import Floats, Records
from overround.compiled import step
from overround.replay.holdings import risked_on, staked_on
from overround.replay.ledger import PASSED_BY, Ledger
from overround.replay.offer_table import OfferTable

# Why part of an order was not filled, at the last price that it tried.
SHORTFALLS = ("price", "limit", "size", "balance", "closed")
_PRICE, _LIMIT, _SIZE, _BALANCE, _CLOSED = range(len(SHORTFALLS))
# An account's totals, or what a settlement time adds to them. `closing` is over `closed` stakes.
_TOTALS = np.dtype([(name, "f8") for name in ("profit", "risked", "bets", "closed", "closing")])
_STANDING = np.dtype([("share", "f8"), ("restricted", "i8")])
_SHORTFALL = np.dtype([("amount", "f8"), ("reason", "i8")])
_QUOTE = ("match", "bookmaker", "market", "selection", "side", "line", "odds", "size", "at_close")


class Routing(NamedTuple):
    routes: Records  # by offer
    scale: float  # how many times larger all the money is than the ledger counts it
    quote: np.ndarray  # by offer, a number that it shares with those for the same money
    used: Floats  # by that number
    totals: Records  # by account. Its `risked` is what is open.
    standing: Records  # the share of its limits that is left, and the settlement time of the cut
    due: Records  # by settlement time and account
    passed: Records  # one number: the settlement times that the accounts have seen
    shortfalls: Records  # by offer


def new_routing(table: OfferTable, scale: float, again: bool) -> Routing | None:
    if table.routes is None:
        return None
    accounts, offers = len(table.accounts), len(table.offers)
    quotes = table.routes["quote"].clip(0).astype(np.uint32)
    if again:  # a later quote may be the same money
        hashes = pl.DataFrame({name: table.offers[name] for name in _QUOTE}).hash_rows()
        quotes = hashes.rank("min").to_numpy(writable=True)
    return Routing(
        table.routes,
        float(scale),
        quotes,
        np.zeros(int(quotes.max(initial=0)) + 1),
        np.zeros(accounts, _TOTALS),
        np.array([(1.0, -1)] * accounts, _STANDING),
        np.zeros((len(table.settlement_times), accounts), _TOTALS),
        np.zeros(1, np.int64),
        np.zeros(offers, _SHORTFALL),
    )


@step
def review_accounts(ledger: Ledger, routing: Routing) -> None:
    """Settle each account as far as the ledger has, and restrict those that have earned it."""
    for time in range(routing.passed[0], ledger.funds[0].passed):
        for number in range(len(routing.totals)):
            totals, due = routing.totals[number], routing.due[time, number]
            totals.profit += due.profit
            totals.risked -= due.risked
            totals.bets += due.bets
            totals.closed += due.closed
            totals.closing += due.closing
            account, standing = ledger.accounts[number], routing.standing[number]
            if standing.restricted < 0 and totals.bets >= account.after_bets:
                sharp = totals.closed > 0 and totals.closing > account.clv_above * totals.closed
                if sharp or totals.profit * routing.scale > account.profit_above:
                    standing.share, standing.restricted = account.cut_to, time
    routing.passed[0] = ledger.funds[0].passed


@step
def hide_fallbacks(ledger: Ledger, routing: Routing, start: int, stop: int) -> None:
    """No plan sizes a fall-back: it takes what is left of its order."""
    for order in range(start, stop):
        if routing.routes[ledger.offer[order]].falls_back:
            ledger.plan[order], ledger.asked[order] = PASSED_BY, 0.0


@step
def route(ledger: Ledger, routing: Routing, offers: Records, start: int, stop: int) -> float:
    """Set each order's stake, and its fall-backs', to what is on offer. Gives what they risk."""
    terms, wanted, first = ledger.terms[ledger.strategy[start]], 0.0, start
    most = min(terms.max_stake, terms.stake_share * ledger.funds[0].bankroll)
    exposure = min(terms.match_exposure, terms.match_share * ledger.funds[0].bankroll)
    for order in range(start, start if ledger.funds[0].decides_again else stop):
        routing.used[routing.quote[ledger.offer[order]]] = 0.0  # other data may number alike
    while first < stop:
        end = first + 1
        while end < stop and routing.routes[ledger.offer[end]].falls_back:
            end += 1
        if ledger.asked[first] > 0:
            head = offers[ledger.offer[first]]
            room = max(exposure - risked_on(ledger.holdings, head.match), 0.0) / head.risk
            _share_out(ledger, routing, offers, first, end, min(ledger.asked[first], most, room))
        first = end
    for order in range(start, stop):  # the cash may yet cut them, so `commit` counts them afresh
        offer = offers[ledger.offer[order]]
        wanted += ledger.stake[order] * offer.risk
        _reserve(routing, ledger.offer[order], offer, -ledger.stake[order])
    return wanted


@step
def _share_out(
    ledger: Ledger, routing: Routing, offers: Records, first: int, end: int, asked: float
) -> None:
    head, terms = offers[ledger.offer[first]], ledger.terms[ledger.strategy[first]]
    whole, held, filled, reason = ledger.asked[first], 0.0, 0.0, _PRICE
    if terms.tops_up and ledger.funds[0].decides_again:
        held = staked_on(ledger.holdings, head, terms.holder)
    for order in range(first, end):
        offer, own = offers[ledger.offer[order]], routing.routes[ledger.offer[order]]
        target, stake = asked, 0.0
        if terms.follows_kelly and 0 <= offer.kelly < head.kelly:
            target = min(asked, (whole + held) * offer.kelly / head.kelly - held)
        if target - filled > 1e-12 * asked and not np.isnan(own.limit):
            room, reason = _room(ledger, routing, ledger.offer[order], offer)
            reason = reason if room < target - filled else _PRICE
            if terms.rounding:
                room = np.floor(room / terms.rounding + 1e-9) * terms.rounding
            stake = min(target - filled, room)
            stake = stake if stake >= terms.min_stake * (1.0 - 1e-12) else 0.0
        ledger.stake[order], filled = stake, filled + stake
        _reserve(routing, ledger.offer[order], offer, stake)
    if asked - filled > 1e-12 * asked:
        shortfall = routing.shortfalls[ledger.offer[first]]
        shortfall.amount, shortfall.reason = asked - filled, reason


@step
def _room(ledger: Ledger, routing: Routing, index: int, offer: Any) -> tuple[float, int]:
    """The most that can be staked at this price, and what sets it."""
    own = routing.routes[index]
    if own.quote < 0:  # a recorded bet was struck, whatever we make of the account
        return np.inf, _PRICE
    share = routing.standing[offer.bookmaker].share
    if not share:
        return 0.0, _CLOSED
    taken = routing.used[routing.quote[index]]
    limit, size = own.limit * share / routing.scale - taken, own.size / routing.scale - taken
    room = min(limit, size, _cash(ledger, routing, offer.bookmaker) / offer.risk)
    return max(room, 0.0), _LIMIT if room == limit else _SIZE if room == size else _BALANCE


@step
def _cash(ledger: Ledger, routing: Routing, bookmaker: int) -> float:
    """Accounts with no balance share what is not kept at the others."""
    balance, totals = ledger.accounts[bookmaker].balance, routing.totals[bookmaker]
    if balance < np.inf:
        return float(balance + totals.profit - totals.risked)
    shared, kept = 0.0, 0.0
    for number in range(len(routing.totals)):
        if ledger.accounts[number].balance < np.inf:
            kept += ledger.accounts[number].balance
        else:
            shared += routing.totals[number].profit - routing.totals[number].risked
    return float(ledger.funds[0].start - kept + shared) if kept else np.inf


@step
def _reserve(routing: Routing, index: int, offer: Any, stake: float) -> None:
    routing.totals[offer.bookmaker].risked += stake * offer.risk
    if routing.routes[index].quote >= 0:
        routing.used[routing.quote[index]] += stake


@step
def commit(
    routing: Routing, index: int, offer: Any, settlement: Any, stake: float, profit: float
) -> None:
    """Enter a bet on the offer at `index` in its account. `profit` is what it adds, net."""
    own, due = routing.routes[index], routing.due[settlement.due, offer.bookmaker]
    _reserve(routing, index, offer, stake)
    due.risked += stake * offer.risk
    due.profit += profit
    if own.has_result:
        due.bets += 1.0
        if not np.isnan(own.closing_edge):
            due.closed += stake
            due.closing += stake * own.closing_edge
