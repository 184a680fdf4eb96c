"""The negative binomial and the bivariate Poisson forms of the goal solver, and their grids."""

from collections.abc import Callable
from typing import Any

import numpy as np

from overround.arrays import Floats
from overround.compiled import jit, kernel, step
from overround.models.goal_solver import GoalFit, gather, solver
from overround.models.goal_terms import Matches, TermLayout, scatter

Solver = Callable[[Matches, float, Floats], GoalFit]
one_match: Any = None  # (x, y, lam, mu, last term, curvature) to the three slopes


def _derive(
    matches: Matches,
    layout: TermLayout,
    rates: Floats,
    term: float,
    usual: Floats,
    gradient: Floats,
    diagonal: Floats,
    curvature: Floats,
) -> bool:
    for i in range(len(gradient)):
        gradient[i] = diagonal[i] = 0.0
    slope = bend = 0.0
    for i in range(len(matches.weight)):
        lam, mu, weight = rates[i, 0] * usual[i, 0], rates[i, 1] * usual[i, 1], matches.weight[i]
        x, y = matches.home_goals[i], matches.away_goals[i]
        home, away, own = one_match(x, y, lam, mu, term, curvature[i])
        for column in range(6):
            curvature[i, column] *= weight
        scatter(layout.slots, i, weight * home, weight * away, -1.0, gradient)
        scatter(layout.slots, i, weight * lam, weight * mu, 1.0, diagonal)
        slope, bend = slope + weight * own, bend + curvature[i, 5]
    gradient[-1], diagonal[-1] = slope, bend
    gather(layout, gradient, diagonal)
    return True


@step
def _spread_side(count: float, mean: float, spread: float) -> tuple[float, float, float, float]:
    """The slopes and curvatures in the log mean and in `spread`: variance is m + spread × m²."""
    more = spread * mean
    inverse, own = 1.0 / (1.0 + more), 0.0
    for earlier in range(1, int(count)):
        own += earlier / (1.0 + spread * earlier)
    # (log(1 + t) - t / (1 + t)) / t², which loses its digits near 0.
    tail = 0.5 - more * (2 / 3 - 0.75 * more)
    if more > 1e-3:
        tail = (np.log1p(more) - more * inverse) / more**2
    own += mean * (mean * tail - count * inverse)
    bend = mean * (1.0 + spread * count) * inverse**2
    return (count - mean) * inverse, bend, own, (mean * inverse) ** 2 / 2


@step
def _negative_binomial(
    x: float, y: float, lam: float, mu: float, spread: float, curvature: Floats
) -> tuple[float, float, float]:
    """The spread's curvatures are the expected ones, so it is at right angles to the means."""
    home, curvature[0], home_own, home_bend = _spread_side(x, lam, spread)
    away, curvature[1], away_own, away_bend = _spread_side(y, mu, spread)
    curvature[2] = curvature[3] = curvature[4] = 0.0
    curvature[5] = home_bend + away_bend
    return home, away, home_own + away_own


@step
def _bivariate(
    x: float, y: float, lam: float, mu: float, shared: float, curvature: Floats
) -> tuple[float, float, float]:
    """Both sides also get one Poisson count with the mean `shared`.

    That multiplies a score's chance by a polynomial in shared / (lam × mu), taken by Horner's rule.
    """
    inverse = 1.0 / (lam * mu)
    ratio, value, first, second = shared * inverse, 1.0, 0.0, 0.0
    for k in range(int(min(x, y)), 0, -1):
        factor = (x - k + 1) * (y - k + 1) / k
        second = factor * (2 * first + ratio * second)
        first = factor * (value + ratio * first)
        value = 1.0 + factor * ratio * value
    first, second = first / value, second / value
    bend = first * first - second
    cross = first - ratio * bend  # the variance of the shared count, over `ratio`
    curvature[0], curvature[1] = lam - ratio * cross, mu - ratio * cross
    curvature[2], curvature[5] = -ratio * cross, bend * inverse**2
    curvature[3] = curvature[4] = cross * inverse
    return x - lam - ratio * first, y - mu - ratio * first, first * inverse - 1.0


fit_negative_binomial: Solver = solver(jit(_derive, one_match=_negative_binomial), counts=True)
fit_bivariate: Solver = solver(jit(_derive, one_match=_bivariate), counts=True)


@step
def _fill(chances: Floats, mean: float, spread: float) -> None:
    """Negative binomial chances, but for a common factor. With no spread they are Poisson."""
    chances[0], ratio = 1.0, mean / (1.0 + spread * mean)
    for count in range(1, len(chances)):
        chances[count] = chances[count - 1] * ratio * max(1.0 + spread * (count - 1), 0.0) / count


@kernel
def independent_grids(rates: Floats, spread: Floats, shared: Floats, size: int) -> Floats:
    """Two independent counts, and a Poisson one that is added to both."""
    grids, sides = np.zeros((len(rates), size, size)), np.empty((3, size))
    for match in range(len(rates)):
        _fill(sides[0], rates[match, 0], spread[match])
        _fill(sides[1], rates[match, 1], spread[match])
        _fill(sides[2], shared[match], 0.0)
        for both in range(size if shared[match] > 0 else 1):
            for home in range(both, size):
                weight = sides[2, both] * sides[0, home - both]
                for away in range(both, size):
                    grids[match, home, away] += weight * sides[1, away - both]
    return grids


@kernel
def split_grids(rates: Floats, spread: float, sway: float, size: int) -> Floats:
    """A negative binomial total, split between the sides by a beta-binomial with this `sway`.

    The more that one side's lead breeds more of the same, the more the sides move apart.
    """
    grids = np.empty((len(rates), size, size))
    total, home, away = np.empty(2 * size - 1), np.empty(size), np.empty(size)
    for match in range(len(rates)):
        mean = rates[match, 0] + rates[match, 1]
        share, ratio = rates[match, 0] / mean, mean / (1.0 + spread * mean)
        total[0] = home[0] = away[0] = 1.0
        for k in range(len(total) - 1):
            total[k + 1] = total[k] * ratio * max(1.0 + spread * k, 0.0) / (1.0 + sway * k)
        for k in range(size - 1):
            home[k + 1] = home[k] * (share + sway * k) / (k + 1)
            away[k + 1] = away[k] * (1.0 - share + sway * k) / (k + 1)
        for x in range(size):
            for y in range(size):
                grids[match, x, y] = total[x + y] * home[x] * away[y]
    return grids
