"""The data and forecasts that variants share, and the periods over which they are compared."""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from overround.arrays import Ints
from overround.data.tables import Dataset
from overround.environment import Environment
from overround.forecast.folds import period_rows
from overround.runs.plan import Plan
from overround.runs.prepared import PreparedRun, prepare_run
from overround.runs.sweep.grid import Grid
from overround.scenario.spans import DAY
from overround.timeline.clock import week_of
from overround.timeline.timeline import Timeline

Kept = TypeVar("Kept")
_KEPT = 4


class SharedRuns:
    """Keeps the last few datasets and prepared runs. Older forecasts come from the cache."""

    def __init__(self, environment: Environment, scratch: Path) -> None:
        self.environment = environment
        # With the cache off, forecasts are still kept for as long as the sweep lasts.
        private = replace(environment, cache=scratch, reuse=True)
        self._forecasting = environment if environment.reuse else private
        self._data: OrderedDict[str, Dataset] = OrderedDict()
        self._runs: OrderedDict[str, PreparedRun] = OrderedDict()
        self.hashes: dict[str, str] = {}

    def data(self, plan: Plan) -> Dataset:
        key = repr((plan.scenario.data, plan.scenario.seed, getattr(plan.source, "markets", ())))
        data = _recall(self._data, key, lambda: plan.read_data(self.environment))
        self.hashes.update(data.hashes)
        return data

    def prepared(self, plan: Plan) -> PreparedRun:
        key = repr((plan.scenario.model_dump(exclude={"strategies", "sweep"}), list(plan.models)))
        return _recall(
            self._runs, key, lambda: prepare_run(plan, self.data(plan), self._forecasting)
        )


@dataclass(frozen=True)
class Periods:
    weeks: Ints  # in which results become known
    starts: Ints  # of the periods: each is a Monday's midnight

    def column(self, result_at: Ints) -> Ints:
        """Each time's index in `weeks`. Midnight at the start of Monday ends the week before."""
        return np.searchsorted(self.weeks, week_of(result_at - 1)).clip(0, len(self.weeks) - 1)

    @property
    def known(self) -> Ints:
        """How many weeks are over at the start of each period."""
        return np.searchsorted(self.weeks, week_of(self.starts))

    def period(self, decided_at: Ints) -> Ints:
        return np.searchsorted(self.starts, decided_at, side="right") - 1

    def spans(self) -> Iterator[tuple[int, int]]:
        starts = self.starts.tolist()
        return zip(starts, [*starts[1:], 2**62], strict=True)


def make_periods(grid: Grid, shared_runs: SharedRuns) -> Periods:
    """Periods that cover every variant. It reads all their data, so a fault in it shows early."""
    timings = {}
    for group in grid.groups:
        apart = ("models.", "strategies.")
        timing = [item for item in group.fixed.items() if not item[0].startswith(apart)]
        timings[repr(timing)] = group
    results, decisions, seasons = set[int](), set[int](), dict[str, int]()
    for group in timings.values():
        plan = grid.plan(group.subject, group.settings(0))
        timeline = Timeline(shared_runs.data(plan), plan.scenario.betting)
        rows = period_rows(timeline, plan.scenario.walk_forward)
        decided = week_of(timeline.clock.decided_at[rows])
        decisions.update(np.unique(decided).tolist())
        results.update(np.unique(week_of(timeline.clock.result_at[rows] - 1)).tolist())
        names = timeline.matches["season"].gather(rows)
        for name in names.unique():
            first = int(decided[(names == name).to_numpy()].min())
            seasons[name] = min(first, seasons.get(name, first))
    if grid.search.period == "season":
        starts = np.unique(list(seasons.values()))
    else:
        span, first = int(grid.search.period.removesuffix("w")), min(decisions)
        starts = np.unique([week - (week - first) % span for week in decisions])
    return Periods(np.array(sorted(results)), (7 * starts - 3) * DAY)


def _recall(kept: OrderedDict[str, Kept], key: str, make: Callable[[], Kept]) -> Kept:
    """Unlike `lru_cache`, it frees the oldest before it makes a new one, since each is large."""
    if key not in kept:
        if len(kept) == _KEPT:
            kept.popitem(last=False)
        kept[key] = make()
    kept.move_to_end(key)
    return kept[key]
