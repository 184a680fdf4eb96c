"""The one settlement function. Score distributions are priced through it too."""

import numpy as np

from overround.arrays import Floats, Ints, as_floats
from overround.compiled import kernel, step
from overround.markets.catalogue import Market

OUTCOMES = ("won", "half-won", "returned", "half-lost", "lost")


@step
def settle(terms: Floats, line: float, score: Floats) -> float:
    """The share of the stake that wins (1, 0.5), is returned (0) or loses (-0.5, -1).

    `terms` are one selection's, from `Market.terms`, and `line` is its own. With no score, the
    stake is returned.
    """
    least = np.inf
    for margin in range(len(terms)):
        ahead = terms[margin, 1] * line + terms[margin, 2]
        for count in range(len(score)):
            ahead += terms[margin, 3 + count] * score[count]
        if np.isnan(ahead):
            return 0.0
        least = min(least, ahead)
    # A quarter line is half a bet on each neighbouring line, so being 0.25 ahead wins half.
    return float(terms[0, 0] * max(-1.0, min(2.0 * least, 1.0)) + 0.0)


@step
def outcome_of(share: float) -> int:
    """The place in `OUTCOMES` of a share that `settle` gave."""
    return int(2.0 - 2.0 * share)


@step
def net_return(share: float, gain: float, risk: float) -> float:
    """Profit on one unit that stands to win `gain` or lose `risk`, of which `share` did."""
    return share * (gain if share > 0 else risk)


def outcome_table(market: Market, lines: Floats, scores: Floats) -> Ints:
    """The outcome of backing each selection, by its own line, its place and the score."""
    return _outcome_table(market.terms, as_floats(lines), as_floats(scores))


def winners(market: Market, line: float, scores: Floats) -> Ints:
    """For each score, the place of the selection that wins outright at `line`; else -1."""
    won = outcome_table(market, np.array([line]), scores)[0] == 0
    return np.where(won.any(axis=0), won.argmax(axis=0), -1)


@kernel
def _outcome_table(terms: Floats, lines: Floats, scores: Floats) -> Ints:
    table = np.empty((len(lines), len(terms), len(scores)), np.int8)
    for line in range(len(lines)):
        for place in range(len(terms)):
            for score in range(len(scores)):
                share = settle(terms[place], lines[line], scores[score])
                table[line, place, score] = outcome_of(share)
    return table
