"""Attack and defence ratings on any statistic.

A rating on the two sides' difference is attack plus defence, and one on their sum is attack less
defence. So two Kalman filters give both, in the statistic's own units.
"""

import numpy as np
from pydantic import Field

from overround.arrays import Floats
from overround.features.contract import Columns, Feature, by_side
from overround.features.dynamics import ANY_LEAD, ANY_TOTAL
from overround.features.kalman import Dynamics, rate
from overround.scenario.settings import OneOrMore, Settings
from overround.timeline.world import World

_USUAL = ("goals", "shots", "shots_on_target", "corners", "xg")
_PARTS = ("attack", "defence", "expected")


class AttackDefenceSettings(Settings):
    statistics: OneOrMore[str] = ()  # by default, those of the usual that the data has
    speed: float = Field(1.0, gt=0, le=100)  # how fast the ratings move
    difference: bool = False

    def build(self, world: World) -> Columns:
        names = self.statistics or [n for n in _USUAL if n in {"goals", *world.data.statistics}]
        values = np.concatenate([self._rate(world, name) for name in names], axis=2)
        return by_side([f"{n}_{part}" for n in names for part in _PARTS], values, self.difference)

    def _rate(self, world: World, name: str) -> Floats:
        home, away = world.statistic(name)
        lead = rate(world, home - away, self._hastened(ANY_LEAD))
        total = rate(world, home + away, self._hastened(ANY_TOTAL), total=True)
        expected = total.expected[:, None] + np.outer(lead.expected, [1, -1])
        values = np.stack([lead.rating + total.rating, lead.rating - total.rating, expected], 2) / 2
        values[~lead.informed] = np.nan
        return values

    def _hastened(self, usual: Dynamics) -> Dynamics:
        speed = self.speed
        return usual._replace(
            drift=usual.drift * speed, summer=usual.summer * speed, form=usual.form * speed
        )


class AttackDefence(AttackDefenceSettings, Feature):
    """How many more a team makes, how many fewer it allows, and what it expects in this match."""


KINDS = {"attack-defence": AttackDefence}
