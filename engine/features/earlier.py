"""Each side's earlier matches of some sort, as far as their results are known at a decision."""

from typing import NamedTuple, Self

import numpy as np

from overround.arrays import Floats, Ints
from overround.data.tables import AWARDED_NAMES
from overround.timeline.clock import Events
from overround.timeline.timeline import Timeline

ABSENT_DAYS = 300.0  # after so long out of the data, a team comes back as a new one
FOUNDING_DAYS = 100.0  # for so long, a new league's teams are its founders and not arrivals


class Earlier(NamedTuple):
    """All results, sorted by group and then by time. A side sees those from `start` to `stop`."""

    cell: Ints  # of each result, in a flattened array by match and side
    start: Ints  # by match and side
    stop: Ints

    @classmethod
    def by(cls, timeline: Timeline, group: Ints, events: Events | None = None) -> Self:
        """`group` is by match and side. A side's earlier matches are those of its own group."""
        events = events or timeline.events
        cell = (2 * events.match[:, None] + np.arange(2)).ravel()
        order = np.argsort(group.ravel()[cell], kind="stable")
        cell, is_result = cell[order], events.is_result.repeat(2)[order]
        stop = np.empty(group.size, np.int64)
        stop[cell[~is_result]] = np.cumsum(is_result)[~is_result]
        start = np.searchsorted(group.ravel()[cell[is_result]], group)
        return cls(cell[is_result], start, stop.reshape(group.shape))

    def last(self, count: int) -> Self:
        return self._replace(start=np.maximum(self.start, self.stop - count))

    @property
    def played(self) -> Floats:
        return (self.stop - self.start).astype(float)

    def total(self, values: np.ndarray) -> Floats:
        """Of `values`, which are by match and side. It is NaN where there is no earlier match."""
        running = np.append(0.0, np.cumsum(values.ravel()[self.cell]))
        return np.where(self.stop > self.start, running[self.stop] - running[self.start], np.nan)

    def mean(self, values: np.ndarray) -> Floats:
        return self.total(values) / np.maximum(self.played, 1)

    def latest(self, values: np.ndarray, missing: np.ndarray | float) -> np.ndarray:
        """The value in the latest earlier match, or `missing` where there is none."""
        cell = np.append(0, self.cell)[self.stop]
        return np.where(self.stop > self.start, values.ravel()[cell], missing)

    def streak(self, flags: np.ndarray) -> Floats:
        """For how many matches in a row, up to the latest, `flags` has been true."""
        breaks = np.where(flags.ravel()[self.cell], 0, np.arange(len(self.cell)) + 1)
        since = np.maximum(np.append(0, np.maximum.accumulate(breaks))[self.stop], self.start)
        return np.where(self.stop > self.start, self.stop - since, np.nan)


def teams_of(timeline: Timeline) -> Ints:
    return np.stack([timeline.ids.home, timeline.ids.away], axis=1)


def awarded_goals(timeline: Timeline) -> Floats:
    """By match and side: the score that an unfinished match was given, or NaN."""
    return np.column_stack([timeline.column(name) for name in AWARDED_NAMES])


def results_of(timeline: Timeline) -> dict[str, Floats]:
    """By match and side."""
    scored = timeline.counts("goals")
    margin = scored - scored[:, ::-1]
    points = 3.0 * (margin > 0) + (margin == 0)
    return {
        "points": points,
        "margin": margin,
        "goals_for": scored,
        "goals_against": scored - margin,
    }
