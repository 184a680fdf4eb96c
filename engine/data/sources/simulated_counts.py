"""What a simulated match's counts are drawn from, and so the true prices of its side markets."""

import numpy as np

from overround.arrays import Floats
from overround.markets.catalogue import MARKETS, TYPICAL
from overround.markets.distribution import ScoreDistribution, fair_odds
from overround.markets.scores import COUNTS, GOALS, by_class, classes_of

FIRST_HALF = 0.44  # the share of the goals
# Each is Poisson, with a mean of the first number and the second times the side's scoring rate.
ON_TARGET_BESIDES_GOALS, OFF_TARGET, CORNERS = (1.2, 1.4), (4.5, 2.4), (3.0, 1.6)
FOULS, YELLOWS, REDS = 11.0, 1.7, 0.07


def mean_of(law: tuple[float, float], rates: Floats) -> Floats:
    return law[0] + law[1] * rates


def is_simulated(market: str) -> bool:
    return set(MARKETS[market].statistics) <= TYPICAL.keys()


def true_books(name: str, rates: Floats) -> tuple[Floats, Floats]:
    """Each match's line, a half one beside its mean, and one over each selection's fair price."""
    market = MARKETS[name]
    home, away = _chances("goals" if market.on_goals else market.statistics[0], rates)
    weights = by_class(home[:, :, None] * away[:, None], market, FIRST_HALF)
    scores, lines = classes_of(market).scores, np.zeros(len(home))
    if market.has_line:
        _, sign, constant, *terms = market.terms[0, 0]
        mean = np.einsum("mc,c->m", weights, scores @ terms) + constant
        lines = np.floor(-mean / sign) + 0.5
    return lines, 1 / fair_odds(ScoreDistribution(scores, weights), market, lines)


def _chances(statistic: str, rates: Floats) -> Floats:
    """By side, match and count."""
    if statistic == "cards":
        reds = np.zeros(COUNTS)
        reds[::2] = _poisson(np.array(REDS), COUNTS // 2)
        cards = np.convolve(_poisson(np.array(YELLOWS), COUNTS), reds)[:COUNTS]
        return np.broadcast_to(cards, (*rates.shape, COUNTS))
    on_target = rates + mean_of(ON_TARGET_BESIDES_GOALS, rates)
    means = {
        "goals": rates,
        "shots_on_target": on_target,
        "shots": on_target + mean_of(OFF_TARGET, rates),
        "corners": mean_of(CORNERS, rates),
        "fouls": FOULS,
        "yellows": YELLOWS,
        "reds": REDS,
    }
    size = GOALS if statistic == "goals" else COUNTS
    return _poisson(np.broadcast_to(np.asarray(means[statistic]), rates.shape), size)


def _poisson(means: Floats, size: int) -> Floats:
    chances = np.cumprod(means[..., None] / np.arange(size).clip(1), axis=-1)
    return np.asarray(chances / chances.sum(axis=-1, keepdims=True))
