"""Support vector machines, from scikit-learn."""

from collections.abc import Iterable
from itertools import combinations
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field, PositiveFloat

from overround.arrays import Floats
from overround.models.design import Sample
from overround.models.learner import Learned, Learner
from overround.models.margins import BLOCKS, class_margins, learn_from_margins


class Machine(Learner):
    library: ClassVar[str] = "sklearn.svm"
    is_random: ClassVar[bool] = False
    takes_probabilities: ClassVar[bool] = False

    C: PositiveFloat = 1.0
    blocks: int = Field(default=BLOCKS, ge=2)

    def learn(self, sample: Sample, seed: int) -> Learned:
        return learn_from_margins(self._margins, sample, self.blocks)

    def _margins(self, sample: Sample) -> Floats:
        """A row for each new match. A margin that the sample cannot teach is 0."""
        raise NotImplementedError


class Svc(Machine):
    """An SVC for each pair of outcomes.

    It also takes the settings of any learner: `features`, `select`, `scale`, and those of `Model`.

    Parameters
    ----------
    C
        The inverse of the penalty.
    kernel
        The kernel, as in scikit-learn.
    gamma
        The kernel's coefficient. By default, it follows the number and variance of the features.
    blocks
        The blocks of time on which its probabilities are calibrated.

    Examples
    --------
    >>> from overround import models
    >>> model = models.Svc(kernel="linear")
    """

    kernel: Literal["rbf", "linear", "poly", "sigmoid"] = "rbf"
    gamma: PositiveFloat | None = None

    def _contests(self, outcomes: int) -> Iterable[tuple[int, list[int]]]:
        """For each machine, one outcome and those that it stands against."""
        return ((one, [other]) for one, other in combinations(range(outcomes), 2))

    def _margins(self, sample: Sample) -> Floats:
        from sklearn.svm import SVC

        contests = list(self._contests(sample.target.shape[1]))
        margins = np.zeros((len(sample.new), len(contests)))
        for place, (one, others) in enumerate(contests):
            rows = np.isin(sample.outcome, [one, *others])
            won = sample.outcome[rows] == one
            if won.any() and not won.all():
                machine = SVC(C=self.C, kernel=self.kernel, gamma=self.gamma or "scale")
                machine.fit(sample.train[rows], won)
                margins[:, place] = machine.decision_function(sample.new)
        return margins


class TwoLayerSvm(Svc):
    """One SVC for a home win or not, and a second for a draw or an away win.

    It also takes the settings of `Svc`.

    Examples
    --------
    >>> from overround import models
    >>> model = models.TwoLayerSvm(C=0.5)
    """

    def _contests(self, outcomes: int) -> Iterable[tuple[int, list[int]]]:
        return ((one, list(range(one + 1, outcomes))) for one in range(outcomes - 1))


class LinearSvc(Machine):
    """Crammer and Singer's linear SVC, which learns all the outcomes at once.

    It also takes the settings of any learner: `features`, `select`, `scale`, and those of `Model`.

    Parameters
    ----------
    C
        The inverse of the penalty.
    blocks
        The blocks of time on which its probabilities are calibrated.

    Examples
    --------
    >>> from overround import models
    >>> model = models.LinearSvc(C=0.1)
    """

    C: PositiveFloat = 0.01

    def _margins(self, sample: Sample) -> Floats:
        from sklearn.svm import LinearSVC

        # This solver stops at 100,000 rounds whatever `max_iter` is, which only sets the warning.
        machine = LinearSVC(
            C=self.C, multi_class="crammer_singer", tol=1e-2, random_state=0, max_iter=100_000
        )
        return class_margins(machine, sample)


KINDS = {"svc": Svc, "two-layer-svm": TwoLayerSvm, "linear-svc": LinearSvc}
