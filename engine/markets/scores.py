"""The scores that a market can be settled on, and the few of them that it can tell apart."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from overround.arrays import Floats, Ints
from overround.markets.catalogue import HALF_TIME, Market

GOALS = 16  # a grid covers 0 to 15 goals a side
COUNTS = 64  # and one of any other statistic 0 to 63, at most
FIRST_HALF_SHARE = 0.44  # of the goals, until a window shows its own
_CHOOSE = np.array([[math.comb(n, k) for k in range(GOALS)] for n in range(GOALS)], float)


class Classes(NamedTuple):
    """Scores that settle every bet on a market alike are one class."""

    scores: Floats  # one to stand for each
    of: Ints  # the class of each possible score


def grid_scores(size: int) -> Floats:
    """The home and the away count of each cell of a grid."""
    return np.stack(np.divmod(np.arange(float(size * size)), size), axis=1)


@lru_cache(2)
def with_half_time(size: int = GOALS) -> Floats:
    """Each final score, beside each score at half time that could have led to it."""
    full, half = (each.astype(float) for each in np.tril_indices(size))
    home, away = np.divmod(np.arange(len(full) ** 2), len(full))
    return np.stack([full[home], full[away], half[home], half[away]], axis=1)


def half_splits(share: float) -> Floats:
    """By a side's goals and those of them in the first half: the chance of that split."""
    whole, first = np.indices((GOALS, GOALS))
    return np.asarray(_CHOOSE * share**first * (1 - share) ** (whole - first).clip(0))


def possible_scores(market: Market) -> Floats:
    """Every score that can settle it, in the order of `with_half_time` or else of a grid."""
    if HALF_TIME in market.statistics:
        columns = {"goals": [0, 1], HALF_TIME: [2, 3]}
        return with_half_time()[:, [at for name in market.statistics for at in columns[name]]]
    return grid_scores(GOALS if market.on_goals else COUNTS)


@lru_cache(256)
def classes_of(market: Market) -> Classes:
    scores, terms = possible_scores(market), market.terms
    ahead = np.einsum("sc,pmc->spm", scores, terms[..., 3:])
    if not market.has_line:
        ahead = (ahead + terms[..., 2]).min(axis=2).clip(-0.5, 0.5)
    # One number for each row is far quicker to sort, and no two rows of small counts share one.
    rows = ahead.reshape(len(scores), -1)
    keys = np.einsum("sc,c->s", rows, np.random.default_rng(0).random(rows.shape[1]))
    _, first, of = np.unique(keys.round(9), return_index=True, return_inverse=True)
    return Classes(scores[first], of)


def by_class(grids: Floats, market: Market, first_half: float = FIRST_HALF_SHARE) -> Floats:
    """The chance of each of a market's classes, from grids of its statistic, or else of goals.

    Each goal falls in the first half with the chance `first_half`, whatever the others do.
    """
    classes, size = classes_of(market), grids.shape[1]
    cells = grids.reshape(len(grids), size * size)
    if HALF_TIME in market.statistics:
        home, away, home_half, away_half = with_half_time().astype(np.int64).T
        splits, count = half_splits(first_half), len(classes.scores)
        chances = splits[home, home_half] * splits[away, away_half]
        table = np.bincount((home * size + away) * count + classes.of, chances, size * size * count)
        # Unlike BLAS, einsum rounds a row alike in any batch.
        return np.asarray(np.einsum("mc,kc->mk", cells, table.reshape(-1, count).T.copy()))
    whole = math.isqrt(len(classes.of))
    of = classes.of.reshape(whole, whole)[:size, :size].ravel()
    order = of.argsort(kind="stable")
    present, first = np.unique(of[order], return_index=True)
    weights = np.zeros((len(grids), len(classes.scores)))
    weights[:, present] = np.add.reduceat(cells.take(order, axis=1), first, axis=1)
    weights[np.isnan(cells[:, 0])] = np.nan
    return weights
