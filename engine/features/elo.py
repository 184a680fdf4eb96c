"""Elo ratings, which a team keeps from one division to the next."""

from typing import NamedTuple

import numpy as np
from pydantic import PositiveFloat

from overround.arrays import Floats, Ints
from overround.compiled import kernel
from overround.features.contract import Columns, Feature, by_side
from overround.scenario.spans import DAY
from overround.timeline.clock import Events
from overround.timeline.world import Ids, World

_START, _TIER_GAP = 1500.0, 120.0
_LONG_ABSENCE = 300 * DAY


class _Rules(NamedTuple):
    k: float
    home_advantage: float
    newcomer: float


class Elo(Feature):
    """Elo on results, moving further after a wide win."""

    k: PositiveFloat = 12.0
    home_advantage: float = 60.0
    newcomer: float = -100.0  # where a team from outside the data starts, against its league
    difference: bool = True

    def build(self, world: World) -> Columns:
        rules = _Rules(self.k, self.home_advantage, self.newcomer)
        lead = world.home_goals - world.away_goals
        ratings = _rate(world.events, world.ids, world.clock.kickoff, lead, rules)
        return by_side(["elo"], ratings, self.difference)


@kernel
def _rate(events: Events, ids: Ids, kickoff: Ints, lead: Floats, rules: _Rules) -> Floats:
    found = np.empty((len(lead), 2, 1))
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
            continue
        gap = rating[home] + rules.home_advantage - rating[away]
        surprise = (1.0 + np.sign(lead[match])) / 2.0 - 1.0 / (1.0 + 10.0 ** (-gap / 400.0))
        move = rules.k * np.sqrt(1.0 + abs(lead[match])) * surprise
        rating[home] += move
        rating[away] -= move
        level[league] += 0.01 * ((rating[home] + rating[away]) / 2.0 - level[league])
    return found


KINDS = {"elo": Elo}
