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
        return side_by_side(
            [self.build(timeline), super().build_inputs(timeline, note)], len(timeline)
        )


class Elo(EloSettings, _OnRating):
    """Elo ratings on goals, on results, or on earlier matches' odds.

    It is `Softmax` on the ratings and on any other `features`, and takes its settings too.

    Parameters
    ----------
    on
        What moves a rating. "results" is plain Elo, and "goals" scales `k` by the square root of 1
        plus the goals won by. With "odds", after Wunderlich and Memmert (2018), the result is the
        match's last P(home) + P(draw) / 2. "games" is Angelini, Candila and De Angelis's Weighted
        Elo for tennis (2022), which scales `k` by the winner's share of the games.
    k
        How far a match moves a rating. The default is 12 on goals, 18 on results, 175 on odds
        and 250 on games. On a score in points or sets it is 24.
    k_falls
        After n matches, a side's `k` is divided by n + 5 to this power. The default is 0.4 on
        games, and else 0.
    home_advantage
        What a home ground is worth. The default is 60, or 80 on odds.
    newcomer
        Where a team from outside the data starts, against the level of its league.
    by
        A column that is known before the match, such as "surface". It adds a second rating, from
        the earlier matches that had the same value.
    difference
        Whether to give home minus away, in place of a column for each side.

    Examples
    --------
    >>> from overround import models
    >>> model = models.Elo(on="results", k=20)
    """


class PiRatings(PiSettings, _OnRating):
    """Constantinou and Fenton's pi-ratings (2013), which rate each team at home and away.

    It is `Softmax` on the ratings and on any other `features`, and takes its settings too.

    Parameters
    ----------
    rate
        How far a match moves the rating for its venue. It is the paper's lambda.
    crossover
        The share of that move which the other venue's rating makes. It is the paper's gamma.
    difference
        Whether to give home minus away, in place of a column for each side.

    Examples
    --------
    >>> from overround import models
    >>> model = models.PiRatings(rate=0.05)
    """

    needs_goals: ClassVar[bool] = True


class AttackDefence(AttackDefenceSettings, _OnRating):
    """Attack and defence ratings on goals, shots, corners, xG or any other statistic.

    It is `Softmax` on the ratings and on any other `features`, and takes its settings too.

    Parameters
    ----------
    statistics
        Those to rate. By default, they are goals, shots, shots on target, corners and xG, where the
        data has them.
    speed
        How fast the ratings move, as a multiple of the fitted speed.
    difference
        Whether to give home minus away, in place of a column for each side.

    Examples
    --------
    >>> from overround import models
    >>> model = models.AttackDefence(retrain="4w")
    """

    needs_goals: ClassVar[bool] = True
    difference: bool = True
    C: PositiveFloat = 0.01  # its columns are many, and much alike


KINDS = {"elo": Elo, "pi-ratings": PiRatings, "attack-defence": AttackDefence}
