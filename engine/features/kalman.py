"""A Kalman filter that rates teams on any one number a match.

    signal = league's base + home team's rating + sign × away team's rating + noise
    rating = level, which wanders, + form, which fades

With sign -1 the signal is a lead, and the base is the home advantage. With +1 it is a total.

Each league keeps the full covariance of its teams, so a match also teaches it about their earlier
opponents. Teams sit in a bounded number of seats, so a match costs the same in any size of data.
A team that arrives brings part of its old rating, plus what the league has learnt about arrivals
of its sort: from below, from above, from another league of its tier, or from outside the data.
"""

from typing import NamedTuple

import numpy as np

from overround.arrays import Flags, Floats, Ints
from overround.compiled import kernel, step
from overround.scenario.spans import DAY
from overround.timeline.clock import Events
from overround.timeline.world import Ids, World

_SEATS = 48
_GONE = 300.0  # days away after which a team is an arrival again
_FOUNDING = 100.0  # days for which a new league's teams are not arrivals
# A league's state: its base, what each sort of arrival is worth, then each seat's level and form.
_BASE, _FOUNDER, _OUTSIDE, _BELOW, _ABOVE, _BESIDE, _FIRST_SEAT = range(7)


class Dynamics(NamedTuple):
    """Spreads are standard deviations, as multiples of the noise's. The rest is in signal units."""

    drift: float = 0.0  # spread of a level's change in 100 days
    summer: float = 0.0  # spread of its change between seasons
    pause: float = 0.0  # and over a long break within a season
    kept: float = 1.0  # share of a level that lasts from one season to the next
    form: float = 0.0  # spread of form
    form_days: float = 100.0  # the time in which form fades to 1/e
    founder: float = 0.0  # spread of a new league's teams
    outsider: float = 0.0  # spread of arrivals from outside the data
    mover: float = 0.0  # spread of arrivals from another tier
    carried: float = 0.5  # share of its old rating that such a team brings
    arrival: float = 0.0  # spread of what a sort of arrival is worth, from league to league
    base_spread: float = 0.0
    base_drift: float = 0.0  # in 100 days
    base: float = 0.0
    outside: float = 0.0  # what each sort of arrival is worth, before the league has seen any
    below: float = 0.0
    above: float = 0.0
    outlier: float = np.inf  # a surprise of this size, in the signal's units, doubles its noise


class _Signal(NamedTuple):
    value: Floats  # NaN where a match shows nothing
    noise: Floats  # variance, as a multiple of the usual
    nudge: Floats  # added to the home team's rating after the match, and × sign to the away team's
    sign: float


class Rated(NamedTuple):
    """As at each match's decision. `level`, `form` and `played` have a column a side."""

    base: Floats
    level: Floats
    form: Floats
    played: Floats  # matches in this season, of those that showed the signal
    informed: Flags  # whether most of the league's latest matches showed it
    sign: float

    @property
    def rating(self) -> Floats:
        return self.level + self.form

    @property
    def expected(self) -> Floats:
        return self.base + self.rating[:, 0] + self.sign * self.rating[:, 1]


class _State(NamedTuple):
    mean: Floats  # by league
    covariance: Floats
    seated: Ints  # by league and seat: the team, or -1
    seen: Floats  # the day of its last match there
    season: Ints
    played: Floats
    days: Floats  # by league: its first and latest day
    shown: Floats  # by league: matches that showed the signal less those that did not, fading
    latest: Floats  # by team: the day, tier and rating of its last match anywhere


def rate(
    world: World,
    value: Floats,
    dynamics: Dynamics,
    *,
    total: bool = False,
    noise: Floats | float = 1.0,
    nudge: Floats | float = 0.0,
) -> Rated:
    """Each match's `value`, `noise` and `nudge` are read only once its result is known."""
    ids, matches = world.ids, len(world)
    noise, nudge = np.full(matches, noise), np.nan_to_num(np.full(matches, nudge))
    signal = _Signal(np.array(value, np.float64), noise, nudge, 1.0 if total else -1.0)
    leagues, size = int(ids.league.max()) + 1, _FIRST_SEAT + 2 * _SEATS
    state = _State(
        np.zeros((leagues, size)),
        np.zeros((leagues, size, size)),
        np.full((leagues, _SEATS), -1),
        np.full((leagues, _SEATS), -np.inf),
        np.full((leagues, _SEATS), -1),
        np.zeros((leagues, _SEATS)),
        np.full((leagues, 2), np.inf),
        np.zeros(leagues),
        np.full((ids.teams, 3), -np.inf),
    )
    state.mean[:, _BASE], state.mean[:, _OUTSIDE] = dynamics.base, dynamics.outside
    state.mean[:, _BELOW], state.mean[:, _ABOVE] = dynamics.below, dynamics.above
    sorts = np.arange(_OUTSIDE, _FIRST_SEAT)
    state.covariance[:, sorts, sorts] = dynamics.arrival**2
    state.covariance[:, _BASE, _BASE] = dynamics.base_spread**2
    level, form, played = np.empty((3, matches, 2))
    rated = Rated(np.empty(matches), level, form, played, np.empty(matches, bool), signal.sign)
    days = world.clock.kickoff / DAY
    _filter(world.events, ids, days, signal, dynamics, state, rated, np.empty(size))
    return rated


@kernel
def _filter(
    events: Events,
    ids: Ids,
    days: Floats,
    signal: _Signal,
    dynamics: Dynamics,
    state: _State,
    rated: Rated,
    gain: Floats,
) -> None:
    for event in range(len(events.match)):
        match, is_result = events.match[event], events.is_result[event]
        league, day, tier = ids.league[match], days[match], ids.tier[match]
        if is_result:
            missing = np.isnan(signal.value[match])
            state.shown[league] = 0.95 * state.shown[league] + (-1.0 if missing else 1.0)
            if missing:
                continue
        mean, covariance = state.mean[league], state.covariance[league]
        home = away = 0
        for side in range(2):
            team = ids.away[match] if side else ids.home[match]
            seat, change = _change(state, dynamics, league, team, tier, ids.season[match], day)
            at = _FIRST_SEAT + 2 * seat
            level = change.kept * mean[at] + mean[change.sort] + change.brought
            form, played = change.fade * mean[at + 1], change.stays * state.played[league, seat]
            if not is_result:  # a decision only reads
                rated.level[match, side], rated.form[match, side] = level, form
                rated.base[match], rated.played[match, side] = mean[_BASE], played
                continue
            mean[at], mean[at + 1] = level, form
            _spread(covariance, at, change, dynamics.form**2)
            state.seated[league, seat], state.seen[league, seat] = team, day
            state.season[league, seat], state.played[league, seat] = ids.season[match], played + 1
            home, away = away, at
        if not is_result:
            rated.informed[match] = state.shown[league] > 0
            continue
        waited = max(0.0, day - state.days[league, 1])
        covariance[_BASE, _BASE] += dynamics.base_drift**2 * waited / 100.0
        state.days[league, 0], state.days[league, 1] = min(day, state.days[league, 0]), day
        used = _SEATS
        while state.seated[league, used - 1] < 0:
            used -= 1
        size = _FIRST_SEAT + 2 * used
        _observe(mean, covariance, gain[:size], home, away, signal, match, dynamics.outlier)
        for team, at in ((ids.home[match], home), (ids.away[match], away)):
            state.latest[team, 0], state.latest[team, 1] = day, tier
            state.latest[team, 2] = mean[at] + mean[at + 1] / 2.0


class _Change(NamedTuple):
    """What has become of a team's rating since its last match in this league."""

    kept: float  # of its level
    fade: float  # of its form
    sort: int  # of arrival; a founder's is worth 0, so that also serves a team that stays
    brought: float
    variance: float
    stays: float  # 1 within a season


@kernel
def _change(
    state: _State, dynamics: Dynamics, league: int, team: int, tier: int, season: int, day: float
) -> tuple[int, _Change]:
    """The team's seat, or else the first that is vacant, or else the longest idle."""
    seen, spare = state.seen[league], 0
    for seat in range(_SEATS):
        if state.seated[league, seat] == team and day - seen[seat] < _GONE:
            idle, stays = max(0.0, day - seen[seat]), state.season[league, seat] == season
            pause = dynamics.pause**2 * min(1.0, max(0.0, idle - 14.0) / 60.0)
            variance = dynamics.drift**2 * idle / 100.0 + (pause if stays else dynamics.summer**2)
            kept, fade = 1.0 if stays else dynamics.kept, np.exp(-idle / dynamics.form_days)
            return seat, _Change(kept, fade, _FOUNDER, 0.0, variance, 1.0 * stays)
        if seen[seat] < seen[spare] and day - seen[spare] < _GONE:
            spare = seat
    last_day, last_tier, rating = state.latest[team]
    if day - last_day >= _GONE:
        founder = day - state.days[league, 0] < _FOUNDING
        sort, spread = (_FOUNDER, dynamics.founder) if founder else (_OUTSIDE, dynamics.outsider)
        return spare, _Change(0.0, 0.0, sort, 0.0, spread**2, 0.0)
    sort = _BESIDE if last_tier == tier else _BELOW if last_tier > tier else _ABOVE
    spread = dynamics.outsider if sort == _BESIDE else dynamics.mover
    return spare, _Change(0.0, 0.0, sort, dynamics.carried * rating, spread**2, 0.0)


@step
def _spread(covariance: Floats, at: int, change: _Change, form_variance: float) -> None:
    for i in range(len(covariance)):
        covariance[at, i] = change.kept * covariance[at, i] + covariance[change.sort, i]
        covariance[at + 1, i] *= change.fade
    for row in range(at, at + 2):
        covariance[row, at] = change.kept * covariance[row, at] + covariance[row, change.sort]
        covariance[row, at + 1] *= change.fade
    covariance[at, at] += change.variance
    covariance[at + 1, at + 1] += form_variance * (1.0 - change.fade**2)
    for i in range(len(covariance)):
        covariance[i, at], covariance[i, at + 1] = covariance[at, i], covariance[at + 1, i]


@step
def _observe(
    mean: Floats,
    covariance: Floats,
    gain: Floats,
    home: int,
    away: int,
    signal: _Signal,
    match: int,
    outlier: float,
) -> None:
    sign, size = signal.sign, len(gain)
    for i in range(size):
        gain[i] = _read(covariance[:, i], home, away, sign)
    surprise = signal.value[match] - _read(mean, home, away, sign)
    noise = signal.noise[match] + (surprise / outlier) ** 2
    scale = 1.0 / np.sqrt(_read(gain, home, away, sign) + noise)
    for i in range(size):
        gain[i] *= scale
        mean[i] += gain[i] * scale * surprise
    for i in range(size):
        row, own = covariance[i], gain[i]
        for j in range(size):
            row[j] -= own * gain[j]
    mean[home] += signal.nudge[match]
    mean[away] += sign * signal.nudge[match]


@step
def _read(terms: Floats, home: int, away: int, sign: float) -> float:
    own, rival = terms[home] + terms[home + 1], terms[away] + terms[away + 1]
    value: float = terms[_BASE] + own + sign * rival
    return value
