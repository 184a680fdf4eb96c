"""The market as a model."""

from typing import ClassVar

import numpy as np

from overround.arrays import Floats
from overround.environment import Note
from overround.errors import InputError
from overround.features.contract import Columns
from overround.features.market import MarketView
from overround.forecast.contract import Fixtures, Model, Past
from overround.timeline.world import World


class Given(Model):
    """A model whose inputs are already its probabilities."""

    learns: ClassVar[bool] = False

    def forecast(self, past: Past, fixtures: Fixtures, seed: int) -> Floats:
        return fixtures.features


class Market(Given):
    """The reference's margin-free probabilities, as known at the decision."""

    def inputs(self, world: World, note: Note) -> Columns:
        view = MarketView().build(world)
        if np.isnan(view.values).all():
            raise InputError(
                "the data has no prices that are known at the decision. "
                'For closing prices, set betting.prices = "closing".'
            )
        return view


KINDS = {"market": Market}
