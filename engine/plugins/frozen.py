"""Tracks the values that numba freezes into a user's function when it compiles it."""

import inspect
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from numba.core.dispatcher import Dispatcher

from overround.compiled import as_frozen
from overround.plugins.faults import is_built_in
from overround.plugins.reads import outer_values

_COMPILED_WITH: WeakKeyDictionary[Dispatcher, str] = WeakKeyDictionary()


def frozen_values(function: Any, callers: tuple[Any, ...] = ()) -> str:
    """Text that changes whenever `function` needs compiling again.

    The user's own compiled helpers have frozen values too, so any that are stale are recompiled.
    """
    if not inspect.isfunction(function) or function in callers or is_built_in(function):
        return ""
    values = (*outer_values(function).values(), function.__defaults__)
    return repr(as_frozen(values, partial(_describe, callers=(*callers, function))))


def _describe(value: Any, callers: tuple[Any, ...]) -> object:
    if isinstance(value, Dispatcher) and not is_built_in(value) and value.py_func not in callers:
        frozen = frozen_values(value.py_func, callers)
        if _COMPILED_WITH.get(value) != frozen and value.signatures:
            value.recompile()
        _COMPILED_WITH[value] = frozen
        return hash(value.py_func.__code__), frozen
    return id(value) if callable(value) else type(value)
