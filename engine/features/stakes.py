"""What each team still has to play for, late in a season.

A team near a line in the table (the title, promotion, Europe, relegation) has more at stake than
one that can neither rise nor fall, and the more so the fewer matches remain. A season's length is
judged from the league's last two, so the figure needs no list of fixtures to come.
"""

from typing import ClassVar

import numpy as np

from overround.arrays import Floats, Ints
from overround.compiled import kernel, step
from overround.constants.sets import Constants
from overround.features.contract import Columns, Feature, by_side
from overround.features.fitted import constants_of
from overround.features.table import table_results
from overround.timeline.clock import Events
from overround.timeline.timeline import Ids, Timeline

_FEWEST_TEAMS, _MOST_TEAMS = 8, 32  # anything else is no ordinary league
# The variance of a gap in points for each match that remains, between even teams that draw one
# match in four.
_REACH = 2 * (9 * 3 / 8 + 1 / 4 - (3 * 3 / 8 + 1 / 4) ** 2)

# The lines under the first six places, then those over the last two, three and four: in a top tier,
# and in a lower one. How much each sort matters is fitted.
_UPPER_LINES, _FOOT = 6, ("relegation",) * 3
_LINES = (
    ("title", *["europe"] * 5, *_FOOT),
    (*["promotion"] * 2, *["play_off"] * 4, *_FOOT),
)


class Stakes(Feature):
    """What each team has to play for, from 0 to 1, and how near its season is to the end.

    Parameters
    ----------
    difference
        Whether to give home minus away, in place of a column for each side.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.Stakes()
    """

    needs_goals: ClassVar[bool] = True
    difference: bool = False

    def build(self, timeline: Timeline) -> Columns:
        return by_side(["stakes", "urgency"], stakes(timeline), self.difference)


def stakes(timeline: Timeline, constants: Constants | None = None) -> Floats:
    """By match and side: the stakes, then the urgency."""
    constants = constants or constants_of(timeline)
    lines = np.array([[constants.by_set[f"stakes.{line}"] for line in tier] for tier in _LINES])
    weights, last = lines.transpose(2, 0, 1).copy(), constants["stakes.last_matches"]
    events, goals = table_results(timeline)
    lead = goals[:, 0] - goals[:, 1]
    return _stakes(events, timeline.ids, lead, last, weights, constants.in_force)


@kernel
def _stakes(
    events: Events, ids: Ids, lead: Floats, last: Floats, weights: Floats, in_force: Ints
) -> Floats:
    found = np.zeros((len(lead), 2, 2))
    seasons, leagues = ids.season.max() + 1, ids.league.max() + 1
    members, size = np.full((seasons, _MOST_TEAMS + 1), -1), np.zeros(seasons, np.int64)
    points, played = np.zeros(members.shape), np.zeros(members.shape)
    before, current = np.full(seasons, -1), np.full(leagues, -1)
    ranked = np.zeros(_MOST_TEAMS + 1)
    for event in range(len(events.match)):
        match = events.match[event]
        season, league = ids.season[match], ids.league[match]
        if events.is_result[event] and season > current[league]:
            before[season], current[league] = current[league], season
        for side in range(2):
            team, teams = ids.away[match] if side else ids.home[match], size[season]
            row = 0
            while row < min(teams, _MOST_TEAMS) and members[season, row] != team:
                row += 1
            if events.is_result[event]:
                members[season, row], size[season] = team, max(teams, row + 1)
                margin = -lead[match] if side else lead[match]
                points[season, row] += 3.0 * (margin > 0) + (margin == 0)
                played[season, row] += 1
            elif _FEWEST_TEAMS <= teams <= _MOST_TEAMS:
                left = np.rint(_meetings(played, size, before, season) * (teams - 1))
                left -= played[season, row]
                if 1 <= left < last[match] + 1.0:
                    _rank(points[season, :teams], ranked)
                    lines = weights[in_force[match], 1 if ids.tier[match] > 0 else 0]
                    near = _nearness(ranked[:teams], points[season, row], left, lines)
                    urgency = 1.0 - np.log(left) / np.log(last[match] + 1.0)
                    found[match, side, 0], found[match, side, 1] = near * urgency, urgency
    return found


@step
def _meetings(played: Floats, size: Ints, before: Ints, season: int) -> float:
    """How often teams meet: twice, or the more of the last two seasons, as one may be cut short."""
    most = 2.0
    for _ in range(2):
        season = before[season]
        if season < 0:
            break
        total = 0.0
        for row in range(size[season]):
            total += played[season, row]
        most = max(most, total / (size[season] * (size[season] - 1)))
    return most


@step
def _rank(points: Floats, ranked: Floats) -> None:
    """An insertion sort, highest first. numpy's sort would take seconds to compile."""
    for count in range(len(points)):
        place = count
        while place and ranked[place - 1] < points[count]:
            ranked[place] = ranked[place - 1]
            place -= 1
        ranked[place] = points[count]


@step
def _nearness(ranked: Floats, own: float, left: float, weights: Floats) -> float:
    idle = 1.0
    for line in range(len(weights)):
        low = line - _UPPER_LINES
        above = line + 1 if low < 0 else len(ranked) - 2 - low
        rival = ranked[above] if own >= ranked[above - 1] else ranked[above - 1]
        idle *= 1.0 - weights[line] * np.exp(-((own - rival) ** 2) / (2.0 * _REACH * left))
    return 1.0 - idle


KINDS = {"stakes": Stakes}
