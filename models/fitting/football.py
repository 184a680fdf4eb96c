"""Fits football's constants: each rating on its errors one match ahead, then the formulas."""

import datetime as dt
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from overround.arrays import Floats
from overround.constants.search import Errors, Fit, unexplained
from overround.constants.sets import Constants
from overround.data.tables import Dataset
from overround.features import early_prices, past_prices, performance
from overround.features.fitted import use_constants
from overround.features.kalman import Signal, rate
from overround.features.stakes import stakes
from overround.models.fitting.weights import fit_formulas
from overround.scenario.betting import Betting
from overround.timeline.timeline import Timeline

_LEAGUES = "E0 E1 E2 E3 SC0 SC1 SC2 SC3 D1 D2 I1 I2 SP1 SP2 F1 F2 P1 G1"
_FIRST_WITH_EC, _FIRST_WITH_XG = 2005, 2016


def data_table(date: dt.date) -> dict[str, object]:
    """The `[data]` table behind the set of this date, without its seasons."""
    leagues = [*_LEAGUES.split(), *(["EC"] if date.year > _FIRST_WITH_EC else [])]
    joins = [{"source": "fivethirtyeight"}] if date.year > _FIRST_WITH_XG else []
    return {"source": "football-data", "leagues": leagues, "join": joins}


def fit_set(data: Dataset, now: int, fit: Fit) -> None:
    """Fit every constant on what was known by `now`."""
    # Most runs have no xG, so only its own constants are fitted with it.
    plain = replace(data, matches=data.matches.drop("home_xg", "away_xg", strict=False))
    ratings = _Ratings(Timeline(plain, Betting(), now, threads=1), fit)
    ratings.fit_performances()
    ratings.fit_stakes()
    ratings.fit_prices()
    ratings.fit_runs()
    ratings.fit_moves()
    fit_formulas(ratings.timeline, fit)
    if "xg" in data.statistics:
        _Ratings(Timeline(data, Betting(), now, threads=1), fit).fit_xg()


class _Ratings:
    """Each method needs the constants of those above it, and leaves the timeline using its own."""

    def __init__(self, timeline: Timeline, fit: Fit) -> None:
        self.timeline, self.fit = timeline, fit
        self._use()
        # A match with no result yet may have early prices from after the set's date.
        said = (np.where(timeline.played, each, np.nan) for each in past_prices.closed(timeline))
        self.closed = past_prices.Closed(*said)
        self.lead = timeline.home_goals - timeline.away_goals
        # A price and a score have about the same mean, and their average has half the noise.
        self.merit = np.where(
            np.isnan(self.closed.lead), self.lead, (self.lead + self.closed.lead) / 2
        )

    def fit_performances(self) -> None:
        timeline = self.timeline
        self._fit_scales(*performance.STATISTICS[:-1])
        counted = ("weight.shots", "weight.corners", "evidence.")
        self._search(self._performance_errors, "performance.", *counted)
        self._on_own_errors(performance.goals_signal, "goals.")
        shown, rated, _ = performance.performances(timeline)
        missed = self.merit - rated.expected

        def stature(constants: Constants) -> Floats:
            slow = self._expected(performance.stature_signal(constants, shown))
            return unexplained(missed, slow - rated.expected, rated.expected)

        def venue(constants: Constants) -> Floats:
            signal = performance.venue_signal(timeline, constants, "venue", shown - rated.expected)
            return missed - self._expected(signal)

        self._search(stature, "stature.")
        self._search(venue, "venue.")

    def fit_stakes(self) -> None:
        """By how far prices depart from performances. Scores alone are too noisy to show it."""
        rated = performance.performances(self.timeline).rated.expected

        def errors(constants: Constants) -> Floats:
            home, away = stakes(self.timeline, constants)[:, :, 0].T
            return unexplained(self.closed.lead, rated, home - away)

        self._search(errors, "stakes.")

    def fit_prices(self) -> None:
        timeline = self.timeline
        nudges = ("nudge.result", "nudge.goals", "nudge.shots", "nudge.corners")
        self._search(self._price_errors, "prices.", *nudges)
        signal = past_prices.prices_signal(timeline, self._use())
        missed = signal.value - self._expected(signal)
        self._on_own_errors(
            lambda _, constants: performance.venue_signal(
                timeline, constants, "priced_venue", missed
            ),
            "priced_venue.",
        )
        self._on_own_errors(past_prices.width_signal, "width.")
        self._on_own_errors(past_prices.total_signal, "priced_total.")

    def fit_runs(self) -> None:
        """Surprises foretell the next price. Luck foretells how that price will be wrong."""
        timeline = self.timeline
        rated = past_prices.past_prices(timeline).lead
        motive = performance.motives(timeline)["stakes"]

        def surprise(constants: Constants) -> Floats:
            run = self._expected(past_prices.surprise_signal(timeline, constants))
            return unexplained(self.closed.lead, rated, motive, run)

        def luck(constants: Constants) -> Floats:
            run = self._expected(past_prices.luck_signal(timeline, constants))
            return unexplained(self.lead, self.closed.lead, run)

        self._search(surprise, "surprise.")
        self._search(luck, "luck.")

    def fit_moves(self) -> None:
        early, moved = early_prices.opened(self.timeline), self.closed.moved
        margins = early.margin[self.timeline.played & (early.margin > 0)]
        if len(margins):
            self.fit.keep({"early.margin": float(np.median(margins))})

        def errors(constants: Constants) -> Floats:
            moves = self._expected(early_prices.moves_signal(self.timeline, constants))
            gaps = (early_prices.tempered(each, constants) for each in (early.gap, early.crowd))
            return unexplained(moved - moves, *gaps)

        self._search(errors, "early.widest_gap", "moves.")

    def fit_xg(self) -> None:
        self._fit_scales("xg")
        self._search(self._performance_errors, "weight.xg")
        self._search(self._price_errors, "nudge.xg")

    def _fit_scales(self, *statistics: str) -> None:
        """Set a statistic's gap against the lead, each as far as the ratings foresaw it."""
        rated = performance.performances(self.timeline).rated.expected
        for name in statistics:
            gap = performance.root_gaps(self.timeline)[name]
            known = ~np.isnan(gap + self.lead)
            foreseen, lead = gap[known] @ rated[known], self.lead[known] @ rated[known]
            if foreseen > 0 and lead > 0:
                self.fit.keep({f"scale.{name}": float(foreseen / lead)})

    def _performance_errors(self, constants: Constants) -> Floats:
        return self.merit - self._expected(performance.performance_signal(self.timeline, constants))

    def _price_errors(self, constants: Constants) -> Floats:
        motive = constants["prices.stakes"] * performance.motives(self.timeline)["stakes"]
        signal = past_prices.prices_signal(self.timeline, constants)
        return self.closed.lead - motive - self._expected(signal)

    def _on_own_errors(
        self, signal_of: Callable[[Timeline, Constants], Signal], group: str
    ) -> None:
        def errors(constants: Constants) -> Floats:
            signal = signal_of(self.timeline, constants)
            return np.where(self.timeline.played, signal.value - self._expected(signal), np.nan)

        self._search(errors, group)

    def _expected(self, signal: Signal) -> Floats:
        return rate(self.timeline, signal._replace(detailed=False))[0].expected

    def _search(self, errors: Errors, *groups: str) -> None:
        self.fit.search(errors, len(self.timeline), *groups)
        self._use()

    def _use(self) -> Constants:
        constants = self.fit.constants(len(self.timeline))
        use_constants(self.timeline, constants)
        return constants
