"""Each rating as a model: a softmax regression turns it into probabilities."""

from typing import ClassVar

from pydantic import PositiveFloat

from overround.environment import Note
from overround.features.attack_defence import AttackDefenceSettings
from overround.features.contract import Columns, Features, side_by_side
from overround.features.elo import EloSettings
from overround.features.pi_ratings import PiSettings
from overround.models.softmax import Softmax
from overround.timeline.timeline import Timeline


class _OnRating(Softmax):
    features: Features = ()  # any more, beside the rating
    C: PositiveFloat = 1.0

    def build(self, timeline: Timeline) -> Columns:
        raise NotImplementedError

    def build_inputs(self, timeline: Timeline, note: Note) -> Columns:
        parts = [self.build(timeline), super().build_inputs(timeline, note)]
        return side_by_side(parts, len(timeline))


class Elo(EloSettings, _OnRating):
    """Elo ratings on goals, on results, or on earlier matches' odds.

    It is `Softmax` on the ratings and on any other `features`, and takes its settings too.

    It also takes the settings of `EloSettings`.

    Examples
    --------
    >>> from overround import models
    >>> model = models.Elo(on="results", k=20)
    """


class PiRatings(PiSettings, _OnRating):
    """Constantinou and Fenton's pi-ratings (2013), which rate each team at home and away.

    It is `Softmax` on the ratings and on any other `features`, and takes its settings too.

    It also takes the settings of `PiSettings`.

    Examples
    --------
    >>> from overround import models
    >>> model = models.PiRatings(rate=0.05)
    """

    needs_goals: ClassVar[bool] = True


class AttackDefence(AttackDefenceSettings, _OnRating):
    """Attack and defence ratings on goals, shots, corners, xG or any other statistic.

    It is `Softmax` on the ratings and on any other `features`, and takes its settings too.

    It also takes the settings of `AttackDefenceSettings`.

    Examples
    --------
    >>> from overround import models
    >>> model = models.AttackDefence(retrain="4w")
    """

    needs_goals: ClassVar[bool] = True
    difference: bool = True
    C: PositiveFloat = 0.01  # its columns are many, and much alike


KINDS = {"elo": Elo, "pi-ratings": PiRatings, "attack-defence": AttackDefence}
