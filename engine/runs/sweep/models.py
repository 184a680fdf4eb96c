"""Tries a model's variants by their forecasts, against the model as the scenario has it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from overround.analysis.scores import match_scores, model_figures
from overround.analysis.search import ChunkSummary, Totals
from overround.arrays import Floats
from overround.data.tables import MATCH_NAMES
from overround.errors import InputError
from overround.forecast.targets import market_probabilities, outcomes
from overround.forecast.walk import Forecasts
from overround.runs.prepared import PreparedRun
from overround.runs.sweep.grid import Group
from overround.runs.sweep.subjects import Subject
from overround.runs.sweep.trials import Followed, Trials

_SCORES = ("rps", "log_loss", "brier", "accuracy")


@dataclass(frozen=True)
class ModelTrials(Trials):
    subject = "model"
    measures = _SCORES
    figures = ("forecasts", *_SCORES, "market_rps", "seconds")

    _baselines: dict[str, pl.DataFrame] = field(default_factory=dict)
    _markets: set[str] = field(default_factory=set)  # that the variants so far have forecast
    _sizes: set[int] = field(default_factory=set)  # and their numbers of matches

    def run(self, group: Group) -> Iterator[ChunkSummary]:
        scores, forecasts = self._against_baseline(group.first)
        self._check_alike(forecasts.question.market, scores.height)

        def weekly(values: pl.Expr) -> Floats:
            weights = scores.with_columns(weights=values)["weights"].fill_null(0.0)
            return np.bincount(scores["week"], weights, len(self.periods.weeks)).astype(float)

        count, top, gained = (
            np.append(0.0, weekly(each).cumsum())[None]
            for each in (pl.lit(1.0), self._merit(self.choose), pl.col("gain"))
        )
        totals = Totals(count, top, count, gained, np.zeros(1), np.zeros(1))
        means = scores.select(*_SCORES, "market_rps").mean().to_numpy()[0]
        figures = np.array([[scores.height, *means, forecasts.seconds]], float)
        yield self.judge.summarise(totals, group.first) | {"figures": figures}

    def follow(self, best: int, leaders: Sequence[int | None]) -> Followed:
        winner, _ = self._against_baseline(best)
        parts = [winner.clear()]
        for variant in dict.fromkeys(each for each in leaders if each is not None):
            led = [period for period, leader in enumerate(leaders) if leader == variant]
            parts.append(self._against_baseline(variant)[0].filter(pl.col("period").is_in(led)))
        versus = pl.col(*(f"baseline_{score}" for score in _SCORES), "gain").mean()
        figures = pl.len().alias("forecasts"), pl.col(*_SCORES, "market_rps").mean(), versus
        name, plan, prepared = self.prepared_variant(best)
        return Followed(
            best=model_figures(prepared.scored[name], plan.scenario.seed)
            | winner.select(versus).row(0, named=True),
            walk_forward=pl.concat(parts).select(figures).row(0, named=True),
            periods=pl.concat(parts).group_by("period").agg(figures),
        )

    def _merit(self, column: str) -> pl.Expr:
        return pl.col(column) if self.choose == "accuracy" else -pl.col(column)

    def _against_baseline(self, variant: int) -> tuple[pl.DataFrame, Forecasts]:
        baseline = self._baseline(self.grid.variant(variant)[0])
        name, _, prepared = self.prepared_variant(variant)
        scores = self._scores(prepared, name)
        scores = scores.join(baseline, MATCH_NAMES, "left", maintain_order="left")
        gain = self._merit(self.choose) - self._merit(f"baseline_{self.choose}")
        # Rounding errors between two fits of one model are no gain, however steady.
        return scores.with_columns(gain=gain.round(9)), prepared.forecasts[name]

    def _baseline(self, subject: Subject) -> pl.DataFrame:
        if subject.name not in self._baselines:
            prepared = self.shared_runs.prepared(self.grid.plan(subject, {}))
            scores = self._scores(prepared, subject.name)
            own = scores.select(*MATCH_NAMES, pl.col(_SCORES).name.prefix("baseline_"))
            self._baselines[subject.name] = own.unique(MATCH_NAMES, keep="first")
        return self._baselines[subject.name]

    def _scores(self, prepared: PreparedRun, name: str) -> pl.DataFrame:
        """A row for each forecast on which a selection won, as a mean over its repeats."""
        timeline, forecasts = prepared.timeline, prepared.scored[name].forecasts
        question, outcome = forecasts.question, outcomes(timeline, forecasts.question)
        rows = np.flatnonzero(forecasts.made & (outcome >= 0))
        outcome = outcome[rows]
        scores = match_scores(forecasts.probabilities[:, rows], outcome)
        rival = match_scores(market_probabilities(timeline, question, rows), outcome)
        return timeline.matches[MATCH_NAMES][rows].with_columns(
            **{score: scores[score].mean(axis=0) for score in _SCORES},
            market_rps=pl.Series(rival["rps"], nan_to_null=True),
            week=self.periods.column(timeline.clock.result_at[rows]),
            period=self.periods.period(timeline.clock.decided_at[rows]),
        )

    def _check_alike(self, market: str, matches: int) -> None:
        self._markets.add(market)
        self._sizes.add(matches)
        if len(markets := sorted(self._markets)) > 1:
            raise InputError(
                f"sweep: forecasts of {' and '.join(markets)} cannot be ranked by one score. "
                "Sweep one market at a time."
            )
        if len(self._sizes) > 1:
            self.shared_runs.environment.note(
                "The variants forecast different matches, and some may be easier than others. "
                "The p-values use only the matches shared with the scenario's own settings."
            )
