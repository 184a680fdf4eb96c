"""What a strategy is made of: a rule that chooses offers, and a plan that stakes them."""

import datetime as dt
import inspect
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, NamedTuple, NewType

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from overround.angles.match import Match, facts_named, is_match
from overround.arrays import Floats, Records
from overround.errors import InputError, unknown
from overround.markets.catalogue import SELECTIONS
from overround.scenario.settings import Settings, settings_of

NO_BET = -np.inf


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


def _selection_code(value: Any) -> int:
    if type(value) is int and 0 <= value < len(SELECTIONS):
        return value
    if (name := str(value).strip().lower()) not in SELECTIONS:
        raise ValueError(unknown("selection", value, SELECTIONS))
    return SELECTIONS.index(name)


# A setting that is written as a name, and arrives as the code that `offer.selection` holds.
Name = NewType("Name", int)
Selection = Annotated[
    Name, PlainValidator(_selection_code), PlainSerializer(lambda code: SELECTIONS[code])
]


class _BookmakerName(str):
    """It becomes a number once the bookmakers are known."""


# A setting that is written as a name, and arrives as the number that `offer.bookmaker` holds.
Bookmaker = Annotated[
    int,
    PlainValidator(lambda name: _BookmakerName(str(name).strip().lower())),
    PlainSerializer(str),
]


def number_bookmakers(settings: Settings, bookmakers: Sequence[str], where: str) -> Settings:
    numbers = {}
    for key, name in settings:
        if isinstance(name, _BookmakerName):
            if name not in bookmakers:
                fault = unknown("bookmaker", str(name), bookmakers)
                raise InputError(f"{where}.{key} must be among betting.bookmaker: {fault}")
            numbers[key] = list(bookmakers).index(name)
    return settings.model_copy(update=numbers) if numbers else settings


@dataclass(frozen=True)
class Plugin:
    """A function or class whose parameters after the first `given` are its settings.

    A function may also take a `Match`, among or just after the first.
    """

    function: Callable[..., Any]
    given: int

    def __call__(self, *arguments: Any, **settings: Any) -> Any:
        return self.function(*arguments, **settings)

    @cached_property
    def settings(self) -> type[Settings]:
        return settings_of(self.function, self.given + (self.match_at is not None), Settings)

    @cached_property
    def match_at(self) -> int | None:
        """The place of its `Match` among its parameters, if it takes one."""
        given = list(inspect.signature(self.function).parameters.values())
        places = (at for at, each in enumerate(given) if at and is_match(each))
        return next(places, None) if self.given else None

    @cached_property
    def facts(self) -> tuple[str, ...]:
        """The columns that it reads of its `Match`."""
        can_read = self.given == 0 or self.match_at is not None
        return facts_named(self.function) if can_read else ()

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def is_built_in(self) -> bool:
        return self.function.__module__.startswith("overround.")


@dataclass(frozen=True)
class Rule(Plugin):
    scores: bool
    needs_model: bool = False
    needs_chances: bool = True  # whether, with no model, it reads a probability, an edge or `kelly`
    is_recorded: bool = False  # its bets are given, so it chooses nothing
    is_portfolio: bool = False  # its members choose
    # The codes of the markets and sides that it is shown. With none, it is shown them all.
    markets: tuple[int, ...] = ()
    sides: tuple[int, ...] = ()

    @property
    def remembers(self) -> bool:
        return isinstance(self.function, type) and not (self.is_recorded or self.is_portfolio)

    def __mro_entries__(self, bases: object) -> tuple[Any]:
        """A class that is marked as a rule can still be subclassed."""
        return (self.function,)


@dataclass(frozen=True)
class Staking(Plugin):
    together: bool
    tops_up: bool = False  # its stake is a target, towards which earlier bets count
    follows_kelly: bool = False  # at a worse price, its stake shrinks as the Kelly stake does


def rule(function: Callable[..., Any]) -> Rule:
    """Make a rule of `function(offer, *settings)`, or of a class.

    A function that returns `bool` takes every offer that passes. One that returns `float` takes the
    highest score in each match and market, unless that is `NO_BET`; the first wins a tie. With a
    second parameter `match: Match`, it is also given the facts that a `where` can name.

    A class is made from its settings. `choose(offers, bankroll)` returns the offers to take, or a
    dict of a stake for each. With a third parameter it is also given its open bets. `settled(bet)`,
    if it has one, hears of each result.

    Parameters
    ----------
    function
        The function or the class. Its typed parameters are its keys in the scenario.

    Examples
    --------
    >>> from overround import HOME, Offer, rule
    >>> @rule
    ... def home_underdog(offer: Offer, shortest: float = 3.0) -> bool:
    ...     return offer.selection == HOME and offer.odds >= shortest
    """
    if hasattr(function, "choose") and not isinstance(function, type):
        function = _class_of_copies(function)
    if isinstance(function, type):
        if not hasattr(function, "choose"):
            raise TypeError(f"{function.__name__} needs a method choose(self, offers, bankroll)")
        return Rule(function, given=0, scores=False)
    signature = inspect.signature(function, eval_str=True)
    if signature.return_annotation not in (bool, float):
        raise TypeError(
            f"{function.__name__} must end in `-> bool` to filter or `-> float` to score"
        )
    made = Rule(function, given=1, scores=signature.return_annotation is float)
    if made.match_at not in (None, 1):
        raise TypeError(f"{function.__name__} must take its Match second: (offer, match, ...)")
    return made


def _class_of_copies(instance: Any) -> type:
    """Each replay starts from its own copy, so none remembers what another saw."""
    own = type(instance)
    members = {"__new__": lambda _: deepcopy(instance), "choose": own.choose}
    return type(own.__name__, (), members | {"__module__": own.__module__})


def staking(function: Callable[..., Any]) -> Staking:
    """Make a staking plan of a function.

    Parameters
    ----------
    function
        Either `function(offer, bankroll, *settings)`, which gives one stake, or `function(slate:
        Slate, *settings)`, which gives an array with a stake for each of its offers. The first sort
        may take `match: Match` before its settings.

    Examples
    --------
    >>> from overround import Offer, staking
    >>> @staking
    ... def by_edge(offer: Offer, bankroll: float, most: float = 5.0) -> float:
    ...     return min(most, max(0.0, offer.edge / 0.05))
    """
    parameters = inspect.signature(function, eval_str=True).parameters.values()
    given = [each for each in parameters if not is_match(each)]
    together = bool(given) and (given[0].annotation is Slate or given[0].name == "slate")
    if not together and (len(given) < 2 or given[1].default is not given[1].empty):
        raise TypeError(f"{function.__name__} must take (offer, bankroll, ...) or (slate, ...)")
    made = Staking(function, given=1 if together else 2, together=together)
    if made.match_at is not None and (together or made.match_at > 2):
        raise TypeError(f"to take a Match, {function.__name__} must take (offer, match, bankroll)")
    return made
