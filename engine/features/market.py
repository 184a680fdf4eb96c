"""The market's own view of a match, as far as its decision may see it."""

from overround.features.contract import Columns, Feature
from overround.timeline.world import World


class MarketView(Feature):
    """The reference's margin-free probabilities of home, draw and away."""

    def build(self, world: World) -> Columns:
        fair = world.by_match(world.board.known("1x2"))
        return Columns(("market_home", "market_draw", "market_away"), fair)


KINDS = {"market": MarketView}
