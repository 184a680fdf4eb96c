"""What `backtest list` shows: each kind, with its purpose and settings."""

import inspect
import json
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from overround.data.contract import JOINS, SOURCES
from overround.errors import InputError, unknown
from overround.features.contract import FEATURES
from overround.forecast.kinds import MODELS
from overround.plugins.lookup import Family, plugin_errors
from overround.plugins.modules import load_file
from overround.replay.strategy import RULES, STAKING
from overround.scenario.betting import Betting
from overround.scenario.sweep import Search
from overround.scenario.walk_forward import WalkForward

FAMILIES = {
    "sources": SOURCES,
    "joins": JOINS,
    "features": FEATURES,
    "models": MODELS,
    "strategies": RULES,
    "staking": STAKING,
}
_TABLES = {"walk_forward": WalkForward, "betting": Betting, "sweep": Search}


class Setting(NamedTuple):
    name: str
    type: str
    default: str  # as TOML; empty where there is none


class Kind(NamedTuple):
    family: str
    name: str
    purpose: str
    settings: list[Setting]


def describe(subject: str | None) -> list[Kind]:
    """Every kind; or those of a family, of that name, or in a plug-in file."""
    if subject and subject.endswith(".py"):
        with plugin_errors(f"loading {subject}"):
            module = load_file(Path(subject).absolute())
        return [
            _describe(title, f"{subject}:{name}", found)
            for title, family in FAMILIES.items()
            for name, found in vars(module).items()
            if family.accepts(found) and _source(found).__module__ == module.__name__
        ]
    kinds = [_describe("tables", name, table) for name, table in _TABLES.items()]
    kinds += [kind for title, family in FAMILIES.items() for kind in _registered(title, family)]
    chosen = [kind for kind in kinds if subject in (None, kind.family, kind.name)]
    if not chosen:
        raise InputError(unknown("kind", subject, {n for kind in kinds for n in kind[:2]}))
    return chosen


def _registered(title: str, family: Family) -> Iterator[Kind]:
    for name in family.kinds():
        yield _describe(title, name, family.find(name, title, Path.cwd()))


def _source(found: Any) -> Any:
    return found if isinstance(found, type) else getattr(found, "function", found)


def _describe(family: str, name: str, found: Any) -> Kind:
    is_table = isinstance(found, type) and issubclass(found, BaseModel)
    fields = getattr(found if is_table else getattr(found, "settings", None), "model_fields", {})
    unused = {"kind", "source", *(() if getattr(found, "learns", True) else ("window", "retrain"))}
    settings = [
        Setting(field.alias or key, _type_name(field.annotation), _default(field))
        for key, field in fields.items()
        if key not in unused and field.annotation != tuple[()]
    ]
    own = inspect.cleandoc(_source(found).__doc__ or "")  # a base class's would mislead
    purpose = own.partition("\n\n")[0].replace("\n", " ")
    return Kind(family, name, purpose, settings)


def _type_name(annotation: Any) -> str:
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _type_name(inner[0])
    if origin is Literal:
        return " | ".join(map(json.dumps, inner))
    if origin in (Union, types.UnionType):
        return " | ".join(_type_name(each) for each in inner if each is not type(None))
    if origin in (tuple, list) and inner:
        return f"list of {_type_name(inner[0])}"
    name = str(getattr(origin or annotation, "__name__", annotation)).lower()
    return {"str": "text", "float": "number", "int": "integer", "dict": "table"}.get(name, name)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "(required)"
    value = field.get_default(call_default_factory=True)
    return "" if value is None else json.dumps(value, default=_plain)


def _plain(value: object) -> object:
    return value.model_dump(exclude_defaults=True) if isinstance(value, BaseModel) else str(value)
