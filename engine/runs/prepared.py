"""All that comes before the first bet, and that every strategy shares."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from overround.arrays import Ints
from overround.data.gaps import list_seasons, note_gaps, refuse_undated_openings
from overround.data.tables import Dataset
from overround.environment import Environment, Note
from overround.errors import InputError
from overround.forecast.folds import period_rows
from overround.forecast.kinds import in_order
from overround.forecast.scored import Scored
from overround.forecast.walk import Forecasts, check_coverage, forecast_all
from overround.forecast.work import plan_work
from overround.plugins.faults import errors_at
from overround.replay.angle import angle_notes, with_facts
from overround.replay.idle import without_idle_decisions
from overround.replay.modelled import modelled_offers
from overround.replay.offer_table import OfferTable
from overround.replay.offers import list_offers
from overround.replay.orders import orders_for
from overround.replay.play import play
from overround.replay.recorded import ALL_TIME, Period, replay_recorded
from overround.replay.replay import Replay, replay
from overround.replay.strategy import Strategy
from overround.runs.plan import Plan
from overround.scenario.accounts import Account
from overround.timeline.timeline import Timeline
from overround.workers import Workers, meanwhile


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
    forecasts: Mapping[str, Forecasts]  # at each match's first decision
    later: LaterDecisions | None = None
    accounts: Mapping[str, Account] = field(default_factory=dict)
    period: Period = ALL_TIME  # for a log's bets that have no match in the data
    _own_tables: dict[tuple[str, ...], OfferTable] = field(default_factory=dict)

    @cached_property
    def scored(self) -> dict[str, Scored]:
        forecasts, row = self.forecasts, None
        if self.later:
            forecasts, row = self.later.forecasts, self.later.row
        return {n: Scored(self.timeline, self.rows, each, row) for n, each in forecasts.items()}

    def tables(self, strategy: Strategy) -> Iterator[list[OfferTable]]:
        """For each repeat of its models, the offers as each of a strategy's parts sees them."""

        def table(bookmakers: tuple[str, ...], name: str | None, repeat: int) -> OfferTable:
            own = self._offered_by(bookmakers)
            if name is None:
                return own
            return self.as_seen_by(name, own, repeat)

        repeats = (len(self.scored[name].every.probabilities) for name in strategy.models)
        for repeat in range(max(repeats, default=1)):
            once = cache(table)  # parts with the same model and bookmakers share a table
            yield [
                with_facts(
                    once(part.bookmakers, part.model, repeat), self.timeline, self.rows, part
                )
                for part in strategy.parts
            ]

    def as_seen_by(self, model: str, table: OfferTable, repeat: int = 0) -> OfferTable:
        """The offers with a model's probabilities. One that is not random has only one repeat."""
        scored = self.scored[model]
        repeat %= len(scored.every.probabilities)
        return replace(table, offers=modelled_offers(table, scored.every, repeat, scored.row_of))

    def _offered_by(self, bookmakers: tuple[str, ...]) -> OfferTable:
        if not bookmakers:
            return self.offer_table
        if bookmakers not in self._own_tables:
            self._own_tables[bookmakers] = list_offers(
                self.timeline, self.rows, lambda _: None, self.accounts, bookmakers
            )
        return self._own_tables[bookmakers]

    def capacity(self, strategy: Strategy) -> list[dict[str, float | None]]:
        """The strategy's totals, with its money multiplied by each of `betting.capacity`."""
        scales = self.timeline.betting.capacity
        totals = np.zeros((len(scales), 3))
        for repeat, tables in enumerate(self.tables(strategy)):
            orders = orders_for(tables, strategy)
            for own, scale in zip(totals, scales, strict=True):
                played = play(orders, strategy.bankroll, scale=scale)
                settled = played.table.has_result[played.offer]
                found = played.asked, played.stake[settled].sum(), played.profit.sum()
                own += (scale * np.array(found) - own) / (repeat + 1)
        return [
            {"scale": scale, "asked": asked, "staked": staked, "profit": profit}
            | {"roi": profit / staked if staked else None}
            for scale, (asked, staked, profit) in zip(scales, totals.tolist(), strict=True)
        ]

    def replay(
        self,
        strategies: Mapping[str, Strategy],
        note: Note | None = None,
        bankroll: float | None = None,
    ) -> dict[str, list[Replay]]:
        """Replays each strategy, once for each repeat of its model."""
        found: dict[str, list[Replay]] = {}
        for name, strategy in strategies.items():
            with errors_at(f"strategies.{name}"):
                if strategy.is_recorded:
                    log = replay_recorded(self.timeline, self.rows, strategy, note, self.period)
                    found[name] = [log]
                else:
                    if note and strategy.where:
                        self.note_angle(name, strategy, note)
                    tables = self.tables(strategy)
                    found[name] = [replay(each, strategy, note, bankroll) for each in tables]
        return found

    def note_angle(self, name: str, strategy: Strategy, note: Note) -> None:
        for each in angle_notes(name, strategy, next(self.tables(strategy))[0], self.timeline):
            note(each)


def prepare_run(
    plan: Plan,
    data: Dataset,
    environment: Environment,
    later_workers: Workers | None = None,
    every_offer: bool = True,
) -> PreparedRun:
    """Builds the timeline, the offers and the forecasts.

    `later_workers`, if given, do the refits for later decisions. Without `every_offer`, decisions
    at which none of the plan's strategies would bet may be left out.
    """
    refuse_undated_openings(data, plan.scenario.betting.decisions)
    timeline = Timeline(data, plan.scenario.betting, threads=environment.threads)
    rows = period_rows(timeline, plan.scenario.walk_forward)
    note_gaps(data, rows, plan.scenario.betting.markets, environment.note)
    accounts = plan.scenario.accounts
    if not (every_offer or plan.models):
        timeline = without_idle_decisions(timeline, rows, [*plan.strategies.values()], accounts)
    priced = rows if plan.needs_prices else rows[:0]
    listing = partial(list_offers, timeline, priced, accounts=accounts)
    with meanwhile(listing, environment.threads if plan.models else 1) as offers:
        try:
            work = plan_work(timeline, plan.models, rows, plan.scenario, environment)
        finally:  # a fault in the prices is the one to name
            offer_table = offers()
    if plan.needs_prices:
        if timeline.betting.capacity and offer_table.depth is None:
            raise InputError(
                "betting.capacity needs something to limit the stakes: [accounts], or quotes with "
                "a `size`."
            )
        _note_unpriced(timeline, rows, offer_table, environment.note)
    forecasts = forecast_all(timeline, plan.models, rows, plan.scenario, environment, work)
    walk, (earliest, latest) = plan.scenario.walk_forward, ALL_TIME
    start = timeline.matches["date"][int(rows[0])] if walk.split else walk.start or earliest
    period = start, walk.end or latest
    prepared = PreparedRun(timeline, rows, offer_table, forecasts, accounts=accounts, period=period)
    whole = all(each.made[rows].all() and not each.books for each in forecasts.values())
    if not timeline.has_later_decisions or (whole and not plan.needs_prices):
        return prepared
    quiet = replace(environment, notes=[], workers=later_workers or environment.workers)
    prepared = replace(prepared, later=_forecast_later(plan, prepared, quiet))
    for name, each in prepared.scored.items():
        check_coverage(name, each.made_any[rows], environment.note)
    return prepared


def _forecast_later(plan: Plan, prepared: PreparedRun, environment: Environment) -> LaterDecisions:
    """The same models, trained on the same matches, forecast at each later decision."""
    follows_prices = any(each.follows_prices for each in in_order(plan.models, plan.sport).values())
    later, row = prepared.timeline.with_later_decisions(prepared.rows, follows_prices)
    count = len(prepared.timeline)
    if len(later) == count or not plan.models:
        return LaterDecisions(later, row, prepared.forecasts)
    found = forecast_all(
        later, plan.models, np.arange(count, len(later)), plan.scenario, environment
    )
    both = {name: first.followed_by(found[name]) for name, first in prepared.forecasts.items()}
    return LaterDecisions(later, row, both)


def _note_unpriced(timeline: Timeline, rows: Ints, table: OfferTable, note: Note) -> None:
    if len(table.priced) < len(rows):
        unpriced = np.setdiff1d(rows, table.priced, assume_unique=True)
        counted = f"{len(unpriced):,} of {len(rows):,} matches"
        note(f"No price to bet at for {counted}: {list_seasons(timeline.data, unpriced)}.")
    for bookmaker, market in product(table.bookmakers, table.betting.markets):
        matches = timeline.decisions.match[timeline.decided.outliers(bookmaker, market)]
        if len(matches := matches[np.isin(matches, rows)]):
            note(
                f"Left out {len(matches):,} of {bookmaker}'s {market} books, which did not fit the "
                f"others' at the time. The first is on {timeline.describe(int(matches[0]))}."
            )
