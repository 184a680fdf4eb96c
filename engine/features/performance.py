"""Team strength as goals, shots, corners and xG show it. A lead is in units of about a goal."""

import datetime as dt
from collections.abc import Mapping
from typing import ClassVar, NamedTuple

import numpy as np

from overround.arrays import Floats
from overround.features import dynamics
from overround.features.contract import Columns, Feature, home_less_away, named, once
from overround.features.kalman import TOTAL, Rated, Signal, rate
from overround.features.stakes import stakes
from overround.timeline.timeline import Timeline

USUAL_TOTAL, _USUAL_DRAWS = 2.6, 0.27


class _Evidence(NamedTuple):
    """What a statistic says about a match."""

    root_per_lead: float  # the gap between the sides' square roots that a lead of 1 brings
    weight: float  # in the performance
    per_lead: float  # the plain gap that a lead of 1 brings
    nudge: float  # how far the market moves a team for each one more than that


EVIDENCE = {
    "goals": _Evidence(0.42, 1.0, 1.16, 0.013),
    "shots": _Evidence(0.8, 0.29, 5.7, 0.0014),
    "shots_on_target": _Evidence(0.6, 0.16, 2.85, 0.0016),
    "corners": _Evidence(0.5, 0.19, 2.4, 0.0015),
    "xg": _Evidence(0.35, 0.3, 1.0, 0.004),
}
_USUAL_WEIGHT = 1.64  # of all but xG


class Performance(Feature):
    """Ratings from goals, shots, corners, red cards and xG, and what is at stake. No prices."""

    fitted_until: ClassVar[dt.date] = dynamics.FITTED_UNTIL

    def build(self, timeline: Timeline) -> Columns:
        shown, rated, total = performances(timeline)
        lead, drawn = rated.expected, difference_in(timeline, "goals") == 0
        stature, venue, draws = rate(
            timeline,
            Signal(shown, dynamics.STATURE),
            Signal(shown - lead, dynamics.VENUE, TOTAL),
            Signal(drawn - _USUAL_DRAWS, dynamics.DRAWS, TOTAL),
        )
        return named(
            "",
            lead=lead,
            lead_squared=lead**2,
            lead_cubed=lead**2 * lead,
            form=home_less_away(rated.form),
            home_advantage=rated.base - dynamics.PERFORMANCE.base,
            stature=stature.expected - lead,
            venue=venue.expected,
            draws=draws.expected,
            total=total - USUAL_TOTAL,
            **motives(timeline),
        )


class Performances(NamedTuple):
    shown: Floats  # the lead that each match's own statistics showed: for filters alone
    rated: Rated
    total: Floats  # the goals that the ratings expect


@once
def performances(timeline: Timeline) -> Performances:
    total, weight = np.zeros((2, len(timeline)))
    for name, evidence in EVIDENCE.items():
        home, away = (np.sqrt(abs(side) + 0.5) for side in timeline.statistic(name, required=False))
        lead = evidence.weight * (home - away) / evidence.root_per_lead
        known = ~np.isnan(lead)
        np.add(total, lead, out=total, where=known)
        np.add(weight, evidence.weight, out=weight, where=known)
    weight[weight == 0] = np.nan
    shown = total / weight + 0.23 * np.nan_to_num(difference_in(timeline, "reds"))
    rated, goals = rate(
        timeline,
        Signal(shown, dynamics.PERFORMANCE, noise=(_USUAL_WEIGHT / weight) ** 1.33, detailed=True),
        Signal(
            timeline.home_goals + timeline.away_goals - USUAL_TOTAL, dynamics.GOAL_TOTALS, TOTAL
        ),
    )
    return Performances(shown, rated, USUAL_TOTAL + goals.expected)


@once
def motives(timeline: Timeline) -> Mapping[str, Floats]:
    (home, away), (home_urgency, away_urgency) = stakes(timeline).T
    return {
        "stakes": home - away,
        "both_stakes": home + away,
        "shared_stakes": np.sqrt(home * away),
        "urgency": (home_urgency + away_urgency) / 2,
    }


def difference_in(timeline: Timeline, name: str) -> Floats:
    home, away = timeline.statistic(name, required=False)
    return home - away


KINDS = {"performance": Performance}
