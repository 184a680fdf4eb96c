"""Lays out a sweep's variants, and checks them before any work."""

import json
import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from overround.errors import InputError
from overround.plugins.lookup import absolute_kind
from overround.replay.variants import numbers_of
from overround.runs.plan import Plan, make_plan
from overround.runs.sweep.subjects import Subject, check_tables, find_subjects
from overround.scenario.keys import with_key
from overround.scenario.scenario import Scenario
from overround.scenario.settings import at_home, validate
from overround.scenario.sweep import MOST_VARIANTS, Axis, Range, read_sweep

MOST_GROUPS = 10_000
_CHECKED = 20  # an axis with more values than this has only its extremes checked


@dataclass(frozen=True)
class Group:
    """Variants that differ only in a strategy's numbers, and so share forecasts and code."""

    subject: Subject
    first: int
    size: int
    fixed: Mapping[str, Any]
    varied: Mapping[str, np.ndarray]

    def settings(self, row: int) -> dict[str, Any]:
        return {**self.fixed, **{key: each[row].item() for key, each in self.varied.items()}}


class Grid:
    def __init__(self, scenario: Scenario, folder: Path) -> None:
        self.scenario, self._folder = scenario, folder
        self._written = scenario.model_dump(exclude_unset=True, exclude={"sweep"})
        self.search, axes = read_sweep(scenario.sweep, folder)
        self.keys = [axis.key for axis in axes]
        self.bets = bool(scenario.strategies)
        self._axes = axes
        check_tables(scenario, axes)
        staged = (axis for axis in axes if axis.section != "strategies")
        firsts = {axis.key: _values(axis, np.zeros(1, int)).tolist()[0] for axis in staged}
        models = self._whole_plan(firsts | {"strategies": {}}).models
        subjects = find_subjects(scenario, axes, [name for name in models if models[name].bases])
        _check_size(subjects, self.search.samples)
        random = np.random.default_rng(scenario.seed)
        self.groups: list[Group] = []
        self.size = self.impossible = 0
        for subject in subjects:
            self._add(subject, _draw(subject.axes, self.search.samples, random))
        if not self.size:
            raise InputError("sweep: min_odds is above max_odds in every variant.")
        self._firsts = [group.first for group in self.groups]
        self._check_values()

    def variant(self, number: int) -> tuple[Subject, dict[str, Any]]:
        group = self.groups[bisect_right(self._firsts, number) - 1]
        return group.subject, group.settings(number - group.first)

    def plan(self, subject: Subject, settings: Mapping[str, Any]) -> Plan:
        """The scenario with these settings, cut down to the subject and the models it needs."""
        plan = self._whole_plan(settings)
        if self.bets and subject.name not in plan.strategies:
            raise InputError(f"sweep: give {subject.table}.model one model in each variant.")
        strategies = {subject.name: plan.strategies[subject.name]} if self.bets else {}
        if any(each.is_recorded for each in strategies.values()):
            raise InputError(
                f"sweep: {subject.table} is a record of bets, which no setting changes."
            )
        needed = strategies[subject.name].models if self.bets else [subject.name]
        return replace(plan, strategies=strategies).with_only_models(needed)

    def table(self) -> pl.DataFrame:
        """A row a variant, with its settings: numbers as they are, and the rest as text."""
        axes = {axis.key: axis for axis in self._axes}
        frames = []
        for group in self.groups:
            fixed = {k: v if axes[k].numeric else _text(v) for k, v in group.fixed.items()}
            numbers = np.arange(group.first, group.first + group.size)
            labels = {"name": group.subject.name, **fixed}
            frame = pl.DataFrame({"variant": numbers, **group.varied})
            frames.append(frame.with_columns(pl.lit(v).alias(k) for k, v in labels.items()))
        return pl.concat(frames, how="diagonal_relaxed").select("variant", "name", *self.keys)

    def resolved(self) -> dict[str, Any]:
        """The scenario with its paths made absolute, from which the sweep can be repeated."""
        ranges = {
            key: values.model_dump(by_alias=True) if isinstance(values, Range) else values
            for key, values in self._axes
        }
        written = self._written | {"sweep": self.search.model_dump(exclude_none=True) | ranges}
        return dict(_absolute(written, "", self._folder))

    def _whole_plan(self, settings: Mapping[str, Any]) -> Plan:
        values = self._written
        for key in sorted(settings):  # a whole table before a key inside it
            values = with_key(values, key, settings[key])
        return make_plan(validate(Scenario, values, "", self._folder), self._folder)

    def _add(self, subject: Subject, columns: Mapping[str, np.ndarray]) -> None:
        """Cuts the subject's variants into groups. `columns` has their indexes on each axis."""
        values = {axis.key: _values(axis, columns[axis.key]) for axis in subject.axes}
        possible = np.ones(len(columns[subject.axes[0].key]), bool)
        for name, written in self.scenario.strategies.items():
            keys = {f"strategies.{name}.{key}": key for key in ("min_odds", "max_odds")}
            least, most = (values.get(key, written.get(own)) for key, own in keys.items())
            if all(np.asarray(bound).dtype.kind in "if" for bound in (least, most)):
                possible &= np.less_equal(least, most) | keys.keys().isdisjoint(values)
        rows = np.flatnonzero(possible)
        self.impossible += len(possible) - len(rows)
        outer = [axis.key for axis in subject.axes if not subject.loops_over(axis)]
        changes = np.zeros(len(rows), bool)
        for key in outer:
            changes[1:] |= np.diff(columns[key][rows]) != 0
        if (groups := len(self.groups) + int(changes.sum()) + 1) > MOST_GROUPS:
            raise InputError(
                f"sweep: that is {groups:,} combinations of {', '.join(outer)}. Each may need a "
                f"refit, and the limit is {MOST_GROUPS:,}. Use fewer values, or fewer `samples`."
            )
        if not len(rows):
            return
        for part in np.split(rows, np.flatnonzero(changes)):
            fixed = {key: values[key][part[:1]].tolist()[0] for key in outer}
            varied = {key: each[part] for key, each in values.items() if key not in outer}
            self.groups.append(Group(subject, self.size, len(part), fixed, varied))
            self.size += len(part)

    def _check_values(self) -> None:
        """Each group, and each number that might be out of bounds, goes through a run's checks."""
        seen: set[tuple[str, str, Any]] = set()
        unused = [key for key in self.keys if re.match(r"strategies\.[^.]+\.parameters\.", key)]
        for group in self.groups:
            rows = {0}
            own = [item for item in group.fixed.items() if item[0].startswith("strategies.")]
            kinds = repr((group.subject.name, own))
            for key, values in group.varied.items():
                for row in _rows_to_check(values):
                    if (kinds, key, values[row]) not in seen:
                        seen.add((kinds, key, values[row]))
                        rows.add(row)
            for row in sorted(rows):
                plan = self.plan(group.subject, group.settings(row))
            for key in group.varied:
                if key.split(".", 2)[2] not in numbers_of(plan.strategies[group.subject.name]):
                    raise InputError(f"sweep: {key} is not a number, so give its values as text.")
            for where in (each.where for each in plan.strategies.values() if each.where):
                used = [f"{group.subject.table}.parameters.{name}" for name in where.names]
                unused = [key for key in unused if key not in used]
        if unused:
            raise InputError(f"sweep: no `where` names the parameter in {unused[0]}.")


def _size(axes: Sequence[Axis]) -> float:
    sizes = [axis.size for axis in axes]
    return math.inf if None in sizes else math.prod(filter(None, sizes))


def _check_size(subjects: Sequence[Subject], samples: int | None) -> None:
    size = sum(min(_size(subject.axes), samples or math.inf) for subject in subjects)
    if size > MOST_VARIANTS:
        raise InputError(
            f"sweep: that is {size:,} variants, and the limit is {MOST_VARIANTS:,}. "
            "Use fewer values, or draw from the grid with `samples = 100000`."
        )


def _draw(
    axes: Sequence[Axis], samples: int | None, random: np.random.Generator
) -> dict[str, np.ndarray]:
    """Each variant's place on each axis, in order: the whole grid, or a sample of it."""
    size, shape = _size(axes), [axis.size for axis in axes]
    if samples and size >= 2**62:
        drawn = [random.integers(n, size=samples) if n else random.random(samples) for n in shape]
        order = np.lexsort(drawn[::-1])
        places: Sequence[np.ndarray] = [column[order] for column in drawn]
    else:
        size = int(size)
        some = samples and samples < size
        cells = np.sort(random.choice(size, samples, replace=False)) if some else np.arange(size)
        places = np.unravel_index(cells, shape)  # type: ignore[arg-type]
    return {axis.key: column for axis, column in zip(axes, places, strict=True)}


def _values(axis: Axis, places: np.ndarray) -> np.ndarray:
    if isinstance(axis.values, Range):
        return axis.values.at(places)
    as_numbers = axis.is_strategy_number
    listed = np.array(axis.values) if as_numbers else np.fromiter(axis.values, object)
    return np.asarray(listed[places])


def _rows_to_check(values: np.ndarray) -> Iterator[int]:
    rows = np.unique(values, return_index=True)[1]
    yield from (rows if len(rows) <= _CHECKED else rows[[0, -1]]).tolist()
    yield int(np.argmax(values % 1 != 0))  # a fraction, where only whole numbers may do


def _absolute(value: Any, key: str, folder: Path) -> Any:
    if isinstance(value, Mapping):
        return {name: _absolute(each, name, folder) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_absolute(each, key, folder) for each in value]
    if isinstance(value, str | Path) and key.rpartition(".")[2] == "path":
        return str(folder / at_home(value))
    return absolute_kind(value, folder) if isinstance(value, str) else value


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str).strip('"')
