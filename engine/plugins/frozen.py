"""Tracks the values that numba freezes into a user's function when it compiles it."""

import inspect
from enum import Enum
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numba.core.dispatcher import Dispatcher

from overround.plugins.faults import is_built_in
from overround.plugins.reads import outer_values
from overround.storage import digest

_COMPILED_WITH: WeakKeyDictionary[Dispatcher, str] = WeakKeyDictionary()


def frozen_values(function: Any, callers: tuple[Any, ...] = ()) -> str:
    """Text that changes whenever `function` needs compiling again.

    The user's own compiled helpers have frozen values too, so any that are stale are recompiled.
    """
    if not inspect.isfunction(function) or function in callers or is_built_in(function):
        return ""
    values = (*outer_values(function).values(), function.__defaults__)
    return repr([_describe(value, (*callers, function)) for value in values])


def _describe(value: Any, callers: tuple[Any, ...]) -> object:
    if isinstance(value, Dispatcher) and not is_built_in(value) and value.py_func not in callers:
        frozen = frozen_values(value.py_func, callers)
        if _COMPILED_WITH.get(value) != frozen and value.signatures:
            value.recompile()
        _COMPILED_WITH[value] = frozen
        return id(value), frozen
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, digest(value.tobytes())
    if isinstance(value, tuple):
        return getattr(value, "_fields", None), [_describe(each, callers) for each in value]
    if isinstance(value, np.generic | int | float | complex | str | bytes | Enum):
        return value
    if isinstance(value, type) and issubclass(value, Enum):
        return list(value)
    return id(value) if callable(value) else type(value)
