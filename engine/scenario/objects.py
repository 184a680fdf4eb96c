"""Python's own objects as a file would spell them, so that the rest of the engine sees tables.

Overround's typed settings become the tables that they stand for. Any other object, be it a frame, a
user's model or a closure, is `Held`.
"""

import datetime as dt
import re
import sys
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

import numpy as np
from pydantic import BaseModel

from overround.errors import InputError
from overround.plugins.faults import is_built_in
from overround.plugins.held import hold
from overround.scenario.frames import as_frame, is_frame

# Where a table is due, an object stands for the table that has it as its kind.
_KIND_DUE = re.compile(r"(\.sweep)?\.(models\.[^.]+|strategies\.[^.]+(\.stake)?)")
_MODEL_DUE = re.compile(r"(\.sweep)?\.models\.[^.]+")
_SOURCE_DUE = re.compile(r"(\.sweep)?\.data(\.join)?")


def as_written(value: Any, key: str = "") -> Any:
    """`value` as plain tables, lists and scalars. `key` is its place, such as `.models.mine`."""
    if value is None or isinstance(value, str | int | float | PurePath | dt.date | dt.time):
        return value.item() if isinstance(value, np.generic) else value
    if isinstance(value, Mapping):
        return _table(value, key)
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple | range):
        return [as_written(each, key) for each in value]
    if isinstance(value, BaseModel) and is_built_in(value):
        named_by = getattr(value, "named_by", None)
        return _table(given_settings(value) | ({named_by: kind_of(value)} if named_by else {}), key)
    if is_frame(value):
        frame = as_frame(value)
        if key.endswith(".path"):
            raise InputError(f"{key[1:]} names a file. Give a frame as `table`, in its place.")
        if _MODEL_DUE.fullmatch(key):
            return {"kind": "file", "table": frame}
        return {"source": "file", "table": frame} if _SOURCE_DUE.fullmatch(key) else frame
    if _SOURCE_DUE.fullmatch(key):
        return {"source": hold(value)}
    return {"kind": hold(value)} if _KIND_DUE.fullmatch(key) else hold(value)


def given_settings(settings: BaseModel) -> dict[str, Any]:
    """Those that were not left at their defaults, by their keys in a file."""
    fields = type(settings).model_fields
    given = (name for name in fields if name in settings.model_fields_set)
    own = {fields[name].alias or name: getattr(settings, name) for name in given}
    return own | (settings.model_extra or {})


def kind_of(settings: BaseModel) -> str:
    """The name by which a file would choose its class."""
    own, module = type(settings), type(settings).__module__
    for home in (module, module.rpartition(".")[0]) if is_built_in(own) else ():
        for name, kind in vars(sys.modules[home]).get("KINDS", {}).items():
            if kind is own:
                return str(name)
    return hold(own)


def _table(values: Mapping[str, Any], key: str) -> dict[str, Any]:
    table = {name: as_written(each, f"{key}.{name}") for name, each in values.items()}
    for name in ("kind", "source"):
        if isinstance(inner := table.get(name), dict) and name in inner:  # typed settings
            table = inner | table | {name: inner[name]}
    return table
