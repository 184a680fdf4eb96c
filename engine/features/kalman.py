"""A Kalman filter that rates teams on any one number a match.

    signal = league's base + home team's rating + sign × away team's rating + noise
    rating = level, which wanders, + form, which fades

The sign makes the signal a `LEAD`, whose base is the home advantage, or a `TOTAL`. On neutral
ground a lead has no base. Each match uses the constants in force at its decision.

Each league keeps the full covariance of its teams, so a match also teaches it about their earlier
opponents. Teams sit in seats that leavers give up, so a match costs the same in any size of data.
A team that arrives brings part of its old rating, plus what the league has learnt about arrivals
of its sort: from below, from above, from another league of its tier, or from outside the data.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from overround.arrays import Flags, Floats, Ints, Records
from overround.compiled import step
from overround.errors import InputError
from overround.features.dynamics import Dynamics
from overround.features.earlier import ABSENT_DAYS, FOUNDING_DAYS
from overround.features.fitted import constants_of
from overround.scenario.spans import DAY
from overround.timeline.clock import Events
from overround.timeline.timeline import Ids, Timeline
from overround.workers import in_threads

LEAD, TOTAL = -1.0, 1.0

_NONE = np.empty(0)
_USUAL_TEAMS, _MOST_TEAMS = 47, 250  # in a league at once
# A league's state: its base, what each sort of arrival is worth there beyond the usual, then each
# seat's level and form.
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
    """What a filter knew at each decision. All but the first two are empty unless `detailed`."""

    expected: Floats
    informed: Flags  # whether most of the league's latest matches showed the signal
    base: Floats  # a lead's is 0 on neutral ground
    rating: Floats  # this and the rest have a column a side
    form: Floats
    played: Floats  # matches in this season, of those that showed the signal


class _Rows(NamedTuple):
    kickoff: Ints
    neutral: Flags
    in_force: Ints  # the set of constants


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
    rows = _Rows(timeline.clock.kickoff, timeline.neutral, constants_of(timeline).in_force)
    work = partial(_rate, timeline, timeline.events, timeline.ids, rows)
    return in_threads(work, signals, timeline.threads)


def _rate(timeline: Timeline, events: Events, ids: Ids, rows: _Rows, signal: Signal) -> Rated:
    sets = np.empty(rows.in_force.max() + 1, [(name, float) for name in Dynamics._fields])
    for name, values in signal.dynamics._asdict().items():
        sets[name] = np.atleast_1d(values)[: len(sets)]
    first = np.full(ids.league.max() + 1, len(sets) - 1)
    np.minimum.at(first, ids.league, rows.in_force)
    signal = signal._replace(dynamics=Dynamics())  # one type for the kernel, which reads `sets`
    matches, details = len(timeline), len(timeline) if signal.detailed else 0
    by_side = np.empty((3, details, 2))
    rated = Rated(np.empty(matches), np.empty(matches, bool), np.empty(details), *by_side)
    for teams in (_USUAL_TEAMS, _MOST_TEAMS):
        state = _new_state(ids, teams + 1, sets[first])
        crowded = _filter(events, ids, rows, signal, sets, state, rated)
        if crowded < 0:
            return rated
    raise InputError(
        f"by {timeline.describe(crowded)}, over {_MOST_TEAMS} teams have played in one league "
        f"within {ABSENT_DAYS:.0f} days, which is too many to rate. "
        "Give each division its own `league`."
    )


def _new_state(ids: Ids, seats: int, first: Records) -> _State:
    """`first` has the dynamics at each league's first decision."""
    leagues, size = len(first), _FIRST_SEAT + 2 * seats
    mean, covariance = np.zeros((leagues, size)), np.zeros((leagues, size, size))
    mean[:, _BASE], sorts = first["base"], np.arange(_OUTSIDE, _FIRST_SEAT)
    covariance[:, sorts, sorts] = first["arrival"][:, None] ** 2
    covariance[:, _BASE, _BASE] = first["base_spread"] ** 2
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
    events: Events,
    ids: Ids,
    rows: _Rows,
    signal: Signal,
    sets: Records,
    state: _State,
    rated: Rated,
) -> int:
    """Fill `rated`. Returns the match at which a league ran out of seats, or -1 if none did."""
    for event in range(len(events.match)):
        match, is_result = events.match[event], events.is_result[event]
        league, day = ids.league[match], rows.kickoff[match] / DAY
        dynamics = sets[rows.in_force[match]]
        based = 0.0 if signal.sign == LEAD and rows.neutral[match] else 1.0
        if is_result:
            missing = np.isnan(signal.value[match])
            state.shown[league] = 0.95 * state.shown[league] + (-1.0 if missing else 1.0)
            if missing:
                continue
        mean, covariance = state.mean[league], state.covariance[league]
        home = away = size = 0
        expected = base = based * mean[_BASE]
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
                    rated.base[match], rated.played[match, side] = base, played
                continue
            if seat + 1 == state.seated.shape[1]:
                return int(match)
            state.used[league] = max(state.used[league], seat + 1)
            state.seated[league, seat], state.seen[league, seat] = team, day
            state.season[league, seat], state.played[league, seat] = ids.season[match], played + 1
            home, away, size = away, at, _FIRST_SEAT + 2 * state.used[league]
            mean[at], mean[at + 1] = level, form
            _widen(covariance, size, at, change, dynamics.form**2)
        if not is_result:
            rated.expected[match], rated.informed[match] = expected, state.shown[league] > 0
            continue
        waited = max(0.0, day - state.days[league, 1])
        covariance[_BASE, _BASE] += dynamics.base_drift**2 * waited / 100.0
        state.days[league, 0], state.days[league, 1] = min(day, state.days[league, 0]), day
        sides = _Sides(home, away, signal.sign, based)
        _observe(mean, covariance, state.gain[:size], sides, signal, match, dynamics.outlier)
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
        if day - seen[seat] >= ABSENT_DAYS:
            spare = min(spare, seat)
        elif state.seated[league, seat] == team:
            idle, stays = max(0.0, day - seen[seat]), state.season[league, seat] == season
            pause = dynamics.pause**2 * min(1.0, max(0.0, idle - 14.0) / 60.0)
            variance = dynamics.drift**2 * idle / 100.0 + (pause if stays else dynamics.summer**2)
            kept, fade = 1.0 if stays else dynamics.kept, np.exp(-idle / dynamics.form_days)
            return seat, _Change(kept, fade, _FOUNDER, 0.0, variance, 1.0 * stays)
    last_day, last_tier, rating = state.latest[team]
    if day - last_day >= ABSENT_DAYS:
        founder = day - state.days[league, 0] < FOUNDING_DAYS
        sort, spread = (_FOUNDER, dynamics.founder) if founder else (_OUTSIDE, dynamics.outsider)
        return spare, _Change(0.0, 0.0, sort, 0.0 if founder else dynamics.outside, spread**2, 0.0)
    sort = _BESIDE if last_tier == tier else _BELOW if last_tier > tier else _ABOVE
    spread = dynamics.outsider if sort == _BESIDE else dynamics.mover
    usual = 0.0 if sort == _BESIDE else dynamics.below if sort == _BELOW else dynamics.above
    return spare, _Change(0.0, 0.0, sort, usual + dynamics.carried * rating, spread**2, 0.0)


@step
def _widen(covariance: Floats, size: int, at: int, change: _Change, form_variance: float) -> None:
    """Apply a team's `change` to the covariance of its level, at `at`, and of its form."""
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


class _Sides(NamedTuple):
    """How a match's signal is read from its league's state."""

    home: int
    away: int
    sign: float
    based: float  # 1 where the base applies


@step
def _observe(
    mean: Floats,
    covariance: Floats,
    gain: Floats,
    sides: _Sides,
    signal: Signal,
    match: int,
    outlier: float,
) -> None:
    (home, away, sign, based), size = sides, len(gain)
    for i in range(size):
        own = covariance[home, i] + covariance[home + 1, i]
        rival = covariance[away, i] + covariance[away + 1, i]
        gain[i] = based * covariance[_BASE, i] + own + sign * rival
    surprise = signal.value[match] - _read(mean, sides)
    noise = signal.noise[match] if len(signal.noise) else 1.0
    noise += (surprise / outlier) ** 2
    scale = 1.0 / np.sqrt(_read(gain, sides) + noise)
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
def _read(terms: Floats, sides: _Sides) -> float:
    home, away, sign, based = sides
    own, rival = terms[home] + terms[home + 1], terms[away] + terms[away + 1]
    value: float = based * terms[_BASE] + own + sign * rival
    return value
