"""Tests a scenario and its plug-ins for look-ahead.

It runs the scenario, then runs it again for each of several cut-offs with everything that is not
yet known then altered. Every feature, forecast and stake up to the cut-off must be identical.
A leak that is already in the data survives that, so they are also held against the market,
and the prices are tested for having stood when the data says.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rich.console import RenderableType

from overround.analysis.doubts import too_good
from overround.analysis.money import strategy_figures
from overround.data.tables import Dataset
from overround.environment import Environment, Observer, make_environment
from overround.errors import InputError
from overround.plugins.faults import errors_at
from overround.replay.replay import Replay
from overround.report.terminal.audit import audit_view
from overround.runs.audit.differences import Difference, Trace, differences
from overround.runs.audit.refits import Recorder, Replayer, Walk
from overround.runs.doubts import Doubter
from overround.runs.output import Output, summary_of
from overround.runs.plan import Plan, make_plan
from overround.runs.prepared import PreparedRun, prepare_run
from overround.runs.suspects import Suspect, chief_suspects, kind_name
from overround.scenario.scenario import ScenarioLike, load
from overround.timeline.unknown import alter_unknown
from overround.workers import Workers

CUTOFFS, MOST_CUTOFFS = 6, 1000


class Finding(NamedTuple):
    fault: str  # "look-ahead", "unrepeatable", "too good" or "mistimed"
    what: str
    where: str
    plugin: str
    match: str | None  # the first that differs
    detail: str
    cutoff: str | None = None


@dataclass(frozen=True, repr=False)
class Audit(Output):
    """What `audit` returns. It prints as the command's findings.

    Attributes
    ----------
    summary
        The figures, as `--json` prints them.
    findings
        Each fault that was found.
    passed
        Whether there are no findings.

    Examples
    --------
    >>> import overround
    >>> def require_no_leak(audit: overround.Audit):
    ...     assert audit.passed, audit
    """

    findings: Sequence[Finding]

    @property
    def passed(self) -> bool:
        return not self.findings

    def __rich__(self) -> RenderableType:
        return audit_view(self.summary)


def audit(
    scenario: ScenarioLike,
    *,
    data: str | Path | None = None,
    overrides: Mapping[str, Any] | None = None,
    cutoffs: int = CUTOFFS,
    jobs: int | None = None,
    cluster: str | None = None,
    observer: Observer | None = None,
) -> Audit:
    """Test the first repeat of a scenario for look-ahead, and return an `Audit`.

    Parameters
    ----------
    cutoffs
        The number of times at which the future is altered, up to 1,000.
    scenario, data, overrides, jobs, cluster, observer
        As for `run`.

    Examples
    --------
    >>> import overround
    >>> overround.audit("demo", overrides={"walk_forward.start": "2025-01-01"}, cutoffs=1).passed
    True
    """
    if not 1 <= cutoffs <= MOST_CUTOFFS:
        raise InputError(f"cutoffs must be from 1 to {MOST_CUTOFFS:,}, not {cutoffs}.")
    plan = make_plan(*load(scenario, {**(overrides or {}), "repeats": 1}))
    plan.scenario.require_subjects()
    environment = make_environment(data, jobs, False, observer, cluster)
    return audit_plan(plan, plan.read_data(environment), environment, cutoffs)


def audit_plan(
    plan: Plan, data: Dataset, environment: Environment, cutoffs: int = CUTOFFS
) -> Audit:
    recorder = Recorder(environment.workers)
    original = _trace(plan, data, environment, recorder)
    timeline, seed = original.prepared.timeline, plan.scenario.seed
    times = _cutoffs(original.prepared, recorder.walks, cutoffs, seed)

    refitted: list[tuple[int, int]] = []

    def rerun(dataset: Dataset, time: int, cleared: int) -> dict[tuple[str, ...], Difference]:
        walks = enumerate(recorder.walks)
        workers = Replayer(
            environment.workers, walks, timeline.clock, time, set(refitted[:cleared])
        )
        quiet = replace(environment, observer=Observer(), notes=[])
        with errors_at(f"rerunning with the data after {_spelled(time)} altered"):
            trace = _trace(plan, dataset, quiet, workers)
        refitted.extend(workers.refitted)
        return {each[:3]: each for each in differences(plan, original, trace, time)}

    found: dict[tuple[str, ...], Finding] = {}
    for done, time in enumerate(times):
        environment.observer.progress("Altering the future", done, len(times))
        altered = alter_unknown(data, plan.scenario.betting, time, seed)
        cleared = len(refitted)
        new = {key: each for key, each in rerun(altered, time, cleared).items() if key not in found}
        # What differs with nothing altered is not repeatable, and so may or may not leak.
        control = rerun(data, time, cleared) if new else {}
        for key, each in new.items():
            fault = "unrepeatable" if key in control else "look-ahead"
            found[key] = Finding(fault, *control.get(key, each), _spelled(time))
    environment.observer.progress("Altering the future", len(times), len(times))

    suspects = chief_suspects(plan, original.prepared)
    for name, suspect in suspects.items():
        if suspect is None:
            environment.note(f"{name} has too few priced matches to be held against the market.")
    explained = {each.where for each in found.values()}
    findings = [*found.values()]
    findings += [each for each in _too_good(suspects) if each.where not in explained]
    findings += _mistimed(plan, original)
    findings = findings or list(_too_profitable(plan, original))
    summary = {
        **summary_of("audit", plan.scenario.name),
        "passed": not findings,
        "simulated": data.simulated,
        "sport": data.sport.name,
        "cutoffs": list(map(_spelled, times)),
        "refits": len(refitted),
        "models": {name: each._asdict() if each else None for name, each in suspects.items()},
        "strategies": {name: {"bets": bets.height} for name, bets in original.bets.items()},
        "findings": [each._asdict() for each in findings],
        "notes": list(environment.notes),
    }
    return Audit(summary, findings)


def _trace(plan: Plan, data: Dataset, environment: Environment, stand_in: Workers) -> Trace:
    """Runs the plan afresh, with `stand_in` doing the refits of each match's first decision."""
    afresh = replace(environment, workers=stand_in, reuse=False)
    prepared = prepare_run(plan, data, afresh, later_workers=environment.workers)
    replays = prepared.replay(plan.strategies)
    return Trace(prepared, {name: each[0].bets for name, each in replays.items()})


def _cutoffs(prepared: PreparedRun, walks: Sequence[Walk], count: int, seed: int) -> list[int]:
    """A random match's decision from each part of the period. Every other one is within a fold.

    Only there would a model that reads the fold's later fixtures give itself away.
    """
    decided_at = prepared.timeline.clock.decided_at
    times, matches = np.unique(decided_at[prepared.rows], return_counts=True)
    within = np.zeros(len(times), int)  # how many folds are under way at each time
    for refit in (refit for walk in walks for refit in walk.refits):
        span = np.searchsorted(times, [refit.fold.cutoff, decided_at[refit.fold.test].max()])
        within[slice(*span)] += 1
    # The greatest of these draws falls on each time in proportion to its matches.
    draw = np.random.default_rng(seed).random(len(times)) ** (1 / matches)
    chosen = []
    for number, part in enumerate(np.array_split(range(len(times)), min(count, len(times)))):
        merit = draw[part] if number % 2 else within[part] + draw[part]
        chosen.append(int(times[part[merit.argmax()]]))
    return chosen


def _too_good(suspects: Mapping[str, Suspect | None]) -> Iterator[Finding]:
    for name, suspect in suspects.items():
        if suspect and suspect.fault:
            detail = f"on {suspect.matches:,} matches, {suspect.column!r} {suspect.fault}"
            yield Finding("too good", suspect.what, f"models.{name}", suspect.plugin, None, detail)


def _mistimed(plan: Plan, trace: Trace) -> Iterator[Finding]:
    """Prices that did not stand when the scenario takes them to have."""
    doubter, source = Doubter(plan, trace.prepared), kind_name(plan.scenario.data["source"])
    for detail in (*doubter.in_play, *doubter.old_prices):
        yield Finding("mistimed", "price", "data", source, None, detail)
    for name, strategy in plan.strategies.items():
        if not strategy.is_recorded:
            where, kind = f"strategies.{name}", kind_name(strategy.resolved["kind"])
            for detail in doubter.stale(trace.bets[name]):
                yield Finding("mistimed", "price", where, kind, None, detail)


def _too_profitable(plan: Plan, trace: Trace) -> Iterator[Finding]:
    """The last sign of a leak, where no other test has found its cause."""
    for name, strategy in plan.strategies.items():
        replay = Replay.of(trace.bets[name].drop_nulls("profit"), strategy.bankroll)
        for doubt in too_good(strategy_figures([replay], plan.scenario.seed)):
            where, kind = f"strategies.{name}", kind_name(strategy.resolved["kind"])
            yield Finding("too good", "return", where, kind, None, doubt.partition(". ")[0])


def _spelled(time: int) -> str:
    return str(np.datetime64(time, "s"))[:-3].replace("T", " ")
