"""What a strategy is made of: a rule that chooses offers, and a plan that stakes them."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from pydantic import create_model

from overround.arrays import Floats, Records
from overround.scenario.settings import Settings

NO_BET = -np.inf


class Offer(NamedTuple):
    """One selection at one price. With no model, its probabilities are the market's."""

    time: int  # of the decision, in seconds since 1970
    line: float  # a handicap's is the start given to this selection
    odds: float
    probability: float  # of winning, in full or by half
    win: float
    half_win: float
    push: float
    half_loss: float
    loss: float
    edge: float  # the expected net return on one unit
    fair: float  # the reference's margin-free probability
    fair_edge: float
    match: int
    market: int
    selection: int
    side: int
    modelled: bool
    last: bool  # of its match and market


_NARROW = {"match": "i4", "market": "i1", "selection": "i1", "side": "i1"}
# Compiled code reads an offer as a record with the same fields.
OFFER = np.dtype(
    [(name, _NARROW.get(name, kind)) for name, kind in Offer.__annotations__.items()], align=True
)


class Slate(NamedTuple):
    """The offers chosen at one time, and the bets still open. The arrays are copies."""

    offers: Records
    bankroll: float
    cash: float
    open_offers: Records
    open_stakes: Floats


@dataclass(frozen=True)
class Plugin:
    """A function whose parameters after the first `given` are its settings."""

    function: Callable[..., Any]
    given: int

    def __call__(self, *arguments: Any, **settings: Any) -> Any:
        return self.function(*arguments, **settings)

    @cached_property
    def settings(self) -> type[Settings]:
        parameters = list(inspect.signature(self.function, eval_str=True).parameters.values())
        fields: dict[str, Any] = {}
        for each in parameters[self.given :]:
            required = each.default is each.empty
            guessed = float if required else type(each.default)
            kind = guessed if each.annotation is each.empty else each.annotation
            fields[each.name] = (kind, ... if required else each.default)
        return create_model(self.function.__name__, __base__=Settings, **fields)


@dataclass(frozen=True)
class Rule(Plugin):
    scores: bool
    needs_model: bool = False


@dataclass(frozen=True)
class Staking(Plugin):
    together: bool


def rule(function: Callable[..., Any]) -> Rule:
    """Make a rule of `function(offer, *settings)`.

    One that returns `bool` backs every offer that passes. One that returns `float` backs the
    highest score in each match and market, unless that is `NO_BET`; the first wins a tie.
    """
    returns = inspect.signature(function, eval_str=True).return_annotation
    if returns not in (bool, float):
        raise TypeError(
            f"{function.__name__} must end in `-> bool` to filter or `-> float` to score"
        )
    return Rule(function, given=1, scores=returns is float)


def staking(function: Callable[..., Any]) -> Staking:
    """Make a staking plan of `function(offer, bankroll, *settings)`, which gives one stake, or of
    `function(slate: Slate, *settings)`, which gives an array of a stake for each of its offers.
    """
    first = next(iter(inspect.signature(function, eval_str=True).parameters.values()))
    together = first.annotation is Slate
    return Staking(function, given=1 if together else 2, together=together)
