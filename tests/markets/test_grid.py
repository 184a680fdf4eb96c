import numpy as np
import pytest
from scipy.stats import poisson

from overround.markets.grid import score_grids


def grid(home, away, rho):
    return score_grids(np.array([home]), np.array([away]), np.array([rho]))[0]


def test_low_scores_are_scaled_as_dixon_and_coles_define():
    home, away, rho = 1.6, 1.1, -0.12
    plain = np.outer(poisson.pmf([0, 1, 2], home), poisson.pmf([0, 1, 2], away))
    scale = [[1 - home * away * rho, 1 + home * rho, 1], [1 + away * rho, 1 - rho, 1], [1, 1, 1]]
    assert grid(home, away, rho)[:3, :3] == pytest.approx(plain * scale)


@pytest.mark.parametrize("rho", [-0.2, 0.9])
def test_an_extreme_rate_leaves_no_cell_negative(rho):
    cells = grid(7.0, 0.5, rho)
    assert cells.min() >= 0
    assert cells.sum() == pytest.approx(1)
