"""Each rating as a model: a softmax regression turns it into probabilities."""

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
        return side_by_side(
            [self.build(timeline), super().build_inputs(timeline, note)], len(timeline)
        )


class Elo(EloSettings, _OnRating):
    """Elo ratings on goals, on results, or on earlier matches' odds.

    It also takes the settings of any learner: `features`, `select`, `scale`, and those of `Model`.

    Parameters
    ----------
    on
        What moves a rating: "goals", "results" or "odds".
    k, home_advantage
        How far a match moves a rating, and what a home ground is worth. Both follow `on`.
    newcomer
        Where a team from outside the data starts, against its league.
    difference
        Whether to give home minus away, in place of a column for each side.

    Examples
    --------
    >>> from overround import models
    >>> model = models.Elo(on="results", k=20)
    """


class PiRatings(PiSettings, _OnRating):
    """Constantinou and Fenton's pi-ratings.

    It also takes the settings of any learner: `features`, `select`, `scale`, and those of `Model`.

    Parameters
    ----------
    rate
        How far a match moves the rating for its venue.
    crossover
        The share of that move which the other venue's rating makes.
    difference
        Whether to give home minus away, in place of a column for each side.

    Examples
    --------
    >>> from overround import models
    >>> model = models.PiRatings(rate=0.05)
    """


class AttackDefence(AttackDefenceSettings, _OnRating):
    """Attack and defence ratings on goals, shots, corners, xG or any other statistic.

    It takes the settings of `features.AttackDefence`, and those of `Softmax`.

    Examples
    --------
    >>> from overround import models
    >>> model = models.AttackDefence(retrain="4w")
    """

    difference: bool = True
    C: PositiveFloat = 0.01  # its columns are many, and much alike


KINDS = {"elo": Elo, "pi-ratings": PiRatings, "attack-defence": AttackDefence}
