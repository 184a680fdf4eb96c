"""A match's early prices, set against the ratings from earlier ones."""

from typing import ClassVar, NamedTuple

import numpy as np

from overround.arrays import Floats
from overround.constants.sets import Constants
from overround.features.contract import Columns, Feature, named, once
from overround.features.dynamics import dynamics_of
from overround.features.fitted import constants_of
from overround.features.kalman import Signal, rate
from overround.features.past_prices import closed, past_prices
from overround.features.performance import motives, performances
from overround.features.supremacy import supremacy_of, total_of
from overround.markets.margin import remove_margin
from overround.scenario.spans import DAY
from overround.timeline.timeline import Timeline

_LONGEST_WAIT = 4.0  # days from Friday's prices to Tuesday: the fit saw no longer wait


class EarlyPrices(Feature):
    """A match's own early prices, how far they are from the ratings, and how such prices moved.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.EarlyPrices()
    """

    needs_goals: ClassVar[bool] = True
    follows_prices: ClassVar[bool] = True

    def build(self, timeline: Timeline) -> Columns:
        constants, market, early = constants_of(timeline), past_prices(timeline), opened(timeline)
        home, draw, away = np.log(np.maximum(early.chances.T, 1e-4))
        gap = tempered(early.gap, constants)
        (moves,) = rate(timeline, moves_signal(timeline, constants))
        total = total_of(timeline.by_match(timeline.prices.fair("totals", "early"), 2.5))
        rated_total = np.where(np.isnan(market.total), performances(timeline).total, market.total)
        # Prices are softer far from kick-off, and where Pinnacle guards them with a wide margin.
        wait = np.minimum((timeline.clock.kickoff - timeline.clock.early_at) / DAY, _LONGEST_WAIT)
        guard = np.nan_to_num(np.clip(early.margin / constants["early.margin"] - 1, -1, 1))
        columns = named(
            "early_",
            lead=home - away,
            draw=draw - (home + away) / 2,
            gap=gap,
            gap_when_fresh=gap / (1 + market.rated.played.mean(axis=1)),
            gap_when_late=gap * motives(timeline)["urgency"],
            gap_in_top_tier=gap * (timeline.ids.tier == 0),
            gap_by_wait=gap * wait / _LONGEST_WAIT,
            gap_by_margin=gap * guard,
            crowd_lead=tempered(early.crowd, constants),
            moves=moves.expected,
            total=np.nan_to_num(total - rated_total),
        )
        columns.values[np.isnan(home)] = np.nan
        return columns


class EarlyView(NamedTuple):
    chances: Floats
    gap: Floats  # the ratings' lead less that of these prices
    crowd: Floats  # the average price's lead less theirs
    margin: Floats  # Pinnacle's


@once
def opened(timeline: Timeline) -> EarlyView:
    prices, market = timeline.prices, past_prices(timeline)
    chances = timeline.by_match(prices.fair("1x2", "early"))
    lead = supremacy_of(chances)
    rated = market.lead + constants_of(timeline)["prices.stakes"] * motives(timeline)["stakes"]
    average = remove_margin(timeline.by_match(prices.books("average", "1x2", "early")))
    book = (1 / timeline.by_match(prices.books("pinnacle", "1x2", "early"))).sum(axis=1)
    crowd = np.nan_to_num(supremacy_of(average) - lead)
    return EarlyView(chances, market.rated.informed * (rated - lead), crowd, book - 1)


def moves_signal(timeline: Timeline, constants: Constants) -> Signal:
    return Signal(tempered(closed(timeline).moved, constants), dynamics_of(constants, "moves"))


def tempered(gap: Floats, constants: Constants) -> Floats:
    """Cap a gap softly, since a very wide one is news that the ratings lack, or a wrong price."""
    widest = constants["early.widest_gap"]
    return widest * np.tanh(gap / widest)


KINDS = {"early-prices": EarlyPrices}
