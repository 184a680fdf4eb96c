"""The market's own view of a match, as far as its decision may see it."""

from overround.features.contract import Columns, Feature
from overround.markets.catalogue import MARKETS
from overround.timeline.world import World


class MarketView(Feature):
    """The reference's margin-free probabilities of home, draw and away."""

    def build(self, world: World) -> Columns:
        return market_view(world, "1x2")


def market_view(world: World, market: str, line: float = 0.0) -> Columns:
    names = tuple(f"market_{name}" for name in MARKETS[market].names)
    return Columns(names, world.by_match(world.board.known(market), line))


KINDS = {"market": MarketView}
