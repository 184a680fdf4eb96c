"""What is held on each match: its bets so far, summed by strategy, bookmaker and selection.

A match's holdings form a short list, however many bets it has had. Betting again, topping up, the
limit on a match and commission all read that list. All of a match's bets settle together, so none
leaves it while the match can still be bet on.

With one decision a match and no commission, nothing reads the holdings. They are then None, and
numba compiles none of this.
"""

from typing import Any, NamedTuple

import numpy as np

from overround.arrays import Ints, Records
from overround.compiled import step
from overround.markets.catalogue import AWAY, HANDICAP, TOTALS

HOLDING = np.dtype(
    [
        *((name, "f8") for name in ("stake", "risked", "profit", "won")),  # before commission
        ("older", "i4"),  # the match's next holding, or -1
        *((name, "f4") for name in ("line", "pool")),
        *((name, "i2") for name in ("strategy", "bookmaker", "market", "selection", "side")),
    ],
    align=True,
)


class Holdings(NamedTuple):
    rows: Records
    newest: Ints  # by match, or -1
    used: Ints  # one number


def new_holdings(bets: int, matches: int) -> Holdings:
    return Holdings(np.empty(bets, HOLDING), np.empty(matches, np.int32), np.zeros(1, np.int64))


@step
def clear(holdings: Holdings | None) -> None:
    if holdings is None:
        return
    holdings.used[0] = 0
    for match in range(len(holdings.newest)):
        holdings.newest[match] = -1


@step
def has_bet(holdings: Holdings | None, offer: Any, strategy: int) -> bool:
    """Whether the strategy has a bet on the offer's match and market."""
    if holdings is None:
        return False
    at = holdings.newest[offer.match]
    while at >= 0:
        held = holdings.rows[at]
        if held.strategy == strategy and held.market == offer.market:
            return True
        at = held.older
    return False


@step
def staked_on(holdings: Holdings | None, offer: Any, strategy: int) -> float:
    """The strategy's stakes on the same side of the offer's selection, at any line."""
    if holdings is None:
        return 0.0
    at, total = holdings.newest[offer.match], 0.0
    while at >= 0:
        held = holdings.rows[at]
        if held.strategy == strategy and _same_selection(held, offer):
            total += held.stake
        at = held.older
    return total


@step
def risked_on(holdings: Holdings | None, match: int) -> float:
    if holdings is None:
        return 0.0
    at, total = holdings.newest[match], 0.0
    while at >= 0:
        total, at = total + holdings.rows[at].risked, holdings.rows[at].older
    return total


@step
def hold(
    holdings: Holdings | None, offer: Any, account: Any, strategy: int, stake: float, payoff: float
) -> float:
    """Add a bet. Gives the change that it makes to the commission on its market."""
    if holdings is None:
        return 0.0
    before = _winnings(holdings, offer, account)[0] if account.commission else 0.0
    at = holdings.newest[offer.match]
    while at >= 0:
        held = holdings.rows[at]
        same = held.strategy == strategy and held.bookmaker == offer.bookmaker
        if same and held.line == offer.line and _same_selection(held, offer):
            break
        at = held.older
    if at < 0:
        at = holdings.used[0]
        held = holdings.rows[at]
        held.stake = held.risked = held.profit = held.won = 0.0
        held.strategy, held.bookmaker, held.market = strategy, offer.bookmaker, offer.market
        held.selection, held.side, held.line = offer.selection, offer.side, offer.line
        held.pool, held.older = _pool(offer, account), holdings.newest[offer.match]
        holdings.newest[offer.match], holdings.used[0] = at, at + 1
    held, profit = holdings.rows[at], stake * payoff
    held.stake += stake
    held.risked += stake * offer.risk
    held.profit += profit
    held.won += max(profit, 0.0)
    return float(account.commission * (max(before + profit, 0.0) - max(before, 0.0)))


@step
def commission_on(holdings: Holdings | None, offer: Any, account: Any, profit: float) -> float:
    """A bet's part of its market's commission, which the winning bets share."""
    if holdings is None:
        return 0.0
    if not (account.commission and profit > 0):
        return 0.0
    net, won = _winnings(holdings, offer, account)
    return float(account.commission * max(net, 0.0) * profit / won)


@step
def _winnings(holdings: Holdings, offer: Any, account: Any) -> tuple[float, float]:
    """The net profit on the offer's market at its bookmaker, and that of the winners alone."""
    at, pool, net, won = holdings.newest[offer.match], _pool(offer, account), 0.0, 0.0
    while at >= 0:
        held = holdings.rows[at]
        if held.bookmaker == offer.bookmaker and held.market == offer.market and held.pool == pool:
            net, won = net + held.profit, won + held.won
        at = held.older
    return net, won


@step
def _pool(offer: Any, account: Any) -> float:
    """Each line is a market of its own, unless the exchange nets its Asian lines."""
    asian = offer.market == HANDICAP or (offer.market == TOTALS and offer.line % 1 != 0.5)
    if account.nets_lines and asian:
        return np.inf
    return float(-offer.line if offer.selection == AWAY else offer.line)


@step
def _same_selection(held: Any, offer: Any) -> bool:
    same = held.market == offer.market and held.selection == offer.selection
    return bool(same and held.side == offer.side)
