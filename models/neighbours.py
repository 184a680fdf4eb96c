"""Nearest neighbours. scikit-learn finds them once, and every bootstrap sample then votes.

The result is that of its `BaggingClassifier`, which searches again for each sample.
"""

from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import PositiveInt

from overround.arrays import Floats, Ints
from overround.compiled import kernel
from overround.models.design import Sample
from overround.models.forest_trees import bootstraps
from overround.models.learner import Learned, Learner

_MOST_FOUND = 2**19  # neighbours at a time


class Neighbours(Learner):
    """The share of each outcome among the most similar matches.

    It also takes the settings of any learner: `features`, `select`, `scale`, and those of `Model`.

    Parameters
    ----------
    n_neighbors
        How many matches vote.
    weights
        "uniform", or "distance" for the nearer to count more.

    Examples
    --------
    >>> from overround import models
    >>> model = models.Neighbours(n_neighbors=200)
    """

    library: ClassVar[str] = "sklearn.neighbors"
    is_random: ClassVar[bool] = False
    takes_probabilities: ClassVar[bool] = False

    n_neighbors: PositiveInt = 100
    weights: Literal["uniform", "distance"] = "uniform"

    def learn(self, sample: Sample, seed: int) -> Learned:
        from sklearn.neighbors import NearestNeighbors

        drawn, count = self._draws(len(sample.train), seed), self.n_neighbors
        search = NearestNeighbors(n_neighbors=count).fit(sample.train)
        # A sample lacks some of the nearest matches, so look a little further.
        reach = count + int(4 * np.sqrt(count)) if self.is_random else count
        return Learned(self._poll(search, sample, drawn, reach))

    def _draws(self, matches: int, seed: int) -> Ints:
        """How often each match is in each sample."""
        return np.ones((matches, 1), np.int32)

    def _poll(self, search: Any, sample: Sample, drawn: Ints, reach: int) -> Floats:
        count, reach = min(self.n_neighbors, len(drawn)), min(reach, len(drawn))
        shares = np.empty((len(sample.new), sample.target.shape[1]))
        size, by_distance = max(1, _MOST_FOUND // reach), self.weights == "distance"
        for first in range(0, len(shares), size):
            rows = slice(first, first + size)
            distances, nearest = search.kneighbors(sample.new[rows], reach)
            _vote(distances, nearest, sample.outcome, drawn, count, by_distance, shares[rows])
        if (short := np.isnan(shares[:, 0])).any():
            again = sample._replace(new=sample.new[short])
            shares[short] = self._poll(search, again, drawn, 2 * reach)
        return shares


class BaggedNeighbours(Neighbours):
    """The mean of nearest-neighbour forecasts, each from a bootstrap sample.

    It also takes the settings of `Neighbours`.

    Parameters
    ----------
    n_estimators
        The number of samples.

    Examples
    --------
    >>> from overround import models
    >>> model = models.BaggedNeighbours(n_estimators=20)
    """

    is_random: ClassVar[bool] = True

    n_estimators: PositiveInt = 50

    def _draws(self, matches: int, seed: int) -> Ints:
        samples = [drawn for drawn, _ in bootstraps(matches, self.n_estimators, seed)]
        return np.stack(samples, axis=1, dtype=np.int32)


@kernel
def _vote(
    distances: Floats,
    nearest: Ints,
    outcome: Ints,
    drawn: Ints,
    count: int,
    by_distance: bool,
    shares: Floats,
) -> None:
    """Each sample's `count` nearest vote. A row is NaN if some sample has fewer among these."""
    outcomes, samples = shares.shape[1], drawn.shape[1]
    left, votes = np.empty(samples, np.int32), np.empty((outcomes, samples))
    for row in range(len(shares)):
        left[:], votes[:], shares[row] = count, 0.0, 0.0
        for rank in range(nearest.shape[1]):
            match = nearest[row, rank]
            # A match at no distance outweighs all others.
            weight = 1.0 / max(distances[row, rank], 1e-100) if by_distance else 1.0
            for each in range(samples):
                taken = min(left[each], drawn[match, each])
                left[each] -= taken
                votes[outcome[match], each] += taken * weight
        for each in range(samples):
            total = np.nan if left[each] else 0.0
            for place in range(outcomes):
                total += votes[place, each]
            for place in range(outcomes):
                shares[row, place] += votes[place, each] / total / samples


KINDS = {"knn": Neighbours, "bagged-knn": BaggedNeighbours}
