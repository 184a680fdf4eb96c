"""Days of rest, from the schedule, which is known in advance."""

import numpy as np
from pydantic import PositiveInt

from overround.arrays import Floats, Ints
from overround.compiled import kernel
from overround.features.contract import Columns, Feature, by_side
from overround.scenario.spans import DAY
from overround.timeline.timeline import Ids, Timeline


class Rest(Feature):
    """Days since each team's previous match in the data.

    Parameters
    ----------
    most
        The most days to count, since a summer off is no more restful than a fortnight.
    difference
        Whether to give home minus away, in place of a column for each side.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.Rest(most=7)
    """

    most: PositiveInt = 14
    difference: bool = False

    def build(self, timeline: Timeline) -> Columns:
        day = timeline.clock.kickoff[: timeline.data.matches.height] // DAY
        days = _days_since(timeline.ids, day).take(timeline.match, axis=0)
        return by_side(["rest_days"], np.minimum(days, self.most), self.difference)


@kernel
def _days_since(ids: Ids, day: Ints) -> Floats:
    found, previous = np.empty((len(day), 2, 1)), np.full(ids.teams, -np.inf)
    for match in range(len(day)):
        for side in range(2):
            team = ids.away[match] if side else ids.home[match]
            found[match, side, 0] = day[match] - previous[team]
            previous[team] = day[match]
    return found


KINDS = {"rest": Rest}
