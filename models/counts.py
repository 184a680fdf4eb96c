"""Models of any count: goals, corners, cards or shots.

A regression over all leagues gives each side a usual count, from the venue and any covariates. The
goal solver then finds how each league and team departs from that.
"""

from typing import ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeFloat

from overround.arrays import Floats
from overround.environment import Note
from overround.errors import InputError
from overround.features.contract import Columns
from overround.features.main_prices import main_prices
from overround.forecast.contract import Fixtures, Forecast, Model, Past
from overround.markets.catalogue import HALF_TIME
from overround.markets.scores import COUNTS, GOALS
from overround.models.dixon_coles import DECAY, by_country
from overround.models.goal_terms import Matches
from overround.timeline.timeline import Timeline

Form = Literal["negative-binomial", "independent", "bivariate"]
Covariates = tuple[Floats, Floats]  # the past's and the fixtures', by match, side and term

_GOAL_PRIOR = 10.0
_TEAM_PRIOR, _TEAM_PRIOR_BESIDE_COVARIATES = 60.0, 300.0
_FEWEST = 10  # matches with the statistic, below which it makes no forecast
_RIDGE = 10.0


class Fitting(NamedTuple):
    form: Form = "negative-binomial"
    decay: float = DECAY
    prior: float | None = None


def other_counts(
    past: Past, fixtures: Fixtures, covariates: Covariates | None, fitting: Fitting | None = None
) -> dict[str, Floats]:
    """Grids for each statistic that is bet on, but for those that follow from the goals."""
    return {
        name: count_grids(name, counts, past, fixtures, covariates, fitting or Fitting())
        for name, counts in past.bet_on.items()
        if name != HALF_TIME
    }


def covariates_of(lead: Floats, total: Floats) -> Floats:
    """The regression's terms, from the home side's expected lead and the expected total."""
    lead, total = np.nan_to_num(lead), np.nan_to_num(np.log(total.clip(0.5) / 2.5))
    sides = [(each, lead**2, total, each * total, each**3 / 4) for each in (lead, -lead)]
    return np.ascontiguousarray(np.moveaxis(np.array(sides), 2, 0))


def price_covariates(rows: Fixtures) -> Floats:
    """The regression's terms, where the rows' features are those of `main_prices`."""
    home, away = rows.features[:, :2].T
    return covariates_of(home - away, home + away)


def count_grids(
    name: str,
    counts: Floats,
    past: Past,
    fixtures: Fixtures,
    covariates: Covariates | None,
    fitting: Fitting,
) -> Floats:
    from overround.models import count_forms as forms

    known = ~np.isnan(counts[:, 0])
    if known.sum() < _FEWEST or not counts[known].any():
        return np.full((len(fixtures), GOALS, GOALS), np.nan)
    mean = counts[known].mean(axis=0).max()
    if mean > COUNTS / 3:
        raise InputError(f"a side has about {mean:.0f} {name}, and the limit is {COUNTS // 3}.")
    size = GOALS if name == "goals" else min(int(16 + 4 * mean), COUNTS)
    weight = np.exp(fitting.decay * past.days) * known
    counts = np.nan_to_num(counts)
    usual, rates = _usual(counts, weight, past, fixtures, covariates)
    prior = fitting.prior
    if prior is None:
        alone = _GOAL_PRIOR if name == "goals" else _TEAM_PRIOR
        prior = _TEAM_PRIOR_BESIDE_COVARIATES if covariates else alone
    fit = forms.fit_bivariate if fitting.form == "bivariate" else forms.fit_negative_binomial
    term, fitted = np.zeros(len(fixtures)), np.zeros(len(past), bool)
    for old, new, ids in by_country(past, fixtures, known):
        sides = counts[old, 0], counts[old, 1]
        found = fit(Matches(*ids, *sides, *sides, weight[old]), prior, usual[old])
        if not found.converged:
            raise InputError(f"the fit of {name} did not converge. A larger `prior` helps.")
        factors = np.column_stack([found.home_rate, found.away_rate])
        usual[old] *= factors[: len(old)]
        rates[new] *= factors[len(old) :]
        term[new], fitted[old] = found.rho, True
    if fitting.form == "negative-binomial":
        grids = forms.split_grids(rates, *_shape(counts, usual, weight * fitted), size)
    else:
        terms = (0 * term, term) if fitting.form == "bivariate" else (term, 0 * term)
        grids = forms.independent_grids(rates, *terms, size)
    return np.asarray(grids / grids.sum(axis=(1, 2), keepdims=True))


def _usual(
    counts: Floats, weight: Floats, past: Past, fixtures: Fixtures, covariates: Covariates | None
) -> tuple[Floats, Floats]:
    """Each side's mean in the past and in the fixtures, by a Poisson regression."""

    def design(rows: Fixtures, terms: Floats | None) -> Floats:
        plain = np.ones((len(rows), 2, 2))
        plain[:, :, 1] = np.outer(~rows.neutral, (0.5, -0.5))
        return plain if terms is None else np.concatenate([plain, terms], axis=2)

    old, new = map(design, (past, fixtures), covariates or (None, None))
    terms, seen, weight = old.reshape(-1, old.shape[2]), counts.ravel(), weight.repeat(2)
    ridge, beta = np.full(terms.shape[1], _RIDGE), np.zeros(terms.shape[1])
    ridge[0], beta[0] = 0.0, np.log(weight @ seen / weight.sum() + 1e-9)
    for _ in range(25 if covariates else 1):  # with only the venue, the solver does the rest
        mean = np.exp(terms @ beta)
        slope = (weight * (seen - mean)) @ terms - ridge * beta
        move = np.linalg.solve((terms.T * (weight * mean)) @ terms + np.diag(ridge + 1e-9), slope)
        beta += move / max(1.0, 2 * abs(move).max())
        if abs(move).max() < 1e-3:
            break
    return np.exp(terms @ beta).reshape(-1, 2), np.exp(np.einsum("mst,t->ms", new, beta))


def _shape(counts: Floats, means: Floats, weight: Floats) -> tuple[float, float]:
    """How much more than Poisson counts the totals vary, and how much more their splits do."""
    total, mean = counts.sum(axis=1), means.sum(axis=1)
    share = means[:, 0] / mean
    even = total * share * (1 - share)
    spread = weight @ ((total - mean) ** 2 - mean) / (weight @ mean**2 + 100)
    sway = (
        weight @ ((counts[:, 0] - total * share) ** 2 - even) / (weight @ (even * (total - 1)) + 25)
    )
    sway = float(np.clip(sway, 0.0, 0.5))
    return float(max(spread, 0.0)), sway / (1 - sway)


class BivariatePoisson(Model):
    """Poisson counts with a part that both sides share, on goals and on any statistic bet on.

    It also takes `window` and `retrain`, as any `Model` does.

    Parameters
    ----------
    decay
        The rate at which a match's weight falls each day.
    prior
        How strongly a team is pulled towards its league. The default is 10 for goals, 60 for other
        statistics, and 300 with `prices`. 0 gives the plain fit.
    prices
        Whether it also learns from the lead and the total that the match's main prices imply. A
        match without them then gets no forecast.

    Examples
    --------
    >>> from overround import models
    >>> model = models.BivariatePoisson(decay=0.002)
    """

    needs_goals: ClassVar[bool] = True
    form: ClassVar[Form] = "bivariate"
    is_random: ClassVar[bool] = False

    decay: float = Field(default=DECAY, ge=0, le=1)
    prior: NonNegativeFloat | None = None
    prices: bool = False
    features: tuple[()] = ()
    target: Literal["1x2"] = "1x2"

    @property
    def follows_prices(self) -> bool:
        return self.prices

    @property
    def fitting(self) -> Fitting:
        return Fitting(self.form, self.decay, self.prior)

    def build_inputs(self, timeline: Timeline, note: Note) -> Columns:
        return main_prices(timeline) if self.prices else super().build_inputs(timeline, note)

    def forecast(self, past: Past, fixtures: Fixtures, seed: int) -> Forecast:
        covariates = (price_covariates(past), price_covariates(fixtures)) if self.prices else None
        goals = np.column_stack([past.home_goals, past.away_goals])
        grids = count_grids("goals", goals, past, fixtures, covariates, self.fitting)
        counts = other_counts(past, fixtures, covariates, self.fitting)
        if self.prices:
            for each in (grids, *counts.values()):
                each[np.isnan(fixtures.features[:, 0])] = np.nan
        return Forecast(grids=grids, counts=counts)


class NegativeBinomial(BivariatePoisson):
    """Counts that vary more than Poisson ones, on goals and on any statistic that is bet on.

    It also takes the settings of `BivariatePoisson`.

    Parameters
    ----------
    independent
        Whether the sides' counts are independent. By default the total is negative binomial and its
        split is beta-binomial, each as wide as the window shows, so the counts can move against
        each other, as corners do.

    Examples
    --------
    >>> from overround import models
    >>> model = models.NegativeBinomial(prices=True)
    """

    independent: bool = False

    @property
    def fitting(self) -> Fitting:
        form: Form = "independent" if self.independent else "negative-binomial"
        return Fitting(form, self.decay, self.prior)


KINDS = {"negative-binomial": NegativeBinomial, "bivariate-poisson": BivariatePoisson}
