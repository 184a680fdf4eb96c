"""Stand-ins for the workers, by which an audit's rerun refits only what it has to."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from overround.arrays import Flags, Floats
from overround.forecast.refit import Fitted, Inputs, Job, Refit
from overround.timeline.clock import Clock
from overround.workers import Workers


class Walk(NamedTuple):
    inputs: Inputs
    refits: list[Refit]
    fitted: list[Fitted]


@dataclass
class Recorder:
    """Runs every refit, and keeps each model's walk in turn."""

    workers: Workers
    walks: list[Walk] = field(default_factory=list)

    def map(self, work: Callable[..., Any], shared: Any, tasks: Sequence[Any]) -> Iterator[Any]:
        walk = Walk(shared.inputs, [refit for batch in tasks for refit in batch], [])
        self.walks.append(walk)
        for batch in self.workers.map(work, shared, tasks):
            walk.fitted.extend(batch)
            yield batch


@dataclass
class Replayer:
    """Repeats the recorded walks on data that is altered from `time` on.

    It refits the folds that are under way at that time, and any earlier one whose inputs changed.
    A long fold is under way at many cut-offs, but is only refitted at the first, when most of it is
    altered. Later forecasts are themselves not yet known, so they come back scrambled.
    """

    workers: Workers
    walks: Iterator[tuple[int, Walk]]
    clock: Clock
    time: int
    cleared: Collection[tuple[int, int]]  # each refit of an earlier cut-off, by walk and place
    refitted: list[tuple[int, int]] = field(default_factory=list)

    def map(self, work: Callable[..., Any], shared: Any, tasks: Sequence[Any]) -> Iterator[Any]:
        job: Job = shared
        (number, walk), refits = next(self.walks), [refit for batch in tasks for refit in batch]
        decided, unknown = self.clock.decided_at <= self.time, self.clock.result_at > self.time
        changed = _changed(walk.inputs, job.inputs)
        unfit, moved = unknown | changed, decided & changed
        fitted: dict[int, Fitted] = {}
        for index, (refit, old) in enumerate(zip(refits, walk.refits, strict=False)):
            train, _, test = refit.fold
            if not (np.array_equal(train, old.fold.train) and np.array_equal(test, old.fold.test)):
                continue
            under_way = unknown[test].any() and (number, index) not in self.cleared
            misled = unfit[train].any() or moved[test].any()
            if not decided[test].any() or not (under_way or misled):
                fitted[index] = _scrambled(walk.fitted[index], ~decided[test])
        needed = [index for index in range(len(refits)) if index not in fitted]
        done = self.workers.map(work, job, [[refits[index]] for index in needed])
        fitted |= {index: batch[0] for index, batch in zip(needed, done, strict=True)}
        self.refitted += [(number, index) for index in needed]
        yield [fitted[index] for index in range(len(refits))]


def differs(old: Floats, new: Floats) -> Flags:
    """Cell by cell, and to the last bit. NaN equals NaN."""
    return np.asarray((old != new) & ~(np.isnan(old) & np.isnan(new)))


def _changed(old: Inputs, new: Inputs) -> Flags:
    """The matches whose features, or forecasts by other models, are not as they were."""
    if old.features.names != new.features.names:
        return np.ones(len(old.kickoff), bool)
    pairs = [(old.features.values, new.features.values)]
    pairs += [(old.bases[n].probabilities[0], new.bases[n].probabilities[0]) for n in old.bases]
    return np.asarray(np.any([differs(*pair).any(axis=1) for pair in pairs], axis=0))


def _scrambled(fitted: Fitted, later: Flags) -> Fitted:
    """The forecasts, with the two sides swapped in the `later` ones."""
    chances, grids = fitted.probabilities, fitted.grids
    if grids is not None:
        grids = np.where(later[:, None, None], grids.transpose(0, 2, 1), grids)
    chances = np.where(later[:, None], chances[:, ::-1], chances)
    if (rates := fitted.rates) is not None:
        rates = np.where(later[:, None], rates[:, [1, 0, 2]], rates)
    return fitted._replace(probabilities=chances, grids=grids, rates=rates)
