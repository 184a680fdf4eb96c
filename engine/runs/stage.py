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
from overround.plugins.lookup import blamed
from overround.replay.card import Card, make_card, modelled_offers
from overround.replay.replay import Replay, replay, replay_recorded
from overround.replay.strategy import Strategy
from overround.runs.plan import Plan
from overround.timeline.world import World


@dataclass(frozen=True)
class Stage:
    world: World
    rows: Ints  # the matches of the test period
    card: Card  # empty where no strategy bets at the data's prices
    forecasts: Mapping[str, Forecasts]

    def offers(self, strategy: Strategy) -> Iterator[Records]:
        """The card as a strategy sees it, for each repeat of its model."""
        if strategy.model is None:
            return iter([self.card.offers])
        model = self.forecasts[strategy.model]
        return (modelled_offers(self.card, model, each) for each in range(len(model.probabilities)))

    def replay(
        self,
        strategies: Mapping[str, Strategy],
        note: Note | None = None,
        bankroll: float | None = None,
    ) -> dict[str, list[Replay]]:
        """Each strategy, once for each repeat of its model."""
        found = {}
        for name, strategy in strategies.items():
            with blamed(f"strategies.{name}"):
                if strategy.is_recorded:
                    found[name] = [replay_recorded(self.world, self.rows, strategy, note)]
                else:
                    found[name] = [
                        replay(self.card, offers, strategy, note, bankroll=bankroll)
                        for offers in self.offers(strategy)
                    ]
        return found


def set_stage(plan: Plan, data: Dataset, environment: Environment) -> Stage:
    world = World(data, plan.scenario.betting, threads=environment.threads)
    rows = period_rows(world, plan.scenario.walk_forward)
    note_gaps(data, rows, plan.scenario.betting.markets, environment.note)
    card = make_card(world, rows if plan.needs_prices else rows[:0])
    if plan.needs_prices and len(card.priced) < len(rows):
        unpriced = np.setdiff1d(rows, card.priced, assume_unique=True)
        counted = f"{len(unpriced):,} of {len(rows):,} matches"
        environment.note(f"No price to bet at for {counted}: {where(data, unpriced)}.")
    forecasts = forecast_all(world, plan.models, rows, plan.scenario, environment)
    return Stage(world, rows, card, forecasts)
