"""Attack and defence ratings on any statistic.

A rating on the two sides' difference is attack plus defence, and one on their sum is attack less
defence. So two Kalman filters give both, in the statistic's own units.
"""

from typing import ClassVar

import numpy as np
from pydantic import Field

from overround.arrays import Floats
from overround.features.contract import Columns, Feature, by_side
from overround.features.dynamics import Dynamics, dynamics_of
from overround.features.fitted import constants_of
from overround.features.kalman import TOTAL, Signal, rate
from overround.features.performance import STATISTICS
from overround.scenario.settings import OneOrMore, Settings
from overround.timeline.timeline import Timeline

_PARTS = ("attack", "defence", "expected")
_UNKNOWN = 100.0  # a spread so wide that the first match settles the mean


class AttackDefenceSettings(Settings):
    """The settings that the feature and the model share.

    Parameters
    ----------
    statistics
        Those to rate. By default, they are goals, shots, shots on target, corners and xG, where the
        data has them.
    speed
        How fast the ratings move, as a multiple of the fitted speed.
    difference
        Whether to give home minus away, in place of a column for each side.
    """

    statistics: OneOrMore[str] = ()
    speed: float = Field(1.0, gt=0, le=100)
    difference: bool = False

    def build(self, timeline: Timeline) -> Columns:
        at_hand = {"goals", *timeline.data.statistics}
        names = self.statistics or [name for name in STATISTICS if name in at_hand]
        values = np.empty((len(timeline), 2, len(names), len(_PARTS)))
        for place, name in enumerate(names):
            self._fill(values[:, :, place], timeline, name)
        labels = [f"{name}_{part}" for name in names for part in _PARTS]
        return by_side(labels, values.reshape(len(timeline), 2, -1), self.difference)

    def _fill(self, values: Floats, timeline: Timeline, name: str) -> None:
        home, away = timeline.statistic(name)
        of_lead, of_total = _in_any_units(timeline)
        lead, total = rate(
            timeline,
            Signal(home - away, of_lead.hastened(self.speed), detailed=True),
            Signal(home + away, of_total.hastened(self.speed), TOTAL, detailed=True),
        )
        half = np.where(lead.informed, 0.5, np.nan)
        for side, sign in enumerate((1, -1)):
            values[:, side, 0] = half * (lead.rating[:, side] + total.rating[:, side])
            values[:, side, 1] = half * (lead.rating[:, side] - total.rating[:, side])
            values[:, side, 2] = half * (total.expected + sign * lead.expected)


def _in_any_units(timeline: Timeline) -> tuple[Dynamics, Dynamics]:
    """The fitted dynamics of performances and of total goals, without what is measured in goals."""
    lead, total = (dynamics_of(constants_of(timeline), name) for name in ("performance", "goals"))
    # A league must learn what its arrivals are worth, which may be as much as any team is.
    lead = lead._replace(outside=0.0, below=0.0, above=0.0, arrival=lead.founder)
    total = total._replace(base=0.0, base_spread=_UNKNOWN, arrival=total.founder)
    return lead._replace(base=0.0, base_spread=1.0), total


class AttackDefence(AttackDefenceSettings, Feature):
    """Each team's attack and defence in any statistic, and the count that it expects in the match.

    It takes the settings of `AttackDefenceSettings`.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.AttackDefence(statistics=["shots", "corners"])
    """

    needs_goals: ClassVar[bool] = True


KINDS = {"attack-defence": AttackDefence}
