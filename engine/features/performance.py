"""Team strength as goals, shots, corners and xG show it. A lead is in goals."""

from collections.abc import Mapping
from typing import ClassVar, NamedTuple

import numpy as np

from overround.arrays import Floats
from overround.constants.sets import Constants
from overround.features.contract import Columns, Feature, home_less_away, named, once
from overround.features.dynamics import dynamics_of
from overround.features.fitted import constants_of
from overround.features.kalman import TOTAL, Rated, Signal, rate
from overround.features.stakes import stakes
from overround.features.supremacy import USUAL_TOTAL
from overround.timeline.timeline import Timeline

STATISTICS = ("goals", "shots", "shots_on_target", "corners", "xg")


class Performance(Feature):
    """Ratings from goals, shots, corners, red cards and xG, and what is at stake. No prices.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.Performance()
    """

    needs_goals: ClassVar[bool] = True

    def build(self, timeline: Timeline) -> Columns:
        constants, (shown, rated, total) = constants_of(timeline), performances(timeline)
        lead, at_home = rated.expected, np.where(timeline.neutral, 0.0, 1.0)
        stature, venue = rate(
            timeline,
            stature_signal(constants, shown),
            venue_signal(timeline, constants, "venue", shown - lead),
        )
        return named(
            "",
            lead=lead,
            lead_squared=lead**2,
            lead_cubed=lead**2 * lead,
            form=home_less_away(rated.form),
            at_home=at_home,
            home_advantage=rated.base,
            stature=stature.expected - lead,
            venue=at_home * venue.expected,
            total=total - USUAL_TOTAL,
            **motives(timeline),
        )


class Performances(NamedTuple):
    shown: Floats  # the lead that each match's own statistics showed, so never a feature
    rated: Rated
    total: Floats  # the goals that the ratings expect


@once
def performances(timeline: Timeline) -> Performances:
    constants = constants_of(timeline)
    signal = performance_signal(timeline, constants)
    rated, goals = rate(timeline, signal, goals_signal(timeline, constants))
    return Performances(signal.value, rated, goals.expected)


def performance_signal(timeline: Timeline, constants: Constants) -> Signal:
    """A weighted mean of the leads that a match's statistics show. More of them mean less noise."""
    total, weight, usual = np.zeros((3, len(timeline)))
    for name, lead in leads_shown(timeline, constants).items():
        own, known = 1.0 if name == "goals" else constants[f"weight.{name}"], ~np.isnan(lead)
        np.add(total, own * lead, out=total, where=known)
        np.add(weight, own, out=weight, where=known)
        if name != "xg":
            usual += own
    weight[weight == 0] = np.nan
    shown = total / weight + constants["evidence.red_card"] * _red_cards(timeline)
    noise = (usual / weight) ** constants["evidence.noise_power"]
    return Signal(shown, dynamics_of(constants, "performance"), noise=noise, detailed=True)


def stature_signal(constants: Constants, shown: Floats) -> Signal:
    """A slower copy of the performance rating."""
    speed = constants.by_set["stature.speed"]
    slow = dynamics_of(constants, "performance").hastened(speed)
    return Signal(shown, slow._replace(outsider=slow.outsider * speed, mover=slow.mover * speed))


def venue_signal(timeline: Timeline, constants: Constants, rating: str, missed: Floats) -> Signal:
    """Each team's own home advantage, from the lead that a rating failed to foresee."""
    return Signal(np.where(timeline.neutral, np.nan, missed), dynamics_of(constants, rating), TOTAL)


def goals_signal(timeline: Timeline, constants: Constants) -> Signal:
    return Signal(timeline.home_goals + timeline.away_goals, dynamics_of(constants, "goals"), TOTAL)


def leads_shown(timeline: Timeline, constants: Constants) -> dict[str, Floats]:
    """The lead that each statistic of a match points to."""
    return {name: gap / constants[f"scale.{name}"] for name, gap in root_gaps(timeline).items()}


@once
def root_gaps(timeline: Timeline) -> Mapping[str, Floats]:
    """The gap between the sides' square roots, whose noise is alike at any size of count."""
    sides = {name: timeline.statistic(name, required=False) for name in STATISTICS}
    return {
        name: np.sqrt(abs(home) + 0.5) - np.sqrt(abs(away) + 0.5)
        for name, (home, away) in sides.items()
    }


@once
def _red_cards(timeline: Timeline) -> Floats:
    home, away = timeline.statistic("reds", required=False)
    return np.nan_to_num(home - away)


@once
def motives(timeline: Timeline) -> Mapping[str, Floats]:
    (home, away), urgency = stakes(timeline).T
    return {"stakes": home - away, "urgency": (urgency[0] + urgency[1]) / 2}


KINDS = {"performance": Performance}
