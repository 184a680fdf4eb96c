"""All that comes before the first bet, and that every strategy shares."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from overround.arrays import Ints, Records
from overround.data.gaps import note_gaps, where
from overround.data.tables import Dataset
from overround.environment import Environment, Note
from overround.forecast.folds import period_rows
from overround.forecast.walk import Forecasts, forecast_all
from overround.plugins.faults import errors_at
from overround.replay.offers import OfferTable, list_offers, modelled_offers
from overround.replay.replay import Replay, replay, replay_recorded
from overround.replay.strategy import Strategy
from overround.runs.plan import Plan
from overround.timeline.timeline import Timeline


@dataclass(frozen=True)
class PreparedRun:
    timeline: Timeline
    rows: Ints  # the matches of the test period
    offer_table: OfferTable  # empty where no strategy bets at the data's prices
    forecasts: Mapping[str, Forecasts]

    def offers(self, strategy: Strategy) -> Iterator[Records]:
        """The offers as a strategy sees them, for each repeat of its model."""
        if strategy.model is None:
            return iter([self.offer_table.offers])
        model = self.forecasts[strategy.model]
        return (
            modelled_offers(self.offer_table, model, each)
            for each in range(len(model.probabilities))
        )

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
                    found[name] = [replay_recorded(self.timeline, self.rows, strategy, note)]
                else:
                    found[name] = [
                        replay(self.offer_table, offers, strategy, note, bankroll=bankroll)
                        for offers in self.offers(strategy)
                    ]
        return found


def prepare_run(plan: Plan, data: Dataset, environment: Environment) -> PreparedRun:
    timeline = Timeline(data, plan.scenario.betting, threads=environment.threads)
    rows = period_rows(timeline, plan.scenario.walk_forward)
    note_gaps(data, rows, plan.scenario.betting.markets, environment.note)
    offer_table = list_offers(timeline, rows if plan.needs_prices else rows[:0])
    if plan.needs_prices and len(offer_table.priced) < len(rows):
        unpriced = np.setdiff1d(rows, offer_table.priced, assume_unique=True)
        counted = f"{len(unpriced):,} of {len(rows):,} matches"
        environment.note(f"No price to bet at for {counted}: {where(data, unpriced)}.")
    forecasts = forecast_all(timeline, plan.models, rows, plan.scenario, environment)
    return PreparedRun(timeline, rows, offer_table, forecasts)
