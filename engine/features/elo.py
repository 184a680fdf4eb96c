"""Elo ratings, which a team keeps from one division to the next."""

from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field, PositiveFloat

from overround.arrays import Floats, Ints
from overround.compiled import kernel
from overround.errors import InputError
from overround.features.column import find_columns, require_known
from overround.features.contract import Columns, Feature, by_side
from overround.scenario.settings import Settings
from overround.scenario.spans import DAY
from overround.timeline.clock import Events
from overround.timeline.timeline import Ids, Timeline

_START, _TIER_GAP = 1500.0, 120.0
_LONG_ABSENCE, _FOUNDING = 300 * DAY, 100 * DAY
_USUAL_LEAD = 1.3  # in goals, to which other sports' leads are scaled
_MATCHES_BEFORE = 5.0  # that a newcomer counts as having played, as `k` falls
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
    """The settings that the feature and the model share."""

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
        leagues = int(ids.league.max()) + 1
        ratings = {name: _rate(timeline.events, ids, leagues, kickoff, rules)}
        if self.by:
            # A whole year can pass between two matches on grass.
            rules = rules._replace(forgets_after=np.inf)
            own = _rate(timeline.events, _ids_by(timeline, self.by), leagues, kickoff, rules)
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
            forgets_after=np.inf if timeline.sport.competitor == "player" else float(_LONG_ABSENCE),
        )


class Elo(EloSettings, Feature):
    """Elo ratings on goals, on results, or on earlier matches' odds.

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
    """Each team is another one for each value of the column."""
    name = find_columns(timeline, column)[0]
    require_known(timeline, name)
    ids, value = timeline.ids, timeline.matches[name].rank("dense").fill_null(0).to_numpy()
    home, away = (team + ids.teams * value.astype(np.int64) for team in (ids.home, ids.away))
    if (teams := ids.teams * (int(value.max()) + 1)) > _MOST_RATINGS:
        raise InputError(f"by = {column!r} has {value.max():,} values, which is too many to rate.")
    return ids._replace(home=home, away=away, teams=teams)


@kernel
def _rate(events: Events, ids: Ids, leagues: int, kickoff: Ints, rules: _Rules) -> Floats:
    found = np.empty((len(kickoff), 2))
    rating, last_seen = np.full(ids.teams, np.nan), np.zeros(ids.teams, np.int64)
    played, most = np.zeros(ids.teams, np.int64), len(rules.fall) - 1
    level, opened = np.full(leagues, np.nan), np.zeros(leagues, np.int64)
    for event in range(len(events.match)):
        match = events.match[event]
        league, home, away = ids.league[match], ids.home[match], ids.away[match]
        if np.isnan(level[league]):
            level[league], opened[league] = _START - _TIER_GAP * ids.tier[match], kickoff[match]
        for team in (home, away):
            if np.isnan(rating[team]) or kickoff[match] - last_seen[team] > rules.forgets_after:
                founder = kickoff[match] - opened[league] < _FOUNDING
                rating[team] = level[league] + (0.0 if founder else rules.newcomer)
            last_seen[team] = kickoff[match]
        if not events.is_result[event]:
            found[match, 0], found[match, 1] = rating[home], rating[away]
        elif not np.isnan(rules.score[match]):
            gap = rating[home] + rules.home_advantage[match] - rating[away]
            move = rules.k[match] * (rules.score[match] - 1.0 / (1.0 + 10.0 ** (-gap / 400.0)))
            rating[home] += move * rules.fall[played[home]]
            rating[away] -= move * rules.fall[played[away]]
            played[home], played[away] = min(played[home] + 1, most), min(played[away] + 1, most)
            level[league] += 0.01 * ((rating[home] + rating[away]) / 2.0 - level[league])
    return found


KINDS = {"elo": Elo}
