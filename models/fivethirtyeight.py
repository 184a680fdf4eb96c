"""FiveThirtyEight's published forecasts as a model."""

from typing import ClassVar

import numpy as np

from overround.data.joins.fivethirtyeight import FORECAST
from overround.environment import Note
from overround.errors import InputError
from overround.features.column import require_known
from overround.features.contract import Columns
from overround.models.market import Given
from overround.timeline.timeline import Timeline


class FiveThirtyEight(Given):
    """The forecasts that FiveThirtyEight published, which are known at kick-off.

    It needs `sources.FiveThirtyEight` joined to the data.

    Examples
    --------
    >>> from overround import models
    >>> model = models.FiveThirtyEight()
    """

    needs_goals: ClassVar[bool] = True

    def build_inputs(self, timeline: Timeline, note: Note) -> Columns:
        if FORECAST[0] not in timeline.matches.columns:
            raise InputError('add a [[data.join]] table with source = "fivethirtyeight".')
        require_known(timeline, FORECAST[0])
        values = np.column_stack([timeline.column(name) for name in FORECAST])
        return Columns(FORECAST, values / values.sum(axis=1, keepdims=True))


KINDS = {"fivethirtyeight": FiveThirtyEight}
