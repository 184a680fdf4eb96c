"""From a window's raw features to the numbers that a learner sees."""

from typing import NamedTuple, Self

import numpy as np

from overround.arrays import Floats, Ints
from overround.errors import InputError
from overround.features.contract import Category
from overround.forecast.contract import Fixtures, Past

_MOST_COLUMNS, _MOST_CELLS = 3000, 100_000_000  # of one refit, once categories are one-hot


class Sample(NamedTuple):
    """Features that are complete, and standardised by the training window alone."""

    train: Floats
    outcome: Ints
    target: Floats
    new: Floats

    @property
    def counts(self) -> Floats:
        """How often each outcome came. On a narrow array, a product is far quicker than `sum`."""
        return np.asarray(np.ones(len(self.target)) @ self.target)

    def labelled(self) -> tuple[Ints, Ints, Floats | None]:
        """Rows, labels and weights, for a library that cannot take probabilities as its target.

        A match counts once for each outcome, weighted by its probability in the target.
        """
        rows, labels = np.nonzero(self.target)
        return rows, labels, self.target[rows, labels] if len(rows) > len(self.target) else None


class Design(NamedTuple):
    sample: Sample
    names: tuple[str, ...]
    variance: Floats  # of each feature in the window, in its own units

    def keep(self, columns: Ints) -> Self:
        train, _, _, new = self.sample
        return self._replace(
            sample=self.sample._replace(train=train[:, columns], new=new[:, columns]),
            names=tuple(self.names[column] for column in columns),
            variance=self.variance[columns],
        )


def design_of(past: Past, fixtures: Fixtures, scale: bool) -> Design:
    """Drop the columns that do not vary, and put the mean where a value is missing."""
    names, train, new = _one_hot(past.feature_names, past.features, fixtures.features)
    columns = np.ascontiguousarray(train.T)
    kept = np.flatnonzero(np.fmax.reduce(columns, axis=1) > np.fmin.reduce(columns, axis=1))
    columns, new = columns[kept], new[:, kept]
    missing = np.isnan(columns)
    columns[missing] = 0.0
    mean = columns.sum(axis=1) / (len(train) - np.count_nonzero(missing, axis=1))
    columns -= mean[:, None]
    columns[missing] = 0.0
    new = np.where(np.isnan(new), 0.0, new - mean)
    variance = np.einsum("ij,ij->i", columns, columns) / len(train)
    if scale:
        columns /= np.sqrt(variance)[:, None]
        new /= np.sqrt(variance)
    else:
        columns += mean[:, None]
        new += mean
    sample = Sample(columns.T, past.outcome, past.target, new)
    return Design(sample, tuple(names[column] for column in kept.tolist()), variance)


def weighed(weights: Floats, features: Floats) -> Floats:
    """`features @ weights.T`. Unlike BLAS, einsum rounds a match alike in any batch."""
    sums: Floats = np.einsum("mf,cf->mc", *map(np.ascontiguousarray, (features, weights)))
    return sums


def _one_hot(
    names: tuple[str, ...], train: Floats, new: Floats
) -> tuple[tuple[str, ...], Floats, Floats]:
    """A category gets a column for each level in the window. Any other level is 0 in them all."""
    if not any(isinstance(name, Category) for name in names):
        return names, train, new
    seen = {
        place: np.unique(train[~np.isnan(train[:, place]), place])
        for place, name in enumerate(names)
        if isinstance(name, Category)
    }
    rows, width = len(train) + len(new), len(names) + sum(len(each) - 1 for each in seen.values())
    if width > _MOST_COLUMNS or rows * width > _MOST_CELLS:
        raise InputError(
            f"one-hot, its features make {width:,} columns for {rows:,} matches. The limit is "
            f"{_MOST_COLUMNS:,} columns and {_MOST_CELLS:,} cells. Shorten the window, refit more "
            'often, or set walk_forward.training = "per-league".'
        )
    labels, blocks = [], []
    for place, (name, values) in enumerate(zip(names, np.vstack([train, new]).T, strict=True)):
        if isinstance(name, Category):
            labels += [f"{name}={name.levels[int(level)]}" for level in seen[place]]
            blocks.append(values == seen[place][:, None])
        else:
            labels.append(name)
            blocks.append(values[None])
    both = np.vstack(blocks, dtype=np.float64).T
    return tuple(labels), both[: len(train)], both[len(train) :]
