"""Compiles the loop's templates around a plug-in."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from overround.arrays import Floats
from overround.compiled import jit
from overround.replay import loop
from overround.replay.contract import Plugin, Rule, Staking
from overround.scenario.settings import Settings


class Compiled(NamedTuple):
    """A template, and the plug-in's numeric settings, which a sweep varies without recompiling."""

    function: Callable[..., Any]
    settings: Floats


def compile_rule(rule: Rule, settings: Settings) -> Compiled:
    arguments, numbers = _spell(settings)
    return Compiled(_chooser(rule, arguments), numbers)


def compile_staking(staking: Staking, settings: Settings) -> Compiled:
    arguments, numbers = _spell(settings)
    return Compiled(_player(staking, arguments), numbers)


@cache
def _chooser(rule: Rule, arguments: str) -> Any:
    judge = _adapter(rule, arguments)
    return jit(loop.choose, keep=_is_built_in(rule), judge=judge, SCORES=rule.scores)


@cache
def _player(staking: Staking, arguments: str) -> Any:
    template = loop.size_together if staking.together else loop.size_each
    size = jit(template, allocates=staking.together, keep=False, plan=_adapter(staking, arguments))
    return jit(loop.play, allocates=False, keep=_is_built_in(staking), size=size)


def _is_built_in(plugin: Plugin) -> bool:
    """A user's code is compiled afresh, as it may have read any file when it was imported."""
    return plugin.function.__module__.startswith("overround.")


def _spell(settings: Settings) -> tuple[str, Floats]:
    """The arguments of a call, as source: numbers come from an array, and the rest are literals."""
    arguments: list[str] = []
    numbers: list[float] = []
    for _, value in settings:
        if type(value) in (bool, int, float):
            arguments.append(f"{type(value).__name__}(settings[{len(numbers)}])")
            numbers.append(value)
        else:
            arguments.append(repr(value))
    return ", ".join(arguments), np.array(numbers, dtype=np.float64)


def _adapter(plugin: Plugin, arguments: str) -> Any:
    given = ", ".join(f"given_{index}" for index in range(plugin.given))
    source = f"lambda {given}, settings: function({given}, {arguments})"
    scope = {"function": jit(plugin.function, keep=False), "__name__": __name__}
    return jit(eval(compile(source, f"<{source}>", "eval"), scope), keep=False)
