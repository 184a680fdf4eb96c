"""A user's own feature: a function of one team's earlier matches."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from overround.arrays import Ints, Records
from overround.errors import InputError
from overround.features.contract import Columns, Feature, by_side
from overround.plugins.faults import plugin_errors
from overround.scenario.settings import settings_of
from overround.scenario.spans import DAY
from overround.timeline.timeline import Timeline

# A team's known matches, oldest first: `days_ago`, `at_home`, `neutral`, `points`, and for each
# statistic `NAME_for` and `NAME_against`.
History = np.recarray[Any, Any]


class TeamFeature(Feature):
    """The settings that every feature of your own has, beside its function's parameters.

    Parameters
    ----------
    history
        The most matches that the function is shown.
    difference
        Whether to give home minus away, in place of a column for each side.
    """

    function: ClassVar[Callable[..., Any]]

    history: int = Field(default=50, ge=1, le=1000)
    difference: bool = False

    def build(self, timeline: Timeline) -> Columns:
        function, ids = type(self).function, timeline.ids
        own = {key: value for key, value in self if key not in TeamFeature.model_fields}
        table, keys = _team_matches(timeline)
        teams = np.stack([ids.home, ids.away], axis=1)
        stops = np.searchsorted(keys, _key(teams, timeline.clock.decided_at[:, None]), side="right")
        starts = np.maximum(np.searchsorted(keys, teams << _TIME_BITS), stops - self.history)
        days = timeline.clock.kickoff / DAY

        found: dict[str, np.ndarray] = {}
        match = 0
        with plugin_errors(
            lambda: f"the feature {function.__name__}, for {timeline.describe(match)},"
        ):
            for match, side in np.argwhere(stops > starts).tolist():
                past = table[starts[match, side] : stops[match, side]].copy()
                past["days_ago"] += days[match]
                given = function(past.view(np.recarray), **own)
                named = given if isinstance(given, Mapping) else {function.__name__: given}
                for name, value in named.items():
                    if name not in found:
                        found[name] = np.full(teams.shape, np.nan)
                    found[name][match, side] = value
        if not found:
            raise InputError(f"no team has an earlier match to give {function.__name__}.")
        values = np.stack(list(found.values()), axis=2)
        return by_side(list(found), np.where(np.isinf(values), np.nan, values), self.difference)


def feature(function: Callable[..., Any]) -> type[TeamFeature]:
    """Make a feature of a function of one team's earlier matches.

    Parameters
    ----------
    function
        It takes a `History` and then its settings, and returns a number, or a dict of numbers for
        several columns. It is called for each side that has an earlier match.

    Examples
    --------
    >>> from overround import History, feature
    >>> @feature
    ... def points(past: History, last: int = 5) -> float:
    ...     return past.points[-last:].mean()
    """
    table = settings_of(function, 1, TeamFeature)
    table.function = function
    return table


_TIME_BITS = 36  # a team and a time in one sortable number


def _key(team: Ints, time: Ints) -> Ints:
    return (team << _TIME_BITS) + time + (1 << _TIME_BITS - 1)


def _team_matches(timeline: Timeline) -> tuple[Records, Ints]:
    """A row for each side of each played match, in order of team and then of result."""
    clock, ids, lead = timeline.clock, timeline.ids, timeline.home_goals - timeline.away_goals
    points = [np.where(lead == 0, 1.0, 3.0 * won) for won in (lead > 0, lead < 0)]
    columns = {
        "days_ago": np.tile(-clock.kickoff / DAY, 2),
        "at_home": np.concatenate([~timeline.neutral, np.zeros(len(timeline), bool)]),
        "neutral": np.tile(timeline.neutral, 2),
        "points": np.concatenate(points),
    }
    for name in timeline.data.statistics:
        home, away = timeline.statistic(name)
        columns[f"{name}_for"] = np.concatenate([home, away])
        columns[f"{name}_against"] = np.concatenate([away, home])
    keys = _key(np.concatenate([ids.home, ids.away]), np.tile(clock.result_at, 2))
    played = np.flatnonzero(np.tile(timeline.played, 2))
    order = played[np.argsort(keys[played], kind="stable")]
    table = np.empty(len(order), [(name, values.dtype) for name, values in columns.items()])
    for name, values in columns.items():
        table[name] = values[order]
    return table, keys[order]
