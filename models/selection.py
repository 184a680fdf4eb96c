"""Feature selection. Each step is fitted on one training window, and sees no result beyond it."""

from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import BeforeValidator, Field, NonNegativeFloat, PositiveInt, ValidationInfo

from overround.analysis.scores import match_scores
from overround.arrays import Floats
from overround.errors import InputError, unknown
from overround.models.design import Design, Sample, weighed
from overround.models.forest_trees import grow
from overround.scenario.objects import kind_of
from overround.scenario.settings import AS_ITS_KIND, OneOrMore, Settings, inner_table

Trial = Callable[[Sample], Floats]  # the learner's own probabilities for a sample's new rows
Fraction = Annotated[float, Field(ge=0, le=1)]


class Step(Settings):
    named_by: ClassVar[str] = "kind"
    library: ClassVar[str] = ""

    kind: str = ""

    def apply(self, design: Design, trial: Trial) -> Design:
        raise NotImplementedError


class Variance(Step):
    """Keeps the features that vary enough, in their own units.

    Parameters
    ----------
    threshold
        The least variance to keep.

    Examples
    --------
    >>> from overround import models
    >>> step = models.Variance(threshold=0.1)
    """

    threshold: NonNegativeFloat = 0.01

    def apply(self, design: Design, trial: Trial) -> Design:
        return design.keep(np.flatnonzero(design.variance > self.threshold))


class Correlation(Step):
    """Keeps the features that follow some outcome, and of two that are alike, the closer.

    Parameters
    ----------
    label
        The least correlation with an outcome to keep.
    between
        The correlation above which two features are alike.

    Examples
    --------
    >>> from overround import models
    >>> step = models.Correlation(label=0.1)
    """

    label: Fraction = 0.2
    between: Fraction = 0.9

    def apply(self, design: Design, trial: Trial) -> Design:
        features = _unit_columns(design.sample.train)
        strength = abs(features.T @ _unit_columns(design.sample.target)).max(axis=1)
        order = np.argsort(-strength, kind="stable")[: np.count_nonzero(strength > self.label)]
        alike = abs(features[:, order].T @ features[:, order]) > self.between + 1e-12
        kept: list[int] = []
        for place in range(len(order)):
            if not alike[place, kept].any():
                kept.append(place)
        return design.keep(order[kept])


class Importance(Step):
    """Keeps the features that a random forest finds most important.

    Parameters
    ----------
    count
        How many to keep.
    n_estimators
        The number of trees in the forest.
    max_depth
        The depth of each tree.

    Examples
    --------
    >>> from overround import models
    >>> step = models.Importance(count=10)
    """

    library: ClassVar[str] = "sklearn.tree"

    count: PositiveInt = 30
    n_estimators: PositiveInt = 200
    max_depth: PositiveInt = 6

    def apply(self, design: Design, trial: Trial) -> Design:
        tree = {"max_depth": self.max_depth, "max_features": "sqrt"}
        # A fixed seed, so that a learner with no randomness of its own still needs no repeats.
        _, importance = grow(design.sample, self.n_estimators, tree, seed=0)
        return design.keep(np.argsort(-importance, kind="stable")[: self.count])


class Forward(Step):
    """Adds the feature with which the learner does best on the window's latest matches.

    Parameters
    ----------
    count
        How many to keep.
    holdout
        The share of the window, at its end, that judges each trial.
    score
        What a trial is judged by.

    Examples
    --------
    >>> from overround import models
    >>> step = models.Forward(count=5)
    """

    count: PositiveInt = 10
    holdout: float = Field(default=0.3, gt=0, lt=1)
    score: Literal["log_loss", "rps", "brier", "accuracy"] = "log_loss"

    def apply(self, design: Design, trial: Trial) -> Design:
        features, outcome, target, _ = design.sample
        cut = int(len(outcome) * (1 - self.holdout))

        def loss(columns: list[int]) -> tuple[float, float]:
            chosen = features[:, columns]
            probabilities = trial(Sample(chosen[:cut], outcome[:cut], target[:cut], chosen[cut:]))
            scores = match_scores(probabilities, outcome[cut:])
            sign = -1 if self.score == "accuracy" else 1
            return sign * scores[self.score].mean(), scores["log_loss"].mean()  # settles a tie

        picked: list[int] = []
        left = list(range(len(design.names)))
        while left and len(picked) < self.count:
            picked.append(min(left, key=lambda column: loss([*picked, column])))
            left.remove(picked[-1])
        return design.keep(np.array(picked))


class Components(Step):
    """Replaces the features by their first principal components.

    Parameters
    ----------
    count
        How many to keep.

    Examples
    --------
    >>> from overround import models
    >>> step = models.Components(count=5)
    """

    library: ClassVar[str] = "sklearn.decomposition"

    count: PositiveInt = 10

    def apply(self, design: Design, trial: Trial) -> Design:
        from sklearn.decomposition import PCA

        train, _, _, new = design.sample
        pca = PCA(min(self.count, *train.shape), svd_solver="covariance_eigh").fit(train)
        placed = weighed(pca.components_, new - pca.mean_)
        sample = design.sample._replace(train=pca.transform(train), new=placed)
        names = tuple(f"component_{place + 1}" for place in range(pca.n_components_))
        varying = np.flatnonzero(pca.explained_variance_ratio_ > 1e-12)
        return Design(sample, names, pca.explained_variance_).keep(varying)


def _unit_columns(values: Floats) -> Floats:
    """Centred and of length 1, so that a product of two is their correlation."""
    centred = values - values.mean(axis=0)
    length = np.linalg.norm(centred, axis=0)
    return np.asarray(centred / np.where(length > 0, length, 1.0))


KINDS: dict[str, type[Step]] = {
    "variance": Variance,
    "correlation": Correlation,
    "importance": Importance,
    "forward": Forward,
    "pca": Components,
}


def _find_step(kind: object, *_: object) -> type[Step]:
    if str(kind) not in KINDS:
        raise InputError(unknown("kind", kind, KINDS))
    return KINDS[str(kind)]


def _read_step(value: Any, info: ValidationInfo) -> Any:
    step = inner_table(_find_step, "kind", value, info)
    return step.model_copy(update={"kind": kind_of(step)})


Steps = OneOrMore[Annotated[Step, BeforeValidator(_read_step), AS_ITS_KIND]]
