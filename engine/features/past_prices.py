"""Team strength as earlier matches' prices show it."""

import datetime as dt
from typing import ClassVar, NamedTuple

import numpy as np

from overround.arrays import Floats
from overround.features import dynamics
from overround.features.contract import Columns, Feature, home_less_away, named, once
from overround.features.kalman import TOTAL, Rated, Signal, rate
from overround.features.performance import (
    EVIDENCE,
    USUAL_TOTAL,
    difference_in,
    motives,
    performances,
)
from overround.features.supremacy import supremacy_of, total_of, width_of
from overround.timeline.timeline import Timeline

STAKES_LEAD = 0.35  # what all to play for is worth against nothing
_USUAL_WIDTH = 0.49


class PastPrices(Feature):
    """Ratings from earlier matches' closing prices, else their early ones. Never its own."""

    fitted_until: ClassVar[dt.date] = dynamics.FITTED_UNTIL

    def build(self, timeline: Timeline) -> Columns:
        market, performance = past_prices(timeline), performances(timeline)
        rated, lead = market.rated, market.lead
        stature, surprise, luck = rate(
            timeline,
            Signal(market.signal, dynamics.PRICED_STATURE),
            Signal(performance.shown - market.closed, dynamics.SURPRISE),
            Signal(_excess(timeline, "goals", market.closed), dynamics.LUCK),
        )
        columns = named(
            "priced_",
            lead=lead,
            lead_squared=lead**2,
            lead_cubed=lead**2 * lead,
            form=home_less_away(rated.form),
            stature=stature.expected - rated.expected,
            # Over the summer, prices drift back to what last season's performances deserved.
            reset=home_less_away((performance.rated.rating - rated.rating) / (1 + rated.played)),
            surprise=surprise.expected,
            luck=luck.expected,
            width=market.width - _USUAL_WIDTH,
            lead_by_width=lead * (market.width - _USUAL_WIDTH),
            total=np.nan_to_num(market.total - performance.total),
        )
        columns.values[~rated.informed] = np.nan
        return columns


class Priced(NamedTuple):
    closed: Floats  # each match's own last prices as a lead: for filters alone, like `signal`
    signal: Floats
    rated: Rated
    lead: Floats  # these three are what the ratings expect
    width: Floats
    total: Floats


@once
def past_prices(timeline: Timeline) -> Priced:
    prices, motive = timeline.prices, motives(timeline)
    last = timeline.by_match(prices.latest("1x2"))
    closed, early = supremacy_of(last), supremacy_of(timeline.by_match(prices.fair("1x2", "early")))
    # Line-ups and motives move one match's price, and say little of the next.
    signal = closed + 0.14 * np.nan_to_num(early - closed) - STAKES_LEAD * motive["stakes"]
    nudge = 0.007 * (np.sign(difference_in(timeline, "goals")) - last[:, 0] + last[:, 2])
    for name, evidence in EVIDENCE.items():
        nudge += evidence.nudge * np.nan_to_num(_excess(timeline, name, closed))
    noise, goals = 1 + 3 * motive["urgency"], timeline.home_goals + timeline.away_goals
    # An uneven match has more goals and fewer draws, whatever its teams' styles.
    width = width_of(last) + 0.01 * closed**2
    total = total_of(timeline.by_match(prices.latest("totals"), 2.5))
    even = total - 0.2 * closed**2
    rated, widths, totals = rate(
        timeline,
        Signal(signal, dynamics.PRICES, noise=noise, nudge=nudge, detailed=True),
        Signal(width, dynamics.WIDTHS, TOTAL, nudge=0.0008 * (USUAL_TOTAL - goals)),
        Signal(even, dynamics.PRICED_TOTALS, TOTAL, nudge=0.01 * (goals - total)),
    )
    (venue,) = rate(timeline, Signal(signal - rated.expected, dynamics.PRICED_VENUE, TOTAL))
    lead = rated.expected + venue.expected
    expected_total = np.where(totals.informed, totals.expected + 0.2 * lead**2, np.nan)
    return Priced(closed, signal, rated, lead, widths.expected, expected_total)


def _excess(timeline: Timeline, name: str, lead: Floats) -> Floats:
    return difference_in(timeline, name) - EVIDENCE[name].per_lead * lead


KINDS = {"past-prices": PastPrices}
