"""The flagship models: ratings from performances, from past prices, and against early prices.

Each model is a list of formulas, and a match gets the first for which it has the features. A
formula gives the log odds of home against away, those of the draw, and the mean total of goals.
Its weights start where seasons up to 2018/19 put them, and each refit corrects them as far as its
window warrants, so a few hundred matches are enough.
"""

import datetime as dt
from collections.abc import Mapping
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from overround.arrays import Flags, Floats
from overround.environment import Note
from overround.errors import listing
from overround.features.contract import Columns, Feature, build_features
from overround.features.dynamics import FITTED_UNTIL
from overround.features.early_prices import EarlyPrices
from overround.features.past_prices import PastPrices
from overround.features.performance import Performance
from overround.forecast.contract import Fixtures, Forecast, Model, Past
from overround.models.grids import grids_matching
from overround.models.softmax import fit_softmax, predict_logits, softmax
from overround.timeline.timeline import Timeline

# How far a league's weights may be from the usual ones, as standard deviations.
_CONSTANT_SPREAD, _WEIGHT_SPREAD, _TOTAL_SPREAD = 0.02, 0.05, 0.05
_RESULT_VARIANCE, _TOTAL_VARIANCE = 0.6, 2.7


class Formula(NamedTuple):
    feature: Feature
    needs: str  # the column without which it does not apply
    results: float  # their share in the target; closing probabilities are the rest
    lead: Mapping[str, float]
    draw: Mapping[str, float]
    total: Mapping[str, float]


# fmt: off
_PERFORMANCE = Formula(
    Performance(), "lead", 1.0,
    lead={
        "": -0.018, "lead": 1.5, "lead_cubed": 0.04, "form": 0.2, "home_advantage": -0.11,
        "stature": 0.17, "venue": 0.62, "stakes": 1.06,
    },
    draw={
        "": -0.175, "lead_squared": -0.09, "draws": 1.37, "total": -0.33,
        "both_stakes": -0.42, "shared_stakes": 0.73, "urgency": -0.06,
    },
    total={"": 2.508, "lead_squared": 0.19, "total": 0.96, "urgency": 0.21},
)
_PAST_PRICES = Formula(
    PastPrices(), "priced_lead", 0.4,
    lead={
        "": 0.004, "priced_lead": 1.57, "priced_lead_cubed": 0.03, "priced_form": 0.75,
        "priced_stature": 0.02, "priced_reset": 0.74, "priced_surprise": 0.5,
        "priced_luck": -0.22, "priced_lead_by_width": 1.57, "stakes": 0.85,
    },
    draw={
        "": -0.195, "priced_lead_squared": -0.11, "priced_width": 2.69, "draws": 0.61,
        "total": -0.03, "both_stakes": -0.28, "shared_stakes": 0.51, "urgency": -0.04,
    },
    total={
        "": 2.559, "priced_lead_squared": 0.14, "priced_width": -3.72, "total": 0.52,
        "priced_total": 0.58, "urgency": 0.15,
    },
)
_EARLY_PRICES = Formula(
    EarlyPrices(), "early_lead", 0.15,
    lead={
        "": 0.0, "early_lead": 1.0, "early_gap": 0.65, "early_gap_when_fresh": -0.63,
        "early_gap_when_late": -0.46, "early_gap_in_top_tier": -0.15, "early_gap_by_size": 0.25,
        "early_gap_by_wait": 0.27, "early_gap_by_margin": 0.55, "early_crowd_lead": 0.08,
        "early_moves": 1.0, "priced_form": 0.09, "priced_surprise": 0.51, "priced_luck": -0.18,
        "stakes": 0.07,
    },
    draw={
        "": 0.03, "early_draw": 1.13, "early_width_gap": 0.66, "early_crowd_draw": 0.33,
        "early_draw_moves": 0.68,
    },
    total={"": 2.638, "early_draw": 0.13, "total": 0.98, "priced_total": 1.18, "early_total": 0.93},
)
# fmt: on


class PerformanceRatings(Model):
    """Ratings from goals, shots, corners and xG. It reads no price at all."""

    formulas: ClassVar[tuple[Formula, ...]] = (_PERFORMANCE,)

    features: tuple[()] = ()
    target: Literal["1x2"] = "1x2"

    @property
    def is_random(self) -> bool:
        return False

    @property
    def fitted_until(self) -> dt.date:
        return FITTED_UNTIL

    def build_inputs(self, timeline: Timeline, note: Note) -> Columns:
        shots = timeline.column("home_shots") + timeline.column("away_shots")
        _say_where(timeline, np.isnan(shots), note, "shots", "ratings use the statistics there are")
        return build_features(timeline, [formula.feature for formula in self.formulas])

    def forecast(self, past: Past, fixtures: Fixtures, seed: int) -> Forecast:
        count = len(fixtures)
        chances, total, left = np.empty((count, 3)), np.empty(count), np.ones(count, bool)
        for formula in self.formulas:
            rows = left & _applies(formula, fixtures)
            if rows.any():
                known, new = _applies(formula, past), fixtures.take(np.flatnonzero(rows))
                seen = past if known.all() else past.take(np.flatnonzero(known))
                chances[rows] = _results(formula, seen, new)
                total[rows] = _totals(formula, seen, new)
                left &= ~rows
        return Forecast(chances, grids_matching(chances, np.clip(total, 0.5, 8.0)))


class MarketRatings(PerformanceRatings):
    """Ratings from earlier matches' prices and performances. It never sees a match's own prices."""

    formulas: ClassVar[tuple[Formula, ...]] = (_PAST_PRICES, _PERFORMANCE)

    target: Literal["closing"] = "closing"  # type: ignore[assignment]

    def build_inputs(self, timeline: Timeline, note: Note) -> Columns:
        unpriced, unclosed = _lacks(timeline, "early"), _lacks(timeline, "closing")
        bare = _say_where(timeline, unpriced & unclosed, note, "prices", "ratings use performances")
        instead = "ratings use early ones, and learn from results"
        _say_where(timeline, unclosed & ~bare, note, "closing prices", instead)
        return super().build_inputs(timeline, note)


class ClosingLine(MarketRatings):
    """Where a match's early prices will close, judging by those ratings."""

    formulas: ClassVar[tuple[Formula, ...]] = (_EARLY_PRICES, _PAST_PRICES, _PERFORMANCE)

    def build_inputs(self, timeline: Timeline, note: Note) -> Columns:
        instead = "closing-line forecasts as market-ratings does"
        _say_where(timeline, _lacks(timeline, "early"), note, "early prices", instead)
        return super().build_inputs(timeline, note)


def _lacks(timeline: Timeline, timing: Literal["early", "closing"]) -> Flags:
    return np.isnan(timeline.by_match(timeline.prices.fair("1x2", timing))[:, 0])


def _say_where(timeline: Timeline, lacking: Flags, note: Note, what: str, instead: str) -> Flags:
    """Name the leagues in which every match lacks something, and give their matches."""
    league = timeline.ids.league
    bare: Flags = (np.bincount(league, ~lacking) == 0)[league]
    if bare.any():
        names = timeline.matches["league"].filter(bare).unique().sort()
        note(f"No {what} in {listing(names)}: {instead}.")
    return bare


def _applies(formula: Formula, rows: Fixtures) -> Flags:
    return ~np.isnan(rows.features[:, rows.feature_names.index(formula.needs)])


def _terms(rows: Fixtures, *parts: Mapping[str, float]) -> tuple[Floats, Floats]:
    """The features that the parts name, and a column for each part's sum at its usual weights."""
    names = list(dict.fromkeys(name for part in parts for name in part if name))
    values = rows.features.take([rows.feature_names.index(name) for name in names], axis=1)
    values[np.isnan(values)] = 0.0
    usual = np.array([[part.get(name, 0.0) for name in ("", *names)] for part in parts])
    return values, predict_logits(usual, values)


def _results(formula: Formula, past: Past, fixtures: Fixtures) -> Floats:
    def design(rows: Fixtures) -> tuple[Floats, Floats]:
        values, sums = _terms(rows, formula.lead, formula.draw)
        values *= _WEIGHT_SPREAD / _CONSTANT_SPREAD
        lead, draw = sums.T
        return values, np.stack([lead / 2, draw, -lead / 2]).T

    results = np.eye(3).take(past.outcome, axis=0)
    target = formula.results * results + (1 - formula.results) * past.target
    values, usual = design(past)
    # Closing probabilities are far less noisy than results, so fewer of them move the weights.
    noise = (((target - softmax(usual)) ** 2).sum() / _RESULT_VARIANCE + 1) / (len(usual) + 1)
    weights = fit_softmax(values, target, noise / _CONSTANT_SPREAD**2, usual)
    values, usual = design(fixtures)
    return softmax(usual + predict_logits(weights, values))


def _totals(formula: Formula, past: Past, fixtures: Fixtures) -> Floats:
    values, usual = _terms(past, formula.total)
    design = np.column_stack([np.ones(len(values)), values])
    excess = past.home_goals + past.away_goals - usual[:, 0]
    ridge = _TOTAL_VARIANCE / _TOTAL_SPREAD**2 * np.eye(design.shape[1])
    weights = np.linalg.solve(design.T @ design + ridge, design.T @ excess)
    values, usual = _terms(fixtures, formula.total)
    return (usual + predict_logits(weights[None], values))[:, 0]


KINDS = {
    "market-ratings": MarketRatings,
    "closing-line": ClosingLine,
    "performance-ratings": PerformanceRatings,
}
