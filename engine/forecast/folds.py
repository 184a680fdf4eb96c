"""Cuts the timeline into folds: rows to train on, a cut-off, and rows to forecast."""

from typing import NamedTuple

import numpy as np
import polars as pl

from overround.arrays import Ints
from overround.errors import InputError
from overround.scenario.spans import DAY, seconds
from overround.scenario.walk_forward import WalkForward
from overround.timeline.world import World

_FIRST_MONDAY = 4 * DAY


class Fold(NamedTuple):
    train: Ints
    cutoff: int
    test: Ints


def period_rows(world: World, plan: WalkForward) -> Ints:
    """The matches that are forecast, bet on and scored."""
    dates = world.matches["date"]
    first, last = dates[0], dates[-1]
    rows = np.flatnonzero(dates.is_between(plan.start or first, plan.end or last).to_numpy())
    if not len(rows):
        raise InputError(
            f"walk_forward: no matches from {plan.start or 'the start'} to "
            f"{plan.end or 'the end'}. The data runs from {first} to {last}."
        )
    return rows


def make_folds(world: World, rows: Ints, plan: WalkForward) -> list[Fold]:
    """A fold for each refit, cut off at its first decision."""
    clock = world.clock
    by_result = world.events.match[world.events.is_result]
    known_at = clock.result_at[by_result]

    period = _refit_periods(world, rows, plan.retrain)
    order = np.argsort(period, kind="stable")
    starts = np.unique(period[order], return_index=True)[1]
    cutoffs = np.minimum.reduceat(clock.decided_at[rows[order]], starts)
    stops = np.searchsorted(known_at, cutoffs, side="right")
    if plan.window == "all":
        firsts = np.zeros_like(stops)
    elif plan.window.endswith(" matches"):
        firsts = np.maximum(0, stops - int(plan.window.removesuffix(" matches")))
    else:
        firsts = np.searchsorted(known_at, cutoffs - seconds(plan.window))
    tests = np.split(rows[order], starts[1:])
    return [
        Fold(by_result[first:stop], cutoff, test)
        for first, stop, cutoff, test in zip(firsts, stops, cutoffs.tolist(), tests, strict=True)
    ]


def _refit_periods(world: World, rows: Ints, retrain: str) -> Ints:
    if retrain == "never":
        return np.zeros_like(rows)
    if retrain == "season":
        return world.matches["season"].gather(rows).rank("dense").cast(pl.Int64).to_numpy()
    # Counted from a fixed Monday, so that `start` moves no later refit.
    return (world.clock.decided_at[rows] - _FIRST_MONDAY) // seconds(retrain)
