"""Lets a Python object stand in a scenario, where a file could only have text."""

import re
import sys
from typing import Any

from overround.plugins.content import content_of
from overround.plugins.faults import is_built_in

_UNNAMED = re.compile(r"<.+, [0-9a-f]{12,32}>")
_LONGEST_LABEL = 60


class Held(str):
    """The name of an object, which carries the object too.

    As text it goes through overrides, sweeps and run folders like any setting. Where the object is
    needed, it is `value`.
    """

    value: Any


def hold(value: Any) -> Held:
    """Name an object as a scenario file would if it can be imported, or else by its content."""
    code = value if isinstance(value, type) else getattr(value, "function", value)
    module, name = getattr(code, "__module__", ""), str(getattr(code, "__name__", ""))
    if getattr(sys.modules.get(module), name, None) is value:
        held = Held(f"{module}:{name}")
    else:
        content = content_of(code if callable(value) and is_built_in(value) else value)
        mark = content.values if content else f"{id(value):012x}"
        held = Held(f"<{name or _label(value)}, {mark[:12]}>")
    held.value = value
    return held


def released(value: Any) -> Any:
    """The value with each held object in place of its name, in lists and tables too."""
    if isinstance(value, list):
        return [released(each) for each in value]
    if isinstance(value, dict):
        return {key: released(each) for key, each in value.items()}
    return value.value if isinstance(value, Held) else value


def why_lost(value: object) -> str | None:
    """What to say if this is a held object's name alone, as read from a run folder."""
    if type(value) is not str or not _UNNAMED.fullmatch(value):
        return None
    return (
        f"{value} was a Python object, and a run folder keeps only its name. "
        "Repeat the run from Python, with the object in its place."
    )


def _label(value: object) -> str:
    """A short name. A model's has its settings, which tell a sweep's variants apart."""
    name = type(value).__name__
    if hasattr(value, "model_fields_set"):
        own = {key: getattr(value, key) for key in sorted(value.model_fields_set)}
        plain = (f"{k}={v!r}" for k, v in own.items() if isinstance(v, int | float | str))
        text = f"{name}({', '.join(plain)})"
    else:
        text = " ".join(repr(value).split()) if hasattr(value, "get_params") else name
    return text if len(text) <= _LONGEST_LABEL and " at 0x" not in text else name
