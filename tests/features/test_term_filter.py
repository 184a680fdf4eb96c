"""The filter of terms against a textbook Kalman filter."""

import numpy as np
import pytest

from overround.constants.sets import Constants
from overround.features.term_filter import Evidence, FilterDesign, RatingTerms, expect, motion_of
from overround.timeline.clock import Events

TEAMS, MATCHES = 6, 80
MOTION = {"x.level.spread": 2.0, "x.level.drift": 1.5, "x.form.spread": 1.0, "x.form.days": 9.0}
RANDOM = np.random.default_rng(0)
SIDES = np.array([RANDOM.choice(TEAMS, 2, replace=False) for _ in range(MATCHES)])
TERMS = RatingTerms(np.hstack([SIDES, TEAMS + SIDES]), np.tile([1.0, -1.0], (MATCHES, 2)))
VALUES = (SIDES[:, 0] - SIDES[:, 1]) + RANDOM.normal(size=MATCHES)


def filtered(seats):
    events = Events(np.arange(MATCHES).repeat(2), np.tile([False, True], MATCHES))
    zeros, linked = np.zeros(MATCHES, np.int64), np.full(4, seats > 0)
    days, sorts = np.arange(MATCHES, dtype=float), np.array([0, 0, 1, 1])
    design = FilterDesign(events, days, zeros, TERMS, TERMS, sorts, linked, seats)
    motion = motion_of(Constants({}, zeros).having(MOTION), "x", ("level", "form"))
    evidence = Evidence(VALUES, np.zeros(MATCHES), np.full(MATCHES, np.inf))
    return expect(design, evidence, motion, zeros)


def textbook(diagonal):
    """It moves every rating on every day, once that has played."""
    kept = np.repeat([1.0, np.exp(-1 / 9)], TEAMS)
    added = np.repeat([1.5**2 / 100, 1 - np.exp(-2 / 9)], TEAMS)
    mean, covariance = np.zeros(2 * TEAMS), np.diag(np.repeat([4.0, 1.0], TEAMS))
    begun, found = np.arange(2 * TEAMS) >= TEAMS, []
    for ratings, loads, value in zip(*TERMS, VALUES, strict=True):
        mean, covariance = kept * mean, np.outer(kept, kept) * covariance + np.diag(added * begun)
        row = np.bincount(ratings, loads, 2 * TEAMS)
        found.append(row @ mean)
        gain = covariance @ row / (row @ covariance @ row + 1)
        mean, covariance = (
            mean + gain * (value - found[-1]),
            covariance - np.outer(gain, row @ covariance),
        )
        covariance = np.diag(covariance.diagonal()) if diagonal else covariance
        begun[ratings] = True
    return np.array(found)


@pytest.mark.parametrize("seats", [0, 2 * TEAMS, 50])
def test_it_is_exact_with_a_seat_for_all_and_diagonal_with_none(seats):
    assert filtered(seats) == pytest.approx(textbook(diagonal=not seats), abs=1e-9)


def test_with_too_few_seats_it_is_still_near_the_exact_filter():
    exact = textbook(diagonal=False)
    assert 0 < np.std(filtered(8) - exact) < np.std(filtered(0) - exact)
