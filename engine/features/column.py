"""Columns of the data as features, if they are known in time."""

from fnmatch import fnmatchcase

import numpy as np
import polars as pl

from overround.data.reading.cells import column_name
from overround.errors import InputError, unknown
from overround.features.contract import FEATURES, Columns, Feature
from overround.timeline.timeline import Timeline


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
        fitting = find_columns(timeline, self.name)
        names = [name for name in fitting if timeline.matches[name].dtype != pl.String]
        if not names:
            raise InputError(f"the column {fitting[0]!r} holds text, not numbers.")
        for name in names:
            require_known(timeline, name)
        return Columns(tuple(names), np.column_stack([timeline.column(name) for name in names]))


def find_columns(timeline: Timeline, pattern: str) -> list[str]:
    """The column of this name, else all that fit it as a pattern. A header's spelling will do."""
    columns = timeline.matches.columns
    if pattern in columns:
        return [pattern]
    spellings = (pattern, column_name(pattern, "*?"))
    found = [name for name in columns if any(fnmatchcase(name, each) for each in spellings)]
    if not found:
        raise InputError(unknown("feature", pattern, [*FEATURES.kinds(), *timeline.data.known]))
    return found


def require_known(timeline: Timeline, name: str) -> None:
    """Refuse a column that its own match's decision could not have seen."""
    known = timeline.data.known.get(name)
    if known is None:
        raise InputError(
            f"the column {name!r} is only known after its match, so it would be look-ahead. For "
            'earlier matches, use a feature such as "form", or a column of one, such as '
            "home_goals_for_mean_5. A column of your own that really is known sooner goes in "
            "data.known_before."
        )
    if known == "kickoff" and not timeline.at_kickoff:
        raise InputError(
            f"the column {name!r} is only known at kick-off, so deciding sooner would be "
            'look-ahead. Set betting.prices = "closing", or only score forecasts with '
            'betting.decide = "kickoff".'
        )


KINDS = {"column": Column}
