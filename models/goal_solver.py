"""Fits scoring rates to one country's matches: as Poisson or Dixon-Coles here, or in another form.

Newton's method finds the mode. Its steps come from conjugate gradients, which never form the
Hessian, so a fit costs time in step with its matches, however many teams there are.
"""

from typing import Any, NamedTuple

import numpy as np

from overround.arrays import Floats
from overround.compiled import jit, kernel, step
from overround.models.goal_terms import (
    Matches,
    TermLayout,
    collect,
    expand,
    fill_rates,
    lay_out,
    scatter,
)

_TOLERANCE = 1e-11  # on twice the log-likelihood that is left to gain
_MOST_STEPS = 100


class GoalFit(NamedTuple):
    home_rate: Floats  # of every match, past or fixture
    away_rate: Floats
    rho: float  # or whatever the last term is in another form
    converged: bool


# What `solver` puts in.
derive: Any = None
COUNTS = False


def solver(slopes: Any, counts: bool) -> Any:
    """The solver for the likelihood whose `slopes` are given as `_derive` gives them.

    With `counts`, the last term cannot be negative, and the rates are multiples of usual ones that
    the likelihood knows, so every prior is centred on 0.
    """
    return jit(_fit, derive=slopes, COUNTS=counts)


def _fit(matches: Matches, prior: float, form: Any) -> GoalFit:
    layout, mean, precision = lay_out(matches, prior)
    size, past = len(mean), len(matches.weight)
    if COUNTS:
        for i in range(size):
            mean[i] = 0.0
    theta, move, gradient, diagonal = mean.copy(), np.zeros(size), np.zeros(size), np.zeros(size)
    rates, curvature = np.zeros((len(matches.home), 2)), np.zeros((past, 6))
    work = np.zeros((3, size))
    converged = False
    for _ in range(_MOST_STEPS):
        fill_rates(layout, theta, work[0], rates)
        rho = theta[size - 1]
        if not derive(matches, layout, rates, rho, form, gradient, diagonal, curvature):
            # rho went so far that some score had no chance: go half as far.
            for i in range(size):
                move[i] /= 2.0
                theta[i] -= move[i]
            continue
        if COUNTS and rho <= 0 and gradient[size - 1] <= 0:  # it is held at its bound
            gradient[size - 1] = 0.0
            for i in range(past):
                curvature[i, 3] = curvature[i, 4] = curvature[i, 5] = 0.0
        gain = 0.0
        for i in range(size):
            gradient[i] -= precision[i] * (theta[i] - mean[i])
            diagonal[i] += precision[i]
            gain += gradient[i] ** 2 / diagonal[i]
        converged = gain < _TOLERANCE
        if converged:
            break
        _newton_step(layout, curvature, precision, diagonal, gradient, gain, move, work)
        longest = 1.0
        for i in range(size):
            longest = max(longest, abs(move[i]))
        for i in range(size):
            move[i] /= longest
            theta[i] += move[i]
        if COUNTS:
            theta[size - 1] = max(theta[size - 1], 0.0)
    return GoalFit(rates[:, 0], rates[:, 1], theta[size - 1], converged)


@kernel
def _derive(
    matches: Matches,
    layout: TermLayout,
    rates: Floats,
    rho: float,
    low_scores: bool,
    gradient: Floats,
    diagonal: Floats,
    curvature: Floats,
) -> bool:
    """The log-likelihood's slopes, and each match's curvature in its two log rates and rho."""
    last = len(gradient) - 1
    for i in range(last + 1):
        gradient[i] = diagonal[i] = 0.0
    possible, rho_slope, rho_curvature = True, 0.0, 0.0
    for i in range(len(matches.weight)):
        lam, mu, weight = rates[i, 0], rates[i, 1], matches.weight[i]
        x, y = matches.home_goals[i], matches.away_goals[i]
        # The score's probability is scaled by 1 + q * rho. No branch, as scores are unpredictable.
        x0, y0 = 1.0 * (x == 0), 1.0 * (y == 0)
        q = low_scores * ((x == 1) - x0 * lam) * (y0 * mu - (y == 1))
        possible &= 1.0 + q * rho > 1e-6
        inverse = 1.0 / (1.0 + q * rho)
        slope = weight * q * inverse
        bend = -slope * inverse
        home, away = weight * lam + x0 * bend * rho, weight * mu + y0 * bend * rho
        curvature[i, 0], curvature[i, 1], curvature[i, 2] = home, away, x0 * y0 * bend * rho
        curvature[i, 3], curvature[i, 4], curvature[i, 5] = x0 * bend, y0 * bend, -bend * q
        home = weight * (matches.home_shown[i] - lam) + x0 * slope * rho
        away = weight * (matches.away_shown[i] - mu) + y0 * slope * rho
        scatter(layout.slots, i, home, away, -1.0, gradient)
        scatter(layout.slots, i, weight * lam, weight * mu, 1.0, diagonal)
        rho_slope += slope
        rho_curvature -= bend * q
    gradient[last], diagonal[last] = rho_slope, rho_curvature
    gather(layout, gradient, diagonal)
    return possible


@step
def gather(layout: TermLayout, gradient: Floats, diagonal: Floats) -> None:
    """Pass the teams' slopes and curvatures on to their levels."""
    collect(layout, gradient)
    # Levels cancel within a league, so only a fraction of their teams' curvature is theirs.
    collect(layout, diagonal)
    for i in range(layout.levels, len(diagonal) - 1):
        diagonal[i] *= 0.1


@kernel
def _curve(
    layout: TermLayout, curvature: Floats, along: Floats, whole: Floats, out: Floats
) -> None:
    """The likelihood's negative Hessian times `along`."""
    slots, last = layout.slots, len(out) - 1
    expand(layout, along, whole)
    for i in range(last):
        out[i] = 0.0
    rho, total = along[last], 0.0
    for i in range(len(curvature)):
        base = whole[slots[i, 4]]
        x = base + whole[slots[i, 5]] + whole[slots[i, 0]] - whole[slots[i, 1]]
        y = base + whole[slots[i, 2]] - whole[slots[i, 3]]
        home = curvature[i, 0] * x + curvature[i, 2] * y + curvature[i, 3] * rho
        away = curvature[i, 2] * x + curvature[i, 1] * y + curvature[i, 4] * rho
        total += curvature[i, 3] * x + curvature[i, 4] * y + curvature[i, 5] * rho
        scatter(slots, i, home, away, -1.0, out)
    out[last] = total
    collect(layout, out)


@kernel
def _newton_step(
    layout: TermLayout,
    curvature: Floats,
    precision: Floats,
    diagonal: Floats,
    residual: Floats,
    gain: float,
    move: Floats,
    work: Floats,
) -> None:
    """Solve for `move`: loosely far from the mode, and tightly near it."""
    size, direction, curved = len(move), work[1], work[2]
    enough = max(gain * min(3e-3, gain), _TOLERANCE / 4.0)
    for i in range(size):
        move[i], direction[i] = 0.0, residual[i] / diagonal[i]
    for turn in range(2 * size):
        _curve(layout, curvature, direction, work[0], curved)
        bend = 0.0
        for i in range(size):
            curved[i] += precision[i] * direction[i]
            bend += direction[i] * curved[i]
        if bend <= 0 and turn:
            return
        length, left = gain / abs(bend), 0.0
        for i in range(size):
            move[i] += length * direction[i]
            residual[i] -= length * curved[i]
            left += residual[i] ** 2 / diagonal[i]
        if left < enough or bend <= 0:
            return
        for i in range(size):
            direction[i] = residual[i] / diagonal[i] + left / gain * direction[i]
        gain = left


fit_goals = solver(_derive, counts=False)
