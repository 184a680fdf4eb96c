"""The market's own view of a match, as far as its decision may see it."""

from typing import ClassVar

from overround.features.contract import Columns, Feature
from overround.markets.catalogue import MARKETS
from overround.timeline.timeline import Timeline


class MarketView(Feature):
    """The reference's margin-free probabilities of home, any draw, and away.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.MarketView()
    """

    follows_prices: ClassVar[bool] = True

    def build(self, timeline: Timeline) -> Columns:
        return market_view(timeline, timeline.sport.market)


def market_view(timeline: Timeline, market: str, line: float = 0.0) -> Columns:
    names = tuple(f"market_{name}" for name in MARKETS[market].names)
    return Columns(names, timeline.by_match(timeline.prices.known(market), line))


KINDS = {"market": MarketView}
