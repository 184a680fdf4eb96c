"""Walks a model forward through the test period.

Forecasts never depend on bets, so they are made once and shared by every strategy. No refit depends
on another, so they run in parallel.

A model that reads others runs after them. They also forecast the matches that it trains on, each
out of sample. That warm-up is a walk of its own, so it changes none of their scored forecasts.
"""

import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from overround.arrays import Flags, Floats, Ints
from overround.environment import Environment
from overround.errors import InputError
from overround.forecast.cache import cache_path, read_cached, write_cached
from overround.forecast.contract import Base, Model
from overround.forecast.folds import Fold, make_folds
from overround.forecast.kinds import in_order
from overround.forecast.refit import Fitted, Inputs, Job, Refit, import_libraries, run_refits
from overround.forecast.targets import Question, outcomes, question_of, training_targets
from overround.plugins.lookup import blamed
from overround.scenario.scenario import Scenario
from overround.scenario.walk_forward import WalkForward
from overround.timeline.world import World

_BATCHES = 48  # enough to share the work evenly and to show progress
_LEAST_TRAINING = 100  # forecasts from fewer matches are too wild for another model to learn from


@dataclass(frozen=True)
class Forecasts:
    """One model's forecasts, by repeat and match of the world. NaN where it made none."""

    question: Question
    probabilities: Floats
    grids: Floats | None  # only kept where the scenario's markets need them
    importance: Mapping[str, float]  # the mean over refits
    picked: Mapping[str, float]  # the share of refits that used each feature
    refits: int
    seconds: float  # of fitting and forecasting, for one repeat

    @property
    def made(self) -> Flags:
        return np.asarray(~np.isnan(self.probabilities[:, :, 0]).any(axis=0))


class _Work(NamedTuple):
    job: Job
    test: list[Fold]
    warm_up: list[Fold]  # earlier matches, forecast only for other models to learn from


def forecast_all(
    world: World,
    models: Mapping[str, Model],
    rows: Ints,
    scenario: Scenario,
    environment: Environment,
) -> dict[str, Forecasts]:
    """Every model's inputs are built first, so that a mistake in the last shows at once."""
    work = _plan(world, in_order(models), rows, scenario, environment)
    read = {base for each in work.values() for base in each.job.model.bases}
    found: dict[str, Forecasts] = {}
    bases: dict[str, Base] = {}
    for name, (job, test, warm_up) in work.items():
        own = {base: bases[base] for base in job.model.bases}
        job = job._replace(inputs=replace(job.inputs, bases=own))
        repeats = max([1, *(len(base.probabilities) for base in own.values())])
        repeats = scenario.repeats if job.model.is_random else repeats
        seeds = [zlib.crc32(f"{scenario.seed} {each}".encode()) >> 1 for each in range(repeats)]
        with blamed(f"models.{name}"):
            made = found[name] = _walk(world, name, job, test, seeds, environment)
            if np.isnan(made.probabilities).all():
                raise InputError("it forecast none of the matches in the test period.")
            chances = made.probabilities
            if warm_up:
                job = job._replace(keep_grids=False)
                earlier = _walk(world, name, job, warm_up, seeds, environment)
                chances = np.fmax(chances, earlier.probabilities)
        if name in read:
            bases[name] = Base(chances, made.grids)
        if missing := np.count_nonzero(~made.made[rows]):
            environment.note(f"{name} has no forecast for {missing:,} of {len(rows):,} matches.")
    return {name: found[name] for name in models}


def _plan(
    world: World,
    models: Mapping[str, Model],
    rows: Ints,
    scenario: Scenario,
    environment: Environment,
) -> dict[str, _Work]:
    """Readers come before their bases here, since they say which earlier matches they need."""
    keep_grids = dict.fromkeys(models, scenario.betting.markets != ("1x2",))
    needed = {name: np.zeros(len(world), bool) for name in models}
    work = {}
    for name, model in reversed(list(models.items())):
        with blamed(f"models.{name}"):
            job = Job(model, _inputs(world, model, environment), keep_grids[name])
            needed[name][rows] = False
            test = _test_folds(world, model, rows, scenario)
            warm_up = _warm_up_folds(world, model, np.flatnonzero(needed[name]), scenario)
        work[name] = _Work(job, test, warm_up)
        for base in model.bases:
            keep_grids[base] |= model.reads_grids or job.keep_grids
            for fold in test + warm_up:
                needed[base][fold.train] = needed[base][fold.test] = True
    return {name: work[name] for name in models}


def _inputs(world: World, model: Model, environment: Environment) -> Inputs:
    ids, outcome = world.ids, outcomes(world, question_of(model.target))
    return Inputs(
        ids=np.stack([ids.league, ids.country, ids.tier, ids.home, ids.away]),
        kickoff=world.clock.kickoff,
        features=model.inputs(world, environment.note),
        goals=np.stack([world.home_goals, world.away_goals]),
        outcome=outcome,
        target=training_targets(world, model.target, outcome),
        statistics={name: np.stack(world.statistic(name), 1) for name in model.past_statistics},
    )


def _folds(world: World, model: Model, rows: Ints, plan: WalkForward) -> list[Fold]:
    if not model.learns:
        return [Fold(rows[:0], int(world.clock.decided_at[rows].min()), rows)]
    return [fold for fold in make_folds(world, rows, plan) if len(fold.train)]


def _schedule(model: Model, scenario: Scenario) -> WalkForward:
    own = model.model_dump(include={"window", "retrain"}, exclude_none=True)
    return scenario.walk_forward.model_copy(update=own)


def _test_folds(world: World, model: Model, rows: Ints, scenario: Scenario) -> list[Fold]:
    plan = _schedule(model, scenario)
    folds = _folds(world, model, rows, plan)
    if not folds or (model.learns and not (plan.start or plan.split)):
        first, last = world.matches["date"].gather([0, -1])
        raise InputError(
            "it learns from earlier matches, so walk_forward.start must leave it some. "
            f"The data runs from {first} to {last}."
        )
    return folds


def _warm_up_folds(world: World, model: Model, rows: Ints, scenario: Scenario) -> list[Fold]:
    if not len(rows):
        return []
    plan = _schedule(model, scenario)
    if plan.retrain == "never":  # one fit, before the whole warm-up, may have nothing to learn from
        plan = plan.model_copy(update={"retrain": "season"})
    folds = _folds(world, model, rows, plan)
    least = min(_LEAST_TRAINING, max((len(fold.train) for fold in folds), default=0))
    return [fold for fold in folds if len(fold.train) >= least]


def _walk(
    world: World,
    name: str,
    job: Job,
    folds: Sequence[Fold],
    seeds: Sequence[int],
    environment: Environment,
) -> Forecasts:
    refits = [Refit(fold, repeat, seed) for repeat, seed in enumerate(seeds) for fold in folds]
    cached = environment.reuse and job.model.learns
    path = cache_path(environment.cache, job, refits) if cached else None
    stored = read_cached(path) if path else None
    if stored is None:
        import_libraries(job.model)
        size = -(-len(refits) // _BATCHES)
        batches = [refits[first : first + size] for first in range(0, len(refits), size)]
        fitted: list[Fitted] = []
        for batch in environment.workers.map(run_refits, job, batches):
            fitted += batch
            environment.observer.progress(f"Fitting {name}", len(fitted), len(refits))
        stored = _gather(refits, fitted, len(world))
        _check(stored["probabilities"], world)
        if path:
            write_cached(path, stored)
    features, repeats = stored["features"].tolist(), len(stored["probabilities"])
    return Forecasts(
        question=question_of(job.model.target),
        probabilities=stored["probabilities"],
        grids=stored.get("grids"),
        importance=dict(zip(features, stored["importance"].tolist(), strict=True)),
        picked=dict(zip(features, stored["picked"].tolist(), strict=True)),
        refits=len(refits) // repeats if job.model.learns else 0,
        seconds=float(stored["seconds"]) / repeats,
    )


def _gather(
    refits: Sequence[Refit], fitted: Sequence[Fitted], matches: int
) -> dict[str, np.ndarray]:
    arrays: dict[str, np.ndarray] = {}
    importance: dict[str, float] = {}
    picked: Counter[str] = Counter()
    for refit, each in zip(refits, fitted, strict=True):
        for key, values in (("probabilities", each.probabilities), ("grids", each.grids)):
            if values is not None:
                if key not in arrays:
                    shape = (refits[-1].repeat + 1, matches, *values.shape[1:])
                    arrays[key] = np.full(shape, np.nan)
                arrays[key][refit.repeat, refit.fold.test] = values
        picked.update(each.importance.keys())
        for feature, weight in each.importance.items():
            importance[feature] = importance.get(feature, 0.0) + weight
    return arrays | {
        "features": np.array(list(importance), dtype=str),
        "importance": np.array(list(importance.values())) / len(fitted),
        "picked": np.array([picked[feature] for feature in importance]) / len(fitted),
        "seconds": np.array(sum(each.seconds for each in fitted)),
    }


def _check(probabilities: Floats, world: World) -> None:
    declined = np.isnan(probabilities).all(axis=2)
    sound = (probabilities >= 0).all(axis=2) & (abs(probabilities.sum(axis=2) - 1) < 1e-6)
    for repeat, match in np.argwhere(~sound & ~declined)[:1].tolist():
        given = probabilities[repeat, match].round(6).tolist()
        raise InputError(
            f"for {world.describe(match)} it gave {given}, but probabilities must sum to 1."
        )
