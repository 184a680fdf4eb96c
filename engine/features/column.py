"""Columns of the data as features, if they are known in time."""

from fnmatch import fnmatchcase

import numpy as np
import polars as pl

from overround.data.reading.cells import column_name
from overround.errors import InputError, unknown
from overround.features.contract import FEATURES, Columns, Feature
from overround.timeline.timeline import Timeline

_SCHEDULE = ("league", "country", "tier", "season", "home", "away", "neutral")


class Column(Feature):
    """A numeric column that is known before the match.

    Parameters
    ----------
    name
        Its name, or a pattern such as "*_spi" for several.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.Column(name="*_spi")
    """

    name: str

    def build(self, timeline: Timeline) -> Columns:
        fitting = _fitting(timeline, self.name)
        if not fitting:  # any name that is no kind of feature is taken for a column
            choices = [*FEATURES.kinds(), *timeline.data.known]
            raise InputError(unknown("feature", self.name, choices))
        names = [name for name in fitting if timeline.matches[name].dtype != pl.String]
        if not names:
            raise InputError(
                f"the column {fitting[0]!r} holds text, not numbers. For a column of 1s and 0s for "
                f'each value, write {{ kind = "attributes", names = "{fitting[0]}" }}.'
            )
        for name in names:
            require_known(timeline, name)
        return Columns(tuple(names), np.column_stack([timeline.column(name) for name in names]))


def find_columns(timeline: Timeline, pattern: str) -> list[str]:
    """The column of this name, else all that fit it as a pattern. A header's spelling will do."""
    if found := _fitting(timeline, pattern):
        return found
    choices = [*_SCHEDULE, *timeline.data.known]
    raise InputError(f"the data lacks it: {unknown('column', pattern, choices)}")


def _fitting(timeline: Timeline, pattern: str) -> list[str]:
    columns = timeline.matches.columns
    if pattern in columns:
        return [pattern]
    spellings = (pattern, column_name(pattern, "*?"))
    return [name for name in columns if any(fnmatchcase(name, each) for each in spellings)]


def is_known(timeline: Timeline, name: str) -> bool:
    """Whether the data has the column, and each match's decision may see its own value."""
    known = "before" if name in _SCHEDULE else timeline.data.known.get(name)
    in_time = known == "before" or (known == "kickoff" and timeline.at_kickoff)
    return in_time and name in timeline.matches


def require_known(timeline: Timeline, name: str) -> None:
    """Refuse a column that its own match's decision could not have seen."""
    if is_known(timeline, name):
        return
    if name not in timeline.data.known:
        raise InputError(
            f"the column {name!r} is only known after its match, so it would be look-ahead. For "
            'earlier matches, use a feature such as "form", or a column of one, such as '
            "home_goals_for_mean_5. A column of your own that really is known sooner goes in "
            "data.known_before."
        )
    raise InputError(
        f"the column {name!r} is only known at kick-off, so deciding sooner would be "
        'look-ahead. Set betting.prices = "closing", or only score forecasts with '
        'betting.decide = "kickoff".'
    )


KINDS = {"column": Column}
