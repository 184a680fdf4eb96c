"""Stand-ins for the workers, by which an audit's rerun refits only what it has to."""

from collections.abc import Callable, Iterator, Sequence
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

    @property
    def count(self) -> int:
        return self.workers.count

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
    Later forecasts are themselves not yet known, so they come back scrambled.
    """

    workers: Workers
    walks: Iterator[Walk]
    clock: Clock
    time: int
    refitted: int = 0

    @property
    def count(self) -> int:
        return self.workers.count

    def map(self, work: Callable[..., Any], shared: Any, tasks: Sequence[Any]) -> Iterator[Any]:
        job: Job = shared
        walk, refits = next(self.walks), [refit for batch in tasks for refit in batch]
        decided = self.clock.decided_at <= self.time
        touched = (self.clock.result_at > self.time) | _changed(walk.inputs, job.inputs)
        fitted: dict[int, Fitted] = {}
        for index, (refit, old) in enumerate(zip(refits, walk.refits, strict=False)):
            train, _, test = refit.fold
            if not (np.array_equal(train, old.fold.train) and np.array_equal(test, old.fold.test)):
                continue
            if not decided[test].any():
                fitted[index] = _scrambled(walk.fitted[index])
            elif not touched[train].any() and not touched[test].any():
                fitted[index] = walk.fitted[index]
        needed = [index for index in range(len(refits)) if index not in fitted]
        done = self.workers.map(work, job, [[refits[index]] for index in needed])
        fitted |= {index: batch[0] for index, batch in zip(needed, done, strict=True)}
        self.refitted += len(needed)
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


def _scrambled(fitted: Fitted) -> Fitted:
    grids = None if fitted.grids is None else fitted.grids.transpose(0, 2, 1)
    return fitted._replace(probabilities=fitted.probabilities[:, ::-1], grids=grids)
