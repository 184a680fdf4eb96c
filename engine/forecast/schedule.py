"""What a user's model sees of the data before its refits: who plays whom, and when."""

from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np
import polars as pl

from overround.errors import InputError
from overround.features.contract import Columns
from overround.timeline.timeline import Timeline

_LISTED = ("date", "time", "league", "season", "home", "away", "neutral")


class Schedule:
    """The list of matches that `Model.inputs` is given, with no result, statistic or price.

    Attributes
    ----------
    matches
        A polars frame of every match's `date`, `time`, `league`, `season`, `home`, `away` and
        `neutral`. Its `home_id`, `away_id` and `league_id` are the numbers by which `forecast`
        knows them. It lists later seasons too, and so shows who was promoted.

    Examples
    --------
    >>> from overround import Schedule
    >>> def team_names(schedule: Schedule):
    ...     return dict(schedule.matches["home_id", "home"].rows())
    """

    def __init__(self, timeline: Timeline) -> None:
        ids = {
            f"{name}_id": getattr(timeline.ids, name).copy() for name in ("home", "away", "league")
        }
        listed = timeline.matches.select(_LISTED).hstack(pl.DataFrame(ids))
        self._matches, self._count = None if timeline.sport.knockout else listed, listed.height

    @property
    def matches(self) -> pl.DataFrame:
        if self._matches is None:
            raise InputError(
                "in a knockout, the list of matches shows who won each round, so `inputs` cannot "
                "see it. Join your table to the data, and name its columns as features."
            )
        return self._matches

    def __len__(self) -> int:
        return self._count

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(
            f"`inputs` gets only the list of matches, which has no {name!r}. Results reach a model "
            "in `past`, and prices and statistics as features, once they are known"
        )


def as_columns(given: Any, count: int) -> Columns:
    """What a user's `inputs` returned: nothing, or named numbers for each match."""
    if isinstance(given, Columns):
        given = dict(zip(given.names, given.values.T, strict=True))
    elif isinstance(given, pl.DataFrame):
        given = given.to_dict()
    if not isinstance(given, Mapping | None):
        raise InputError(
            f"`inputs` must return a dict of columns or nothing, not {type(given).__name__}."
        )
    values = np.empty((count, len(given or ())))
    for place, (name, column) in enumerate((given or {}).items()):
        if np.shape(column) != (count,):
            raise InputError(f"`inputs` must give {name!r} a value for each of {count:,} matches.")
        values[:, place] = np.asarray(column, dtype=np.float64)
    return Columns(tuple(map(str, given or ())), np.where(np.isinf(values), np.nan, values))
