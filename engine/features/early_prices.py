"""A match's early prices, set against the ratings from earlier ones."""

import datetime as dt
from typing import ClassVar

import numpy as np

from overround.arrays import Floats
from overround.features import dynamics
from overround.features.contract import Columns, Feature, named
from overround.features.kalman import TOTAL, Signal, rate
from overround.features.past_prices import STAKES_LEAD, past_prices
from overround.features.performance import motives, performances
from overround.features.supremacy import supremacy_of, total_of, width_of
from overround.markets.margin import remove_margin
from overround.scenario.spans import DAY
from overround.timeline.timeline import Timeline


class EarlyPrices(Feature):
    """A match's own early prices, how far they are from the ratings, and how such prices moved."""

    fitted_until: ClassVar[dt.date] = dynamics.FITTED_UNTIL

    def build(self, timeline: Timeline) -> Columns:
        prices, market = timeline.prices, past_prices(timeline)
        early, closing = (
            timeline.by_match(prices.fair("1x2", when)) for when in ("early", "closing")
        )
        lead, informed = supremacy_of(early), market.rated.informed
        gap = informed * _tempered(market.lead + STAKES_LEAD * motives(timeline)["stakes"] - lead)
        odds = _log_odds(early)
        lead_moved, draw_moved = _tempered(_log_odds(closing) - odds)
        moves, draw_moves = rate(
            timeline, Signal(lead_moved, dynamics.MOVES), Signal(draw_moved, dynamics.MOVES, TOTAL)
        )
        average = remove_margin(timeline.by_match(prices.books("average", "1x2", "early")))
        crowd = np.nan_to_num(_tempered(_log_odds(average) - odds))
        total = total_of(timeline.by_match(prices.fair("totals", "early"), 2.5))
        rated_total = np.where(np.isnan(market.total), performances(timeline).total, market.total)
        # Prices are softer far from kick-off, and where Pinnacle guards them with a wide margin.
        wait = np.minimum((timeline.clock.kickoff - timeline.clock.early_at) / DAY, 4.0)
        book = (1 / timeline.by_match(prices.books("pinnacle", "1x2", "early"))).sum(axis=1)
        columns = named(
            "early_",
            lead=odds[0],
            draw=odds[1],
            gap=gap,
            gap_when_fresh=gap / (1 + market.rated.played.mean(axis=1)),
            gap_when_late=gap * motives(timeline)["urgency"],
            gap_in_top_tier=gap * (timeline.ids.tier == 0),
            gap_by_size=gap * 4 * abs(gap),
            gap_by_wait=gap * (wait - 1) / 2,
            gap_by_margin=gap * 30 * np.nan_to_num(np.clip(book - 1.03, -0.02, 0.03)),
            width_gap=informed * (market.width - 0.01 * lead**2 - width_of(early)),
            crowd_lead=crowd[0],
            crowd_draw=crowd[1],
            moves=moves.expected,
            draw_moves=draw_moves.expected,
            total=np.nan_to_num(total - rated_total),
        )
        columns.values[np.isnan(lead)] = np.nan
        return columns


def _log_odds(chances: Floats) -> Floats:
    """A row of home against away, and a row of the draw against both."""
    home, draw, away = np.log(np.maximum(chances.T, 1e-4))
    return np.stack([home - away, draw - (home + away) / 2])


def _tempered(gap: Floats) -> Floats:
    """A very wide gap is news that the ratings lack, or a wrong price."""
    return 0.25 * np.tanh(gap / 0.25)


KINDS = {"early-prices": EarlyPrices}
