"""The terms of a goal model for one country, their priors, and the scoring rates that they give.

    log home rate = base[league] + home[league] + attack[home team] - defence[away team]
    log away rate = base[league]                + attack[away team] - defence[home team]

On neutral ground each side has half of home[league], so a final has its league's usual goals.

A team's attack and defence are each its own term plus the level of its company: the mean level of
the leagues that it played in, and a newcomer's level for the share of the window that it spent
outside the data. Every term has a Gaussian prior, so a promoted team starts where such teams stood.
"""

from typing import NamedTuple

import numpy as np

from overround.arrays import Flags, Floats, Ints
from overround.compiled import kernel, step

# The mean and precision of each prior but the teams' own.
_BASE, _BASE_PRECISION = 0.1, 5.0
_HOME, _HOME_PRECISION = 0.25, 50.0
_TIER_GAP, _NEWCOMER, _LEVEL_PRECISION = -0.3, -0.2, 50.0
_RHO_PRECISION = 50.0
_FLAT = 1e-6  # with no prior, this still picks one of the equally good fits


class Matches(NamedTuple):
    """The past matches, then the fixtures. Goals and weights stop where the fixtures start."""

    league: Ints
    tier: Ints
    home: Ints
    away: Ints
    neutral: Flags
    home_goals: Floats
    away_goals: Floats
    home_shown: Floats  # what the rates are fitted to: the goals, or a steadier measure of them
    away_shown: Floats
    weight: Floats


class TermLayout(NamedTuple):
    """Places in the vector of terms: attacks, defences, bases, homes, grounds, levels and rho.

    Grounds are no terms of their own. They are the places that neutral matches read: a base for
    each league, which `expand` works out, and then a home advantage that stays 0.
    """

    slots: np.ndarray  # by match: home attack, away defence, away attack, home defence, base, home
    company: Floats  # by team: its share of each level
    grounds: int  # where the grounds start
    levels: int


@kernel
def _renumber(ids: Ints, numbers: Ints, count: int) -> int:
    for each in ids:
        if numbers[each] < 0:
            numbers[each] = count
            count += 1
    return count


@kernel
def lay_out(matches: Matches, prior: float) -> tuple[TermLayout, Floats, Floats]:
    """The layout, and the mean and precision of each term's prior.

    Each league has a stand-in for the teams that have no past. So a fixture changes no other's
    rates: if it did, a team's place in a later season would give away how this one ends.
    """
    count, past = len(matches.home), len(matches.weight)
    top = 0
    for i in range(count):
        top = max(top, max(matches.home[i], max(matches.away[i], matches.league[i])))
    team_of, league_of = np.full(top + 1, -1), np.full(top + 1, -1)
    known = _renumber(matches.away[:past], team_of, _renumber(matches.home[:past], team_of, 0))
    leagues = _renumber(matches.league, league_of, 0)
    teams = known + leagues
    bases, homes, grounds = 2 * teams, 2 * teams + leagues, 2 * teams + 2 * leagues
    levels = grounds + leagues + 1
    size = levels + leagues + 2

    mean, precision = np.zeros(size), np.zeros(size)
    slots, company = np.empty((count, 6), np.uint32), np.zeros((teams, leagues + 1))
    for i in range(count):
        league = league_of[matches.league[i]]
        home, away = team_of[matches.home[i]], team_of[matches.away[i]]
        home, away = home if home >= 0 else known + league, away if away >= 0 else known + league
        slots[i, 0], slots[i, 1], slots[i, 2], slots[i, 3] = home, teams + away, away, teams + home
        slots[i, 4], slots[i, 5] = bases + league, homes + league
        if matches.neutral[i]:
            slots[i, 4], slots[i, 5] = grounds + league, levels - 1
        mean[levels + league] = _TIER_GAP * matches.tier[i]
        if i < past and prior > 0:
            company[home, league] += matches.weight[i]
            company[away, league] += matches.weight[i]
    if prior > 0:
        _share_out(company)

    for i in range(size):
        if i < bases:
            precision[i] = prior
        elif i < homes:
            mean[i], precision[i] = _BASE, _BASE_PRECISION
        elif i < grounds:
            mean[i], precision[i] = _HOME, _HOME_PRECISION
        else:
            precision[i] = _LEVEL_PRECISION if i < size - 1 else _RHO_PRECISION
        if prior == 0:
            precision[i] = _FLAT
    mean[size - 2] = _NEWCOMER
    return TermLayout(slots, company, grounds, levels), mean, precision


@kernel
def _share_out(company: Floats) -> None:
    """Turn each team's weight in each league into shares, and add its share spent outside."""
    leagues = company.shape[1] - 1
    known, fullest = len(company) - leagues, np.zeros(leagues)
    for team in range(known):
        for league in range(leagues):
            fullest[league] = max(fullest[league], company[team, league])
    for team in range(known):
        total, present = 1e-300, 0.0
        for league in range(leagues):
            total += company[team, league]
            present += company[team, league] / (fullest[league] + 1e-300)
        for league in range(leagues):
            company[team, league] /= total
        company[team, leagues] = max(0.0, 1.0 - present)
    for league in range(leagues):  # nobody is a newcomer to a league that has no past
        company[known + league, league], company[known + league, leagues] = 1.0, fullest[league] > 0


@step
def expand(layout: TermLayout, terms: Floats, whole: Floats) -> None:
    """Add its company's level to each team's own terms."""
    teams, levels = layout.company.shape
    for i in range(len(terms)):
        whole[i] = terms[i]
    for team in range(teams):
        for level in range(levels):
            lift = layout.company[team, level] * terms[layout.levels + level]
            whole[team] += lift
            whole[teams + team] += lift
    for league in range(levels - 1):
        base = 2 * teams + league
        whole[layout.grounds + league] = terms[base] + terms[base + levels - 1] / 2


@step
def collect(layout: TermLayout, slopes: Floats) -> None:
    """The transpose of `expand`, in place."""
    teams, levels = layout.company.shape
    for team in range(teams):
        both = slopes[team] + slopes[teams + team]
        for level in range(levels):
            slopes[layout.levels + level] += layout.company[team, level] * both
    for league in range(levels - 1):
        base, ground = 2 * teams + league, layout.grounds + league
        slopes[base] += slopes[ground]
        slopes[base + levels - 1] += slopes[ground] / 2
        slopes[ground] = 0.0
    slopes[layout.levels - 1] = 0.0


@step
def scatter(slots: np.ndarray, i: int, home: float, away: float, sign: float, to: Floats) -> None:
    to[slots[i, 0]] += home
    to[slots[i, 1]] += sign * home
    to[slots[i, 2]] += away
    to[slots[i, 3]] += sign * away
    to[slots[i, 4]] += home + away
    to[slots[i, 5]] += home


@kernel
def fill_rates(layout: TermLayout, theta: Floats, factor: Floats, rates: Floats) -> None:
    teams, slots = len(layout.company), layout.slots
    expand(layout, theta, factor)
    for i in range(layout.levels):
        factor[i] = np.exp(-factor[i] if teams <= i < 2 * teams else factor[i])
    for i in range(len(slots)):
        base = factor[slots[i, 4]]
        rates[i, 0] = base * factor[slots[i, 5]] * factor[slots[i, 0]] * factor[slots[i, 1]]
        rates[i, 1] = base * factor[slots[i, 2]] * factor[slots[i, 3]]
