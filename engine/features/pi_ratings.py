"""Pi-ratings (Constantinou and Fenton, 2013): a rating at home and one away, on goal margins."""

import numpy as np
from pydantic import Field

from overround.arrays import Floats
from overround.compiled import kernel, step
from overround.features.contract import Columns, Feature, by_side
from overround.scenario.settings import Settings
from overround.timeline.clock import Events
from overround.timeline.timeline import Ids, Timeline


class PiSettings(Settings):
    rate: float = Field(0.06, gt=0, le=1)  # the paper's lambda
    crossover: float = Field(0.6, ge=0, le=1)  # its gamma: what the other venue's rating learns
    difference: bool = True

    def build(self, timeline: Timeline) -> Columns:
        lead = timeline.home_goals - timeline.away_goals
        ratings = _rate(timeline.events, timeline.ids, lead, self.rate, self.crossover)
        return by_side(["pi_rating"], ratings, self.difference)


class PiRatings(PiSettings, Feature):
    """The home team's pi-rating at home, and the away team's away."""


@step
def _margin(rating: float) -> float:
    margin: float = np.sign(rating) * (10.0 ** (abs(rating) / 3.0) - 1.0)
    return margin


@kernel
def _rate(events: Events, ids: Ids, lead: Floats, rate: float, crossover: float) -> Floats:
    found = np.empty((len(lead), 2, 1))
    at_home, on_tour = np.zeros(ids.teams), np.zeros(ids.teams)
    for event in range(len(events.match)):
        match = events.match[event]
        home, away = ids.home[match], ids.away[match]
        if not events.is_result[event]:
            found[match, 0, 0], found[match, 1, 0] = at_home[home], on_tour[away]
            continue
        error = lead[match] - _margin(at_home[home]) + _margin(on_tour[away])
        move = np.sign(error) * 3.0 * np.log10(1.0 + abs(error)) * rate
        at_home[home] += move
        on_tour[home] += move * crossover
        on_tour[away] -= move
        at_home[away] -= move * crossover
    return found


KINDS = {"pi-ratings": PiRatings}
