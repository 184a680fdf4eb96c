"""How fast a rating moves."""

from math import inf
from typing import Any, NamedTuple

from overround.constants.sets import Constants

BySet = Any  # one number, or an array with one for each dated set of constants


class Dynamics(NamedTuple):
    """Spreads are standard deviations, as multiples of the noise's. The rest is in signal units.

    `MEANINGS` explains each. At these defaults nothing moves.
    """

    drift: BySet = 0.0
    summer: BySet = 0.0
    pause: BySet = 0.0
    kept: BySet = 1.0
    form: BySet = 0.0
    form_days: BySet = 100.0
    founder: BySet = 0.0
    outsider: BySet = 0.0
    mover: BySet = 0.0
    carried: BySet = 0.5
    arrival: BySet = 0.0
    base_spread: BySet = 0.0
    base_drift: BySet = 0.0
    base: BySet = 0.0
    outside: BySet = 0.0
    below: BySet = 0.0
    above: BySet = 0.0
    outlier: BySet = inf

    def hastened(self, speed: BySet) -> "Dynamics":
        return self._replace(
            drift=self.drift * speed, summer=self.summer * speed, form=self.form * speed
        )


MEANINGS = {
    "drift": "the spread of a level's change in 100 days",
    "summer": "the spread of a level's change between seasons",
    "pause": "the spread of a level's change over a long break within a season",
    "kept": "the share of a level that lasts from one season to the next",
    "form": "the spread of form",
    "form_days": "the days in which form fades to 1/e",
    "founder": "the spread of a new league's teams",
    "outsider": "the spread of arrivals from outside the data",
    "mover": "the spread of arrivals from another tier",
    "teams": "the spread of any team that is new to a league",  # those three at once
    "carried": "the share of its old rating that an arrival brings",
    "arrival": "the spread, from league to league, of what a sort of arrival is worth",
    "base_spread": "the spread of a new league's base",
    "base_drift": "the spread of a base's change in 100 days",
    "base": "a new league's base",
    "outside": "what an arrival from outside the data is worth",
    "below": "what an arrival from a lower tier is worth",
    "above": "what an arrival from a higher tier is worth",
    "outlier": "the size of surprise that doubles a match's noise",
}


def dynamics_of(constants: Constants, rating: str) -> Dynamics:
    """From the constants named like `rating.drift`. Those that it lacks keep their defaults."""
    by_set = constants.by_set
    found = {key: by_set[f"{rating}.{key}"] for key in MEANINGS if f"{rating}.{key}" in by_set}
    if "teams" in found:
        found |= dict.fromkeys(("founder", "outsider", "mover"), found.pop("teams"))
    return Dynamics(**found)
