"""Team strength as earlier matches' prices show it."""

from typing import ClassVar, NamedTuple

import numpy as np

from overround.arrays import Floats
from overround.constants.sets import Constants
from overround.features.contract import Columns, Feature, home_less_away, named, once
from overround.features.dynamics import dynamics_of
from overround.features.fitted import constants_of
from overround.features.kalman import TOTAL, Rated, Signal, rate
from overround.features.performance import leads_shown, motives, performances, venue_signal
from overround.features.supremacy import USUAL_TOTAL, supremacy_of, total_of, width_of
from overround.timeline.timeline import Timeline

_RUN_SPREAD = 0.1  # small, so that a run is a fading sum. A formula's weight gives it its size.


class PastPrices(Feature):
    """Ratings from earlier matches' closing prices, else their early ones. Never its own.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.PastPrices()
    """

    needs_goals: ClassVar[bool] = True

    def build(self, timeline: Timeline) -> Columns:
        market, performance = past_prices(timeline), performances(timeline)
        rated, lead, constants = market.rated, market.lead, constants_of(timeline)
        surprise, luck = rate(
            timeline, surprise_signal(timeline, constants), luck_signal(timeline, constants)
        )
        columns = named(
            "priced_",
            lead=lead,
            lead_squared=lead**2,
            lead_cubed=lead**2 * lead,
            form=home_less_away(rated.form),
            # Over the summer, prices drift back to what last season's performances deserved.
            reset=home_less_away((performance.rated.rating - rated.rating) / (1 + rated.played)),
            surprise=surprise.expected,
            luck=luck.expected,
            width=market.width,
            lead_by_width=lead * market.width,
            total=np.nan_to_num(market.total - performance.total),
        )
        columns.values[~rated.informed] = np.nan
        return columns


class Closed(NamedTuple):
    """What each match's own last prices said. A filter may read it only at the result."""

    lead: Floats
    moved: Floats  # from the early prices' lead; NaN without both
    width: Floats
    total: Floats
    upset: Floats  # the result, from 1 for a home win to -1, less what the prices expected


class PricedRatings(NamedTuple):
    rated: Rated
    lead: Floats  # these three are what the ratings expect
    width: Floats
    total: Floats


@once
def closed(timeline: Timeline) -> Closed:
    prices = timeline.prices
    last = timeline.by_match(prices.latest("1x2"))
    early, closing = (
        supremacy_of(timeline.by_match(prices.fair("1x2", when))) for when in ("early", "closing")
    )
    total = total_of(timeline.by_match(prices.latest("totals"), 2.5))
    upset = np.sign(timeline.home_goals - timeline.away_goals) - last[:, 0] + last[:, 2]
    return Closed(supremacy_of(last), closing - early, width_of(last), total, upset)


@once
def past_prices(timeline: Timeline) -> PricedRatings:
    constants = constants_of(timeline)
    signal = prices_signal(timeline, constants)
    rated, widths, totals = rate(
        timeline, signal, width_signal(timeline, constants), total_signal(timeline, constants)
    )
    missed = signal.value - rated.expected
    (venue,) = rate(timeline, venue_signal(timeline, constants, "priced_venue", missed))
    lead = rated.expected + ~timeline.neutral * venue.expected
    total = totals.expected + constants["priced_total.uneven"] * lead**2
    return PricedRatings(rated, lead, widths.expected, np.where(totals.informed, total, np.nan))


def prices_signal(timeline: Timeline, constants: Constants) -> Signal:
    own, motive = closed(timeline), motives(timeline)
    # Line-ups and motives move one match's price, and say little of the next.
    passing = constants["prices.passing"] * np.nan_to_num(own.moved)
    value = own.lead - passing - constants["prices.stakes"] * motive["stakes"]
    nudge = constants["nudge.result"] * own.upset
    for name, lead in leads_shown(timeline, constants).items():
        np.add(nudge, constants[f"nudge.{name}"] * (lead - own.lead), nudge, where=~np.isnan(lead))
    noise = 1 + constants["prices.late_noise"] * motive["urgency"]
    return Signal(value, dynamics_of(constants, "prices"), noise=noise, nudge=nudge, detailed=True)


def width_signal(timeline: Timeline, constants: Constants) -> Signal:
    """An uneven match has fewer draws, whatever its teams' styles."""
    own, goals = closed(timeline), timeline.home_goals + timeline.away_goals
    value = own.width - constants["width.uneven"] * own.lead**2
    nudge = constants["width.nudge"] * (goals - USUAL_TOTAL)
    return Signal(value, dynamics_of(constants, "width"), TOTAL, nudge=nudge)


def total_signal(timeline: Timeline, constants: Constants) -> Signal:
    """An uneven match has more goals, whatever its teams' styles."""
    own, goals = closed(timeline), timeline.home_goals + timeline.away_goals
    value = own.total - constants["priced_total.uneven"] * own.lead**2
    nudge = constants["priced_total.nudge"] * (goals - own.total)
    return Signal(value, dynamics_of(constants, "priced_total"), TOTAL, nudge=nudge)


def surprise_signal(timeline: Timeline, constants: Constants) -> Signal:
    """A run of performances better than their prices."""
    return _run(timeline, constants, "surprise", performances(timeline).shown)


def luck_signal(timeline: Timeline, constants: Constants) -> Signal:
    """A run of scores better than their prices."""
    return _run(timeline, constants, "luck", timeline.home_goals - timeline.away_goals)


def _run(timeline: Timeline, constants: Constants, rating: str, lead: Floats) -> Signal:
    dynamics = dynamics_of(constants, rating)._replace(form=_RUN_SPREAD)
    return Signal(lead - closed(timeline).lead, dynamics)


KINDS = {"past-prices": PastPrices}
