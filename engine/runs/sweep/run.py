"""A sweep: try every variant, then say what following the search would have earned."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from overround.analysis.search import ChunkSummary, SearchJudge, SearchOutcome, conclude
from overround.analysis.verdict import judge_search
from overround.environment import Observer, make_environment
from overround.errors import InputError
from overround.runs.backtest import data_summary
from overround.runs.folder import check_destination
from overround.runs.output import Report, summary_of
from overround.runs.sweep.doubts import sweep_doubts
from overround.runs.sweep.grid import Grid
from overround.runs.sweep.models import ModelTrials
from overround.runs.sweep.shared import SharedRuns, make_periods
from overround.runs.sweep.strategies import StrategyTrials
from overround.runs.sweep.trials import Trials
from overround.scenario.scenario import ScenarioLike, load
from overround.timeline.clock import as_datetimes

if TYPE_CHECKING:
    from rich.console import RenderableType

    from overround.report.pages.page import Page

_MOST_NOTES = 10


@dataclass(frozen=True, repr=False)
class SweepResult(Report):
    """What `sweep` returns. It prints as the command's tables.

    Attributes
    ----------
    summary
        The figures, as `--json` prints them.
    variants
        A row for each variant, with its settings and its figures.
    periods
        A row for each period, with the variant that was chosen and how it did.
    bets
        The walk-forward's bets. A sweep of models has none.
    defects
        Every price or row that was left out.

    Examples
    --------
    >>> import overround
    >>> def honest_return(search: overround.SweepResult):
    ...     return search.summary["walk_forward"]["roi"]
    """

    variants: pl.DataFrame
    periods: pl.DataFrame
    bets: pl.DataFrame | None
    defects: pl.DataFrame

    def __rich__(self) -> "RenderableType":
        from overround.report.terminal.sweep import sweep_view

        return sweep_view(self.summary, self.variants)

    def _page(self) -> "Page":
        from overround.report.pages.sweep import sweep_page

        return sweep_page(self.summary, self.variants, self.periods, self.bets)


def sweep(
    scenario: ScenarioLike,
    *,
    data: str | Path | None = None,
    out: str | Path | None = None,
    overrides: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    cache: bool = True,
    csv: bool = False,
    cluster: str | None = None,
    observer: Observer | None = None,
) -> SweepResult:
    """Try every variant in a scenario's `[sweep]` table, and return a `SweepResult`.

    Parameters
    ----------
    scenario, data, out, overrides, jobs, cache, csv, cluster, observer
        As for `run`.

    Examples
    --------
    >>> import overround
    >>> grid = {"strategies.favourite.max_odds": [1.5, 2, 3]}
    >>> search = overround.sweep("demo", overrides={"sweep": grid})
    >>> search.variants.height
    3
    """
    grid = Grid(*load(scenario, overrides))
    kind = StrategyTrials if grid.bets else ModelTrials
    if (choose := grid.search.choose or kind.measures[0]) not in kind.measures:
        raise InputError(
            f"sweep.choose: a scenario {'with' if grid.bets else 'without'} strategies chooses by "
            f"{' or '.join(kind.measures)}, not {choose!r}."
        )
    check_destination(out)
    environment = make_environment(data, jobs, cache, observer, cluster=cluster)
    if grid.impossible:
        environment.note(
            f"Left out {grid.impossible:,} variants whose min_odds is above their max_odds."
        )
    with TemporaryDirectory(prefix="overround-") as scratch:
        shared_runs = SharedRuns(environment, Path(scratch))
        periods = make_periods(grid, shared_runs)
        weeks, seed = len(periods.weeks), grid.scenario.seed
        judge = SearchJudge.over(weeks, periods.known, grid.search.min_count, seed)
        trials = kind(grid, shared_runs, periods, judge, choose)
        result = _result(trials, *_try_all(trials))
    if out is not None:
        result.save(out, csv=csv)
    trials.finish()
    return result


def _try_all(trials: Trials) -> tuple[SearchOutcome, pl.DataFrame]:
    chunks: list[ChunkSummary] = []
    grid, done = trials.grid, 0
    for group in grid.groups:
        for chunk in trials.run(group):
            chunks.append(chunk)
            done += len(chunk["z"])
            trials.shared_runs.environment.observer.progress("Trying variants", done, grid.size)
    found = conclude(trials.judge, chunks)
    figures = np.concatenate([each["figures"] for each in chunks])
    columns = dict(zip(trials.figures, figures.T, strict=True))
    columns |= {"z": found.z, "p_value_adjusted": found.p_values}
    table = grid.table().with_columns(
        pl.Series(name, values, nan_to_null=True) for name, values in columns.items()
    )
    count = table[trials.figures[0]]
    return found, table.with_columns(count.cast(pl.Int64)) if (count % 1 == 0).all() else table


def _result(trials: Trials, found: SearchOutcome, variants: pl.DataFrame) -> SweepResult:
    grid, leaders = trials.grid, found.leaders
    followed = trials.follow(found.best, leaders)
    name, _, prepared = trials.prepared_variant(found.best)
    chosen = [each for each in leaders if each is not None]
    summary = {
        **summary_of("sweep", grid.scenario.name),
        "data": data_summary(prepared),
        "subject": trials.subject,
        "choose": trials.choose,
        "period": grid.search.period,
        "keys": grid.keys,
        "variants": grid.size,
        "walk_forward": {"periods": len(chosen), "switches": int(np.count_nonzero(np.diff(chosen)))}
        | followed.walk_forward,
        "best": {"variant": found.best, "name": name, "settings": grid.variant(found.best)[1]}
        | followed.best
        | {"p_value_adjusted": variants["p_value_adjusted"][found.best]},
        "p_value": found.p_value,
        "overfit_probability": found.overfit_probability,
        "notes": _first_few(trials.shared_runs.environment.notes),
    }
    starts = as_datetimes(trials.periods.starts).dt.date()
    numbers = pl.Series(leaders, dtype=pl.Int64)
    periods = (
        pl.DataFrame({"period": range(len(leaders)), "start": starts, "variant": numbers})
        .hstack(variants.select(pl.col("name", *grid.keys).gather(numbers)))
        .join(followed.periods, "period", "left", maintain_order="left")
    )
    return SweepResult(
        summary=summary | judge_search(summary, sweep_doubts(trials, found, followed)),
        variants=variants,
        periods=periods.drop("period"),
        bets=followed.bets,
        defects=prepared.timeline.data.defects,
        scenario=grid.resolved(),
        hashes=trials.shared_runs.hashes,
    )


def _first_few(notes: Sequence[str]) -> list[str]:
    if len(notes) <= _MOST_NOTES:
        return list(notes)
    return [*notes[:_MOST_NOTES], f"There were {len(notes) - _MOST_NOTES:,} more notes."]
