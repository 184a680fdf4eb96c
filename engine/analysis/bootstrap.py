"""How far a ratio of two totals could be luck.

Bets on one match or day are not independent, so whole weeks are resampled. Each resample is
studentised, which keeps the coverage near its stated rate when long prices skew the returns.
"""

from typing import NamedTuple

import numpy as np

from overround.arrays import Floats, Ints
from overround.compiled import kernel, step

RESAMPLES = 1999
FEWEST_WEEKS = 8


class Uncertainty(NamedTuple):
    low: float  # of the 95% interval
    high: float
    p_value: float  # the chance of so high a ratio if its true value is 0


def bootstrap_ratio(week: Ints, top: Floats, bottom: Floats, seed: int) -> Uncertainty:
    """The uncertainty of `sum(top) / sum(bottom)`. With too few weeks, the interval is infinite."""
    index = week - week.min()
    tops, bottoms = (np.bincount(index, each).astype(float) for each in (top, bottom))
    tops, bottoms = tops[bottoms > 0], bottoms[bottoms > 0]
    ratio = tops.sum() / bottoms.sum()
    residuals = tops - ratio * bottoms
    error = np.sqrt((residuals**2).sum()) / bottoms.sum()
    if len(tops) < FEWEST_WEEKS or error < 1e-14:
        return Uncertainty(-np.inf, np.inf, 1.0)
    pivots = np.sort(_pivots(residuals, bottoms, streams(seed, RESAMPLES)))
    tail = (RESAMPLES + 1) // 40
    p_value = (1 + np.count_nonzero(pivots >= ratio / error)) / (RESAMPLES + 1)
    low, high = ratio - error * pivots[[-tail, tail - 1]]
    return Uncertainty(float(low), float(high), float(p_value))


def streams(seed: int, count: int) -> np.ndarray:
    """The starting states of `count` random streams, for `draw`."""
    return np.random.default_rng(seed).integers(2**64, size=count, dtype=np.uint64)


@step
def draw(states: np.ndarray, stream: int, choices: int) -> int:
    """A random whole number below `choices`, by Knuth's 64-bit linear congruential generator.

    numpy takes longer to draw a bootstrap's weeks than this takes to draw them and add them up.
    """
    state = states[stream] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    states[stream] = state
    return int((state >> np.uint64(32)) * np.uint64(choices) >> np.uint64(32))


@kernel
def _pivots(residuals: Floats, bottoms: Floats, states: np.ndarray) -> Floats:
    """Each resample's distance from the sample's ratio, in its own standard errors."""
    pivots = np.empty(len(states))
    for resample in range(len(states)):
        r = b = rr = rb = bb = 0.0
        for _ in range(len(bottoms)):
            week = draw(states, resample, len(bottoms))
            residual, bottom = residuals[week], bottoms[week]
            r += residual
            b += bottom
            rr += residual * residual
            rb += residual * bottom
            bb += bottom * bottom
        shift = r / b
        pivots[resample] = r / np.sqrt(max(rr - 2.0 * shift * rb + shift**2 * bb, 1e-300))
    return pivots
