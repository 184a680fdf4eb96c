"""Beliefs: probabilities over final scores, from which any bet is priced by settling it on each.

A goal model believes in a whole grid. A forecast of one market needs only a score to stand for each
outcome. A bookmaker's two prices at one line are stretched into a belief about every line.
"""

import math
from typing import NamedTuple

import numpy as np

from overround.arrays import Floats, Ints, as_floats
from overround.compiled import kernel, step
from overround.markets.catalogue import HOME, MARKETS, OVER
from overround.markets.settlement import own_line, settle

Chances = tuple[float, float, float, float, float]

_TYPICAL_GOALS, _MOST_GOALS = 1.3, 15  # a side


class ScoreDistribution(NamedTuple):
    """The scores, and rows of a probability for each. A row of NaN believes nothing."""

    home: Floats
    away: Floats
    weights: Floats


def outcome_distribution(
    market: str, probabilities: Floats, line: float = 0.0
) -> ScoreDistribution:
    """From the probabilities of a market's selections, of which exactly one wins."""
    home, away = {
        "1x2": ([1, 0, 0], [0, 0, 1]),
        "totals": ([math.ceil(line), 0], [0, 0]),
        "btts": ([1, 0], [1, 0]),
    }[market]
    return ScoreDistribution(np.array(home, float), np.array(away, float), as_floats(probabilities))


def line_distribution(market: str, lines: Floats, even: Floats, draw: Floats) -> ScoreDistribution:
    """The belief under which home, or over, breaks even at `lines` and the price `1 / even`.

    It is a typical match's Poisson goals, tilted to fit. A handicap's also keeps to `draw`.
    """
    goals = np.arange(_MOST_GOALS + 1.0)
    one_side = _TYPICAL_GOALS**goals / np.cumprod(goals.clip(1))
    counts = np.arange(2.0 * _MOST_GOALS + 1)
    if market == "totals":
        typical, first, draw = np.convolve(one_side, one_side), OVER, np.full(len(lines), np.nan)
    else:
        typical, first, counts = np.convolve(one_side, one_side[::-1]), HOME, counts - _MOST_GOALS
    distribution = ScoreDistribution(
        counts.clip(0), (-counts).clip(0), np.empty((len(lines), len(counts)))
    )
    _tilt(
        distribution,
        typical,
        MARKETS[market].code,
        first,
        as_floats(lines),
        as_floats(even),
        as_floats(draw),
    )
    return distribution


@step
def chances_of(
    distribution: ScoreDistribution, row: int, market: int, selection: int, line: float
) -> Chances:
    """The probabilities that backing it wins, half wins, pushes, half loses and loses."""
    win = half_win = push = half_loss = loss = 0.0 * distribution.weights[row, 0]
    for score in range(len(distribution.home)):
        share = settle(market, selection, line, distribution.home[score], distribution.away[score])
        weight = distribution.weights[row, score]
        if share == 1:
            win += weight
        elif share == -1:
            loss += weight
        elif share == 0:
            push += weight
        elif share > 0:
            half_win += weight
        else:
            half_loss += weight
    return win, half_win, push, half_loss, loss


@step
def _lean(weights: Floats, typical: Floats, tilt: float, draw: float) -> None:
    """Each further goal becomes `exp(tilt)` times as likely. The middle score is the draw."""
    growth, factor, total, middle = math.exp(tilt), 1.0, 0.0, len(weights) // 2
    for score in range(len(weights)):
        weights[score] = typical[score] * factor if score != middle or np.isnan(draw) else 0.0
        total += weights[score]
        factor *= growth
    scale = (1.0 if np.isnan(draw) else 1.0 - draw) / total
    for score in range(len(weights)):
        weights[score] *= scale
    if not np.isnan(draw):
        weights[middle] = draw


@kernel
def _tilt(
    distribution: ScoreDistribution,
    typical: Floats,
    market: int,
    first: int,
    lines: Floats,
    even: Floats,
    draw: Floats,
) -> None:
    """The log-odds of winning are nearly linear in the tilt, so the secant method is quick."""
    for row in range(len(lines)):
        wanted = math.log(even[row] / (1.0 - even[row]))
        tilt, move, missed = 0.0 * wanted, 0.0, 0.0
        for _attempt in range(40):
            _lean(distribution.weights[row], typical, tilt, draw[row])
            win, half_win, _, half_loss, loss = chances_of(
                distribution, row, market, first, lines[row]
            )
            miss = math.log((win + half_win / 2) / (loss + half_loss / 2)) - wanted
            if not 1e-13 < abs(miss) < np.inf or miss == missed:
                break
            slope = (miss - missed) / move if move else 2.5
            move, missed = max(-4.0, min(tilt - miss / slope, 4.0)) - tilt, miss
            tilt += move


@kernel
def fair_odds(
    distribution: ScoreDistribution, market: int, selections: Ints, lines: Floats
) -> Floats:
    """For each row and selection, the price at which it breaks even. Lines are the home side's."""
    odds = np.empty((len(lines), len(selections)))
    for row in range(len(lines)):
        for place, selection in enumerate(selections):
            line = own_line(market, selection, lines[row])
            win, half_win, _, half_loss, loss = chances_of(
                distribution, row, market, selection, line
            )
            odds[row, place] = 1.0 + (loss + half_loss / 2) / (win + half_win / 2)
    return odds
