"""Nearest neighbours, from scikit-learn."""

from typing import Any, ClassVar, Literal

from pydantic import PositiveInt

from overround.models.classifier import learn_with
from overround.models.learner import Learned, Learner, Sample


class Neighbours(Learner):
    """The share of each outcome among the most similar matches."""

    libraries: ClassVar[tuple[str, ...]] = ("sklearn.neighbors", "sklearn.ensemble")

    n_neighbors: PositiveInt = 100
    weights: Literal["uniform", "distance"] = "uniform"

    @property
    def is_random(self) -> bool:
        return False

    @property
    def takes_probabilities(self) -> bool:
        return False

    def learn(self, sample: Sample, seed: int) -> Learned:
        return learn_with(self._classifier(sample), sample)

    def _classifier(self, sample: Sample) -> Any:
        from sklearn.neighbors import KNeighborsClassifier

        return KNeighborsClassifier(min(self.n_neighbors, len(sample.train)), weights=self.weights)


class BaggedNeighbours(Neighbours):
    """The mean of nearest-neighbour forecasts, each from a bootstrap sample."""

    n_estimators: PositiveInt = 50

    @property
    def is_random(self) -> bool:
        return True

    def learn(self, sample: Sample, seed: int) -> Learned:
        from sklearn.ensemble import BaggingClassifier

        bag = BaggingClassifier(self._classifier(sample), self.n_estimators, random_state=seed)
        return learn_with(bag, sample)


KINDS = {"knn": Neighbours, "bagged-knn": BaggedNeighbours}
