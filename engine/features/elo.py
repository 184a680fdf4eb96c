"""Elo ratings, which a team keeps from one division to the next."""

import math
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field, PositiveFloat

from overround.arrays import Floats, Ints, Records
from overround.compiled import step
from overround.errors import InputError
from overround.features.column import find_columns, require_known
from overround.features.contract import Columns, Feature, by_side
from overround.features.earlier import ABSENT_DAYS, FOUNDING_DAYS
from overround.scenario.settings import Settings
from overround.scenario.spans import DAY
from overround.timeline.clock import Events
from overround.timeline.timeline import Ids, Timeline

_START, _TIER_GAP = 1500.0, 120.0
_USUAL_LEAD = 1.3  # in goals, to which other sports' leads are scaled
_MATCHES_BEFORE = 5.0  # as `k` falls, a newcomer counts as having played so many
_MOST_RATINGS = 10**7
# By `on`: k, the home advantage, and the power by which k falls.
_USUAL = {
    "goals": (12.0, 60.0, 0.0),
    "results": (18.0, 60.0, 0.0),
    "odds": (175.0, 80.0, 0.0),
    "games": (250.0, 60.0, 0.4),
}


class _Rules(NamedTuple):
    score: Floats  # the home side's, from 0 to 1
    k: Floats
    home_advantage: Floats
    newcomer: float
    fall: Floats  # what k is multiplied by, after so many matches. The last holds from then on.
    forgets_after: float  # seconds away


class EloSettings(Settings):
    """The settings that the feature and the model share.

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
    """

    on: Literal["goals", "results", "odds", "games"] = "goals"
    k: PositiveFloat | None = None
    k_falls: float | None = Field(default=None, ge=0, le=1)
    home_advantage: float | None = None
    newcomer: float = -100.0
    by: str | None = None
    difference: bool = True

    def build(self, timeline: Timeline) -> Columns:
        ids, name = timeline.ids, "elo" if self.on == "goals" else f"elo_on_{self.on}"
        rules, kickoff = self._rules(timeline), timeline.clock.kickoff
        ratings = {name: _ratings(timeline.events, ids, kickoff, rules)}
        if self.by:
            # A whole year can pass between two matches on grass.
            rules = rules._replace(forgets_after=np.inf)
            own = _ratings(timeline.events, _ids_by(timeline, self.by), kickoff, rules)
            ratings[f"{name}_by_{self.by}"] = own
        return by_side(list(ratings), np.dstack(list(ratings.values())), self.difference)

    def _rules(self, timeline: Timeline) -> _Rules:
        k, home_advantage, falls = _USUAL[self.on]
        if self.on == "goals" and not timeline.sport.on_goals:
            k *= 2  # a score in points or sets says more than one in goals
        if self.home_advantage is not None:
            home_advantage = self.home_advantage
        if self.k_falls is not None:
            falls = self.k_falls
        lead = timeline.home_goals - timeline.away_goals
        return _Rules(
            score=_priced_score(timeline) if self.on == "odds" else (1 + np.sign(lead)) / 2,
            k=(self.k or k) * _weights(timeline, self.on, lead),
            home_advantage=np.where(timeline.neutral, 0.0, home_advantage),
            newcomer=self.newcomer,
            fall=(np.arange(len(timeline) if falls else 1) + _MATCHES_BEFORE) ** -falls,
            # A club that drops out of the data comes back as another side. A player is the same.
            forgets_after=np.inf if timeline.sport.competitor == "player" else ABSENT_DAYS * DAY,
        )


class Elo(EloSettings, Feature):
    """Elo ratings on goals, on results, or on earlier matches' odds.

    It takes the settings of `EloSettings`.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.Elo(on="odds")
    """


def _weights(timeline: Timeline, on: str, lead: Floats) -> Floats:
    """How much each match counts."""
    if on == "games":
        home, away = timeline.statistic("games")
        share = np.where(lead > 0, home, away) / np.where(home + away > 0, home + away, np.nan)
        return np.nan_to_num(share, nan=0.5)
    if on != "goals":
        return np.ones(len(timeline))
    width = abs(lead)
    if not timeline.sport.on_goals:  # against the mean lead of the results so far
        known = timeline.events.match[timeline.events.is_result]
        mean = np.cumsum(width[known]) / np.arange(1, len(known) + 1)
        width[known] *= _USUAL_LEAD / np.where(mean > 0, mean, 1.0)
    return np.asarray(np.sqrt(1 + width))


def _priced_score(timeline: Timeline) -> Floats:
    fair = timeline.by_match(timeline.prices.latest(timeline.sport.market))
    if np.isnan(fair).all():
        raise InputError('Elo on odds needs prices, and the data has none. Set on = "goals".')
    return np.asarray(fair[:, 0] + fair[:, 1:-1].sum(axis=1) / 2)


def _ids_by(timeline: Timeline, column: str) -> Ids:
    """Ids in which a team has another number for each value of the column."""
    name = find_columns(timeline, column)[0]
    require_known(timeline, name)
    ids, value = timeline.ids, timeline.matches[name].rank("dense").fill_null(0).to_numpy()
    home, away = (team + ids.teams * value.astype(np.int64) for team in (ids.home, ids.away))
    if (teams := ids.teams * (int(value.max()) + 1)) > _MOST_RATINGS:
        raise InputError(f"by = {column!r} has {value.max():,} values, which is too many to rate.")
    return ids._replace(home=home, away=away, teams=teams)


_TEAM = np.dtype([("rating", "f8"), ("last_seen", "i8"), ("played", "i8")])
_LEAGUE = np.dtype([("level", "f8"), ("opened", "i8")])


def _ratings(events: Events, ids: Ids, kickoff: Ints, rules: _Rules) -> Floats:
    """Each side's rating at each decision."""
    teams, leagues = np.zeros(ids.teams, _TEAM), np.zeros(ids.league.max() + 1, _LEAGUE)
    teams["rating"] = leagues["level"] = np.nan
    found = np.empty((len(kickoff), 2))
    _rate(events, ids, kickoff, rules, teams, leagues, found)
    return found


@step
def _rate(
    events: Events,
    ids: Ids,
    kickoff: Ints,
    rules: _Rules,
    teams: Records,
    leagues: Records,
    found: Floats,
) -> None:
    for event in range(len(events.match)):
        match = events.match[event]
        league, now = leagues[ids.league[match]], kickoff[match]
        home, away = teams[ids.home[match]], teams[ids.away[match]]
        if math.isnan(league.level):
            league.level, league.opened = _START - _TIER_GAP * ids.tier[match], now
        for team in (home, away):
            if math.isnan(team.rating) or now - team.last_seen > rules.forgets_after:
                founder = now - league.opened < FOUNDING_DAYS * DAY
                team.rating = league.level + (0.0 if founder else rules.newcomer)
            team.last_seen = now
        if not events.is_result[event]:
            found[match, 0], found[match, 1] = home.rating, away.rating
        elif not math.isnan(rules.score[match]):
            gap = home.rating + rules.home_advantage[match] - away.rating
            move = rules.k[match] * (rules.score[match] - 1.0 / (1.0 + 10.0 ** (-gap / 400.0)))
            home.rating += move * rules.fall[home.played]
            away.rating -= move * rules.fall[away.played]
            for team in (home, away):
                team.played += team.played < len(rules.fall) - 1
            league.level += 0.01 * ((home.rating + away.rating) / 2.0 - league.level)


KINDS = {"elo": Elo}
