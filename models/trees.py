"""Decision trees and their ensembles, from scikit-learn and under its names for the settings."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, NonNegativeInt, PositiveFloat, PositiveInt

from overround.models.classifier import learn_with
from overround.models.design import Sample
from overround.models.forest_trees import grow
from overround.models.learner import Learned, Learner, Share


def _share_or_rule(value: Any) -> Any:
    if value in ("sqrt", "log2") or (isinstance(value, float) and 0 < value <= 1):
        return value
    raise ValueError(f'{value!r} is not "sqrt", "log2" or a share of the features, such as 0.3.')


PerSplit = Annotated[float | Literal["sqrt", "log2"], BeforeValidator(_share_or_rule)]


class Tree(Learner):
    """One decision tree.

    It also takes the settings of any learner: `features`, `select`, `scale`, and those of `Model`.

    Parameters
    ----------
    max_depth
        The most splits from root to leaf, or 0 for no limit.
    min_samples_leaf
        The fewest matches in a leaf.
    max_features
        The features that each split may use: a share, "sqrt" or "log2".

    Examples
    --------
    >>> from overround import models
    >>> model = models.Tree(max_depth=4)
    """

    library: ClassVar[str] = "sklearn.tree"

    max_depth: NonNegativeInt = 3
    min_samples_leaf: PositiveInt = 20
    max_features: PerSplit = 1.0

    def learn(self, sample: Sample, seed: int) -> Learned:
        from sklearn.tree import DecisionTreeClassifier

        return learn_with(DecisionTreeClassifier(**self._tree(), random_state=seed), sample)

    def _tree(self) -> dict[str, Any]:
        settings = self.model_dump(include={"min_samples_leaf", "max_features"})
        return {"max_depth": self.max_depth or None, **settings}


class BaggedTrees(Tree):
    """The mean of trees that each learn from a bootstrap sample.

    It also takes the settings of `Tree`.

    Parameters
    ----------
    n_estimators
        The number of trees.

    Examples
    --------
    >>> from overround import models
    >>> model = models.BaggedTrees(n_estimators=100)
    """

    n_estimators: PositiveInt = 50

    def learn(self, sample: Sample, seed: int) -> Learned:
        return Learned(*grow(sample, self.n_estimators, self._tree(), seed))


class Forest(BaggedTrees):
    """A random forest: bagged trees that see only some features at each split.

    It also takes the settings of `BaggedTrees`.

    Examples
    --------
    >>> from overround import models
    >>> model = models.Forest(features=["elo", "table"], n_estimators=200)
    """

    n_estimators: PositiveInt = 100
    max_depth: NonNegativeInt = 5
    max_features: PerSplit = "sqrt"


class AdaBoost(Tree):
    """AdaBoost (SAMME) over trees. Its probabilities stay close to even.

    It also takes the settings of `Tree`.

    Parameters
    ----------
    n_estimators
        The number of trees.
    learning_rate
        How much each tree adds.

    Examples
    --------
    >>> from overround import models
    >>> model = models.AdaBoost(learning_rate=0.5)
    """

    library: ClassVar[str] = "sklearn.ensemble"

    n_estimators: PositiveInt = 50
    learning_rate: PositiveFloat = 1.0

    def learn(self, sample: Sample, seed: int) -> Learned:
        from sklearn.ensemble import AdaBoostClassifier
        from sklearn.tree import DecisionTreeClassifier

        if len(sample.train) < 2 * self.min_samples_leaf:  # no split, and so nothing to boost
            return super().learn(sample, seed)
        settings = self.model_dump(include={"n_estimators", "learning_rate"})
        tree = DecisionTreeClassifier(**self._tree())
        return learn_with(AdaBoostClassifier(tree, **settings, random_state=seed), sample)


class GradientBoosting(Tree):
    """scikit-learn's exact gradient boosting. LightGBM and XGBoost are far quicker.

    It also takes the settings of `Tree`.

    Parameters
    ----------
    n_estimators
        The number of trees.
    learning_rate
        How much each tree adds.
    subsample
        The share of the matches that each tree sees.

    Examples
    --------
    >>> from overround import models
    >>> model = models.GradientBoosting(subsample=0.8)
    """

    library: ClassVar[str] = "sklearn.ensemble"

    n_estimators: PositiveInt = 50
    learning_rate: Share = 0.1
    subsample: Share = 1.0

    def learn(self, sample: Sample, seed: int) -> Learned:
        from sklearn.ensemble import GradientBoostingClassifier

        settings = self.model_dump(include={"n_estimators", "learning_rate", "subsample"})
        boosting = GradientBoostingClassifier(**self._tree(), **settings, random_state=seed)
        return learn_with(boosting, sample)


KINDS = {
    "tree": Tree,
    "bagged-trees": BaggedTrees,
    "forest": Forest,
    "adaboost": AdaBoost,
    "gradient-boosting": GradientBoosting,
}
