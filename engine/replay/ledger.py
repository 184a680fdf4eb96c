"""The one ledger: a bankroll, the orders, and what is due. No plug-in sees it.

Filling an order books its profit to the time at which its result is known. So settling costs one
addition for each such time, however many bets are open, and `due` gives the profit of any period
without a row for each bet.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from overround.arrays import Floats, Ints, Records
from overround.compiled import kernel, step
from overround.replay.accounts import ACCOUNT
from overround.replay.holdings import Holdings, clear, commission_on, has_bet, new_holdings
from overround.scenario.betting import Betting

# What the future holds for an offer: the return on one unit before commission, the settlement
# time at which it is due, and how many of those times have passed when it is decided.
SETTLEMENT = np.dtype([("payoff", "f8"), ("due", "i4"), ("passed", "i4")], align=True)
# `risked` is what left the cash, which for a lay is its liability. `profit` is net of commission.
DUE = np.dtype([("profit", "f8"), ("risked", "f8")])
FUNDS = np.dtype(
    [
        ("start", "f8"),
        ("usual", "f8"),  # the scenario's own bankroll, which `start` may overrule
        ("bankroll", "f8"),  # cash, and open stakes at cost
        ("at_stake", "f8"),
        ("peak", "f8"),
        ("drawdown", "f8"),
        ("passed", "i8"),  # settlement times
        ("last_due", "i8"),
        ("listed", "i8"),  # the orders that `list_open_bets` has been through
        ("open", "i8"),
        ("fault", "i8"),  # the order whose stake was no amount of money, or -1
        ("decides_again", "?"),
    ],
    align=True,
)
# How one strategy's orders are treated. A cap is an amount or a share of the bankroll, and the
# other of the two is infinite.
TERMS = np.dtype(
    [
        *((name, "f8") for name in ("weight", "min_stake", "rounding")),
        *((name, "f8") for name in ("max_stake", "match_exposure", "exposure")),
        *((name, "f8") for name in ("stake_share", "match_share", "exposure_share")),
        ("capped", "?"),
        ("rebet", "?"),
        ("tops_up", "?"),
        ("follows_kelly", "?"),  # at a worse price its stake shrinks as the Kelly stake does
        ("plan", "i2"),  # which of the loop's plans sizes them
        ("holder", "i2"),  # whose holdings they count as
        ("group", "i2"),  # a plan for a whole slate sizes each group's orders together
    ],
    align=True,
)
# In place of a plan: an order that is not to be placed, and one whose stake is already set.
PASSED_BY, SIZED = -1, -2


class Ledger(NamedTuple):
    funds: Records  # one row
    due: Records  # by settlement time
    accounts: Records  # by bookmaker
    terms: Records  # by strategy
    holdings: Holdings | None
    # By order:
    offer: Ints
    strategy: Ints
    plan: Ints
    asked: Floats
    stake: Floats  # what was filled
    open: Ints  # room for the open bets


def read_terms(betting: Betting, bankroll: float) -> Records:
    dust = bankroll * 1e-12  # what rounding errors leave of a lost bankroll
    caps = betting.max_stake, betting.max_match_exposure, betting.max_exposure
    amounts = [cap if isinstance(cap, float) else np.inf for cap in caps]
    shares = [float(cap[:-1]) / 100 if isinstance(cap, str) else np.inf for cap in caps]
    least = max(betting.min_stake, dust)
    row = 1.0, least, betting.rounding, *amounts, *shares, any(caps), False, False, False, 0, 0, 0
    return np.array([row], TERMS)


def new_ledger(
    bankroll: float,
    orders: int,
    settlement_times: int,
    accounts: Records,
    terms: Sequence[Records],
    matches: int = 0,
    decides_again: bool = False,
) -> Ledger:
    """Room for so many orders. Until they are written, all are the first strategy's."""
    funds = np.zeros(1, FUNDS)
    funds["start"], funds["usual"], funds["decides_again"] = bankroll, bankroll, decides_again
    holds = decides_again or bool(accounts["commission"].any())
    return Ledger(
        funds,
        np.zeros(settlement_times, DUE),
        accounts,
        np.concatenate([np.empty(0, TERMS), *terms], dtype=TERMS),
        new_holdings(orders, matches) if holds else None,
        offer=np.empty(orders, np.int64),
        strategy=np.zeros(orders, np.int16),
        plan=np.empty(orders, np.int16),
        asked=np.empty(orders),
        stake=np.empty(orders),
        open=np.empty(orders, np.int64),
    )


def final_funds(bankroll: float, profits: Floats) -> tuple[float, float]:
    """The last bankroll and the deepest drawdown, given the profit at each settlement time."""
    ledger = new_ledger(bankroll, 0, len(profits), np.zeros(0, ACCOUNT), [])
    open_ledger(ledger)
    ledger.due["profit"] = profits
    settle_until(ledger, len(profits))
    return float(ledger.funds[0]["bankroll"]), float(ledger.funds[0]["drawdown"])


@step
def open_ledger(ledger: Ledger) -> None:
    funds = ledger.funds[0]
    funds.bankroll = funds.peak = funds.start
    funds.at_stake = funds.drawdown = 0.0
    funds.passed = funds.listed = funds.open = 0
    funds.last_due = funds.fault = -1
    for due in ledger.due:
        due.profit = due.risked = 0.0
    clear(ledger.holdings)


@step
def settle_until(ledger: Ledger, passed: int) -> None:
    funds = ledger.funds[0]
    bankroll, at_stake = funds.bankroll, funds.at_stake
    peak, drawdown = funds.peak, funds.drawdown
    for index in range(funds.passed, passed):
        due = ledger.due[index]
        bankroll += due.profit
        at_stake -= due.risked
        peak = max(peak, bankroll)
        if peak - bankroll > drawdown * peak:
            drawdown = (peak - bankroll) / peak
    # Rounding errors must not leave a debt, or a stake on nothing.
    funds.bankroll = max(bankroll, 0.0)
    funds.at_stake = at_stake if funds.last_due >= passed else 0.0
    funds.peak, funds.drawdown, funds.passed = peak, min(drawdown, 1.0), passed


@step
def next_slate(
    ledger: Ledger, offers: Records, settlements: Records, start: int, count: int
) -> tuple[int, int]:
    """The next orders that are decided together, with the results known by then settled.

    An order on a market that its strategy has already bet on is passed by, unless it may `rebet`.
    """
    again = ledger.funds[0].decides_again
    while start < count:
        first, stop, wanted = offers[ledger.offer[start]], start, False
        while stop < count:
            offer, terms = offers[ledger.offer[stop]], ledger.terms[ledger.strategy[stop]]
            if offer.time != first.time or offer.at_close != first.at_close:
                break
            if again and not terms.rebet and has_bet(ledger.holdings, offer, terms.holder):
                ledger.plan[stop], ledger.asked[stop], ledger.stake[stop] = PASSED_BY, 0.0, 0.0
            else:
                ledger.plan[stop], wanted = terms.plan, True
            stop += 1
        if wanted:
            settle_until(ledger, settlements[ledger.offer[start]].passed + 0)  # as an int64
            return start, stop
        start = stop
    return count, count


@step
def cash(ledger: Ledger) -> float:
    funds = ledger.funds[0]
    return float(max(funds.bankroll - funds.at_stake, 0.0))


@step
def list_open_bets(ledger: Ledger, settlements: Records, start: int) -> int:
    """Write in `ledger.open` the bets before `start` that have not settled, and count them."""
    funds, count = ledger.funds[0], 0
    for order in range(funds.listed, start):
        if ledger.stake[order] > 0:
            ledger.open[funds.open] = order
            funds.open += 1
    for order in ledger.open[: funds.open]:
        if settlements[ledger.offer[order]].due >= funds.passed:
            ledger.open[count] = order
            count += 1
    funds.listed, funds.open = start, count
    return count


@step
def is_oversized(stake: float, risk: float, funds: Any) -> bool:
    """A fixed stake may outgrow a shrunken bankroll, but none should pass all that it has held."""
    return bool(stake * risk > max(funds["peak"], funds["usual"]) * (1.0 + 1e-9))


@kernel
def commissions(ledger: Ledger, offers: Records, settlements: Records, orders: Ints) -> Floats:
    """What each of these bets pays. It is final once its match has had its last decision."""
    fees = np.zeros(len(orders))
    for place in range(len(orders)):
        index = ledger.offer[orders[place]]
        offer, profit = offers[index], ledger.stake[orders[place]] * settlements[index].payoff
        fees[place] = commission_on(
            ledger.holdings, offer, ledger.accounts[offer.bookmaker], profit
        )
    return fees
