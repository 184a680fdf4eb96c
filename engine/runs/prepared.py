"""All that comes before the first bet, and that every strategy shares."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from overround.arrays import Ints
from overround.data.gaps import note_gaps, refuse_undated_openings, where
from overround.data.tables import Dataset
from overround.environment import Environment, Note
from overround.forecast.folds import period_rows
from overround.forecast.kinds import in_order
from overround.forecast.walk import Forecasts, forecast_all
from overround.plugins.faults import errors_at
from overround.replay.modelled import modelled_offers
from overround.replay.offer_table import OfferTable
from overround.replay.offers import list_offers
from overround.replay.recorded import play_recorded
from overround.replay.replay import Replay, replay, write_out
from overround.replay.strategy import Strategy
from overround.runs.plan import Plan
from overround.timeline.timeline import Timeline
from overround.workers import Workers


class LaterDecisions(NamedTuple):
    """Where matches are decided more than once: a row for all that is known at each decision."""

    timeline: Timeline
    row: Ints  # by decision
    forecasts: Mapping[str, Forecasts]


@dataclass(frozen=True)
class PreparedRun:
    timeline: Timeline
    rows: Ints  # the matches of the test period
    offer_table: OfferTable  # empty where no strategy bets at the data's prices
    forecasts: Mapping[str, Forecasts]  # at each match's first decision, where they are scored
    later: LaterDecisions | None = None

    def tables(self, strategy: Strategy) -> Iterator[OfferTable]:
        """The offers as a strategy sees them, for each repeat of its model."""
        table = self.offer_table
        if strategy.model is None:
            yield table
            return
        model = (self.later or self).forecasts[strategy.model]
        row = self.later.row if self.later else None
        for repeat in range(len(model.probabilities)):
            yield replace(table, offers=modelled_offers(table, model, repeat, row))

    def replay(
        self,
        strategies: Mapping[str, Strategy],
        note: Note | None = None,
        bankroll: float | None = None,
    ) -> dict[str, list[Replay]]:
        """Each strategy, once for each repeat of its model."""
        found = {}
        for name, strategy in strategies.items():
            with errors_at(f"strategies.{name}"):
                if strategy.is_recorded:
                    played = play_recorded(self.timeline, self.rows, strategy, note)
                    found[name] = [write_out(played, strategy.bankroll)]
                else:
                    tables = self.tables(strategy)
                    found[name] = [replay(each, strategy, note, bankroll) for each in tables]
        return found


def prepare_run(
    plan: Plan, data: Dataset, environment: Environment, later_workers: Workers | None = None
) -> PreparedRun:
    """`later_workers` take the refits for later decisions, if not the environment's own."""
    refuse_undated_openings(data, plan.scenario.betting.decisions)
    timeline = Timeline(data, plan.scenario.betting, threads=environment.threads)
    rows = period_rows(timeline, plan.scenario.walk_forward)
    note_gaps(data, rows, plan.scenario.betting.markets, environment.note)
    offer_table = list_offers(timeline, rows if plan.needs_prices else rows[:0])
    if plan.needs_prices:
        _note_unpriced(timeline, rows, offer_table, environment.note)
    forecasts = forecast_all(timeline, plan.models, rows, plan.scenario, environment)
    prepared = PreparedRun(timeline, rows, offer_table, forecasts)
    if not (timeline.has_later_decisions and plan.needs_prices):
        return prepared
    quiet = replace(environment, notes=[], workers=later_workers or environment.workers)
    return replace(prepared, later=_forecast_later(plan, prepared, quiet))


def _forecast_later(plan: Plan, prepared: PreparedRun, environment: Environment) -> LaterDecisions:
    """The same models, trained on the same matches, forecast at each later decision."""
    follows_prices = any(each.follows_prices for each in in_order(plan.models).values())
    later, row = prepared.timeline.with_later_decisions(prepared.rows, follows_prices)
    count = len(prepared.timeline)
    if len(later) == count or not plan.models:
        return LaterDecisions(later, row, prepared.forecasts)
    found = forecast_all(
        later, plan.models, np.arange(count, len(later)), plan.scenario, environment
    )
    for name, first in prepared.forecasts.items():
        found[name].probabilities[:, :count] = first.probabilities
        if (grids := found[name].grids) is not None:
            grids[:, :count] = first.grids
    return LaterDecisions(later, row, found)


def _note_unpriced(timeline: Timeline, rows: Ints, table: OfferTable, note: Note) -> None:
    if len(table.priced) < len(rows):
        unpriced = np.setdiff1d(rows, table.priced, assume_unique=True)
        counted = f"{len(unpriced):,} of {len(rows):,} matches"
        note(f"No price to bet at for {counted}: {where(timeline.data, unpriced)}.")
    for bookmaker, market in product(table.bookmakers, table.betting.markets):
        matches = timeline.decisions.match[timeline.decided.outliers(bookmaker, market)]
        if len(matches := matches[np.isin(matches, rows)]):
            note(
                f"Left out {len(matches):,} of {bookmaker}'s {market} books, which did not fit the "
                f"others' at the time. The first is on {timeline.describe(int(matches[0]))}."
            )
