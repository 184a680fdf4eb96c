"""The flagship models: ratings from performances, from past prices, and against early prices.

Each model is a list of formulas, and a match gets the first for which it has the features. Their
weights start at the dated set in force at the match's decision, and each refit corrects them as far
as its window warrants, so a few hundred matches are enough. That is football: other sports
are in `two_way_ratings`.
"""

from collections.abc import Mapping
from typing import ClassVar, Literal

import numpy as np

from overround.arrays import Flags, Floats
from overround.environment import Note
from overround.features.contract import Columns, build_features, named, side_by_side
from overround.features.fitted import constants_of, shipped_sets
from overround.features.supremacy import supremacy_of
from overround.forecast.contract import Fixtures, Forecast, Model, Past
from overround.markets.catalogue import HALF_TIME
from overround.markets.scores import GOALS
from overround.models import two_way_ratings
from overround.models.counts import covariates_of, other_counts
from overround.models.formulas import EARLY_PRICES, PAST_PRICES, PERFORMANCE, Formula
from overround.models.grids import grids_matching
from overround.models.lacking import say_where
from overround.models.regressions import chances_of, fit_results, fit_totals, totals_of
from overround.timeline.timeline import Timeline


class PerformanceRatings(Model):
    """Ratings from goals, shots, corners and xG, or another sport's scores. It reads no price.

    Examples
    --------
    >>> from overround import models
    >>> model = models.PerformanceRatings(retrain="4w")
    """

    learns_from_ties: ClassVar[bool] = True
    formulas: ClassVar[tuple[Formula, ...]] = (PERFORMANCE,)
    is_random: ClassVar[bool] = False

    features: tuple[()] = ()
    target: Literal["1x2"] = "1x2"

    @property
    def follows_prices(self) -> bool:
        return any(formula.feature.follows_prices for formula in self.formulas)

    def build_inputs(self, timeline: Timeline, note: Note) -> Columns:
        if not timeline.sport.on_goals:
            return two_way_ratings.from_scores(timeline)
        shots = timeline.column("home_shots") + timeline.column("away_shots")
        say_where(timeline, np.isnan(shots), note, "shots", "ratings use the statistics there are")
        features = build_features(timeline, [formula.feature for formula in self.formulas])
        in_force = named("", constants=constants_of(timeline).in_force.astype(float))
        return side_by_side([features, in_force], len(timeline))

    def forecast(self, past: Past, fixtures: Fixtures, seed: int) -> Forecast:
        if not past.sport.on_goals:
            return two_way_ratings.forecast(past, fixtures)
        count = len(fixtures)
        chances, total = np.empty((count, 3)), np.empty(count)
        grids, left = np.empty((count, GOALS, GOALS)), np.ones(count, bool)
        in_force = fixtures.features[:, fixtures.feature_names.index("constants")]
        for number in np.unique(in_force):
            usual, dated = shipped_sets().numbered(int(number)), in_force == number
            for formula in self.formulas:
                rows = left & dated & formula.applies(_columns(fixtures))
                if rows.any():
                    new = Columns(fixtures.feature_names, fixtures.features[rows])
                    chances[rows], total[rows] = _corrected(formula, usual, past, new)
                    left &= ~rows
            shape = usual["grid.easing"], usual["grid.rho"]
            grids[dated] = grids_matching(chances[dated], total[dated], *shape)
        if not past.bet_on.keys() - {HALF_TIME}:
            return Forecast(chances, grids)
        usual = shipped_sets().numbered(int(in_force.min()))  # the set in force at the refit
        covariates = self._covariates(past, usual), self._covariates(fixtures, usual)
        return Forecast(chances, grids, counts=other_counts(past, fixtures, covariates))

    def _covariates(self, rows: Fixtures, usual: Mapping[str, float]) -> Floats:
        """Each match's lead and total, by its ratings and the `usual` weights."""
        lead, total = np.full((2, len(rows)), np.nan)
        for formula in reversed(self.formulas):
            own = np.flatnonzero(formula.applies(_columns(rows)))
            terms, (results, totals) = formula.terms(_columns(rows), own), formula.weights(usual)
            lead[own] = supremacy_of(chances_of(terms, results))
            total[own] = totals_of(terms, totals)
        return covariates_of(lead, total)


class MarketRatings(PerformanceRatings):
    """Ratings from earlier matches' prices and performances. It never sees a match's own prices.

    Examples
    --------
    >>> from overround import models
    >>> model = models.MarketRatings(retrain="4w")
    """

    formulas: ClassVar[tuple[Formula, ...]] = (PAST_PRICES, PERFORMANCE)

    target: Literal["closing"] = "closing"  # type: ignore[assignment]

    def build_inputs(self, timeline: Timeline, note: Note) -> Columns:
        if not timeline.sport.on_goals:
            return two_way_ratings.from_prices(timeline, note)
        unpriced, unclosed = _lacks(timeline, "early"), _lacks(timeline, "closing")
        bare = say_where(timeline, unpriced & unclosed, note, "prices", "ratings use performances")
        instead = "ratings use early ones, and learn from results"
        say_where(timeline, unclosed & ~bare, note, "closing prices", instead)
        return super().build_inputs(timeline, note)


class ClosingLine(MarketRatings):
    """Where a match's early prices will close, judging by them and by the market ratings.

    Examples
    --------
    >>> from overround import models
    >>> model = models.ClosingLine(retrain="4w")
    """

    needs_goals: ClassVar[bool] = True
    formulas: ClassVar[tuple[Formula, ...]] = (EARLY_PRICES, PAST_PRICES, PERFORMANCE)

    def build_inputs(self, timeline: Timeline, note: Note) -> Columns:
        instead = "closing-line forecasts as market-ratings does"
        say_where(timeline, _lacks(timeline, "early"), note, "early prices", instead)
        return super().build_inputs(timeline, note)


def _lacks(timeline: Timeline, timing: Literal["early", "closing"]) -> Flags:
    return np.isnan(timeline.by_match(timeline.prices.fair("1x2", timing))[:, 0])


def _columns(rows: Fixtures) -> Columns:
    return Columns(rows.feature_names, rows.features)


def _corrected(
    formula: Formula, usual: Mapping[str, float], past: Past, new: Columns
) -> tuple[Floats, Floats]:
    """The new matches' chances and totals, by the `usual` weights as the past corrects them."""
    known = np.flatnonzero(formula.applies(_columns(past)))
    seen, terms = formula.terms(_columns(past), known), formula.terms(new)
    share = usual.get(f"{formula.name}.results_share", 1.0)
    target = past.target + share * (np.eye(3).take(past.outcome, axis=0) - past.target)
    goals = (past.home_goals + past.away_goals).take(known)
    results, totals = formula.weights(usual)
    results = fit_results(seen, target.take(known, axis=0), results, usual["refit.spread"])
    totals = fit_totals(seen, goals, totals, usual["refit.total_spread"])
    return chances_of(terms, results), totals_of(terms, totals)


KINDS = {
    "market-ratings": MarketRatings,
    "closing-line": ClosingLine,
    "performance-ratings": PerformanceRatings,
}
