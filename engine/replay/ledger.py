"""The one ledger. Compiled and Python loops alike call its steps.

A moment is a time at which some result becomes known. Placing a bet books its stake and its profit
to the moment at which it is due, so settling costs one addition a moment, however many bets are
open, and `moments` gives totals for any period without a row per bet. No plug-in sees the ledger.
"""

from typing import NamedTuple

import numpy as np

from overround.arrays import Floats, Ints, Records
from overround.compiled import step
from overround.scenario.betting import Betting

# What the future holds for an offer: the net return on one unit, the moment at which it is due,
# and how many moments have passed when it is decided.
FATE = np.dtype([("payoff", "f8"), ("due", "i4"), ("passed", "i4")], align=True)

MOMENT = np.dtype([("staked", "f8"), ("profit", "f8")])

ACCOUNT = np.dtype(
    [
        ("bankroll", "f8"),  # cash, and open stakes at cost
        ("at_stake", "f8"),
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
    min_stake: float
    max_stake: float
    rounding: float


class Ledger(NamedTuple):
    account: Records  # one row
    moments: Records
    chosen: Ints  # the offer of each bet
    stakes: Floats  # 0 where a chosen offer was not bet


def read_limits(betting: Betting) -> Limits:
    dust = betting.bankroll * 1e-12  # what rounding errors leave of a lost bankroll
    most = betting.max_stake or np.inf
    return Limits(betting.bankroll, max(betting.min_stake, dust), most, betting.rounding)


def new_ledger(offers: int, moments: int) -> Ledger:
    chosen = np.empty(offers, np.int64)
    return Ledger(np.zeros(1, ACCOUNT), np.zeros(moments, MOMENT), chosen, np.empty(offers))


@step
def open_account(ledger: Ledger, limits: Limits) -> None:
    account = ledger.account[0]
    account.bankroll = account.peak = limits.bankroll
    account.at_stake = account.drawdown = 0.0
    account.passed = account.oldest = 0
    account.last_due = account.fault = -1
    for moment in ledger.moments:
        moment.staked = moment.profit = 0.0


@step
def settle_until(ledger: Ledger, passed: int) -> None:
    account = ledger.account[0]
    bankroll, at_stake = account.bankroll, account.at_stake
    peak, drawdown = account.peak, account.drawdown
    for index in range(account.passed, passed):
        moment = ledger.moments[index]
        bankroll += moment.profit
        at_stake -= moment.staked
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
def place(ledger: Ledger, fates: Records, start: int, stop: int, limits: Limits) -> None:
    """Turn the stakes asked for from `start` to `stop`, all decided at one time, into bets."""
    account, stakes = ledger.account[0], ledger.stakes
    asked = 0.0
    for bet in range(start, stop):
        if not 0.0 <= stakes[bet] < np.inf:
            account.fault = bet
            return
        stakes[bet] = min(stakes[bet], limits.max_stake)
        asked += stakes[bet]
    free = cash(ledger)
    share = free / asked if asked > free else 1.0
    for bet in range(start, stop):
        stake = stakes[bet] * share
        if limits.rounding:
            stake = np.floor(stake / limits.rounding + 1e-9) * limits.rounding
        if stake < limits.min_stake * (1.0 - 1e-12):
            stake = 0.0
        stakes[bet] = stake
        fate = fates[ledger.chosen[bet]]
        moment = ledger.moments[fate.due]
        moment.staked += stake
        moment.profit += stake * fate.payoff
        account.at_stake += stake
        account.last_due = max(account.last_due, fate.due)
