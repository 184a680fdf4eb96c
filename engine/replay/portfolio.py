"""A portfolio: several strategies that bet from one bankroll, with one set of accounts."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field, NonNegativeFloat

from overround.errors import InputError, unknown
from overround.replay.strategy import Strategy

MOST_MEMBERS = 100


@dataclass
class Portfolio:
    """Bet several strategies from one bankroll, each at a multiple of its own stakes.

    Parameters
    ----------
    strategies
        The multiple of each member's stakes, as in `{ value = 1, draws = 0.5 }`.
    """

    strategies: Annotated[dict[str, NonNegativeFloat], Field(min_length=1)]


def with_members(strategies: Mapping[str, Strategy]) -> dict[str, Strategy]:
    """The same strategies, with each portfolio's members filled in."""
    return {
        name: replace(each, members=_members(name, strategies)) if each.is_portfolio else each
        for name, each in strategies.items()
    }


def _members(name: str, strategies: Mapping[str, Strategy]) -> tuple[Strategy, ...]:
    """A portfolio within it gives its own members. They come in order of name."""
    portfolio, members = strategies[name], dict[str, Strategy]()
    for count, member in enumerate(_unfolded((name,), 1.0, strategies)):
        if count == MOST_MEMBERS:
            raise InputError(
                f"strategies.{name}: a portfolio holds up to {MOST_MEMBERS} strategies."
            )
        earlier = members[member.name].weight if member.name in members else 0.0
        members[member.name] = replace(
            member, weight=member.weight + earlier, bankroll=portfolio.bankroll
        )
    found = [members[each] for each in sorted(members)]
    if "stake" in portfolio.resolved:
        plan = {"staking": portfolio.staking, "staking_settings": portfolio.staking_settings}
        found = [replace(each, **plan, sized_jointly=True) for each in found]  # type: ignore[arg-type]
    return tuple(found)


def _unfolded(
    path: tuple[str, ...], weight: float, strategies: Mapping[str, Strategy]
) -> Iterator[Strategy]:
    where, outer = f"strategies.{path[-1]}.strategies", strategies[path[-1]]
    if len(path) > 1 and "stake" in outer.resolved:
        raise InputError(
            f"strategies.{path[0]}: {path[-1]} has its own `stake`, so it cannot be "
            "part of another portfolio."
        )
    for name, multiple in dict(outer.rule_settings)["strategies"].items():
        if name not in strategies:
            raise InputError(f"{where}: {unknown('strategy', name, strategies.keys() - {*path})}")
        if name in path:
            raise InputError(f"{where}: the portfolio {name} cannot hold itself.")
        if strategies[name].is_recorded:
            raise InputError(f"{where}: {name} is a log of bets, which no portfolio can resize.")
        if strategies[name].is_portfolio:
            yield from _unfolded((*path, name), weight * multiple, strategies)
        else:
            yield replace(strategies[name], name=name, weight=weight * multiple)
