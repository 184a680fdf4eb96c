"""A scenario as nested tables, before it is checked: their dotted keys, and their values."""

import datetime as dt
import re
import sys
import tomllib
from collections.abc import Collection, Mapping
from pathlib import PurePath
from typing import Any

import numpy as np

from overround.errors import InputError
from overround.scenario.frames import as_frame, is_frame


def as_written(value: Any, key: str = "") -> Any:
    """Python's own objects as a file would spell them, so that the run folder can repeat them."""
    if isinstance(value, Mapping):
        return {name: as_written(each, f"{key}.{name}") for name, each in value.items()}
    if is_frame(value):
        return as_frame(value)
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple | range):
        return [as_written(each, key) for each in value]
    if value is None or isinstance(value, str | int | float | PurePath | dt.date | dt.time):
        return value
    code = value if isinstance(value, type) else getattr(value, "function", value)
    module, name = getattr(code, "__module__", ""), getattr(code, "__name__", "")
    if getattr(sys.modules.get(module), str(name), None) is not value:
        raise InputError(
            f"{key[1:]}: a scenario cannot hold this {type(value).__name__}. It takes plain "
            "values, paths to files, and plug-ins or classes defined at the top level of a module."
        )
    return f"{module}:{name}"


def with_key(values: Mapping[str, Any], key: str, value: Any) -> dict[str, Any]:
    """A copy of `values` in which the dotted `key` is `value`."""
    head, _, rest = key.partition(".")
    inner = values.get(head, {})
    if rest and not isinstance(inner, Mapping):
        raise InputError(f"cannot set {rest!r} inside {head!r}, which is not a table.")
    return {**values, head: with_key(inner, rest, value) if rest else value}


def dotted(table: Mapping[str, Any], whole: Collection[str] = ()) -> dict[str, Any]:
    """Tables within tables, by dotted key. One that has any of the keys `whole` stays a value."""
    found: dict[str, Any] = {}
    for key, value in table.items():
        if isinstance(value, Mapping) and value and value.keys().isdisjoint(whole):
            found |= {f"{key}.{inner}": each for inner, each in dotted(value, whole).items()}
        else:
            found[key] = value
    return found


def parse_override(text: str) -> tuple[str, Any]:
    """`KEY=VALUE`, where the value is TOML, or what a shell leaves of it without quotes."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not (key and equals):
        raise InputError(f"--set takes KEY=VALUE, such as betting.bankroll=500, not {text!r}.")
    return key, _typed(value)


def _typed(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        if listed := re.fullmatch(r"\[([^\[\]{}]*)\]", text):
            return [_typed(item.strip()) for item in listed[1].split(",") if item.strip()]
        return text
