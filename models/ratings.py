"""Each rating as a model: a softmax regression turns it into probabilities."""

import datetime as dt

from pydantic import PositiveFloat

from overround.environment import Note
from overround.features.attack_defence import AttackDefenceSettings
from overround.features.contract import Columns, Features, build_features, side_by_side
from overround.features.dynamics import FITTED_UNTIL
from overround.features.elo import EloSettings
from overround.features.pi_ratings import PiSettings
from overround.models.softmax import Softmax
from overround.timeline.timeline import Timeline


class _OnRating(Softmax):
    features: Features = ()  # any more, beside the rating
    C: PositiveFloat = 1.0

    def build(self, timeline: Timeline) -> Columns:
        raise NotImplementedError

    def inputs(self, timeline: Timeline, note: Note) -> Columns:
        return side_by_side(
            [self.build(timeline), build_features(timeline, self.features)], len(timeline)
        )


class Elo(EloSettings, _OnRating):
    """Elo ratings on goals, on results, or on earlier matches' odds."""


class PiRatings(PiSettings, _OnRating):
    """Constantinou and Fenton's pi-ratings."""


class AttackDefence(AttackDefenceSettings, _OnRating):
    """Attack and defence ratings on goals, shots, corners, xG or any other statistic."""

    difference: bool = True
    C: PositiveFloat = 0.01  # its columns are many, and much alike

    @property
    def fitted_until(self) -> dt.date:
        return FITTED_UNTIL


KINDS = {"elo": Elo, "pi-ratings": PiRatings, "attack-defence": AttackDefence}
