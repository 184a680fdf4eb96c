"""Prices every market from the reference's main prices at the decision.

Those give a Poisson rate for each side. The window shows which scores come more often than such
rates say, from the favourite's side and by its lead. The grid takes that shape, and is then scaled
until it has the reference's own chances of each result, and of over 2.5.
"""

from typing import ClassVar, Literal

import numpy as np

from overround.arrays import Floats
from overround.environment import Note
from overround.features.contract import Columns
from overround.features.main_prices import main_prices
from overround.forecast.contract import Fixtures, Forecast, Model, Past
from overround.markets.grid import AWAY_GOALS, HOME_GOALS, score_grids
from overround.markets.scores import GOALS
from overround.models.counts import other_counts, price_covariates
from overround.timeline.timeline import Timeline

_LEADS = (0.0, 0.8, 1.8)  # in goals: each has its shape, and a match between two has some of each
_SHRINKAGE = 30.0  # a score's factor starts at 1, with the weight of this many such matches
_RESULT = (1 - np.sign(HOME_GOALS - AWAY_GOALS)).astype(int)
_REGION = 2 * _RESULT + (HOME_GOALS + AWAY_GOALS < 2.5)  # a cell's result, and over or under
_IN_REGION = (np.arange(6)[:, None] == _REGION).astype(float)
_BOTH = (HOME_GOALS * AWAY_GOALS > 0).astype(float)
_RIDGE = 5.0


class Implied(Model):
    """A score distribution that fits the reference's 1X2 and totals prices at the decision.

    It prices corners and the like from those prices and the teams' past counts. It takes `window`
    and `retrain`, as any `Model` does.

    Examples
    --------
    >>> from overround import models
    >>> model = models.Implied(retrain="4w")
    """

    needs_goals: ClassVar[bool] = True
    is_random: ClassVar[bool] = False
    follows_prices: ClassVar[bool] = True
    features: tuple[()] = ()
    target: Literal["1x2"] = "1x2"

    def build_inputs(self, timeline: Timeline, note: Note) -> Columns:
        columns = main_prices(timeline)
        priced, over = ~np.isnan(columns.values[:, [0, -1]].T)
        if (priced & ~over).sum() > priced.sum() / 10:
            note(
                "Over a tenth of the matches have no totals prices, so implied assumes their goals."
            )
        return columns

    def forecast(self, past: Past, fixtures: Fixtures, seed: int) -> Forecast:
        prices = fixtures.features
        shape = np.einsum("lm,lha->mha", _nearness(prices), _shapes(past))
        grids = score_grids(prices[:, 0].copy(), prices[:, 1].copy(), np.zeros(len(prices)))
        home_favoured = prices[:, 0] >= prices[:, 1]
        grids *= np.where(home_favoured[:, None, None], shape, shape.swapaxes(1, 2))
        cells = grids.reshape(len(grids), GOALS * GOALS)
        both = _both_score(past, prices)
        for _ in range(6):
            odds = np.einsum("mc,c->m", cells, _BOTH) / np.einsum("mc,c->m", cells, 1 - _BOTH)
            cells *= 1 + np.outer(both / odds - 1, _BOTH)
            cells *= _scales(np.einsum("mc,rc->mr", cells, _IN_REGION), prices, 2)[:, _REGION]
        cells *= _scales(np.einsum("mc,rc->mr", cells, _IN_REGION), prices, 40)[:, _REGION]
        counts = other_counts(past, fixtures, (price_covariates(past), price_covariates(fixtures)))
        for each in counts.values():
            each[np.isnan(prices[:, 0])] = np.nan
        return Forecast(prices[:, 2:5], grids, counts=counts)


def _scales(regions: Floats, prices: Floats, rounds: int) -> Floats:
    """What to multiply each region's chance by, for the sums to be the market's."""
    mass = np.ascontiguousarray(regions.T).reshape(3, 2, -1).copy()
    results, totals = prices[:, 2:5].T[:, None], np.array([prices[:, 5], 1 - prices[:, 5]])
    for _ in range(rounds):
        mass *= np.nan_to_num(totals / mass.sum(axis=0), nan=1.0)
        mass *= results / mass.sum(axis=1, keepdims=True)
    return np.asarray(mass.reshape(6, -1).T / regions)


def _both_score(past: Past, prices: Floats) -> Floats:
    """The odds on both sides scoring: the Poisson rates', as a logistic regression corrects them.

    The prices of the draw and of the total are too noisy to settle this between them.
    """

    def design(rows: Floats) -> tuple[Floats, Floats]:
        home, away = rows[:, :2].T
        chance = np.expm1(-home) * np.expm1(-away)
        terms = np.ones(len(rows)), (home - away) ** 2, np.log((home + away) / 2.5)
        return np.log(chance / (1 - chance)), np.array(terms)

    known = ~np.isnan(past.features[:, 0])
    scored, weights = (past.home_goals * past.away_goals > 0)[known], np.zeros(3)
    usual, terms = design(past.features[known])
    for _ in range(4):
        chance = 1 / (1 + np.exp(-usual - weights @ terms))
        curvature = (terms * chance * (1 - chance)) @ terms.T + _RIDGE * np.eye(3)
        weights += np.linalg.solve(curvature, terms @ (scored - chance) - _RIDGE * weights)
    usual, terms = design(prices)
    return np.asarray(np.exp(usual + np.einsum("t,tm->m", weights, terms)))


def _nearness(prices: Floats) -> Floats:
    """Each match's share of the shape of each of `_LEADS`."""
    lead = abs(prices[:, 0] - prices[:, 1])
    return np.array([np.interp(lead, _LEADS, own) for own in np.eye(len(_LEADS))])


def _shapes(past: Past) -> Floats:
    """Each score's count over its expected count: by lead, favourite's goals and other's goals."""
    known = ~np.isnan(past.features[:, 0])
    prices, goals = past.features[known], np.column_stack([past.home_goals, past.away_goals])[known]
    turned = prices[:, 0] < prices[:, 1]
    prices[turned], goals[turned] = prices[turned][:, [1, 0, 4, 3, 2, 5]], goals[turned, ::-1]
    rates = prices[:, :2].T[:, None]
    first, second = np.cumprod(rates / np.arange(GOALS).clip(1)[:, None], axis=1)
    masks = _IN_REGION.reshape(6, GOALS, GOALS)
    regions = np.array([((mask @ second) * first).sum(axis=0) for mask in masks]).T
    scales = _scales(regions, prices, 3)
    cell, shapes = goals.clip(0, GOALS - 1).astype(int) @ (GOALS, 1), []
    for weight in _nearness(prices):
        parts = zip(masks, scales.T * weight, strict=True)
        expected = sum(mask * ((first * own) @ second.T) for mask, own in parts)
        seen = np.bincount(cell, weight, GOALS * GOALS).reshape(GOALS, GOALS)
        shapes.append((seen + _SHRINKAGE) / (expected + _SHRINKAGE))
    return np.array(shapes)


KINDS = {"implied": Implied}
