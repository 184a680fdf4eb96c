"""Chooses a model's settings afresh in each training window, on the window's most recent part.

A tuned model is an ordinary model to the rest of the engine. It is handed the past alone, so its
choice can no more look ahead than its fit can.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import numpy as np
from pydantic import ConfigDict, Field

from overround.arrays import Ints
from overround.environment import Note
from overround.errors import InputError
from overround.features.contract import Columns, side_by_side
from overround.forecast.ask import ask
from overround.forecast.contract import Fixtures, Forecast, Model, Past
from overround.forecast.folds import window_starts
from overround.forecast.tuning_table import describe, read_candidates
from overround.plugins.faults import errors_at
from overround.plugins.lookup import absolute_kind
from overround.scenario.spans import DAY, seconds
from overround.timeline.timeline import Timeline

Rows = TypeVar("Rows", Past, Fixtures)

_FEWEST_HELD_OUT = 10  # any fewer could only choose by chance
_LEAST_PROBABILITY = 1e-15


class _Input(str):
    """The name of a column among all the candidates' inputs."""

    name: str
    readers: Sequence[int]

    @classmethod
    def of(cls, name: str, readers: Sequence[int]) -> Self:
        made = cls(f"{name!r} for {readers}")
        made.name, made.readers = name, readers
        return made


class Tuned(Model):
    """Its fields, with the extra ones that the candidates share, spell its table in full."""

    model_config = ConfigDict(extra="allow")

    kind: str
    tune: tuple[dict[str, Any], ...]  # what sets each candidate apart
    tune_on: float
    candidates: tuple[Model, ...] = Field(exclude=True)
    labels: tuple[str, ...] = Field(exclude=True)

    @property
    def libraries(self) -> tuple[str, ...]:  # type: ignore[override]
        return self._all("libraries")

    @property
    def past_statistics(self) -> tuple[str, ...]:
        return self._all("past_statistics")

    @property
    def bases(self) -> tuple[str, ...]:
        return self._all("bases")

    @property
    def follows_prices(self) -> bool:
        return any(each.follows_prices for each in self.candidates)

    @property
    def is_random(self) -> bool:
        return any(each.is_random for each in self.candidates)

    def doubts(self) -> list[str]:
        return [doubt for each in self.candidates for doubt in each.doubts()]

    def code(self) -> list[object]:
        return [part for each in self.candidates for part in each.code()]

    def build_inputs(self, timeline: Timeline, note: Note) -> Columns:
        """Each distinct set of inputs once, named after the candidates that read it."""
        groups: list[tuple[Columns, list[int]]] = []
        for index, candidate in enumerate(self.candidates):
            own = candidate.build_inputs(timeline, note)
            for other, readers in groups:
                if own.names == other.names and np.array_equal(own.values, other.values, True):
                    readers.append(index)
                    break
            else:
                groups.append((own, [index]))
        wait = (timeline.clock.result_at - timeline.clock.kickoff) / DAY
        parts = [
            Columns(tuple(_Input.of(name, readers) for name in own.names), own.values)
            for own, readers in groups
        ]
        parts.append(Columns((_Input.of("days to the result", []),), wait[:, None]))
        return side_by_side(parts, len(timeline))

    def forecast(self, past: Past, fixtures: Fixtures, seed: int) -> Forecast:
        best = self._choose(past, seed)
        made = self._run(best, past, fixtures, seed)
        return replace(made, chosen=self.labels[best])

    def _choose(self, past: Past, seed: int) -> int:
        """The lowest log loss, on the matches that all forecast. The first wins a tie."""
        count = len(past.days)
        first = count - round(self.tune_on * count)
        if count - first < _FEWEST_HELD_OUT or not first:
            return 0
        past = replace(past, days=past.days - past.days[first:].min())
        earlier = past.take(np.arange(first))
        losses = []
        for index in range(len(self.candidates)):
            recent = _without_results(past.take(np.arange(first, count)))
            chances = np.asarray(self._run(index, earlier, recent, seed).probabilities)
            logs = np.log(np.maximum(chances, _LEAST_PROBABILITY))
            losses.append(-(past.target[first:] * logs).sum(axis=1))
        table = np.array(losses)
        return int(table[:, ~np.isnan(table).any(axis=0)].sum(axis=1).argmin())

    def _run(self, index: int, past: Past, fixtures: Fixtures, seed: int) -> Forecast:
        candidate = self.candidates[index]
        past = past.take(_in_window(past, candidate.window if self._slides else None))
        with errors_at(f"tuning, with {self.labels[index]},"):
            return ask(candidate, self._own(index, past), self._own(index, fixtures), seed)

    def _own(self, index: int, rows: Rows) -> Rows:
        """What a candidate would have been given, had it run alone."""
        candidate = self.candidates[index]
        every = cast(Sequence[_Input], rows.feature_names)
        columns = [column for column, each in enumerate(every) if index in each.readers]
        names = tuple(every[column].name for column in columns)
        own: dict[str, Any] = {"bases": {name: rows.bases[name] for name in candidate.bases}}
        if isinstance(rows, Past):
            own["statistics"] = {name: rows.statistics[name] for name in candidate.past_statistics}
        return replace(rows, features=rows.features.take(columns, 1), feature_names=names, **own)

    @property
    def _slides(self) -> bool:
        return any(each.window != self.window for each in self.candidates)

    def _all(self, name: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(x for each in self.candidates for x in getattr(each, name)))


def read_tuned(
    values: Mapping[str, Any],
    where: str,
    folder: Path,
    read: Callable[[Mapping[str, Any], str, Path], Model],
) -> Tuned:
    """The model of a table that has a `tune` key. `read` gives the model of one that has none."""
    tables, changes, share = read_candidates(values, where, folder)
    candidates = tuple(read(table, where, folder) for table in tables)
    first = candidates[0]
    if any(each.reads_grids for each in candidates):
        raise InputError(
            f"{where}.tune: it reads other models' score grids, which are not kept for earlier "
            "matches. Tune the models that it reads, or search its settings with `backtest sweep`."
        )
    dumps = [each.model_dump(mode="json", exclude_none=True, by_alias=True) for each in candidates]
    same = {k: v for k, v in dumps[0].items() if all(each.get(k) == v for each in dumps)}
    own = {key: getattr(first, key) for key in Model.model_fields}
    own["window"] = _longest([each.window for each in candidates], where)
    return Tuned.model_construct(
        **same | own,
        kind=absolute_kind(values["kind"], folder),
        tune=tuple({k: v for k, v in each.items() if k not in same} for each in dumps),
        tune_on=share,
        candidates=candidates,
        labels=tuple(map(describe, changes)),
    )


def _longest(windows: Sequence[str | None], where: str) -> str | None:
    """The window that holds all of the candidates' windows."""
    if len(set(windows)) == 1:
        return windows[0]
    if None in windows:
        raise InputError(f"{where}.tune: give every candidate a window, or none.")
    spans = {str(each) for each in windows}
    counts = {each for each in spans if each.endswith(" matches")}
    if "all" in spans or (counts and counts != spans):
        return "all"
    return max(spans, key=lambda each: int(each.split()[0]) if counts else seconds(each))


def _in_window(past: Past, window: str | None) -> Ints:
    rows = np.arange(len(past.days))
    known_at = np.rint((past.days + past.features[:, -1]) * DAY).astype(np.int64)
    first = window_starts(window or "all", known_at, np.array([len(rows)]), np.array([0]))[0]
    return rows[min(first, len(rows) - 1) :]


def _without_results(past: Past) -> Fixtures:
    return Fixtures(**{each.name: getattr(past, each.name) for each in fields(Fixtures)})
