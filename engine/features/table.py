"""The league table, as the results known at the decision have it."""

from typing import ClassVar

import numpy as np

from overround.arrays import Floats, Ints
from overround.compiled import kernel
from overround.features.contract import Columns, Feature, by_side
from overround.features.earlier import awarded_goals, teams_of
from overround.timeline.clock import Events, order_events
from overround.timeline.timeline import Timeline


class Table(Feature):
    """League position and points. Ties go to goal difference, then goals scored.

    Parameters
    ----------
    difference
        Whether to give home minus away, in place of a column for each side.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.Table(difference=True)
    """

    needs_goals: ClassVar[bool] = True
    difference: bool = False

    def build(self, timeline: Timeline) -> Columns:
        ids = timeline.ids
        keys = ids.season[:, None] * ids.teams + teams_of(timeline)
        entries, entry = np.unique(keys, return_inverse=True)
        bounds = np.searchsorted(entries, np.arange(ids.season.max() + 2) * ids.teams)
        events, goals = table_results(timeline)
        found = _standings(events, ids.season, entry.reshape(keys.shape), bounds, goals)
        return by_side(["position", "points"], found, self.difference)


def table_results(timeline: Timeline) -> tuple[Events, Floats]:
    """The events and each side's goals as a table counts them, which is with awarded matches."""
    played, awarded = timeline.counts("goals"), awarded_goals(timeline)
    if np.isnan(awarded).all():
        return timeline.events, played
    goals = np.where(np.isnan(played), awarded, played)
    return order_events(timeline.clock, ~np.isnan(goals[:, 0])), goals


@kernel
def _standings(events: Events, season: Ints, entry: Ints, bounds: Ints, goals: Floats) -> Floats:
    """An entry is one team in one season, whose entries lie between its `bounds`."""
    found = np.empty((len(season), 2, 2))
    points, merit = np.zeros(bounds[-1]), np.full(bounds[-1], np.nan)
    for event in range(len(events.match)):
        match = events.match[event]
        for side in range(2):
            own = entry[match, side]
            if events.is_result[event]:
                lead = goals[match, side] - goals[match, 1 - side]
                won = 3.0 if lead > 0 else 1.0 if lead == 0 else 0.0
                points[own] += won
                earned = won * 1e8 + lead * 1e4 + goals[match, side]
                merit[own] = earned if np.isnan(merit[own]) else merit[own] + earned
                continue
            position = 1.0
            for other in range(bounds[season[match]], bounds[season[match] + 1]):
                position += merit[other] > merit[own]
            found[match, side, 0] = np.nan if np.isnan(merit[own]) else position
            found[match, side, 1] = points[own]
    return found


KINDS = {"table": Table}
