"""Score grids that agree with a forecast of the result."""

import numpy as np

from overround.arrays import Floats
from overround.features.leads import lead_of
from overround.markets.grid import GOALS, result_probabilities, score_grids

_MARGIN = np.subtract.outer(np.arange(GOALS), np.arange(GOALS))
_RESULT = 1 - np.sign(_MARGIN)

# Leaders ease off, so wide margins are rarer than independent goals would make them.
_EASING, _RHO = 0.015, -0.03
_EASED_GOALS = 1.015  # gives back the goals that this takes from the total


def grids_matching(probabilities: Floats, total: Floats) -> Floats:
    """Nearly Poisson scores, with about this mean total and exactly these chances."""
    wanted, rho = lead_of(probabilities), np.full(len(total), _RHO)
    total, margin, missing = _EASED_GOALS * total, np.zeros(len(total)), wanted
    for _ in range(3):
        margin = np.clip(margin + 0.72 * np.sqrt(total) * missing, -0.95 * total, 0.95 * total)
        grids = score_grids((total + margin) / 2, (total - margin) / 2, rho)
        grids *= np.exp(-_EASING * (_MARGIN - margin[:, None, None]) ** 2)
        chances = result_probabilities(grids)
        missing = wanted - lead_of(chances / chances.sum(axis=1, keepdims=True))
    return tilted(grids, probabilities)


def tilted(grids: Floats, probabilities: Floats) -> Floats:
    """Scale the scores of each result, so that they sum to its probability."""
    scales = probabilities / np.maximum(result_probabilities(grids), 1e-300)
    return np.ascontiguousarray(grids * scales[:, _RESULT])
