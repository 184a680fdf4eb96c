"""The variables of a user's modules as they are now.

A worker imports those modules from their files, and so would miss `config.SHORTEST = 4`.
"""

import sys
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any

import numpy as np

from overround.plugins.reads import is_users_module


def module_variables(codes: Iterable[Any]) -> dict[str, dict[str, Any]]:
    """By module, for those that define `codes` and the user's modules that they have imported."""
    found: dict[str, dict[str, Any]] = {}
    waiting = list(_users_modules(codes))
    while waiting:
        module = waiting.pop()
        if module.__name__ not in found:
            own = {name: each for name, each in vars(module).items() if not name.startswith("__")}
            found[module.__name__] = {name: each for name, each in own.items() if _is_plain(each)}
            waiting += _users_modules(own.values())
    return {name: variables for name, variables in found.items() if variables}


def _users_modules(values: Iterable[Any]) -> Iterator[ModuleType]:
    for value in values:
        name = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
        module = sys.modules.get(name) if name != "__main__" else None  # whose code goes by value
        if module and vars(module).get("__file__") and is_users_module(module):
            yield module


def _is_plain(value: Any) -> bool:
    if type(value) in (list, tuple, set, frozenset, dict):
        return all(map(_is_plain, value.items() if isinstance(value, dict) else value))
    return value is None or isinstance(value, int | float | str | np.generic | np.ndarray)
