"""Compiles the loop's templates around a plug-in."""

import hashlib
import re
import warnings
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numba
import numpy as np

from overround.arrays import Floats
from overround.compiled import jit
from overround.plugins.frozen import frozen_values
from overround.replay import loop
from overround.replay.contract import Plugin, Rule, Staking
from overround.replay.offer import Offer, Slate
from overround.replay.shown import example_offers
from overround.replay.strategy import Strategy
from overround.scenario.settings import Settings

_CASTS = {int: "np.int64", float: "np.float64", bool: ""}
_KEPT = 256  # compiled functions in memory


class Compiled(NamedTuple):
    """A template, and the plug-in's numeric settings, which a sweep varies without recompiling."""

    function: Callable[..., Any]
    settings: Floats


class _Call(NamedTuple):
    plugin: Plugin
    arguments: str
    constants: str  # numba freezes the globals that it reads, so new values need new code


def compile_rule(rule: Rule, settings: Settings) -> Compiled:
    call, numbers = _spell(rule, settings)
    return Compiled(_chooser(call), numbers)


def compile_size(staking: Staking, settings: Settings) -> Compiled:
    """The step that sizes one slate."""
    call, numbers = _spell(staking, settings)
    return Compiled(_sizer(call), numbers)


@lru_cache(_KEPT)
def compile_loop(*sizers: Any) -> Any:
    """The loop around these steps from `compile_size`. Their places are the plans' numbers."""
    size, keep = sizers[-1], all(each.is_built_in for each in sizers)
    for first in reversed(sizers[:-1]):
        size = jit(loop.size_in_turn, allocates=False, keep=False, size=first, size_rest=size)
    return jit(loop.run_orders, allocates=False, keep=keep, size=size)


def runs_compiled(strategy: Strategy) -> bool:
    """Whether its rule and its plan compile. `replay.play` runs any strategy."""
    return not (
        strategy.rule.remembers
        or why_uncompiled(strategy.rule, strategy.rule_settings)
        or why_uncompiled(strategy.staking, strategy.staking_settings)
    )


def why_uncompiled(plugin: Plugin, settings: Settings) -> str | None:
    """numba's objection to a plug-in, if it has one."""
    return None if plugin.is_built_in else _objection(_spell(plugin, settings)[0])


def rule_constants(rule: Any) -> dict[str, Any]:
    markets, sides = (sum(1 << code for code in set(codes)) for codes in (rule.markets, rule.sides))
    first, more = np.frombuffer(markets.to_bytes(16, "little"), "<i8").tolist()
    return {"SCORES": rule.scores, "MARKETS": first, "MORE_MARKETS": more, "SIDES": sides}


def size_template(staking: Any) -> Callable[..., None]:
    return loop.size_together if staking.together else loop.size_each


# A user's code is never kept on disk, as it may have read any file when it was imported.
@lru_cache(_KEPT)
def _chooser(call: _Call) -> Any:
    constants = rule_constants(call.plugin)
    return jit(loop.choose, keep=call.plugin.is_built_in, judge=_adapter(call), **constants)


@lru_cache(_KEPT)
def _sizer(call: _Call) -> Any:
    template, keep = size_template(call.plugin), call.plugin.is_built_in
    together, plan = _is_together(call.plugin), _adapter(call)
    sizer = jit(template, allocates=together, keep=keep, plan=plan, STRICT=not keep)
    sizer.is_built_in = keep
    return sizer


@lru_cache(_KEPT)
def _adapter(call: _Call) -> Any:
    plugin = call.plugin
    given = ["given" if _is_together(plugin) else "as_offer(given)"]
    given += ["bankroll"] * (plugin.given - 1)
    if plugin.match_at is not None:
        given.insert(plugin.match_at, "given.facts")
    bankroll = "bankroll, " * (plugin.given - 1)
    source = f"lambda given, {bankroll}settings: function({', '.join(given)}, {call.arguments})"
    if plugin.is_built_in:
        function = jit(plugin.function, allocates=_is_together(plugin), keep=False)
    else:  # a bad index or a division by zero must fail as it does in Python
        checks = {"boundscheck": True, "error_model": "python"}
        function = numba.njit(plugin.function, forceinline=True, _nrt=True, **checks)
    return _jit_source(source, _is_together(plugin), function=function, as_offer=_as_offer())


@cache
def _as_offer() -> Any:
    """A plug-in gets a tuple, so it cannot alter the table. Fields that it ignores are free."""
    fields = (f"{_CASTS[kind]}(row.{name})" for name, kind in Offer.__annotations__.items())
    return _jit_source(f"lambda row: Offer({', '.join(fields)})", False, Offer=Offer, np=np)


def _jit_source(source: str, allocates: bool, **scope: Any) -> Any:
    code = compile(source, f"<{hashlib.sha256(source.encode()).hexdigest()}>", "eval")
    return jit(eval(code, {**scope, "__name__": __name__}), allocates=allocates, keep=False)


@lru_cache(_KEPT)
def _objection(call: _Call) -> str | None:
    offers, numbers, together = example_offers(call.plugin), np.zeros(1), _is_together(call.plugin)
    given = Slate(offers, 0.0, 0.0, offers, numbers) if together else offers[0]
    signature = tuple(map(numba.typeof, (given, *[0.0] * (call.plugin.given - 1), numbers)))
    try:
        with warnings.catch_warnings(action="ignore"):
            adapter = _adapter(call)
            adapter.compile(signature)
    except Exception as error:  # numba raises errors of many kinds
        text = re.sub(r"\x1b\[[0-9;]*m|Failed in nopython mode.*", "", str(error))
        return text.strip().partition("\n")[0].partition(": Cannot determine")[0][:100].rstrip(".")
    kinds, returned = numba.types, adapter.overloads[signature].signature.return_type
    if together:
        is_row = isinstance(returned, kinds.List) or getattr(returned, "ndim", 0) == 1
        returned = returned.dtype if is_row else None
    if isinstance(returned, kinds.Boolean | kinds.Integer | kinds.Float):
        return None
    return f"it does not always return {'an array' if together else 'a number or a bool'}"


def _is_together(plugin: Plugin) -> bool:
    return isinstance(plugin, Staking) and plugin.together


def _spell(plugin: Plugin, settings: Settings) -> tuple[_Call, Floats]:
    """The arguments of a call, as source: numbers come from an array, and the rest are literals."""
    arguments: list[str] = []
    numbers: list[float] = []
    for _, value in settings:
        if type(value) in (bool, int, float):
            arguments.append(f"{type(value).__name__}(settings[{len(numbers)}])")
            numbers.append(value)
        else:
            arguments.append(repr(tuple(value) if isinstance(value, list) else value))
    constants = "" if plugin.is_built_in else frozen_values(plugin.function)
    call = _Call(plugin, ", ".join(arguments), constants)
    return call, np.array(numbers, dtype=np.float64)
