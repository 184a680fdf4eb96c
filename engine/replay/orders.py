"""The offers that a strategy's rule picks out to order."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from overround.arrays import Floats, Ints
from overround.environment import Note
from overround.errors import InputError, listing
from overround.markets.catalogue import BUILT_IN, DRAW, MARKETS, SIDES
from overround.replay.compile import compile_rule, why_uncompiled
from overround.replay.contract import Plugin, rule
from overround.replay.depth import with_fallbacks
from overround.replay.interpret import interpret_rule
from overround.replay.modelled import cannot_price
from overround.replay.offer import Offer
from overround.replay.offer_table import OfferTable, facts_of
from overround.replay.shown import shown_offers
from overround.replay.strategy import Strategy
from overround.scenario.settings import Settings
from overround.sports import Sport
from overround.workers import in_threads


class Orders(NamedTuple):
    table: OfferTable  # with its offers under the strategy's model
    offer: Ints
    strategy: Strategy
    stakes: Floats | None = None  # where they are given, as in a log

    def during(self, start: int, stop: int) -> Self:
        """Those decided from one time up to another, with a table of just their offers."""
        first, last = np.searchsorted(self.table.offers["time"][self.offer], (start, stop))
        return self._replace(
            table=self.table.take(self.offer[first:last]), offer=np.arange(last - first)
        )


def orders_for(
    tables: Sequence[OfferTable], strategy: Strategy, note: Note | None = None
) -> list[Orders]:
    """The orders of each of a strategy's parts, from its own table, with any fall-backs."""
    chosen = [choose_orders(*each, note) for each in zip(tables, strategy.parts, strict=True)]
    if tables[0].depth is None:
        return chosen
    threads = min(tables[0].threads, len(chosen))
    chains = in_threads(lambda each: with_fallbacks(each.table, each.offer), chosen, threads)
    return [
        _still_taken(each.with_facts(), part)
        for each, part in zip(chains, strategy.parts, strict=True)
    ]


def _still_taken(table: OfferTable, strategy: Strategy) -> Orders:
    """Each order, and then the other prices that its strategy would still take."""
    assert table.routes is not None
    first, kept = ~table.routes["falls_back"], np.zeros(len(table.offers), bool)
    kept[choose_orders(table, strategy).offer] = True
    if strategy.rule.remembers:  # it cannot be asked twice, so it is held to having an edge
        edge, odds = table.offers["edge"], table.offers["odds"]
        least = getattr(strategy.rule_settings, "min_edge", 0.0)
        kept &= (edge > least) | ~(edge[first] > least)[np.cumsum(first) - 1]
        kept &= (strategy.min_odds <= odds) & (odds <= strategy.max_odds)
    return Orders(table, np.flatnonzero(kept | first), strategy)


def choose_orders(table: OfferTable, strategy: Strategy, note: Note | None = None) -> Orders:
    """A class chooses as the loop runs, so it orders all the offers that it may be shown."""
    check_offers(table, strategy)
    chosen = chosen_by_rule(table, strategy, note) if strategy.weight else np.arange(0)
    if strategy.where:
        chosen = chosen[strategy.where.passes(facts_of(table))[chosen]]
    return Orders(table, chosen, strategy)


def chosen_by_rule(table: OfferTable, strategy: Strategy, note: Note | None = None) -> Ints:
    own, settings = strategy.rule, strategy.rule_settings
    odds, chosen = (strategy.min_odds, strategy.max_odds), np.empty(len(table.offers), np.int64)
    if own.remembers:
        own = replace(_anything, markets=own.markets, sides=own.sides)
        settings, odds = Settings(), (1.0, np.inf)
    offers = shown_offers(table, own)
    if compiles(own, settings, note):
        with forgiving(own):
            choose, numbers = compile_rule(own, settings)
            return chosen[: choose(offers, numbers, *odds, chosen)]
    choose, numbers = interpret_rule(own, settings, table)
    return chosen[: choose(offers, numbers, *odds, chosen)]


def compiles(plugin: Plugin, settings: Settings, note: Note | None) -> bool:
    objection = why_uncompiled(plugin, settings)
    if objection and note:
        note(f"{plugin.name} runs as Python, which is slower. It did not compile: {objection}.")
    return not objection


def forgiving(*plugins: Plugin) -> AbstractContextManager[None]:
    """Compiled code cannot say where it failed, so a user's then runs again as Python."""
    built_in = all(each.is_built_in for each in plugins)
    return nullcontext() if built_in else suppress(Exception, SystemExit)


def check_offers(table: OfferTable, strategy: Strategy) -> None:
    """Refuse a strategy that could never bet on one of its markets or sides."""
    own = {
        "markets": [list(MARKETS)[code] for code in strategy.rule.markets],
        "sides": [SIDES[code] for code in strategy.rule.sides],
    }
    for key, names in own.items():
        if absent := [name for name in names if name not in getattr(table.betting, key)]:
            raise InputError(
                f"its {key} must be among betting.{key}, which lacks {listing(absent)}."
            )
    on_draw = getattr(strategy.rule_settings, "selection", None) == DRAW
    if on_draw and not table.sport.has_draws and not any("1x2" in m for m in table.betting.markets):
        raise InputError("its selection is the draw, and the moneyline has no draw to bet on.")
    if strategy.staking.together and strategy.staking.is_built_in:
        markets = own["markets"] or table.betting.markets
        if added := [name for name in markets if not _is_joint(name, table.sport)]:
            raise InputError(
                f"joint-kelly does not know how bets on {listing(added)} go together. Stake them "
                "with kelly, or list the strategy's own `markets`."
            )
    if strategy.model and set(table.betting.markets) not in ({"1x2"}, {"moneyline"}):
        listed, priced = (
            np.bincount(table.offers["market"], counted, len(MARKETS)) > 0
            for counted in (None, ~np.isnan(table.offers["edge"]))
        )
        markets = own["markets"] or table.betting.markets
        if unpriced := [name for name in markets if (listed & ~priced)[MARKETS[name].code]]:
            raise InputError(cannot_price(unpriced, table.sport))


def _is_joint(market: str, sport: Sport) -> bool:
    """Whether joint Kelly's grids of goals and counts hold all that a market can be settled on."""
    return market in BUILT_IN and (sport.on_goals or not MARKETS[market].has_line)


@rule
def _anything(offer: Offer) -> bool:
    return True
