"""Rolling form: a team's mean over its last matches, in any division."""

from typing import Annotated

import numpy as np
from pydantic import Field

from overround.arrays import Floats, Ints
from overround.compiled import kernel
from overround.features.contract import Columns, Feature, by_side
from overround.scenario.settings import OneOrMore
from overround.timeline.clock import Events
from overround.timeline.world import Ids, World

_USUAL = ("goals", "shots", "shots_on_target")


class Form(Feature):
    """Means of statistics over each team's last matches."""

    statistics: OneOrMore[str] | None = None  # by default, those of the usual that the data has
    last: OneOrMore[Annotated[int, Field(ge=1, le=1000)]] = Field((10, 38), min_length=1)
    net: bool = True  # for minus against, or else both
    difference: bool = True  # home minus away, or else both

    def build(self, world: World) -> Columns:
        series = {}
        for name in self.statistics or _USUAL:
            own = np.stack(world.statistic(name, required=bool(self.statistics)), axis=1)
            if self.net:
                series[f"net_{name}"] = own - own[:, ::-1]
            else:
                series |= {f"{name}_for": own, f"{name}_against": own[:, ::-1]}
        values = np.stack(list(series.values()), axis=2)
        means = _means(world.events, world.ids, values, np.array(self.last))
        names = [f"{name}_last_{count}" for name in series for count in self.last]
        return by_side(names, means, self.difference)


@kernel
def _means(events: Events, ids: Ids, values: Floats, last: Ints) -> Floats:
    """Each team has a ring of its running totals, so a mean is one subtraction."""
    matches, _, series = values.shape
    found = np.empty((matches, 2, series * len(last)))
    ring = last.max() + 1
    totals, counts = np.zeros((ids.teams, ring, series)), np.zeros((ids.teams, ring, series))
    played = np.zeros(ids.teams, np.int64)
    for event in range(len(events.match)):
        match = events.match[event]
        for side in range(2):
            team = ids.away[match] if side else ids.home[match]
            now = played[team] % ring
            if events.is_result[event]:
                played[team] += 1
                after = played[team] % ring
                for i in range(series):
                    value = values[match, side, i]
                    known = not np.isnan(value)
                    totals[team, after, i] = totals[team, now, i] + (value if known else 0.0)
                    counts[team, after, i] = counts[team, now, i] + known
                continue
            for j in range(len(last)):
                then = max(0, played[team] - last[j]) % ring
                for i in range(series):
                    total = totals[team, now, i] - totals[team, then, i]
                    count = counts[team, now, i] - counts[team, then, i]
                    found[match, side, i * len(last) + j] = total / count if count else np.nan
    return found


KINDS = {"form": Form}
