"""Which strategies or models a sweep varies, and by which of its keys."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from overround.errors import InputError, unknown
from overround.scenario.keys import with_key
from overround.scenario.scenario import Scenario
from overround.scenario.settings import as_list
from overround.scenario.sweep import Axis


class Subject(NamedTuple):
    name: str  # as a run would give it
    table: str
    axes: Sequence[Axis]  # what costs most to change comes first, and so changes least often

    def loops_over(self, axis: Axis) -> bool:
        """Whether the axis varies within a group: it is one of its numbers, but not a weight."""
        is_weight = axis.key.startswith(f"{self.table}.strategies.")
        return axis.is_strategy_number and axis.table == self.table and not is_weight


def check_tables(scenario: Scenario, axes: Sequence[Axis]) -> None:
    scenario.require_subjects()
    for axis in axes:
        section, _, name = axis.table.partition(".")
        if section in ("models", "strategies") and name not in getattr(scenario, section):
            fault = unknown(f"name under {section}", name, getattr(scenario, section))
            raise InputError(f"sweep: in {axis.key}, {fault}")


def find_subjects(
    scenario: Scenario, axes: Sequence[Axis], readers: Collection[str]
) -> list[Subject]:
    """The subjects that the keys name, or else all that they affect.

    `readers` are the models that read other models, and so may be affected by any model's keys.
    """
    section = "strategies" if scenario.strategies else "models"
    tables = [f"{section}.{name}" for name in getattr(scenario, section)]
    named = [table for table in tables if any(axis.table == table for axis in axes)]
    ordered = sorted(axes, key=lambda axis: (axis.section != "data", axis.section == "strategies"))
    keys, subjects = {axis.key for axis in axes}, []
    for table in named or tables:
        members = _members(scenario, table, axes)
        for name, model in _by_model(scenario, table, keys):
            models = {model, *members.values()}
            any_model = any(each is None or each in readers for each in models)
            others = ["strategies"] if any_model else ["strategies", "models"]
            mine = {table, *(each for each, _ in members), *(f"models.{each}" for each in models)}
            own = [axis for axis in ordered if axis.table in mine or axis.section not in others]
            if own:
                subject = Subject(name, table, own)
                subjects.append(subject._replace(axes=sorted(own, key=subject.loops_over)))
    for axis in axes:
        if not any(axis in subject.axes for subject in subjects):
            raise InputError(f"sweep: no strategy that is swept uses {axis.table}.")
    return subjects


def _members(
    scenario: Scenario, table: str, axes: Sequence[Axis]
) -> dict[tuple[str, str], str | None]:
    """The model of each strategy that a portfolio may hold, at any depth, by its table and name."""
    keys = {axis.key for axis in axes}
    tables = [f"strategies.{name}" for name in scenario.strategies]
    known = {(t, name): model for t in tables for name, model in _by_model(scenario, t, keys)}
    found: dict[tuple[str, str], str | None] = {}
    waiting = [table] if table in tables else []
    while waiting:
        held = set(_names_held(scenario, waiting.pop(), axes))
        new = {key: model for key, model in known.items() if key[1] in held and key not in found}
        found |= new
        waiting += [each for each, _ in new]
    return found


def _names_held(scenario: Scenario, table: str, axes: Sequence[Axis]) -> Iterator[str]:
    """The names of a portfolio's members, as it is written or as the sweep sets it."""
    name = table.partition(".")[2]
    versions: list[Any] = [scenario.strategies[name]]
    for axis in axes:
        if axis.key == table or f"{axis.key}.".startswith(f"{table}.strategies."):
            values = axis.values if isinstance(axis.values, list) else [1]
            versions += [with_key({}, axis.key, each)["strategies"][name] for each in values]
    for version in versions:
        if isinstance(version, Mapping) and isinstance(version.get("strategies"), Mapping):
            yield from version["strategies"]


def _by_model(
    scenario: Scenario, table: str, keys: Collection[str]
) -> Iterator[tuple[str, str | None]]:
    """Each subject in a table, with its model: "" if it has none, and None if that is swept."""
    section, _, name = table.partition(".")
    if table in keys or f"{table}.model" in keys:
        yield name, None
    elif section == "models":
        yield name, name
    else:
        models = as_list(scenario.strategies[name].get("model") or "")
        yield from ((f"{name}-{each}" if len(models) > 1 else name, str(each)) for each in models)
