"""Lays out each model's work: its inputs, and the folds in which it forecasts."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from overround.arrays import Ints
from overround.environment import Environment
from overround.errors import InputError
from overround.forecast.contract import Model
from overround.forecast.folds import Fold, make_folds
from overround.forecast.kinds import in_order
from overround.forecast.refit import Inputs, Job
from overround.forecast.side import side_markets
from overround.forecast.targets import outcomes, question_of, training_targets
from overround.markets.catalogue import MARKETS
from overround.plugins.faults import errors_at
from overround.scenario.scenario import Scenario
from overround.scenario.walk_forward import WalkForward
from overround.timeline.timeline import Timeline

_LEAST_TRAINING = 100  # forecasts from fewer matches are too wild for another model to learn from


class Work(NamedTuple):
    job: Job
    test: list[Fold]
    warm_up: list[Fold]  # earlier matches, forecast only for other models to learn from


def plan_work(
    timeline: Timeline,
    models: Mapping[str, Model],
    rows: Ints,
    scenario: Scenario,
    environment: Environment,
) -> dict[str, Work]:
    """Readers come before their bases here, since they say which earlier matches they need."""
    models = in_order(models, timeline.sport)
    keep_grids = dict.fromkeys(models, scenario.betting.markets != (timeline.sport.market,))
    needed = {name: np.zeros(len(timeline), bool) for name in models}
    work = {}
    for name, model in reversed(list(models.items())):
        with errors_at(f"models.{name}"):
            job = Job(model, _inputs(timeline, model, environment), keep_grids[name])
            needed[name][rows] = False
            test = _test_folds(timeline, model, rows, scenario)
            warm_up = _warm_up_folds(timeline, model, np.flatnonzero(needed[name]), scenario)
        work[name] = Work(job, test, warm_up)
        for base in model.bases:
            if (
                len({question_of(each.target, timeline.sport) for each in (model, models[base])})
                > 1
            ):
                raise InputError(
                    f"models.{name}: its target is {model.target!r}, but it reads {base}, whose "
                    f"target is {models[base].target!r}. Give them the same market."
                )
            keep_grids[base] |= model.reads_grids or job.keep_grids
            for fold in test + warm_up:
                needed[base][fold.train] = needed[base][fold.test] = True
    return {name: work[name] for name in models}


def _inputs(timeline: Timeline, model: Model, environment: Environment) -> Inputs:
    ids, outcome = timeline.ids, outcomes(timeline, question_of(model.target, timeline.sport))
    markets = side_markets(timeline.betting.markets, timeline.sport)
    counted = {each for name in markets for each in MARKETS[name].statistics} - {"goals"}
    return Inputs(
        ids=np.stack([ids.league, ids.country, ids.tier, ids.home, ids.away]),
        neutral=timeline.neutral,
        kickoff=timeline.clock.kickoff,
        features=model.build_inputs(timeline, environment.note),
        goals=np.stack([timeline.home_goals, timeline.away_goals]),
        outcome=outcome,
        target=training_targets(timeline, model.target, outcome),
        statistics={name: np.stack(timeline.statistic(name), 1) for name in model.past_statistics},
        bet_on={name: timeline.counts(name) for name in sorted(counted)},
        side_markets=markets,
        sport=timeline.sport,
    )


def _folds(timeline: Timeline, model: Model, rows: Ints, plan: WalkForward) -> list[Fold]:
    if not model.learns:
        return [Fold(rows[:0], int(timeline.clock.decided_at[rows].min()), rows)]
    ties = timeline.sport.has_draws or model.learns_from_ties
    return [fold for fold in make_folds(timeline, rows, plan, ties) if len(fold.train)]


def _schedule(model: Model, scenario: Scenario) -> WalkForward:
    own = model.model_dump(include={"window", "retrain"}, exclude_none=True)
    return scenario.walk_forward.model_copy(update=own)


def _test_folds(timeline: Timeline, model: Model, rows: Ints, scenario: Scenario) -> list[Fold]:
    plan = _schedule(model, scenario)
    folds = _folds(timeline, model, rows, plan)
    if not folds or (model.learns and not (plan.start or plan.split)):
        first, last = timeline.matches["date"].gather([0, -1])
        raise InputError(
            "it learns from earlier matches, so walk_forward.start must leave it some. "
            f"The data runs from {first} to {last}: under [walk_forward], write a line like "
            f"start = {first + (last - first) / 3}"
        )
    return folds


def _warm_up_folds(timeline: Timeline, model: Model, rows: Ints, scenario: Scenario) -> list[Fold]:
    if not len(rows):
        return []
    plan = _schedule(model, scenario)
    if plan.retrain == "never":  # one fit, before the whole warm-up, may have nothing to learn from
        plan = plan.model_copy(update={"retrain": "season"})
    folds = _folds(timeline, model, rows, plan)
    least = min(_LEAST_TRAINING, max((len(fold.train) for fold in folds), default=0))
    return [fold for fold in folds if len(fold.train) >= least]
