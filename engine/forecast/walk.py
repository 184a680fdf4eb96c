"""Walks a model forward through the test period.

Forecasts never depend on bets, so they are made once and shared by every strategy. No refit depends
on another, so they run in parallel.

A model that reads others runs after them. They also forecast the matches that it trains on, each
out of sample. That warm-up is a walk of its own, so it changes none of their scored forecasts.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from overround.arrays import Flags, Floats, Ints, Records
from overround.environment import Environment
from overround.errors import InputError
from overround.forecast.cache import KeptForecasts
from overround.forecast.contract import Base, Model
from overround.forecast.folds import Fold
from overround.forecast.kinds import in_order
from overround.forecast.refit import Fitted, Job, Refit, import_libraries, run_refits
from overround.forecast.targets import Question, question_of
from overround.forecast.tuning_table import tuning_note
from overround.forecast.work import plan_work
from overround.markets.grid import GOALS
from overround.plugins.faults import errors_at
from overround.scenario.scenario import Scenario
from overround.timeline.timeline import Timeline

_BATCHES = 48  # enough to share the work evenly and to show progress
_MOST_VALUES = 500_000_000


@dataclass(frozen=True)
class Forecasts:
    """One model's forecasts, by repeat and row of the timeline. NaN where it made none."""

    question: Question
    probabilities: Floats
    grids: Floats | None  # only kept where the scenario's markets need them
    importance: Mapping[str, float]  # the mean over refits
    picked: Mapping[str, float]  # the share of refits whose selection kept each feature
    refits: int
    seconds: float  # of fitting and forecasting, for one repeat
    chosen: tuple[tuple[int, int, str], ...] = ()  # each tuned refit's repeat, cut-off and settings

    @property
    def made(self) -> Flags:
        return np.asarray(~np.isnan(self.probabilities[:, :, 0]).any(axis=0))


def forecast_all(
    timeline: Timeline,
    models: Mapping[str, Model],
    rows: Ints,
    scenario: Scenario,
    environment: Environment,
) -> dict[str, Forecasts]:
    """Every model's inputs are built first, so that a mistake in the last shows at once."""
    work = plan_work(timeline, in_order(models), rows, scenario, environment)
    read = {base for each in work.values() for base in each.job.model.bases}
    found: dict[str, Forecasts] = {}
    bases: dict[str, Base] = {}
    for name, (job, test, warm_up) in work.items():
        own = {base: bases[base] for base in job.model.bases}
        job = job._replace(inputs=replace(job.inputs, bases=own))
        repeats = max([1, *(len(base.probabilities) for base in own.values())])
        repeats = scenario.repeats if job.model.is_random else repeats
        seeds = [zlib.crc32(f"{scenario.seed} {each}".encode()) >> 1 for each in range(repeats)]
        with errors_at(f"models.{name}"):
            made = found[name] = _walk(timeline, name, job, test, seeds, environment)
            if np.isnan(made.probabilities).all():
                raise InputError("it forecast none of the matches in the test period.")
            chances = made.probabilities
            if warm_up:
                job = job._replace(keep_grids=False)
                earlier = _walk(timeline, name, job, warm_up, seeds, environment)
                chances = np.fmax(chances, earlier.probabilities)
        if name in read:
            bases[name] = Base(chances, made.grids)
        if made.chosen:
            environment.note(tuning_note(name, made.chosen))
        if missing := np.count_nonzero(~made.made[rows]):
            environment.note(f"{name} has no forecast for {missing:,} of {len(rows):,} matches.")
    return {name: found[name] for name in models}


def _walk(
    timeline: Timeline,
    name: str,
    job: Job,
    folds: Sequence[Fold],
    seeds: Sequence[int],
    environment: Environment,
) -> Forecasts:
    refits = [Refit(fold, repeat, seed) for repeat, seed in enumerate(seeds) for fold in folds]
    rows = np.concatenate([fold.test for fold in folds])
    if (
        len(seeds) > 1
        and len(seeds) * len(timeline) * (GOALS**2 if job.keep_grids else 3) > _MOST_VALUES
    ):
        raise InputError(
            f"{len(seeds):,} repeats of {len(timeline):,} matches would not fit in memory: the "
            f"limit is {_MOST_VALUES:,} probabilities. Lower `repeats`."
        )

    def by_match(values: Floats) -> Floats:
        spread = np.full((len(seeds), len(timeline), *values.shape[1:]), np.nan)
        spread[:, rows] = values.reshape(len(seeds), len(rows), *values.shape[1:])
        return spread

    cached = environment.reuse and job.model.learns
    kept = KeptForecasts(environment.cache, job, refits) if cached else None
    stored = kept.read() if kept else None
    if stored is None:
        import_libraries(job.model)
        fitted = _fit(name, job, refits, environment)
        if any(each.drew_shared for each in fitted):
            fitted = _fit(name, job._replace(seeds_shared=True), refits, environment)
        stored = _gather(fitted)
        _check(by_match(stored["probabilities"]), timeline)
        if kept:
            kept.write(stored)
    chosen = zip(refits, stored["chosen"].tolist(), strict=True)
    return Forecasts(
        question=question_of(job.model.target),
        probabilities=by_match(stored["probabilities"]),
        grids=by_match(stored["grids"]) if "grids" in stored else None,
        importance=dict(stored["importance"].tolist()),
        picked=dict(stored["picked"].tolist()),
        refits=len(folds) if job.model.learns else 0,
        seconds=float(stored["seconds"]) / len(seeds),
        chosen=tuple((refit.repeat, refit.fold.cutoff, text) for refit, text in chosen if text),
    )


def _fit(name: str, job: Job, refits: Sequence[Refit], environment: Environment) -> list[Fitted]:
    size = -(-len(refits) // _BATCHES)
    batches = [refits[first : first + size] for first in range(0, len(refits), size)]
    fitted: list[Fitted] = []
    for batch in environment.workers.map(run_refits, job, batches):
        fitted += batch
        environment.observer.progress(f"Fitting {name}", len(fitted), len(refits))
    return fitted


def _gather(fitted: Sequence[Fitted]) -> dict[str, np.ndarray]:
    """The refits' forecasts end to end, and the rest of what they gave, as arrays to store."""
    importance: defaultdict[str, float] = defaultdict(float)
    for each in fitted:
        for feature, weight in each.importance.items():
            importance[feature] += weight
    picked = Counter(feature for each in fitted for feature in each.picked)
    arrays = {
        "probabilities": np.concatenate([each.probabilities for each in fitted]),
        "importance": _shares(importance, len(fitted)),
        "picked": _shares(picked, len(fitted)),
        "chosen": np.array([each.chosen for each in fitted], dtype=str),
        "seconds": np.array(sum(each.seconds for each in fitted)),
    }
    if any(each.grids is not None for each in fitted):
        arrays["grids"] = np.concatenate([_grids(each) for each in fitted])
    return arrays


def _grids(fitted: Fitted) -> Floats:
    shape = (len(fitted.probabilities), GOALS, GOALS)
    return np.full(shape, np.nan) if fitted.grids is None else fitted.grids


def _shares(totals: Mapping[str, float], refits: int) -> Records:
    columns = np.array(list(totals), dtype=str), np.array(list(totals.values())) / refits
    return np.asarray(np.rec.fromarrays(columns))


def _check(probabilities: Floats, timeline: Timeline) -> None:
    declined = np.isnan(probabilities).all(axis=2)
    sound = (probabilities >= 0).all(axis=2) & (abs(probabilities.sum(axis=2) - 1) < 1e-6)
    for repeat, match in np.argwhere(~sound & ~declined)[:1].tolist():
        given = probabilities[repeat, match].round(6).tolist()
        raise InputError(
            f"for {timeline.describe(match)} it gave {given}, but probabilities must sum to 1."
        )
