"""Probabilities over final scores, from which any bet is priced by settling it on each.

A goal model gives a whole grid. A forecast of one market needs only a score to stand for each
outcome. A bookmaker's two prices at one line are stretched into a distribution for every line.
"""

import math
from typing import NamedTuple

import numpy as np

from overround.arrays import Floats, Ints, as_floats
from overround.compiled import kernel, step
from overround.markets.catalogue import MARKETS, TYPICAL, Market
from overround.markets.scores import COUNTS, classes_of
from overround.markets.settlement import outcome_table, winners

Chances = tuple[float, float, float, float, float]
_TYPICAL_COUNT, _MOST_GOALS = 5.0, 15  # a side


class MarketChances(NamedTuple):
    """A distribution's weights, with how each score settles each bet on one market."""

    weights: Floats
    outcomes: Ints  # by quarter line from `lowest` up, place in the book, and score
    lowest: float


class ScoreDistribution(NamedTuple):
    """Any scores, and rows of a probability for each. A row of NaN says nothing."""

    scores: Floats  # a row each, of the home and the away count
    weights: Floats

    def on(self, market: Market, lines: Floats) -> MarketChances:
        """Ready to price the market's selections at any of these lines, or their opposites."""
        reach = float(abs(lines).max(initial=0.0)) if market.has_line else 0.0
        table = outcome_table(market, np.arange(-4 * reach, 4 * reach + 1) / 4, self.scores)
        return MarketChances(self.weights, table, -reach)


def outcome_distribution(
    market: str, probabilities: Floats, line: float = 0.0
) -> ScoreDistribution:
    """From the probabilities of a market's selections, of which exactly one wins."""
    plain = {
        "1x2": [(1, 0), (0, 0), (0, 1)],
        "moneyline": [(1, 0), (0, 1)],
        "totals": [(math.ceil(line), 0), (0, 0)],
        "btts": [(1, 1), (0, 0)],
    }
    if market in plain:
        return ScoreDistribution(np.array(plain[market], float), as_floats(probabilities))
    scores = classes_of(MARKETS[market]).scores
    order = np.argsort(winners(MARKETS[market], line, scores))
    return ScoreDistribution(scores[order], as_floats(probabilities))


def line_distribution(market: str, lines: Floats, even: Floats, draw: Floats) -> ScoreDistribution:
    """The distribution under which home, or over, breaks even at `lines` and the price `1 / even`.

    It is a typical match's Poisson counts, tilted to fit. A handicap's also keeps to `draw`.
    """
    own = MARKETS[market]
    most = _MOST_GOALS if own.on_goals else COUNTS - 1
    steps = np.arange(most + 1.0)
    one_side = TYPICAL.get(own.statistics[0], _TYPICAL_COUNT) ** steps / np.cumprod(steps.clip(1))
    counts, (home, away) = np.arange(2.0 * most + 1), own.terms[0, 0, 3:]
    if own.is_handicap:
        typical, counts = np.convolve(one_side, one_side[::-1]), counts - most
    else:
        typical, draw = np.convolve(one_side, one_side), np.full(len(lines), np.nan)
    scores = np.stack([counts.clip(0), (-counts).clip(0)], axis=1)
    if not (home and away):  # one side's total
        typical, scores = one_side, np.outer(steps, (home, away))
    distribution = ScoreDistribution(scores, np.empty((len(lines), len(scores))))
    _tilt(distribution.on(own, lines), typical, as_floats(lines), as_floats(even), as_floats(draw))
    if not own.is_main:  # a line may be out of the tilt's reach
        found = fair_odds(distribution, own, lines)[:, 0]
        distribution.weights[~(abs(found * even - 1) < 1e-6)] = np.nan
    return distribution


@step
def chances_of(view: MarketChances, row: int, place: int, line: float) -> Chances:
    """The probabilities that backing it wins, half wins, pushes, half loses and loses."""
    win = half_win = push = half_loss = loss = 0.0 * view.weights[row, 0]  # NaN in a row of NaN
    at = int(4.0 * (line - view.lowest))
    for score in range(view.weights.shape[1]):
        outcome, weight = view.outcomes[at, place, score], view.weights[row, score]
        if outcome == 0:
            win += weight
        elif outcome == 4:
            loss += weight
        elif outcome == 2:
            push += weight
        elif outcome == 1:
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
def _tilt(view: MarketChances, typical: Floats, lines: Floats, even: Floats, draw: Floats) -> None:
    """The log-odds of winning are nearly linear in the tilt, so the secant method is quick."""
    for row in range(len(lines)):
        wanted = math.log(even[row] / (1.0 - even[row]))
        tilt, move, missed = 0.0 * wanted, 0.0, 0.0
        for _attempt in range(40):
            _lean(view.weights[row], typical, tilt, draw[row])
            win, half_win, _, half_loss, loss = chances_of(view, row, 0, lines[row])
            miss = math.log((win + half_win / 2) / (loss + half_loss / 2)) - wanted
            if not 1e-13 < abs(miss) < np.inf or miss == missed:
                break
            slope = (miss - missed) / move if move else 2.5
            move, missed = max(-4.0, min(tilt - miss / slope, 4.0)) - tilt, miss
            tilt += move


def fair_odds(distribution: ScoreDistribution, market: Market, lines: Floats) -> Floats:
    """For each row and selection, the price at which it breaks even. Lines are the book's."""
    return _fair_odds(distribution.on(market, lines), market.line_signs, as_floats(lines))


@kernel
def _fair_odds(view: MarketChances, signs: Floats, lines: Floats) -> Floats:
    odds = np.empty((len(lines), len(signs)))
    for row in range(len(lines)):
        for place in range(len(signs)):
            line = signs[place] * lines[row]
            win, half_win, _, half_loss, loss = chances_of(view, row, place, line)
            odds[row, place] = 1.0 + (loss + half_loss / 2) / (win + half_win / 2)
    return odds
