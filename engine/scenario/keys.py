"""A scenario as nested tables, before it is checked: their dotted keys, and their values."""

import re
import tomllib
from collections.abc import Collection, Mapping
from typing import Any

from overround.errors import InputError


def with_key(values: Mapping[str, Any], key: str, value: Any) -> dict[str, Any]:
    """A copy of `values` in which the dotted `key` is `value`.

    The tables of a list, such as the joins, are numbered from 0.
    """
    head, _, rest = key.partition(".")
    inner = values.get(head, {})
    if rest and isinstance(inner, list) and inner and isinstance(inner[0], Mapping):
        numbered = {str(number): each for number, each in enumerate(inner)}
        if rest.partition(".")[0] not in numbered:
            raise InputError(
                f"cannot set {rest!r} inside {head!r}, which is a list of {len(inner)}. Give the "
                f"number of its table, counted from 0, as in {head}.0.KEY."
            )
        return {**values, head: list(with_key(numbered, rest, value).values())}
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
