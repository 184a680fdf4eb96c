"""Days of rest, from the schedule, which is known in advance."""

import numpy as np
from pydantic import PositiveInt

from overround.arrays import Flags, Floats, Ints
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
        count = timeline.data.matches.height
        # In a knockout the earlier match is over by now, so a walkover is known to be one.
        began = timeline.played | (timeline.column("retired_after") >= 0)
        counts = began if timeline.sport.knockout else np.ones_like(began)
        since = _time_since(timeline.ids, timeline.clock.kickoff[:count], counts)
        # To the nearest day, since an evening in America is the next day on the UK's clock.
        days = np.floor(since.take(timeline.match, axis=0) / DAY + 0.5)
        return by_side(["rest_days"], np.minimum(days, self.most), self.difference)


@kernel
def _time_since(ids: Ids, kickoff: Ints, counts: Flags) -> Floats:
    found, previous = np.empty((len(kickoff), 2, 1)), np.full(ids.teams, -np.inf)
    for match in range(len(kickoff)):
        for side in range(2):
            team = ids.away[match] if side else ids.home[match]
            found[match, side, 0] = kickoff[match] - previous[team]
            if counts[match]:
                previous[team] = kickoff[match]
    return found


KINDS = {"rest": Rest}
