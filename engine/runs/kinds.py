"""What `backtest list` shows: each kind, with its purpose and settings."""

import inspect
import json
import re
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
from overround.plugins.faults import plugin_errors
from overround.plugins.lookup import Family
from overround.plugins.modules import load_file
from overround.replay.strategy import RULES, STAKING
from overround.replay.table import Strategy
from overround.scenario.accounts import Account, Restriction
from overround.scenario.betting import Betting
from overround.scenario.scenario import Scenario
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
TABLES = {
    "scenario": Scenario,
    "walk_forward": WalkForward,
    "betting": Betting,
    "accounts": Account,
    "restrict": Restriction,
    "strategy": Strategy,
    "sweep": Search,
}
_SECTION = re.compile(r"\n\n(\w+)\n-{3,}\n")
_ENTRY = re.compile(r"^(\w[\w, ]*?)(?: ?:.*)?\n((?: +.*\n?)+)", re.MULTILINE)


class Setting(NamedTuple):
    name: str
    type: str
    default: str  # as TOML; empty where there is none
    meaning: str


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
    kinds = [_describe("tables", name, table) for name, table in TABLES.items()]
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
    purpose = sections(found)[""].partition("\n\n")[0].replace("\n", " ")
    return Kind(family, name, purpose, settings_of_kind(found))


def sections(found: Any) -> dict[str, str]:
    """The parts of its docstring by their headings, as numpy writes them. The first has none."""
    own = inspect.cleandoc(_source(found).__doc__ or "")  # a base class's would mislead
    parts = ["", *_SECTION.split(own)]
    return dict(zip(parts[::2], parts[1::2], strict=True))


def entries(section: str) -> dict[str, str]:
    """What a docstring's list of parameters says of each name, or of each run of names."""
    return {names: " ".join(text.split()) for names, text in _ENTRY.findall(section)}


def meanings(found: Any) -> dict[str, str]:
    """What its docstring says of each setting or, failing that, its nearest base's."""
    return {
        name: text
        for each in reversed(getattr(_source(found), "__mro__", [found]))
        for names, text in entries(sections(each).get("Parameters", "")).items()
        for name in names.split(", ")
    }


def settings_of_kind(found: Any) -> list[Setting]:
    is_table = isinstance(found, type) and issubclass(found, BaseModel)
    fields = getattr(found if is_table else getattr(found, "settings", None), "model_fields", {})
    unused = {"source"}
    if not getattr(found, "learns", True):
        unused |= {"window", "retrain"}
    if found is not Strategy:
        unused.add("kind")
    said = meanings(found)
    return [
        Setting(name, _type_name(field.annotation), _default(field), said.get(name, ""))
        for key, field in fields.items()
        if (name := field.alias or key) not in unused and not _is_fixed(field.annotation)
    ]


def _is_fixed(annotation: Any) -> bool:
    """Whether a kind has narrowed an inherited setting to one value."""
    has_one_word = get_origin(annotation) is Literal and len(get_args(annotation)) == 1
    return has_one_word or annotation == tuple[()]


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
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return "table"
    words = {"str": "text", "float": "number", "int": "integer", "dict": "table", "name": "text"}
    return words.get(name, name)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "(required)"
    value = field.get_default(call_default_factory=True)
    return "" if value is None else json.dumps(value, default=_plain)


def _plain(value: object) -> object:
    return value.model_dump(exclude_defaults=True) if isinstance(value, BaseModel) else str(value)
