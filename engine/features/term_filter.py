"""A Kalman filter that explains one number a match as a sum of ratings.

    signal = Σ load × rating + noise

A rating may be of anything: a team, a player on clay, a quarterback, or the worth of a day's rest.
It is brought up to date only when a match uses it, so a match costs the same among thousands of
players. The linked ratings that were used most lately also keep their covariance, by which a match
teaches the filter about its sides' earlier opponents.
"""

from collections.abc import Mapping
from math import inf
from typing import NamedTuple

import numpy as np

from overround.arrays import Flags, Floats, Ints, Records
from overround.compiled import step
from overround.constants.sets import Constants
from overround.timeline.clock import Events

# How one sort of rating moves, with the values at which it does not. Spreads are standard
# deviations, as multiples of the noise's.
MOTION = {"spread": 0.0, "drift": 0.0, "summer": 0.0, "kept": 1.0, "days": inf, "nudge": 0.0}


class RatingTerms(NamedTuple):
    """A row for each match, and a column for each rating in its sum."""

    rating: Ints
    load: Floats  # 0 where the match lacks the term


class FilterDesign(NamedTuple):
    """All that a filter reads besides its signal and its constants."""

    events: Events
    day: Floats
    season: Ints
    foreseen: RatingTerms  # as each decision knows them
    actual: RatingTerms  # as each result does
    sort: Ints  # by column: its place among the names
    linked: Flags  # by column
    seats: int  # how many linked ratings keep their covariance


class Evidence(NamedTuple):
    """By match, and read only once its result is known."""

    value: Floats  # NaN where a match shows nothing
    nudge: Floats  # each rating then moves by this × its load × its sort's `nudge`
    outlier: Floats  # the size of surprise that doubles the noise


class _State(NamedTuple):
    mean: Floats  # these five are by rating
    variance: Floats
    seen: Floats  # the day of its last match
    season: Ints
    seat: Ints  # or -1
    seated: Ints  # these four are by seat
    used: Ints  # the event that last used it
    covariance: Floats
    gain: Floats


def motion_of(constants: Constants, name: str, sorts: tuple[str, ...]) -> Records:
    """By set and sort, from the constants named like `name.level.drift`."""
    by_set: Mapping[str, Floats] = constants.by_set
    sets = len(next(iter(by_set.values())))
    motion = np.empty((sets, len(sorts)), [(key, float) for key in MOTION])
    for place, sort in enumerate(sorts):
        for key, still in MOTION.items():
            motion[key][:, place] = by_set.get(f"{name}.{sort}.{key}", still)
    return motion


def expect(design: FilterDesign, evidence: Evidence, motion: Records, in_force: Ints) -> Floats:
    """The signal that each match's decision expects, by the set of constants then in force."""
    count = max(design.foreseen.rating.max(), design.actual.rating.max()) + 1
    seats, expected = design.seats, np.empty(len(in_force))
    state = _State(
        mean=np.zeros(count),
        variance=np.zeros(count),
        seen=np.full(count, np.nan),
        season=np.zeros(count, np.int64),
        seat=np.full(count, -1),
        seated=np.full(seats, -1),
        used=np.full(seats, -1),
        covariance=np.zeros((seats, seats)),
        gain=np.zeros(seats),
    )
    _filter(design, evidence, motion, in_force, state, expected)
    return expected


@step
def _filter(
    design: FilterDesign,
    evidence: Evidence,
    motion: Records,
    in_force: Ints,
    state: _State,
    expected: Floats,
) -> None:
    for event, match in enumerate(design.events.match):
        is_result, total = design.events.is_result[event], 0.0
        terms = design.actual if is_result else design.foreseen
        day, season = design.day[match], design.season[match]
        for column in range(len(design.sort)):
            rating, load = terms.rating[match, column], terms.load[match, column]
            if load == 0:
                continue
            own = motion[in_force[match], design.sort[column]]
            kept, added = _change(state, own, rating, day, season)
            total += load * kept * state.mean[rating]
            if is_result:  # a decision only reads
                state.mean[rating] *= kept
                state.variance[rating] = kept**2 * state.variance[rating] + added
                state.seen[rating], state.season[rating] = day, season
                if design.linked[column]:
                    _take_seat(state, rating, kept, event)
        if not is_result:
            expected[match] = total
            continue
        ratings, loads = terms.rating[match], terms.load[match]
        surprise = evidence.value[match] - total
        if not np.isnan(surprise):
            _observe(state, ratings, loads, surprise, 1 + (surprise / evidence.outlier[match]) ** 2)
        for column, rating in enumerate(ratings):
            share = motion[in_force[match], design.sort[column]].nudge
            state.mean[rating] += share * loads[column] * evidence.nudge[match]


@step
def _change(
    state: _State, motion: np.record, rating: int, day: float, season: int
) -> tuple[float, float]:
    """The share of a rating that is left since its last match, and the variance that it gains."""
    if np.isnan(state.seen[rating]):
        return 0.0, motion.spread**2
    idle = max(0.0, day - state.seen[rating])
    kept = np.exp(-idle / motion.days) if motion.days < inf else 1.0
    added = motion.drift**2 * idle / 100.0 + motion.spread**2 * (1.0 - kept**2)
    if state.season[rating] == season:
        return kept, added
    return kept * motion.kept, added + motion.summer**2


@step
def _take_seat(state: _State, rating: int, kept: float, event: int) -> None:
    """A rating with no seat takes the one longest unused, whose owner keeps only its variance."""
    seat = state.seat[rating]
    if seat < 0:
        seat, kept = np.argmin(state.used), 0.0
        if state.seated[seat] >= 0:
            state.seat[state.seated[seat]] = -1
        state.seated[seat], state.seat[rating] = rating, seat
    state.used[seat] = event
    for other in range(len(state.seated)):
        state.covariance[seat, other] *= kept
        state.covariance[other, seat] = state.covariance[seat, other]
    state.covariance[seat, seat] = state.variance[rating]


@step
def _observe(state: _State, ratings: Ints, loads: Floats, surprise: float, noise: float) -> None:
    gain, seats, variance = state.gain, len(state.gain), noise
    gain[:] = 0.0
    for column, rating in enumerate(ratings):
        if state.seat[rating] >= 0:
            row, load = state.covariance[state.seat[rating]], loads[column]
            for seat in range(seats):
                gain[seat] += load * row[seat]
    for column, rating in enumerate(ratings):
        seat, load = state.seat[rating], loads[column]
        variance += load * (gain[seat] if seat >= 0 else load * state.variance[rating])
    for column, rating in enumerate(ratings):
        if state.seat[rating] < 0:
            own = loads[column] * state.variance[rating]
            state.mean[rating] += own * surprise / variance
            state.variance[rating] -= own**2 / variance
    for seat, rating in enumerate(state.seated):
        if rating >= 0:
            row, share = state.covariance[seat], gain[seat] / variance
            for other in range(seats):
                row[other] -= share * gain[other]
            state.mean[rating] += share * surprise
            state.variance[rating] = row[seat]
