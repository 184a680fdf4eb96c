"""Fits Poisson and Dixon-Coles scoring rates to one country's matches.

    log home rate = base[league] + home[league] + attack[home team] - defence[away team]
    log away rate = base[league]                + attack[away team] - defence[home team]

A team's attack and defence are each its own term plus the level of its company: the mean level of
the leagues that it played in, and a newcomer's level for the share of the window that it spent
outside the data. Every term has a Gaussian prior, so a promoted team starts where such teams stood.

Newton's method finds the mode. Its steps come from conjugate gradients, which never form the
Hessian, so a fit costs time in step with its matches, however many teams there are.
"""

from typing import NamedTuple

import numpy as np

from overround.arrays import Floats, Ints
from overround.compiled import kernel, step

# The mean and precision of each prior but the teams' own.
_BASE, _BASE_PRECISION = 0.1, 5.0
_HOME, _HOME_PRECISION = 0.25, 50.0
_TIER_GAP, _NEWCOMER, _LEVEL_PRECISION = -0.3, -0.2, 50.0
_RHO_PRECISION = 50.0
_FLAT = 1e-6  # with no prior, this still picks one of the equally good fits

_TOLERANCE = 1e-11  # on twice the log-likelihood that is left to gain
_MOST_STEPS = 100


class Matches(NamedTuple):
    """The past matches, then the fixtures. Goals and weights stop where the fixtures start."""

    league: Ints
    tier: Ints
    home: Ints
    away: Ints
    home_goals: Floats
    away_goals: Floats
    home_shown: Floats  # what the rates are fitted to: the goals, or a steadier measure of them
    away_shown: Floats
    weight: Floats


class Fit(NamedTuple):
    home_rate: Floats  # of every match, past or fixture
    away_rate: Floats
    rho: float
    converged: bool


class _Layout(NamedTuple):
    """Places in the vector of terms: attacks, defences, bases, homes, levels and rho."""

    slots: np.ndarray  # by match: home attack, away defence, away attack, home defence, base, home
    company: Floats  # by team: its share of each level
    levels: int  # where the levels start


@kernel
def fit_goals(matches: Matches, prior: float, low_scores: bool) -> Fit:
    layout, mean, precision = _lay_out(matches, prior)
    size, past = len(mean), len(matches.weight)
    theta, move, gradient, diagonal = mean.copy(), np.zeros(size), np.zeros(size), np.zeros(size)
    rates, curvature = np.zeros((len(matches.home), 2)), np.zeros((past, 6))
    work = np.zeros((3, size))
    converged = False
    for _ in range(_MOST_STEPS):
        _rates(layout, theta, work[0], rates)
        rho = theta[size - 1]
        if not _derive(matches, layout, rates, rho, low_scores, gradient, diagonal, curvature):
            # rho went so far that some score had no chance: go half as far.
            for i in range(size):
                move[i] /= 2.0
                theta[i] -= move[i]
            continue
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
    return Fit(rates[:, 0], rates[:, 1], theta[size - 1], converged)


@kernel
def _renumber(ids: Ints, numbers: Ints, count: int) -> int:
    for each in ids:
        if numbers[each] < 0:
            numbers[each] = count
            count += 1
    return count


@kernel
def _lay_out(matches: Matches, prior: float) -> tuple[_Layout, Floats, Floats]:
    count, past = len(matches.home), len(matches.weight)
    top = 0
    for i in range(count):
        top = max(top, max(matches.home[i], max(matches.away[i], matches.league[i])))
    team_of, league_of = np.full(top + 1, -1), np.full(top + 1, -1)
    teams = _renumber(matches.away, team_of, _renumber(matches.home, team_of, 0))
    leagues = _renumber(matches.league, league_of, 0)
    bases, homes, levels = 2 * teams, 2 * teams + leagues, 2 * teams + 2 * leagues
    size = levels + leagues + 2

    mean, precision = np.zeros(size), np.zeros(size)
    slots, company = np.empty((count, 6), np.uint32), np.zeros((teams, leagues + 1))
    for i in range(count):
        home, away = team_of[matches.home[i]], team_of[matches.away[i]]
        league = league_of[matches.league[i]]
        slots[i, 0], slots[i, 1], slots[i, 2], slots[i, 3] = home, teams + away, away, teams + home
        slots[i, 4], slots[i, 5] = bases + league, homes + league
        mean[levels + league] = _TIER_GAP * matches.tier[i]
        for team in (home, away):
            if i < past:
                company[team, league] += matches.weight[i]
            elif company[team, league] == 0:
                company[team, league] = 1e-9  # places a team that has no past in its new league
    _share_out(company, prior > 0)

    for i in range(size):
        if i < bases:
            precision[i] = prior
        elif i < homes:
            mean[i], precision[i] = _BASE, _BASE_PRECISION
        elif i < levels:
            mean[i], precision[i] = _HOME, _HOME_PRECISION
        else:
            precision[i] = _LEVEL_PRECISION if i < size - 1 else _RHO_PRECISION
        if prior == 0:
            precision[i] = _FLAT
    mean[size - 2] = _NEWCOMER
    return _Layout(slots, company, levels), mean, precision


@kernel
def _share_out(company: Floats, pooled: bool) -> None:
    """Turn each team's weight in each league into shares, and add its share spent outside."""
    teams, leagues = company.shape[0], company.shape[1] - 1
    fullest = np.zeros(leagues)
    for team in range(teams):
        for league in range(leagues):
            fullest[league] = max(fullest[league], company[team, league])
    for team in range(teams):
        total, present = 1e-300, 0.0
        for league in range(leagues):
            total += company[team, league]
            present += company[team, league] / (fullest[league] + 1e-300)
        for league in range(leagues):
            company[team, league] *= pooled / total
        company[team, leagues] = pooled * max(0.0, 1.0 - present)


@step
def _expand(layout: _Layout, terms: Floats, whole: Floats) -> None:
    """Add its company's level to each team's own terms."""
    teams, levels = layout.company.shape
    for i in range(len(terms)):
        whole[i] = terms[i]
    for team in range(teams):
        for level in range(levels):
            lift = layout.company[team, level] * terms[layout.levels + level]
            whole[team] += lift
            whole[teams + team] += lift


@step
def _collect(layout: _Layout, slopes: Floats) -> None:
    """The transpose of `_expand`, in place."""
    teams, levels = layout.company.shape
    for team in range(teams):
        both = slopes[team] + slopes[teams + team]
        for level in range(levels):
            slopes[layout.levels + level] += layout.company[team, level] * both


@step
def _scatter(slots: np.ndarray, i: int, home: float, away: float, sign: float, to: Floats) -> None:
    to[slots[i, 0]] += home
    to[slots[i, 1]] += sign * home
    to[slots[i, 2]] += away
    to[slots[i, 3]] += sign * away
    to[slots[i, 4]] += home + away
    to[slots[i, 5]] += home


@kernel
def _rates(layout: _Layout, theta: Floats, factor: Floats, rates: Floats) -> None:
    teams, slots = len(layout.company), layout.slots
    _expand(layout, theta, factor)
    for i in range(layout.levels):
        factor[i] = np.exp(-factor[i] if teams <= i < 2 * teams else factor[i])
    for i in range(len(slots)):
        base = factor[slots[i, 4]]
        rates[i, 0] = base * factor[slots[i, 5]] * factor[slots[i, 0]] * factor[slots[i, 1]]
        rates[i, 1] = base * factor[slots[i, 2]] * factor[slots[i, 3]]


@kernel
def _derive(
    matches: Matches,
    layout: _Layout,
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
        _scatter(layout.slots, i, home, away, -1.0, gradient)
        _scatter(layout.slots, i, weight * lam, weight * mu, 1.0, diagonal)
        rho_slope += slope
        rho_curvature -= bend * q
    gradient[last], diagonal[last] = rho_slope, rho_curvature
    _collect(layout, gradient)
    # Levels cancel within a league, so only a fraction of their teams' curvature is theirs.
    _collect(layout, diagonal)
    for i in range(layout.levels, last):
        diagonal[i] *= 0.1
    return possible


@kernel
def _curve(layout: _Layout, curvature: Floats, along: Floats, whole: Floats, out: Floats) -> None:
    """The likelihood's negative Hessian times `along`."""
    slots, last = layout.slots, len(out) - 1
    _expand(layout, along, whole)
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
        _scatter(slots, i, home, away, -1.0, out)
    out[last] = total
    _collect(layout, out)


@kernel
def _newton_step(
    layout: _Layout,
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
