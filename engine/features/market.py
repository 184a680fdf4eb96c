"""The market's own view of a match, as far as its decision may see it."""

import numpy as np

from overround.features.contract import Columns, Feature
from overround.timeline.board import book_key
from overround.timeline.world import World


class MarketView(Feature):
    """The reference's margin-free probabilities of home, draw and away."""

    def build(self, world: World) -> Columns:
        fair = world.board.known("1x2").at(book_key(np.arange(len(world))))
        return Columns(("market_home", "market_draw", "market_away"), fair)


KINDS = {"market": MarketView}
