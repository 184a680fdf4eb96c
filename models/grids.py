"""Score grids that agree with a forecast of the result."""

import numpy as np

from overround.arrays import Floats
from overround.compiled import kernel
from overround.features.supremacy import supremacy_of
from overround.markets.grid import GOALS, result_probabilities, score_grids

# Leaders ease off, so wide margins are rarer than independent goals would make them.
_EASING, _RHO = 0.015, -0.03
_EASED_GOALS = 1.015  # gives back the goals that this takes from the total


def grids_matching(probabilities: Floats, total: Floats) -> Floats:
    """Nearly Poisson scores, with about this mean total and exactly these chances."""
    wanted, grids = supremacy_of(probabilities), np.empty((len(total), GOALS, GOALS))
    total, margin, missing = _EASED_GOALS * total, np.zeros(len(total)), wanted
    for _ in range(3):
        margin = np.clip(margin + 0.72 * np.sqrt(total) * missing, -0.95 * total, 0.95 * total)
        _fill_eased(grids, (total + margin) / 2, (total - margin) / 2)
        chances = result_probabilities(grids)
        missing = wanted - supremacy_of(chances / chances.sum(axis=1, keepdims=True))
    return tilt(grids, probabilities)


def tilt(grids: Floats, probabilities: Floats) -> Floats:
    """Scale the scores of each result, in place, so that they sum to its probability."""
    _scale(grids, np.ascontiguousarray(probabilities / result_probabilities(grids).clip(1e-300)))
    return grids


@kernel
def _fill_eased(grids: Floats, home_rate: Floats, away_rate: Floats) -> None:
    rho, kept = np.full(1, _RHO), np.empty(2 * GOALS - 1)
    for match in range(len(grids)):
        plain = score_grids(home_rate[match : match + 1], away_rate[match : match + 1], rho)[0]
        for place in range(len(kept)):
            surplus = GOALS - 1 - place - (home_rate[match] - away_rate[match])
            kept[place] = np.exp(-_EASING * surplus**2)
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
