"""The facts as a plug-in sees them, and which of them its code names."""

import dis
import inspect
from collections.abc import Callable, Iterator
from types import FunctionType, SimpleNamespace
from typing import Any

from overround.plugins.faults import is_built_in
from overround.plugins.reads import is_users_module, nested_code, outer_values


class Match(SimpleNamespace):
    """All that a `where` can name, as attributes. A missing number is NaN, and missing text is "".

    A rule or a staking plan gets one by taking `match: Match`, and a class as `offer.facts`.

    Examples
    --------
    >>> from overround import Match, Offer, rule
    >>> @rule
    ... def tired(offer: Offer, match: Match, most: int = 3) -> bool:
    ...     return match.league == "E0" and match.team_rest_days <= most
    """

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"the fact {name} was not worked out, because the code does not spell it out. Write "
            f"match.{name} for a parameter `match: Match`, or offer.facts.{name} in a class."
        )


def is_match(parameter: inspect.Parameter) -> bool:
    if parameter.annotation is parameter.empty:
        return parameter.name == "match" and parameter.default is parameter.empty
    return parameter.annotation in (Match, "Match", "overround.Match")


def facts_named(plugin: Callable[..., Any]) -> tuple[str, ...]:
    """The attributes that a function or class, or the user's code that it calls, reads of a Match.

    They are found before it runs, so that it is handed values and never the data behind them.
    """
    return tuple(sorted({name for each in _functions(plugin) for name in _attributes(each)}))


def _functions(plugin: Any) -> set[FunctionType]:
    waiting, seen = [plugin], set[Any]()
    while waiting:
        each = waiting.pop()
        each = getattr(each, "py_func", None) or getattr(each, "__func__", each)
        if not isinstance(each, type | FunctionType) or each in seen or is_built_in(each):
            continue
        module = inspect.getmodule(each)
        if seen and module and each.__module__ != plugin.__module__ and not is_users_module(module):
            continue
        seen.add(each)
        if isinstance(each, type):
            waiting += [*each.__bases__, *vars(each).values()]
        else:
            waiting += [*outer_values(each).values(), getattr(each, "__wrapped__", None)]
    return {each for each in seen if isinstance(each, FunctionType)}


def _attributes(function: FunctionType) -> Iterator[str]:
    holders = {
        name for name, each in inspect.signature(function).parameters.items() if is_match(each)
    }
    for code in nested_code(function.__code__):
        loaded, is_facts = None, False
        for step in dis.get_instructions(code):
            # From Python 3.13, one instruction may handle two variables.
            names = step.argval if isinstance(step.argval, tuple) and step.argval else [step.argval]
            is_attribute = step.opname in ("LOAD_ATTR", "LOAD_METHOD")
            if is_facts and is_attribute:
                yield step.argval
            elif is_facts and step.opname.startswith("STORE_"):
                holders.add(names[0])
            if "LOAD_FAST" in step.opname or step.opname == "LOAD_DEREF":
                loaded, is_facts = names[-1], names[-1] in holders
            elif step.opname != "EXTENDED_ARG":
                is_facts = is_attribute and step.argval == "facts" and loaded != "self"
                loaded = None
