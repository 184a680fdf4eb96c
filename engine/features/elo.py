"""Elo ratings, which a team keeps from one division to the next."""

from typing import Literal, NamedTuple

import numpy as np
from pydantic import PositiveFloat

from overround.arrays import Floats, Ints
from overround.compiled import kernel
from overround.errors import InputError
from overround.features.contract import Columns, Feature, by_side
from overround.scenario.settings import Settings
from overround.scenario.spans import DAY
from overround.timeline.clock import Events
from overround.timeline.timeline import Ids, Timeline

_START, _TIER_GAP = 1500.0, 120.0
_LONG_ABSENCE = 300 * DAY
_USUAL = {"goals": (12.0, 60.0), "results": (18.0, 60.0), "odds": (175.0, 80.0)}


class _Rules(NamedTuple):
    score: Floats  # the home side's, from 0 to 1
    k: Floats
    home_advantage: Floats
    newcomer: float


class EloSettings(Settings):
    """The settings that the feature and the model share."""

    on: Literal["goals", "results", "odds"] = "goals"
    k: PositiveFloat | None = None
    home_advantage: float | None = None
    newcomer: float = -100.0
    difference: bool = True

    def build(self, timeline: Timeline) -> Columns:
        k, home_advantage = _USUAL[self.on]
        if self.home_advantage is not None:
            home_advantage = self.home_advantage
        lead = timeline.home_goals - timeline.away_goals
        score = _priced_score(timeline) if self.on == "odds" else (1 + np.sign(lead)) / 2
        width = np.sqrt(1 + abs(lead)) if self.on == "goals" else np.ones(len(timeline))
        advantage = np.where(timeline.neutral, 0.0, home_advantage)
        rules = _Rules(score, (self.k or k) * width, advantage, self.newcomer)
        ratings = _rate(timeline.events, timeline.ids, timeline.clock.kickoff, rules)
        name = "elo" if self.on == "goals" else f"elo_on_{self.on}"
        return by_side([name], ratings, self.difference)


class Elo(EloSettings, Feature):
    """Elo ratings on goals, on results, or on earlier matches' odds.

    Parameters
    ----------
    on
        What moves a rating. "results" is plain Elo, and "goals" scales `k` by the square root of 1
        plus the goals won by. With "odds", after Wunderlich and Memmert (2018), the result is the
        match's last P(home) + P(draw) / 2.
    k
        How far a match moves a rating. The default is 12 on goals, 18 on results and 175 on odds.
    home_advantage
        What a home ground is worth. The default is 60, or 80 on odds.
    newcomer
        Where a team from outside the data starts, against the level of its league.
    difference
        Whether to give home minus away, in place of a column for each side.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.Elo(on="odds")
    """


def _priced_score(timeline: Timeline) -> Floats:
    fair = timeline.by_match(timeline.prices.latest("1x2"))
    if np.isnan(fair).all():
        raise InputError('Elo on odds needs prices, and the data has none. Set on = "goals".')
    return fair[:, 0] + fair[:, 1] / 2


@kernel
def _rate(events: Events, ids: Ids, kickoff: Ints, rules: _Rules) -> Floats:
    found = np.empty((len(kickoff), 2, 1))
    rating, last_seen = np.full(ids.teams, np.nan), np.zeros(ids.teams, np.int64)
    leagues = ids.league.max() + 1
    level, opened = np.full(leagues, np.nan), np.zeros(leagues, np.int64)
    for event in range(len(events.match)):
        match = events.match[event]
        league, home, away = ids.league[match], ids.home[match], ids.away[match]
        if np.isnan(level[league]):
            level[league], opened[league] = _START - _TIER_GAP * ids.tier[match], kickoff[match]
        for team in (home, away):
            if np.isnan(rating[team]) or kickoff[match] - last_seen[team] > _LONG_ABSENCE:
                founder = kickoff[match] - opened[league] < _LONG_ABSENCE // 3
                rating[team] = level[league] + (0.0 if founder else rules.newcomer)
            last_seen[team] = kickoff[match]
        if not events.is_result[event]:
            found[match, 0, 0], found[match, 1, 0] = rating[home], rating[away]
        elif not np.isnan(rules.score[match]):
            gap = rating[home] + rules.home_advantage[match] - rating[away]
            move = rules.k[match] * (rules.score[match] - 1.0 / (1.0 + 10.0 ** (-gap / 400.0)))
            rating[home] += move
            rating[away] -= move
            level[league] += 0.01 * ((rating[home] + rating[away]) / 2.0 - level[league])
    return found


KINDS = {"elo": Elo}
