"""Pi-ratings (Constantinou and Fenton, 2013): a rating at home and one away, on goal margins."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from overround.arrays import Flags, Floats
from overround.compiled import kernel, step
from overround.features.contract import Columns, Feature, by_side
from overround.scenario.settings import Settings
from overround.timeline.clock import Events
from overround.timeline.timeline import Ids, Timeline


class PiSettings(Settings):
    """The settings that the feature and the model share.

    Parameters
    ----------
    rate
        How far a match moves the rating for its venue. It is the paper's lambda.
    crossover
        The share of that move which the other venue's rating makes. It is the paper's gamma.
    difference
        Whether to give home minus away, in place of a column for each side.
    """

    rate: float = Field(default=0.06, gt=0, le=1)
    crossover: float = Field(default=0.6, ge=0, le=1)
    difference: bool = True

    def build(self, timeline: Timeline) -> Columns:
        lead = timeline.home_goals - timeline.away_goals
        ratings = _rate(
            timeline.events, timeline.ids, lead, timeline.neutral, self.rate, self.crossover
        )
        return by_side(["pi_rating"], ratings, self.difference)


class PiRatings(PiSettings, Feature):
    """The home team's pi-rating at home, and the away team's away. On neutral ground, the mean.

    It takes the settings of `PiSettings`.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.PiRatings(rate=0.05)
    """

    needs_goals: ClassVar[bool] = True


@step
def _margin(rating: float) -> float:
    margin: float = np.sign(rating) * (10.0 ** (abs(rating) / 3.0) - 1.0)
    return margin


@kernel
def _rate(
    events: Events, ids: Ids, lead: Floats, neutral: Flags, rate: float, crossover: float
) -> Floats:
    found = np.empty((len(lead), 2, 1))
    at_home, on_tour = np.zeros(ids.teams), np.zeros(ids.teams)
    for event in range(len(events.match)):
        match = events.match[event]
        home, away = ids.home[match], ids.away[match]
        first, second, here, there = at_home[home], on_tour[away], 1.0, crossover
        if neutral[match]:
            first, second = (first + on_tour[home]) / 2, (second + at_home[away]) / 2
            here = there = (1.0 + crossover) / 2
        if not events.is_result[event]:
            found[match, 0, 0], found[match, 1, 0] = first, second
            continue
        error = lead[match] - _margin(first) + _margin(second)
        move = np.sign(error) * 3.0 * np.log10(1.0 + abs(error)) * rate
        at_home[home] += move * here
        on_tour[home] += move * there
        on_tour[away] -= move * here
        at_home[away] -= move * there
    return found


KINDS = {"pi-ratings": PiRatings}
