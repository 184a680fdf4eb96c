"""A Kalman filter that rates teams on any one number a match.

    signal = league's base + home team's rating + sign × away team's rating + noise
    rating = level, which wanders, + form, which fades

The sign makes the signal a `LEAD`, whose base is the home advantage, or a `TOTAL`.

Each league keeps the full covariance of its teams, so a match also teaches it about their earlier
opponents. Teams sit in seats that leavers give up, so a match costs the same in any size of data.
A team that arrives brings part of its old rating, plus what the league has learnt about arrivals
of its sort: from below, from above, from another league of its tier, or from outside the data.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from overround.arrays import Flags, Floats, Ints
from overround.compiled import step
from overround.errors import InputError
from overround.features.dynamics import Dynamics
from overround.scenario.spans import DAY
from overround.timeline.clock import Events
from overround.timeline.timeline import Ids, Timeline
from overround.workers import in_threads

LEAD, TOTAL = -1.0, 1.0

_NONE = np.empty(0)
_USUAL_TEAMS, _MOST_TEAMS = 47, 250  # in a league at once
_GONE = 300.0  # days away after which a team is an arrival again
_FOUNDING = 100.0  # days for which a new league's teams are not arrivals
# A league's state: its base, what each sort of arrival is worth, then each seat's level and form.
_BASE, _FOUNDER, _OUTSIDE, _BELOW, _ABOVE, _BESIDE, _FIRST_SEAT = range(7)


class Signal(NamedTuple):
    """Each match's `value`, `noise` and `nudge` are read only once its result is known."""

    value: Floats  # NaN where a match shows nothing
    dynamics: Dynamics
    sign: float = LEAD
    noise: Floats = _NONE  # variance, as a multiple of the usual
    nudge: Floats = _NONE  # added to the home rating after the match, and × sign to the away one
    detailed: bool = False


class Rated(NamedTuple):
    """As at each match's decision. All but the first two are empty unless `detailed`."""

    expected: Floats
    informed: Flags  # whether most of the league's latest matches showed the signal
    base: Floats
    rating: Floats  # this and the rest have a column a side
    form: Floats
    played: Floats  # matches in this season, of those that showed the signal


class _State(NamedTuple):
    mean: Floats  # by league
    covariance: Floats
    used: Ints  # the seats that have ever been taken
    seated: Ints  # by league and seat: the team, or -1
    seen: Floats  # the day of its last match there
    season: Ints
    played: Floats
    days: Floats  # by league: its first and latest day
    shown: Floats  # by league: matches that showed the signal less those that did not, fading
    latest: Floats  # by team: the day, tier and rating of its last match anywhere
    gain: Floats  # room to work in


def rate(timeline: Timeline, *signals: Signal) -> list[Rated]:
    """A filter for each signal, run side by side."""
    return in_threads(
        partial(_rate, timeline, timeline.events, timeline.ids), signals, timeline.threads
    )


def _rate(timeline: Timeline, events: Events, ids: Ids, signal: Signal) -> Rated:
    matches, details = len(timeline), len(timeline) * signal.detailed
    by_side = np.empty((3, details, 2))
    rated = Rated(np.empty(matches), np.empty(matches, bool), np.empty(details), *by_side)
    for teams in (_USUAL_TEAMS, _MOST_TEAMS):
        state = _new_state(ids, teams + 1, signal.dynamics)
        crowded = _filter(events, ids, timeline.clock.kickoff, signal, state, rated)
        if crowded < 0:
            return rated
    raise InputError(
        f"by {timeline.describe(crowded)}, over {_MOST_TEAMS} teams have played in one league "
        f"within {_GONE:.0f} days, which is too many to rate. Give each division its own `league`."
    )


def _new_state(ids: Ids, seats: int, dynamics: Dynamics) -> _State:
    leagues, size = int(ids.league.max()) + 1, _FIRST_SEAT + 2 * seats
    mean, covariance = np.zeros((leagues, size)), np.zeros((leagues, size, size))
    mean[:, _BASE], mean[:, _OUTSIDE] = dynamics.base, dynamics.outside
    mean[:, _BELOW], mean[:, _ABOVE] = dynamics.below, dynamics.above
    sorts = np.arange(_OUTSIDE, _FIRST_SEAT)
    covariance[:, sorts, sorts] = dynamics.arrival**2
    covariance[:, _BASE, _BASE] = dynamics.base_spread**2
    return _State(
        mean,
        covariance,
        used=np.zeros(leagues, np.int64),
        seated=np.full((leagues, seats), -1),
        seen=np.full((leagues, seats), -np.inf),
        season=np.full((leagues, seats), -1),
        played=np.zeros((leagues, seats)),
        days=np.full((leagues, 2), np.inf),
        shown=np.zeros(leagues),
        latest=np.full((ids.teams, 3), -np.inf),
        gain=np.empty(size),
    )


@step
def _filter(
    events: Events, ids: Ids, kickoff: Ints, signal: Signal, state: _State, rated: Rated
) -> int:
    """Gives the match that took a league's last seat, or -1 if there was always one spare."""
    dynamics = signal.dynamics
    for event in range(len(events.match)):
        match, is_result = events.match[event], events.is_result[event]
        league, day = ids.league[match], kickoff[match] / DAY
        if is_result:
            missing = np.isnan(signal.value[match])
            state.shown[league] = 0.95 * state.shown[league] + (-1.0 if missing else 1.0)
            if missing:
                continue
        mean, covariance = state.mean[league], state.covariance[league]
        home = away = size = 0
        expected = mean[_BASE]
        for side in range(2):
            team = ids.away[match] if side else ids.home[match]
            seat, change = _change(state, dynamics, ids, match, team, day)
            at = _FIRST_SEAT + 2 * seat
            level = change.kept * mean[at] + mean[change.sort] + change.brought
            form, played = change.fade * mean[at + 1], change.stays * state.played[league, seat]
            if not is_result:  # a decision only reads
                expected += (level + form) * (signal.sign if side else 1.0)
                if signal.detailed:
                    rated.rating[match, side], rated.form[match, side] = level + form, form
                    rated.base[match], rated.played[match, side] = mean[_BASE], played
                continue
            if seat + 1 == state.seated.shape[1]:
                return int(match)
            state.used[league] = max(state.used[league], seat + 1)
            state.seated[league, seat], state.seen[league, seat] = team, day
            state.season[league, seat], state.played[league, seat] = ids.season[match], played + 1
            home, away, size = away, at, _FIRST_SEAT + 2 * state.used[league]
            mean[at], mean[at + 1] = level, form
            _spread(covariance, size, at, change, dynamics.form**2)
        if not is_result:
            rated.expected[match], rated.informed[match] = expected, state.shown[league] > 0
            continue
        waited = max(0.0, day - state.days[league, 1])
        covariance[_BASE, _BASE] += dynamics.base_drift**2 * waited / 100.0
        state.days[league, 0], state.days[league, 1] = min(day, state.days[league, 0]), day
        _observe(mean, covariance, state.gain[:size], home, away, signal, match)
        for team, at in ((ids.home[match], home), (ids.away[match], away)):
            state.latest[team, 0], state.latest[team, 1] = day, ids.tier[match]
            state.latest[team, 2] = mean[at] + mean[at + 1] / 2.0
    return -1


class _Change(NamedTuple):
    """What has become of a team's rating since its last match in this league."""

    kept: float  # of its level
    fade: float  # of its form
    sort: int  # of arrival; a founder's is worth 0, so that also serves a team that stays
    brought: float
    variance: float
    stays: float  # 1 within a season


@step
def _change(
    state: _State, dynamics: Dynamics, ids: Ids, match: int, team: int, day: float
) -> tuple[int, _Change]:
    """The team's seat, or else the first that is vacant."""
    league, tier, season = ids.league[match], ids.tier[match], ids.season[match]
    seen, spare = state.seen[league], state.used[league]
    for seat in range(state.used[league]):
        if day - seen[seat] >= _GONE:
            spare = min(spare, seat)
        elif state.seated[league, seat] == team:
            idle, stays = max(0.0, day - seen[seat]), state.season[league, seat] == season
            pause = dynamics.pause**2 * min(1.0, max(0.0, idle - 14.0) / 60.0)
            variance = dynamics.drift**2 * idle / 100.0 + (pause if stays else dynamics.summer**2)
            kept, fade = 1.0 if stays else dynamics.kept, np.exp(-idle / dynamics.form_days)
            return seat, _Change(kept, fade, _FOUNDER, 0.0, variance, 1.0 * stays)
    last_day, last_tier, rating = state.latest[team]
    if day - last_day >= _GONE:
        founder = day - state.days[league, 0] < _FOUNDING
        sort, spread = (_FOUNDER, dynamics.founder) if founder else (_OUTSIDE, dynamics.outsider)
        return spare, _Change(0.0, 0.0, sort, 0.0, spread**2, 0.0)
    sort = _BESIDE if last_tier == tier else _BELOW if last_tier > tier else _ABOVE
    spread = dynamics.outsider if sort == _BESIDE else dynamics.mover
    return spare, _Change(0.0, 0.0, sort, dynamics.carried * rating, spread**2, 0.0)


@step
def _spread(covariance: Floats, size: int, at: int, change: _Change, form_variance: float) -> None:
    for i in range(size):
        covariance[at, i] = change.kept * covariance[at, i] + covariance[change.sort, i]
        covariance[at + 1, i] *= change.fade
    for row in range(at, at + 2):
        covariance[row, at] = change.kept * covariance[row, at] + covariance[row, change.sort]
        covariance[row, at + 1] *= change.fade
    covariance[at, at] += change.variance
    covariance[at + 1, at + 1] += form_variance * (1.0 - change.fade**2)
    for i in range(size):
        covariance[i, at], covariance[i, at + 1] = covariance[at, i], covariance[at + 1, i]


@step
def _observe(
    mean: Floats, covariance: Floats, gain: Floats, home: int, away: int, signal: Signal, match: int
) -> None:
    sign, size = signal.sign, len(gain)
    for i in range(size):
        own = covariance[home, i] + covariance[home + 1, i]
        rival = covariance[away, i] + covariance[away + 1, i]
        gain[i] = covariance[_BASE, i] + own + sign * rival
    surprise = signal.value[match] - _read(mean, home, away, sign)
    noise = signal.noise[match] if len(signal.noise) else 1.0
    noise += (surprise / signal.dynamics.outlier) ** 2
    scale = 1.0 / np.sqrt(_read(gain, home, away, sign) + noise)
    for i in range(size):
        gain[i] *= scale
        mean[i] += gain[i] * scale * surprise
    for i in range(size):
        row, own = covariance[i], gain[i]
        for j in range(size):
            row[j] -= own * gain[j]
    if len(signal.nudge) and not np.isnan(signal.nudge[match]):
        mean[home] += signal.nudge[match]
        mean[away] += sign * signal.nudge[match]


@step
def _read(terms: Floats, home: int, away: int, sign: float) -> float:
    own, rival = terms[home] + terms[home + 1], terms[away] + terms[away + 1]
    value: float = terms[_BASE] + own + sign * rival
    return value
