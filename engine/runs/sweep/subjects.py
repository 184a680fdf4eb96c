"""Which strategies or models a sweep varies, and by which of its keys."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from overround.errors import InputError, unknown
from overround.scenario.scenario import Scenario
from overround.scenario.settings import as_list
from overround.scenario.sweep import Axis


class Subject(NamedTuple):
    name: str  # as a run would give it
    table: str
    axes: Sequence[Axis]  # what costs most to change comes first, and so changes least often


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
    """Those that the keys name, or else all that they bear on. `readers` read other models."""
    section = "strategies" if scenario.strategies else "models"
    tables = [f"{section}.{name}" for name in getattr(scenario, section)]
    named = [table for table in tables if any(axis.table == table for axis in axes)]
    ordered = sorted(axes, key=lambda axis: (axis.section != "data", axis.section == "strategies"))
    ordered.sort(key=lambda axis: axis.is_strategy_number)
    subjects = []
    for table in named or tables:
        for name, model in _by_model(scenario, table, {axis.key for axis in axes}):
            others = (
                ["strategies"] if model is None or model in readers else ["strategies", "models"]
            )
            mine = (table, f"models.{model}")
            if own := [
                axis for axis in ordered if axis.table in mine or axis.section not in others
            ]:
                subjects.append(Subject(name, table, own))
    for axis in axes:
        if not any(axis in subject.axes for subject in subjects):
            raise InputError(f"sweep: no strategy that is swept uses {axis.table}.")
    return subjects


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
