"""What a sweep asks of the thing that it searches, be that strategies or models."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import polars as pl

from overround.analysis.search import ChunkSummary, SearchJudge
from overround.runs.plan import Plan
from overround.runs.prepared import PreparedRun
from overround.runs.sweep.grid import Grid, Group
from overround.runs.sweep.shared import Periods, SharedRuns


class Followed(NamedTuple):
    best: dict[str, Any]  # the figures that a run of the winner would give
    walk_forward: dict[str, Any]
    periods: pl.DataFrame  # figures by `period`
    bets: pl.DataFrame | None = None


@dataclass(frozen=True)
class Trials:
    subject: ClassVar[str]
    measures: ClassVar[tuple[str, ...]]  # that a choice can go by; the first is the default
    figures: ClassVar[tuple[str, ...]]  # the columns of a chunk's "figures"

    grid: Grid
    shared_runs: SharedRuns
    periods: Periods
    judge: SearchJudge
    choose: str

    def run(self, group: Group) -> Iterator[ChunkSummary]:
        """Try the group's variants, in order."""
        raise NotImplementedError

    def follow(self, best: int, leaders: Sequence[int | None]) -> Followed:
        """Run the winner in full, and each period's leader for that period."""
        raise NotImplementedError

    def finish(self) -> None:
        """Forget what was kept in case the sweep was stopped."""

    def prepared_variant(self, variant: int) -> tuple[str, Plan, PreparedRun]:
        subject, settings = self.grid.variant(variant)
        plan = self.grid.plan(subject, settings)
        return subject.name, plan, self.shared_runs.prepared(plan)
