"""The regressions that give a formula its weights, both in a dated set and at each refit.

Each is drawn towards `usual` weights, from which the true ones are about `spread` away.
"""

from typing import NamedTuple

import numpy as np

from overround.arrays import Floats
from overround.features.supremacy import USUAL_TOTAL

_FEWEST_GOALS, _MOST_GOALS = 0.5, 8.0  # the mean totals that a score grid can hold
_MOST_ROUNDS, _TOLERANCE = 50, 1e-4
_NEVER = -1000.0  # log odds whose chance rounds to exactly 0


class Terms(NamedTuple):
    """A row for each term, and a column for each match."""

    lead: Floats
    draw: Floats
    total: Floats


def chances_of(terms: Terms, weights: Floats) -> Floats:
    """Home, draw and away, in a row for each match."""
    lead = _weighed(weights[: len(terms.lead)], terms.lead) / 2
    logits = np.stack([lead, _weighed(weights[len(terms.lead) :], terms.draw), -lead])
    powers = np.exp(logits - logits.max(axis=0))
    chances: Floats = (powers / powers.sum(axis=0)).T
    return chances


def totals_of(terms: Terms, weights: Floats) -> Floats:
    return np.clip(_weighed(weights, terms.total), _FEWEST_GOALS, _MOST_GOALS)


def fit_results(terms: Terms, target: Floats, usual: Floats, spread: float) -> Floats:
    """A softmax regression by Newton's method. `target` may be any probabilities."""
    weights, chances = usual, chances_of(terms, usual)
    trust, ridge = trust_in(target, chances), 1 / spread**2
    loss = _log_loss(target, chances, trust)
    for _ in range(_MOST_ROUNDS):
        lead, draw = misses(target, chances, trust)
        gradient = np.append(terms.lead @ lead, terms.draw @ draw) - ridge * (weights - usual)
        move = np.linalg.solve(
            curvature(terms, chances, trust) + ridge * np.eye(len(usual)), gradient
        )
        while gradient @ move > _TOLERANCE:
            chances, apart = chances_of(terms, weights + move), weights + move - usual
            reached = _log_loss(target, chances, trust) + ridge * float(apart @ apart) / 2
            if reached < loss:
                break
            move /= 2
        else:
            break
        weights, loss = weights + move, reached
    return weights


def two_way_chances(lead: Floats, weights: Floats) -> Floats:
    """Home and away, where there is no draw."""
    return chances_of(_undrawn(lead), np.append(weights, _NEVER))[:, ::2]


def fit_two_way(lead: Floats, target: Floats, usual: Floats, spread: float) -> Floats:
    with_draws = np.insert(target, 1, 0.0, axis=1)
    return fit_results(_undrawn(lead), with_draws, np.append(usual, _NEVER), spread)[:-1]


def _undrawn(lead: Floats) -> Terms:
    return Terms(lead, np.ones_like(lead[:1]), lead[:0])


def fit_totals(terms: Terms, goals: Floats, usual: Floats, spread: float) -> Floats:
    ridge = USUAL_TOTAL / spread**2 * np.eye(len(usual))  # a Poisson total's variance is its mean
    gradient = terms.total @ (goals - usual @ terms.total)
    weights: Floats = usual + np.linalg.solve(terms.total @ terms.total.T + ridge, gradient)
    return weights


def trust_in(target: Floats, chances: Floats) -> Floats:
    """How many results each match's target is worth: closing probabilities have far less noise."""
    priced = np.einsum("mr,mr->m", target, target) < 1 - 1e-9
    apart = target - chances
    noise = np.einsum("mr,mr->m", apart, apart) @ priced
    of_results = (1 - np.einsum("mr,mr->m", chances, chances)) @ priced
    return np.where(priced, (of_results + 1) / (noise + 1), 1.0)


def misses(target: Floats, chances: Floats, trust: Floats) -> tuple[Floats, Floats]:
    """How each match's likelihood rises with the log odds of the lead, and of the draw."""
    home, draw, away = (target - chances).T
    return trust * (home - away) / 2, trust * draw


def curvature(terms: Terms, chances: Floats, trust: Floats) -> Floats:
    home, draw, away = chances.T
    lean = (home - away) / 2
    leads = (terms.lead * (trust * ((1 - draw) / 4 - lean**2))) @ terms.lead.T
    draws = (terms.draw * (trust * draw * (1 - draw))) @ terms.draw.T
    both = (terms.draw * (-trust * lean * draw)) @ terms.lead.T
    return np.block([[leads, both.T], [both, draws]])


def _log_loss(target: Floats, chances: Floats, trust: Floats) -> float:
    return -float(np.einsum("mr,mr->m", target, np.log(np.maximum(chances, 1e-300))) @ trust)


def _weighed(weights: Floats, terms: Floats) -> Floats:
    """Unlike BLAS, this rounds a match alike in any batch."""
    total = np.zeros(terms.shape[1])
    for weight, term in zip(weights, terms, strict=True):
        total += weight * term
    return total
