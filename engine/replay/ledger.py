"""The one ledger. Compiled and Python loops alike call its steps.

A moment is a time at which some result becomes known. Placing a bet books its stake and its profit
to the moment at which it is due, so settling costs one addition a moment, however many bets are
open, and `moments` gives totals for any period without a row per bet. No plug-in sees the ledger.
"""

from typing import Any, NamedTuple

import numpy as np

from overround.arrays import Floats, Ints, Records
from overround.compiled import step
from overround.markets.catalogue import AWAY, LAY
from overround.scenario.betting import Betting

# What the future holds for an offer: the return on one unit before commission, the moment at which
# it is due, and how many moments have passed when it is decided.
SETTLEMENT = np.dtype([("payoff", "f8"), ("due", "i4"), ("passed", "i4")], align=True)

# `risked` is what left the cash, which for a lay is its liability. `profit` is net of commission.
MOMENT = np.dtype([("staked", "f8"), ("profit", "f8"), ("risked", "f8")])

ACCOUNT = np.dtype(
    [
        ("bankroll", "f8"),  # cash, and open stakes at cost
        ("at_stake", "f8"),
        ("opening", "f8"),
        ("peak", "f8"),
        ("drawdown", "f8"),
        ("passed", "i8"),  # moments settled
        ("last_due", "i8"),
        ("oldest", "i8"),  # no bet before this one is open
        ("fault", "i8"),  # the bet whose stake was no amount of money, or -1
    ]
)


class Limits(NamedTuple):
    bankroll: float
    opening: float  # the same, unless this replay takes over from an earlier one
    min_stake: float
    max_stake: float
    rounding: float
    match_exposure: float
    exposure: float
    # Each cap is an amount, above, or a share of the bankroll, below. The other is infinite.
    stake_share: float
    match_share: float
    exposure_share: float
    loose: bool  # no cap or rounding applies


class Ledger(NamedTuple):
    account: Records  # one row
    moments: Records
    chosen: Ints  # the offer of each bet
    stakes: Floats  # 0 where a chosen offer was not bet
    fees: Floats  # each bet's part of the commission


def read_limits(betting: Betting, bankroll: float) -> Limits:
    dust = bankroll * 1e-12  # what rounding errors leave of a lost bankroll
    caps = betting.max_stake, betting.max_match_exposure, betting.max_exposure
    stake, match, total = (cap if isinstance(cap, float) else np.inf for cap in caps)
    shares = [float(cap[:-1]) / 100 if isinstance(cap, str) else np.inf for cap in caps]
    least = max(betting.min_stake, dust)
    amounts = bankroll, bankroll, least, stake, betting.rounding, match, total
    return Limits._make([*amounts, *shares, not (any(caps) or betting.rounding)])


def new_ledger(offers: int, moments: int) -> Ledger:
    bets = np.empty(offers, np.int64), np.empty(offers), np.zeros(offers)
    return Ledger(np.zeros(1, ACCOUNT), np.zeros(moments, MOMENT), *bets)


@step
def open_account(ledger: Ledger, limits: Limits) -> None:
    account = ledger.account[0]
    account.bankroll = account.peak = limits.bankroll
    account.opening = limits.opening
    account.at_stake = account.drawdown = 0.0
    account.passed = account.oldest = 0
    account.last_due = account.fault = -1
    for moment in ledger.moments:
        moment.staked = moment.profit = moment.risked = 0.0


@step
def settle_until(ledger: Ledger, passed: int) -> None:
    account = ledger.account[0]
    bankroll, at_stake = account.bankroll, account.at_stake
    peak, drawdown = account.peak, account.drawdown
    for index in range(account.passed, passed):
        moment = ledger.moments[index]
        bankroll += moment.profit
        at_stake -= moment.risked
        peak = max(peak, bankroll)
        if peak - bankroll > drawdown * peak:
            drawdown = (peak - bankroll) / peak
    # Rounding errors must not leave a debt, or a stake on nothing.
    account.bankroll = max(bankroll, 0.0)
    account.at_stake = at_stake if account.last_due >= passed else 0.0
    account.peak, account.drawdown, account.passed = peak, min(drawdown, 1.0), passed


@step
def cash(ledger: Ledger) -> float:
    account = ledger.account[0]
    return float(max(account.bankroll - account.at_stake, 0.0))


@step
def is_oversized(stake: float, risk: float, account: Any) -> bool:
    """A fixed stake may outgrow a shrunken bankroll, but none should pass all that it has held."""
    return bool(stake * risk > max(account["peak"], account["opening"]) * (1.0 + 1e-9))


@step
def place(
    ledger: Ledger, offers: Records, settlements: Records, start: int, stop: int, limits: Limits
) -> None:
    """Turn the stakes asked for from `start` to `stop`, all decided at one time, into bets."""
    account, chosen, stakes = ledger.account[0], ledger.chosen, ledger.stakes
    asked, charged = 0.0, False
    for bet in range(start, stop):
        if not 0.0 <= stakes[bet] < np.inf:
            account.fault = bet
            return
        offer = offers[chosen[bet]]
        asked += stakes[bet] * offer.risk
        charged |= offer.charged
    free = cash(ledger)
    if not limits.loose and free > 0:
        asked = _cap(ledger, offers, start, stop, limits)
        room = min(limits.exposure, limits.exposure_share * account.bankroll) - account.at_stake
        free = max(min(free, room), 0.0)
    share = free / asked if asked > free else 1.0
    at_stake, last_due = account.at_stake, account.last_due
    for bet in range(start, stop):
        stake = stakes[bet] * share
        if limits.rounding:
            stake = np.floor(stake / limits.rounding + 1e-9) * limits.rounding
        if stake < limits.min_stake * (1.0 - 1e-12):
            stake = 0.0
        stakes[bet] = stake
        settlement, risked = settlements[chosen[bet]], stake * offers[chosen[bet]].risk
        moment = ledger.moments[settlement.due]
        moment.staked += stake
        moment.risked += risked
        moment.profit += stake * settlement.payoff
        at_stake += risked
        last_due = max(last_due, settlement.due)
    account.at_stake, account.last_due = at_stake, last_due
    if charged:
        _charge(ledger, offers, settlements, start, stop)


@step
def _end_of_match(ledger: Ledger, offers: Records, first: int, stop: int) -> int:
    """A match's bets are all decided at one time, and lie together."""
    end = first + 1
    while end < stop and offers[ledger.chosen[end]].match == offers[ledger.chosen[first]].match:
        end += 1
    return end


@step
def _cap(ledger: Ledger, offers: Records, start: int, stop: int, limits: Limits) -> float:
    """Hold each stake, and then each match, to its limit. Gives what they would risk in all."""
    stakes, bankroll, asked = ledger.stakes, ledger.account[0].bankroll, 0.0
    most = min(limits.max_stake, limits.stake_share * bankroll)
    room = min(limits.match_exposure, limits.match_share * bankroll)
    while start < stop:
        end, risked = _end_of_match(ledger, offers, start, stop), 0.0
        for bet in range(start, end):
            stakes[bet] = min(stakes[bet], most)
            risked += stakes[bet] * offers[ledger.chosen[bet]].risk
        for bet in range(start, end if risked > room else start):
            stakes[bet] *= room / risked
        asked, start = asked + min(risked, room), end
    return asked


@step
def _pool(offer: Any) -> tuple[int, int, float]:
    """A market, as an exchange counts them: each line is one."""
    return offer.bookmaker, offer.market, -offer.line if offer.selection == AWAY else offer.line


@step
def _charge(ledger: Ledger, offers: Records, settlements: Records, start: int, stop: int) -> None:
    """Take commission on each market's net winnings, and share it among the bets that won."""
    chosen, stakes = ledger.chosen, ledger.stakes
    while start < stop:
        end = _end_of_match(ledger, offers, start, stop)
        for bet in range(start, end):
            offer, settlement, net, won = offers[chosen[bet]], settlements[chosen[bet]], 0.0, 0.0
            for other in range(start, end if settlement.payoff > 0 else start):
                if _pool(offers[chosen[other]]) == _pool(offer):
                    profit = stakes[other] * settlements[chosen[other]].payoff
                    net, won = net + profit, won + max(profit, 0.0)
            rate = 1.0 - offer.gain / (1.0 if offer.side == LAY else offer.odds - 1.0)
            ledger.fees[bet] = (
                rate * net * stakes[bet] * settlement.payoff / won if net > 0 else 0.0
            )
            ledger.moments[settlement.due].profit -= ledger.fees[bet]
        start = end
