"""Fits the formulas' weights, how far a refit may move them, and the shape of the score grid."""

import numpy as np

from overround.arrays import Flags, Floats, Ints
from overround.constants.search import Fit
from overround.constants.sets import Constants
from overround.features.contract import Columns, build_features
from overround.forecast.targets import Question, outcomes, training_targets
from overround.markets.scores import GOALS
from overround.models import regressions
from overround.models.fitting.football_constants import FORMULAS
from overround.models.formulas import EARLY_PRICES, PERFORMANCE
from overround.models.grids import grids_matching
from overround.models.regressions import Terms, chances_of, fit_results, fit_totals, totals_of
from overround.scenario.spans import DAY
from overround.timeline.timeline import Timeline

_SETTLING = 365 * DAY  # the ratings' first year teaches no weights
_WIDE, _NARROWEST = 1.0, 0.001  # spreads of weights
_GRID_MATCHES, _LEAST_EXPECTED = 20_000, 5.0


def fit_formulas(timeline: Timeline, fit: Fit) -> None:
    columns = build_features(timeline, [formula.feature for formula in FORMULAS])
    kickoff, outcome = timeline.clock.kickoff, outcomes(timeline, Question("1x2"))
    settled = timeline.played & (kickoff > kickoff.min() + _SETTLING)
    goals = timeline.home_goals + timeline.away_goals
    defaults = {name: constant.default for name, constant in fit.listed.items()}
    for formula in FORMULAS:
        rows = np.flatnonzero(settled & formula.applies(columns))
        terms, (results, totals) = formula.terms(columns, rows), formula.weights(defaults)
        target = training_targets(timeline, "1x2", outcome)[rows]
        if formula is not PERFORMANCE:
            share = f"{formula.name}.results_share"
            closing = training_targets(timeline, "closing", outcome)[rows]
            best = _results_share(terms, target, closing, results)
            # `closing-line` forecasts the close too: at half, the sum of its two errors is least.
            fit.keep({share: best / 2 if formula is EARLY_PRICES else best})
            target = closing + fit.values[share] * (target - closing)
        results = fit_results(terms, target, results, _WIDE)
        totals = fit_totals(terms, goals[rows], totals, _WIDE)
        names = formula.weight_names("lead", "draw", "total")
        fit.keep(dict(zip(names, [*results, *totals], strict=True)))
        if formula is PERFORMANCE:
            _fit_spreads(timeline.ids.league[rows], terms, target, goals[rows], fit)
    _fit_grid(timeline, np.flatnonzero(settled)[-_GRID_MATCHES:], columns, fit)


def _results_share(terms: Terms, results: Floats, closing: Floats, usual: Floats) -> float:
    """How far to go from the weights that closing prices give, towards those that results give.

    Both are fitted on the earlier half of the matches and judged on the later, and the reverse.
    """
    priced = np.flatnonzero((closing != results).any(axis=1))
    if not len(priced):
        return np.nan
    halves, gained, moved = np.array_split(priced, 2), 0.0, 0.0
    for taught, judged in (halves, halves[::-1]):
        seen, unseen = _some(terms, taught), _some(terms, judged)
        by_closing, by_results = (
            chances_of(unseen, fit_results(seen, target[taught], usual, _WIDE))
            for target in (closing, results)
        )
        gained += ((by_results - by_closing) * (results[judged] - by_closing)).sum()
        moved += ((by_results - by_closing) ** 2).sum()
    return float(np.clip(gained / moved, 0, 1))


def _some(terms: Terms, matches: Ints | Flags) -> Terms:
    return Terms(*(part[:, matches] for part in terms))


def _fit_spreads(league: Ints, terms: Terms, target: Floats, goals: Floats, fit: Fit) -> None:
    """How far leagues' weights differ. It uses performances, since prices allow for a league."""
    results, totals = PERFORMANCE.weights(fit.values)
    chances, trust = chances_of(terms, results), np.ones(len(goals))
    lead, draw = regressions.misses(target, chances, trust)
    of_results, of_totals = [], []
    for own in (league == each for each in np.unique(league)):
        some = _some(terms, own)
        of_results.append(regressions.curvature(some, chances[own], trust[own]))
        of_totals.append(some.total @ some.total.T)
    slopes = np.vstack([terms.lead * lead, terms.draw * draw])
    fit.keep({"refit.spread": _spread(league, slopes, of_results)})
    slopes = terms.total * (goals - totals @ terms.total)
    fit.keep({"refit.total_spread": _spread(league, slopes, of_totals)})


def _spread(league: Ints, slopes: Floats, curvatures: list[Floats]) -> float:
    """The spread of leagues' true weights, from how far their gradients exceed those of noise."""
    pulls = np.array([np.bincount(league, each) for each in slopes])
    excess = (pulls**2).sum() - (slopes**2).sum()
    return float(np.sqrt(max(excess / np.square(curvatures).sum(), _NARROWEST**2)))


def _fit_grid(timeline: Timeline, rows: Ints, columns: Columns, fit: Fit) -> None:
    """By the least chi-squared between the counts of each score and those expected."""
    terms, (results, totals) = PERFORMANCE.terms(columns, rows), PERFORMANCE.weights(fit.values)
    chances, total = chances_of(terms, results), totals_of(terms, totals)
    scores = timeline.home_goals[rows], timeline.away_goals[rows]
    counts = np.histogram2d(*scores, bins=np.arange(GOALS + 1))[0]

    def errors(constants: Constants) -> Floats:
        easing, rho = (constants.by_set[name][0] for name in ("grid.easing", "grid.rho"))
        expected = grids_matching(chances, total, easing, rho).sum(axis=0)
        common = counts >= _LEAST_EXPECTED
        misses: Floats = (counts - expected)[common] / np.sqrt(expected[common])
        return misses

    fit.search(errors, len(rows), "grid.")
