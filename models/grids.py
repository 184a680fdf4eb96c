"""Score grids that agree with a forecast of the result."""

import numpy as np

from overround.arrays import Floats
from overround.compiled import kernel
from overround.features.supremacy import USUAL_TOTAL, supremacy_of
from overround.markets.grid import AWAY_GOALS, HOME_GOALS, result_probabilities, score_grids
from overround.markets.scores import GOALS

_ROUNDS, _TOTALS = 3, HOME_GOALS + AWAY_GOALS


def grids_matching(probabilities: Floats, total: Floats, easing: float, rho: float) -> Floats:
    """Nearly Poisson scores, with about this mean total and exactly these chances.

    Leaders ease off, so wide margins are rarer than independent goals would make them. `easing`
    thins them, and `rho` is Dixon and Coles's correction to the lowest scores.
    """
    wanted, grids = supremacy_of(probabilities), np.empty((len(total), GOALS, GOALS))
    rate, margin, missing = total, np.zeros(len(total)), wanted
    for _ in range(_ROUNDS):
        margin = np.clip(margin + np.sqrt(rate / USUAL_TOTAL) * missing, -0.95 * rate, 0.95 * rate)
        _fill_eased(grids, (rate + margin) / 2, (rate - margin) / 2, easing, rho)
        chances = result_probabilities(grids)
        mass = chances.sum(axis=1)
        missing = wanted - supremacy_of(chances / mass[:, None])
        # Easing takes goals from the total, so the rate gives them back.
        rate = rate * total * mass / np.einsum("mc,c->m", grids.reshape(-1, GOALS**2), _TOTALS)
    return tilt(grids, probabilities)


def tilt(grids: Floats, probabilities: Floats) -> Floats:
    """Scale the scores of each result, in place, so that they sum to its probability."""
    _scale(grids, np.ascontiguousarray(probabilities / result_probabilities(grids).clip(1e-300)))
    return grids


@kernel
def _fill_eased(
    grids: Floats, home_rate: Floats, away_rate: Floats, easing: float, rho: float
) -> None:
    rhos, kept = np.full(1, rho), np.empty(2 * GOALS - 1)
    for match in range(len(grids)):
        plain = score_grids(home_rate[match : match + 1], away_rate[match : match + 1], rhos)[0]
        for place in range(len(kept)):
            surplus = GOALS - 1 - place - (home_rate[match] - away_rate[match])
            kept[place] = np.exp(-easing * surplus**2)
        for home in range(GOALS):
            for away in range(GOALS):
                grids[match, home, away] = plain[home, away] * kept[GOALS - 1 - home + away]


@kernel
def _scale(grids: Floats, scales: Floats) -> None:
    for match in range(len(grids)):
        win, draw, loss = scales[match, 0], scales[match, 1], scales[match, 2]
        for home in range(GOALS):
            for away in range(GOALS):
                grids[match, home, away] *= win if home > away else draw if home == away else loss
