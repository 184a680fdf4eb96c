"""What a strategy is shown: offers, its own bets, and a slate of offers to stake."""

import datetime as dt
from typing import NamedTuple

import numpy as np

from overround.angles.match import Match
from overround.arrays import Floats, Records


class Offer(NamedTuple):
    """One side of one selection at one price, with all that is known of it at the decision.

    Amounts are for one unit of stake, which in a lay is the backer's stake. With no model, its
    probabilities are the market's.

    Attributes
    ----------
    market, selection, side
        Codes, to compare with constants such as `TOTALS`, `HOME` and `LAY`, never with text.
    line
        The line, or 0. A handicap's is the start given to this selection.
    odds
        The price, after slippage.
    gain, risk
        What a win pays after commission, and what a loss costs: 1, or a lay's liability.
    probability
        The chance that the bet wins, in full or by half.
    win, half_win, push, half_loss, loss
        The chance of each result.
    edge
        The expected net return.
    kelly
        The full Kelly stake, as a share of the bankroll.
    fair, fair_edge
        `probability` and `edge` under the reference's margin-free prices, or NaN.
    average
        The market's mean odds, or NaN.
    modelled
        Whether the probabilities are a model's. An offer that the model did not forecast is not
        shown.
    home_rate, away_rate, rho
        A goal model's expected goals, and how its low scores depend on each other in Dixon and
        Coles's sense; or NaN.
    bookmaker
        A number, to compare with a setting of the type `Bookmaker`.
    size
        The most that can be staked at this price, or NaN if the data does not say.
    price_age
        The seconds since the price was quoted.
    hours_left
        The hours until kick-off, as that was listed at the decision.
    time
        The decision, in seconds since 1970.
    match
        A number for the match.
    last
        Whether it is the last offer of its decision and market.
    at_close
        Whether its decision is the one at closing prices.

    Examples
    --------
    >>> from overround import DRAW, Offer
    >>> def long_draw(offer: Offer) -> bool:
    ...     return offer.selection == DRAW and offer.odds > 4
    """

    # What most strategies read comes first, within one line of the processor's cache.
    time: int
    odds: float
    edge: float
    kelly: float
    risk: float
    probability: float
    match: int
    line: float
    market: int
    selection: int
    side: int
    modelled: bool
    last: bool
    at_close: bool
    bookmaker: int
    gain: float
    win: float
    half_win: float
    push: float
    half_loss: float
    loss: float
    fair: float
    fair_edge: float
    average: float
    home_rate: float
    away_rate: float
    rho: float
    hours_left: float
    price_age: float
    size: float


_NARROW = {
    "match": "i4",
    "bookmaker": "i2",
    **dict.fromkeys(("market", "selection", "side"), "i1"),
    **dict.fromkeys(("line", "home_rate", "away_rate", "rho"), "f4"),
    **dict.fromkeys(("hours_left", "price_age", "size"), "f4"),
}


# The engine keeps offers as records with the same fields.
OFFER = np.dtype(
    [(name, _NARROW.get(name, kind)) for name, kind in Offer.__annotations__.items()], align=True
)


class NamedOffer(Offer):
    """An `Offer` as a strategy with memory sees it.

    Attributes
    ----------
    date, league, season, home, away
        Its match.
    facts
        A `Match`, with all that a `where` can name.

    Examples
    --------
    >>> from overround import NamedOffer
    >>> def at_luton(offers: list[NamedOffer]):
    ...     return [offer for offer in offers if offer.home == "Luton"]
    """

    date: dt.date
    league: str
    season: str
    home: str
    away: str
    facts: Match


class Bet(NamedTuple):
    """A settled bet, as a strategy with memory hears of it.

    Attributes
    ----------
    offer, stake
        What was taken, and for how much.
    profit
        What it made, net of commission.
    settled_at
        When its result was known, in seconds since 1970.

    Examples
    --------
    >>> from overround import Bet
    >>> def its_return(bet: Bet):
    ...     return bet.profit / bet.stake
    """

    offer: NamedOffer
    stake: float
    profit: float
    settled_at: int


class OpenBet(NamedTuple):
    """A bet whose result is not yet known.

    Attributes
    ----------
    offer, stake
        What was taken, and for how much.

    Examples
    --------
    >>> from overround import OpenBet
    >>> def at_risk(open_bets: list[OpenBet]):
    ...     return sum(bet.stake * bet.offer.risk for bet in open_bets)
    """

    offer: NamedOffer
    stake: float


class Slate(NamedTuple):
    """The offers chosen at one time, and the bets still open. The arrays are copies.

    Attributes
    ----------
    offers
        A record array with the fields of an `Offer`.
    bankroll
        The cash, and the open stakes at cost.
    cash
        What is free to stake.
    open_offers, open_stakes
        The bets that have not settled.

    Examples
    --------
    >>> import numpy as np
    >>> from overround import Slate, staking
    >>> @staking
    ... def shared(slate: Slate, share: float = 0.02) -> np.ndarray:
    ...     return np.full(len(slate.offers), share * slate.cash / len(slate.offers))
    """

    offers: Records
    bankroll: float
    cash: float
    open_offers: Records
    open_stakes: Floats
