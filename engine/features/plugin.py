"""A user's own feature: a function of one team's earlier matches."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from overround.arrays import Ints, Records
from overround.errors import InputError
from overround.features.contract import Columns, Feature, by_side
from overround.features.earlier import Earlier, results_of, teams_of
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
        function = type(self).function
        own = {key: value for key, value in self if key not in TeamFeature.model_fields}
        cells, starts, stops = Earlier.by(timeline, teams_of(timeline)).last(self.history)
        table = _team_matches(timeline, cells)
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
                        found[name] = np.full(starts.shape, np.nan)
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


def _team_matches(timeline: Timeline, cells: Ints) -> Records:
    """A row of a `History` for each of these cells of an array by match and side."""
    neutral = timeline.neutral[:, None].repeat(2, axis=1)
    columns = {
        "days_ago": (-timeline.clock.kickoff / DAY).repeat(2),  # the reader adds its own day
        "at_home": ~neutral & [True, False],
        "neutral": neutral,
        "points": results_of(timeline)["points"],
    }
    for name in timeline.data.statistics:
        sides = np.column_stack(timeline.statistic(name))
        columns |= {f"{name}_for": sides, f"{name}_against": sides[:, ::-1]}
    table = np.empty(len(cells), [(name, values.dtype) for name, values in columns.items()])
    for name, values in columns.items():
        table[name] = values.ravel()[cells]
    return table
