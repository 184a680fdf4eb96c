"""The market as a model."""

from typing import ClassVar

import numpy as np

from overround.arrays import Floats
from overround.environment import Note
from overround.errors import InputError
from overround.features.contract import Columns
from overround.features.market import market_view
from overround.forecast.contract import Fixtures, Forecast, Model, Past
from overround.forecast.targets import question_of
from overround.timeline.timeline import Timeline


class Given(Model):
    """A model whose inputs are already its probabilities."""

    learns: ClassVar[bool] = False
    follows_prices: ClassVar[bool] = True

    features: tuple[()] = ()

    def forecast(self, past: Past, fixtures: Fixtures, seed: int) -> Forecast | Floats:
        return fixtures.features


class Market(Given):
    """The reference's margin-free probabilities, as known at the decision.

    Parameters
    ----------
    target
        The market: "1x2", "totals" or "btts".

    Examples
    --------
    >>> from overround import models
    >>> model = models.Market(target="totals")
    """

    def build_inputs(self, timeline: Timeline, note: Note) -> Columns:
        market, line = question_of(self.target, timeline.sport)
        view = market_view(timeline, market, line)
        if np.isnan(view.values).all():
            raise InputError(
                f"the data has no {market} prices that are known at the decision. "
                'For closing prices, set betting.prices = "closing".'
            )
        return view


KINDS = {"market": Market}
