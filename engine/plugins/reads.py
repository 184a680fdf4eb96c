"""Finds the values that a function reads from outside itself."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from overround.plugins.modules import is_users_file


def is_users_module(module: ModuleType) -> bool:
    """Whether it is neither Overround's, nor Python's, nor an installed package's."""
    if module.__name__.partition(".")[0] == "overround":
        return False
    if file := vars(module).get("__file__"):
        return is_users_file(Path(file))
    return getattr(module.__spec__, "origin", None) not in ("built-in", "frozen")


def outer_values(
    function: FunctionType, looks_in: Callable[[ModuleType], bool] = is_users_module
) -> dict[str, Any]:
    """Its globals and enclosed variables by name, and what it may read of those modules."""
    names = sorted({name for code in nested_code(function.__code__) for name in code.co_names})
    found = {name: function.__globals__[name] for name in names if name in function.__globals__}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it has no value yet
            found[name] = cell.cell_contents
    waiting, seen = list(found.items()), set()
    while waiting:
        name, module = waiting.pop()
        if inspect.ismodule(module) and module not in seen and looks_in(module):
            seen.add(module)
            inner = {f"{name}.{each}": vars(module)[each] for each in names if each in vars(module)}
            found |= inner
            waiting += inner.items()
    return found


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """A function's code, and that of the functions and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)
