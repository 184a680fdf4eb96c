"""Rolling form: a team's mean over its last matches, in any division."""

from typing import Annotated

import numpy as np
from pydantic import Field

from overround.arrays import Floats, Ints
from overround.compiled import step
from overround.features.contract import Columns, Feature, by_side
from overround.scenario.settings import OneOrMore
from overround.timeline.clock import Events
from overround.timeline.timeline import Ids, Timeline

_USUAL: tuple[str, ...] = ("goals", "shots", "shots_on_target")


class Form(Feature):
    """Means of statistics over each team's last matches.

    Parameters
    ----------
    statistics
        Those to average. By default, they are goals, shots and shots on target, where the data has
        them.
    last
        The numbers of matches to average over.
    net
        Whether to give for minus against, in place of both.
    difference
        Whether to give home minus away, in place of a column for each side.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.Form(last=[5, 20])
    """

    statistics: OneOrMore[str] | None = None
    last: OneOrMore[Annotated[int, Field(ge=1, le=1000)]] = Field(default=(10, 38), min_length=1)
    net: bool = True
    difference: bool = True

    def build(self, timeline: Timeline) -> Columns:
        series, usual = {}, _USUAL
        if not timeline.sport.on_goals:
            usual = ("goals", *(name for name in timeline.data.statistics if name == "games"))
        for name in self.statistics or usual:
            home, away = timeline.statistic(name, required=bool(self.statistics))
            if self.net:
                series[f"net_{name}"] = home - away, away - home
            else:
                series |= {f"{name}_for": (home, away), f"{name}_against": (away, home)}
        means = np.empty((len(timeline), 2, len(series) * len(self.last)))
        values, ids = np.array([*series.values()]), timeline.ids
        totals, counts = np.zeros((2, ids.teams, max(self.last) + 1, len(series)))
        played = np.zeros(ids.teams, np.int64)
        _fill(timeline.events, ids, values, np.array(self.last), totals, counts, played, means)
        names = [f"{name}_last_{count}" for name in series for count in self.last]
        return by_side(names, means, self.difference)


@step
def _fill(
    events: Events,
    ids: Ids,
    values: Floats,
    last: Ints,
    totals: Floats,
    counts: Floats,
    played: Ints,
    found: Floats,
) -> None:
    """Each team has a ring of its running totals, so a mean is one subtraction."""
    _, ring, series = totals.shape
    for event in range(len(events.match)):
        match = events.match[event]
        for side in range(2):
            team = ids.away[match] if side else ids.home[match]
            now = played[team] % ring
            if events.is_result[event]:
                played[team] += 1
                after = played[team] % ring
                for i in range(series):
                    value = values[i, side, match]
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


KINDS = {"form": Form}
