"""Fits the constants of a sport of two outcomes: each rating on the next match's last prices."""

from collections.abc import Callable

import numpy as np

from overround.arrays import Floats
from overround.constants.search import Fit
from overround.constants.sets import Constants
from overround.data.tables import Dataset
from overround.features import strength
from overround.features.term_filter import FilterDesign
from overround.features.terms import SORTS, lead_design, total_design
from overround.scenario.betting import Betting
from overround.scenario.spans import DAY
from overround.timeline.timeline import Timeline

_SETTLING = 300 * DAY  # the ratings' first season teaches nothing


def fit_set(data: Dataset, now: int, fit: Fit) -> None:
    """Fit every constant on what was known by `now`."""
    betting = Betting(prices="closing", markets=(data.sport.market,))
    timeline = Timeline(data, betting, now, threads=1)
    own, kickoff = strength.shown(timeline), timeline.clock.kickoff
    settled = np.where(timeline.played & (kickoff > kickoff.min() + _SETTLING), 1.0, np.nan)
    # So weighted, a squared error in log odds is twice the log loss that it costs.
    weight = settled * np.sqrt(own.chance * (1 - own.chance))

    def search(name: str, design: FilterDesign, errors: Callable[[Constants], Floats]) -> None:
        lacking = tuple(
            f"{name}.{sort}." for place, sort in enumerate(SORTS) if place not in design.sort
        )
        names = [n for n in fit.listed if n.startswith(f"{name}.") and not n.startswith(lacking)]
        fit.search(errors, len(timeline), *names)

    def on_leads(name: str, rate: Callable[[Constants], Floats]) -> None:
        search(name, lead_design(timeline), lambda each: weight * (own.lead - rate(each)))

    def on_totals(name: str, rate: Callable[[Timeline, Constants], Floats]) -> None:
        target = settled * (own.total if np.isnan(own.total_line).all() else own.total_line)
        search(name, total_design(timeline), lambda each: target - rate(timeline, each))

    on_leads("performance", lambda each: strength.performance_lead(timeline, each))
    performance = strength.performance_lead(timeline, fit.constants(len(timeline)))
    on_leads("prices", lambda each: strength.priced_lead(timeline, each, performance))
    if timeline.sport.has_market("totals"):
        on_totals("total", strength.scored_total)
        on_totals("priced_total", strength.priced_total)
