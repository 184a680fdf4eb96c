"""`performance-ratings` and `market-ratings` in sports of two outcomes.

The ratings give log odds by the dated constants, and each refit corrects them as far as its window
warrants. The window also teaches how leads and totals fall around what the ratings expect.
"""

import numpy as np

from overround.arrays import Floats
from overround.environment import Note
from overround.features import strength
from overround.features.contract import Columns, named
from overround.features.fitted import constants_of
from overround.forecast.contract import Fixtures, Forecast, Past
from overround.markets.points import BellCurve
from overround.models.lacking import say_where
from overround.models.regressions import fit_two_way, two_way_chances
from overround.timeline.timeline import Timeline

_SPREAD, _SURENESS_SPREAD = 0.2, 0.05  # of the true weights around the usual ones
_FEWEST = 50  # results from which to learn how scores are spread


def from_scores(timeline: Timeline) -> Columns:
    """The inputs of `performance-ratings`."""
    constants, blank = constants_of(timeline), np.full(len(timeline), np.nan)
    has_totals = timeline.sport.has_market("totals")
    return named(
        "",
        lead=strength.performance_lead(timeline, constants),
        priced_lead=blank,
        total=strength.scored_total(timeline, constants) if has_totals else blank,
    )


def from_prices(timeline: Timeline, note: Note) -> Columns:
    """The inputs of `market-ratings`."""
    lead, _, total = from_scores(timeline).values.T
    constants, prices = constants_of(timeline), strength.shown(timeline).lead
    say_where(timeline, np.isnan(prices), note, "prices", "ratings use performances")
    priced = strength.priced_lead(timeline, constants, lead)
    priced[~strength.lately_known(timeline, prices)] = np.nan
    if timeline.sport.has_market("totals"):
        by_lines = strength.priced_total(timeline, constants)
        total = np.where(np.isnan(by_lines), total, by_lines)
    return named("", lead=lead, priced_lead=priced, total=total)


def forecast(past: Past, fixtures: Fixtures) -> Forecast:
    seen, new = _chances(past, fixtures)
    return Forecast(
        new,
        leads=_leads(past, seen, new) if {"handicap", "1x2"} & {*fixtures.markets} else None,
        totals=_totals(past, fixtures) if "totals" in fixtures.markets else None,
    )


def _chances(past: Past, fixtures: Fixtures) -> tuple[Floats, Floats]:
    """The chances in past matches and in new ones: from prices, or else from scores alone."""
    lead, priced, _ = np.concatenate([past.features, fixtures.features]).T
    count, chances = len(past), np.empty((len(lead), 2))
    results = (1 + np.sign(past.home_goals - past.away_goals)[:, None] * [1, -1]) / 2
    for terms in (lead[None], np.stack([priced, lead - priced])):
        rows = np.flatnonzero(~np.isnan(terms[0]))
        known, usual = rows[rows < count], np.eye(len(terms))[0]
        weights = fit_two_way(terms[:, known], past.target[known], usual, _SPREAD)
        # Closing prices may be too sure or too timid, by how their margin was taken off.
        odds = (weights[:, None] * terms).sum(axis=0)[None]
        sureness = fit_two_way(odds[:, known], results[known], np.ones(1), _SURENESS_SPREAD)
        chances[rows] = two_way_chances(odds[:, rows], sureness)
    return chances[:count], chances[count:]


def _leads(past: Past, seen: Floats, new: Floats) -> Floats:
    """Each side's wins add up to its chance on the moneyline, so that the markets agree."""
    from scipy.special import ndtri

    highest, leads = past.sport.highest, past.home_goals - past.away_goals
    before, now = ((ndtri(each[:, 0]) - ndtri(each[:, 1])) / 2 for each in (seen, new))
    if len(past) < _FEWEST:
        return np.full((len(new), 2 * highest + 1), np.nan)
    # On a bell curve, the mean is the probit of a win × the spread. One match's worth of that
    # holds the slope while the ratings still tell no sides apart.
    slope = (before @ leads + leads.std()) / (before @ before + 1)
    rows = BellCurve.of(leads, slope * before, highest, signed=True).chances(slope * now)
    decided = 1 - rows[:, highest]
    for side, wins in enumerate((rows[:, highest + 1 :], rows[:, :highest])):
        wins *= (decided * new[:, side] / wins.sum(axis=1))[:, None]
    return rows


def _totals(past: Past, fixtures: Fixtures) -> Floats:
    highest, before = past.sport.highest, past.features[:, -1]
    known = ~np.isnan(before)
    if known.sum() < _FEWEST:
        return np.full((len(fixtures), 2 * highest + 1), np.nan)
    totals = (past.home_goals + past.away_goals)[known]
    curve = BellCurve.of(totals, before[known], highest, signed=False)
    return curve.chances(fixtures.features[:, -1])
