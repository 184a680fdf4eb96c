"""What a strategy is made of: a rule that chooses offers, and a plan that stakes them."""

import inspect
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, NewType

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from overround.angles.match import facts_named, is_match
from overround.errors import InputError, unknown
from overround.markets.catalogue import SELECTIONS
from overround.replay.offer import Slate
from overround.scenario.settings import Settings, settings_of

NO_BET = -np.inf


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
    price_test: str = "edge"  # what a built-in rule tests of a price, if anything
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
    if function.__name__ == "<lambda>":
        raise TypeError("a lambda cannot say what it returns, so write the rule with `def`")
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
