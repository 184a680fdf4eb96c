"""Ways to make many networks that err differently, and to combine them."""

from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt

from overround.arrays import Ints
from overround.models.design import Sample
from overround.models.learner import Learned, Share
from overround.models.networks.network import Dropout, Network
from overround.models.networks.shapes import LossTerms, TrainingPlan

_LEAST_ERROR = 1e-6  # keeps a faultless member's vote finite


class Averaged(Network):
    """An ensemble whose forecast is the mean of its members'.

    Parameters
    ----------
    members
        The number of networks. Each starts from its own random weights.
    """

    members: PositiveInt = 50

    @property
    def _stacked(self) -> int:
        return self.members


class BaggedNetworks(Averaged):
    """Networks that each see their own draw of the matches and of the features.

    Parameters
    ----------
    sample_ratio
        The share of the matches that each member draws, without replacement.
    feature_ratio
        The share of the features that each member draws.

    Examples
    --------
    >>> from overround import models
    >>> model = models.BaggedNetworks(sample_ratio=0.8)
    """

    sample_ratio: Share = 0.5
    feature_ratio: Share = 0.5

    def _draw(self, rows: int, features: int, random: np.random.Generator) -> tuple[Ints, Ints]:
        def some(choices: Ints, share: float) -> Ints:
            return random.permuted(choices, axis=1)[:, : max(1, round(share * choices.shape[1]))]

        all_rows, all_features = super()._draw(rows, features, random)
        return some(all_rows, self.sample_ratio), some(all_features, self.feature_ratio)


class DropoutNetworks(Averaged):
    """The mean of networks that are trained with dropout (SADN).

    Examples
    --------
    >>> from overround import models
    >>> model = models.DropoutNetworks(members=20)
    """

    dropout: Dropout = 0.3


class NegativeCorrelation(Averaged):
    """Networks that are rewarded for differing from their mean.

    Parameters
    ----------
    lambda
        The reward for differing from the mean, from 0 to 1.
    ensemble
        Whose mean that is: the members' as they train, or the untrained members'. "initial" repeats
        the thesis, and is too sure of favourites to size stakes by.

    Examples
    --------
    >>> from overround import models
    >>> model = models.NegativeCorrelation(**{"lambda": 0.2})
    """

    penalty: float = Field(default=0.1, ge=0, le=1, alias="lambda")
    ensemble: Literal["current", "initial"] = "current"

    def _terms(self) -> LossTerms:
        return super()._terms()._replace(penalty=self.penalty)

    def _schedule(self) -> TrainingPlan:
        return super()._schedule()._replace(in_step=True, fixed_mean=self.ensemble == "initial")


class AdaBoostNetworks(Network):
    """Networks trained in turn, each stressing the matches that those before got wrong (SAMME).

    Parameters
    ----------
    members
        The most networks to train. Each depends on those before, so this kind is the slowest.

    Examples
    --------
    >>> from overround import models
    >>> model = models.AdaBoostNetworks(members=10)
    """

    members: PositiveInt = 50

    def learn(self, sample: Sample, seed: int) -> Learned:
        random, outcomes = np.random.default_rng(seed), sample.target.shape[1]
        emphasis, votes, forecasts = np.ones(len(sample.train)), [], []
        for _ in range(self.members):
            forecaster = self._fit(sample, emphasis, random)
            wrong = forecaster(sample.train).argmax(axis=1) != sample.outcome
            error = np.clip(np.average(wrong, weights=emphasis), _LEAST_ERROR, 1 - _LEAST_ERROR)
            vote = np.log((outcomes - 1) * (1 - error) / error)
            forecasts.append(forecaster(sample.new))
            votes.append(max(vote, 0.0))
            if vote <= 0 or not wrong.any():
                break
            emphasis *= np.exp(vote * wrong)
            emphasis /= emphasis.mean()
        # A first member that is no better than chance is all there is, and so stands.
        return Learned(np.average(forecasts, axis=0, weights=votes if any(votes) else None))
