"""The market's own view of a match, as far as its decision may see it."""

import numpy as np

from overround.arrays import Floats
from overround.features.contract import Columns, Feature
from overround.timeline.board import Books, book_key
from overround.timeline.world import World


class MarketView(Feature):
    """The reference's margin-free probabilities of home, draw and away."""

    def build(self, world: World) -> Columns:
        fair = by_match(world, world.board.known("1x2"))
        return Columns(("market_home", "market_draw", "market_away"), fair)


def by_match(world: World, books: Books, line: float = 0.0) -> Floats:
    return books.at(book_key(np.arange(len(world)), line))


KINDS = {"market": MarketView}
