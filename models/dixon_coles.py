"""Goal models: a scoring rate for each side, and from the two a grid of scores."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat

from overround.errors import InputError
from overround.forecast.contract import Fixtures, Forecast, Model, Past
from overround.markets.grid import score_grids
from overround.models.goal_solver import Matches, fit_goals


class Poisson(Model):
    """Independent Poisson goals, from each team's attack and defence."""

    low_scores: ClassVar[bool] = False

    decay: float = Field(0.0018, ge=0, le=1)  # a match's weight falls by this rate each day
    prior: NonNegativeFloat = 10.0  # the precision of a team's strength about its company's
    features: tuple[()] = ()
    target: Literal["1x2"] = "1x2"

    @property
    def is_random(self) -> bool:
        return False

    def forecast(self, past: Past, fixtures: Fixtures, seed: int) -> Forecast:
        home_rate, away_rate, rho = np.empty((3, len(fixtures.home)))
        weight = np.exp(self.decay * past.days)
        for country in set(fixtures.country.tolist()):
            old, new = past.country == country, fixtures.country == country
            ids = (
                np.concatenate((getattr(past, name)[old], getattr(fixtures, name)[new]))
                for name in ("league", "tier", "home", "away")
            )
            league, tier, home, away = ids
            goals = past.home_goals[old], past.away_goals[old]
            matches = Matches(league, tier, home, away, *goals, weight[old])
            fit = fit_goals(matches, self.prior, self.low_scores)
            if not fit.converged:
                raise InputError("the fit did not converge. A larger `prior` or `window` helps.")
            first = len(matches.weight)
            home_rate[new], away_rate[new] = fit.home_rate[first:], fit.away_rate[first:]
            rho[new] = fit.rho
        return Forecast(grids=score_grids(home_rate, away_rate, rho))


class DixonColes(Poisson):
    """Poisson goals with Dixon and Coles's correction to the low scores."""

    low_scores: ClassVar[bool] = True


KINDS = {"dixon-coles": DixonColes, "poisson": Poisson}
