"""Plays one strategy over the card, compiled as far as it can be.

Compiled code cannot say where it failed. So when a user's plug-in fails there, the same loop runs
again as Python, which names the match and the line.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from overround.arrays import Floats, Ints, Records
from overround.environment import Note
from overround.errors import InputError, listing
from overround.markets.catalogue import MARKETS, SIDES
from overround.replay.compile import compile_rule, compile_size, compile_staking, why_uncompiled
from overround.replay.contract import Offer, Plugin, rule
from overround.replay.interpret import interpret_rule, interpret_size, interpret_staking
from overround.replay.ledger import Ledger, Limits, new_ledger, read_limits
from overround.replay.memory import play_with_memory
from overround.replay.offers import OfferTable, cannot_price
from overround.replay.strategy import Strategy
from overround.scenario.settings import Settings

Span = tuple[int, int]  # from one time of decision, up to but not including another
Compiles = Callable[[Plugin, Settings], bool]


class Played(NamedTuple):
    offer: Ints
    stake: Floats
    profit: Floats  # net of `fee`
    fee: Floats
    moments: Records
    final_bankroll: float
    max_drawdown: float
    unfunded: int  # offers that were chosen, but got no stake


def play(
    offer_table: OfferTable,
    offers: Records,
    strategy: Strategy,
    note: Note | None = None,
    *,
    bankroll: float | None = None,
    during: Span | None = None,
) -> Played:
    def compiles(plugin: Plugin, settings: Settings) -> bool:
        objection = why_uncompiled(plugin, settings)
        if objection and note:
            note(f"{plugin.name} runs as Python, which is slower. It did not compile: {objection}.")
        return not objection

    check_offers(offer_table, offers, strategy)
    limits = read_limits(offer_table.betting, strategy.bankroll)
    if bankroll is not None:
        limits = limits._replace(bankroll=float(bankroll))
    ledger = new_ledger(len(offers), len(offer_table.moments))
    chosen = ledger.chosen[: _choose(offer_table, offers, strategy, ledger, compiles)]
    if during:
        chosen = chosen[slice(*np.searchsorted(offers["time"][chosen], during))]
    if strategy.rule.remembers:
        plan = strategy.staking, strategy.staking_settings
        fast = strategy.staking.is_built_in
        size = compile_size(*plan) if fast else interpret_size(*plan, offer_table, ledger)
        count = play_with_memory(offer_table, offers, chosen.copy(), strategy, size, limits, ledger)
    else:
        ledger.chosen[: (count := len(chosen))] = chosen
        _stake(offer_table, offers, strategy, count, limits, ledger, compiles)
    if (bet := ledger.account[0]["fault"]) >= 0:
        match = offer_table.describe(int(offers["match"][ledger.chosen[bet]]))
        raise InputError(f"{strategy.staking.name} asked for {ledger.stakes[bet]} on {match}.")
    return read_ledger(offer_table, ledger, count)


def check_offers(offer_table: OfferTable, offers: Records, strategy: Strategy) -> None:
    """Refuse a strategy that could never bet on one of its markets or sides."""
    own = {
        "markets": [list(MARKETS)[code] for code in strategy.rule.markets],
        "sides": [SIDES[code] for code in strategy.rule.sides],
    }
    for key, names in own.items():
        if absent := [name for name in names if name not in getattr(offer_table.betting, key)]:
            raise InputError(
                f"its {key} must be among betting.{key}, which lacks {listing(absent)}."
            )
    if strategy.model and set(offer_table.betting.markets) != {"1x2"}:
        listed, priced = (
            np.bincount(offers["market"], counted, len(MARKETS)) > 0
            for counted in (None, ~np.isnan(offers["edge"]))
        )
        markets = own["markets"] or offer_table.betting.markets
        if unpriced := [name for name in markets if (listed & ~priced)[MARKETS[name].code]]:
            raise InputError(cannot_price(unpriced))


def read_ledger(offer_table: OfferTable, ledger: Ledger, count: int) -> Played:
    placed = np.flatnonzero(ledger.stakes[:count] > 0)
    offer, stake, account = ledger.chosen[placed], ledger.stakes[placed], ledger.account[0]
    fee = ledger.fees[placed]
    profit = stake * offer_table.settlements["payoff"][offer] - fee
    figures = float(account["bankroll"]), float(account["drawdown"]), count - len(placed)
    return Played(offer, stake, profit, fee, ledger.moments, *figures)


@rule
def _anything(offer: Offer) -> bool:
    return True


def _choose(
    offer_table: OfferTable, offers: Records, strategy: Strategy, ledger: Ledger, compiles: Compiles
) -> int:
    """A class chooses later, among all the offers that it may be shown."""
    own, settings = strategy.rule, strategy.rule_settings
    odds = strategy.min_odds, strategy.max_odds
    if own.remembers:
        own = replace(_anything, markets=own.markets, sides=own.sides)
        settings, odds = Settings(), (1.0, np.inf)
    if compiles(own, settings):
        with _forgiving(own):
            choose, numbers = compile_rule(own, settings)
            return int(choose(offers, numbers, *odds, ledger.chosen))
    choose, numbers = interpret_rule(own, settings, offer_table)
    return int(choose(offers, numbers, *odds, ledger.chosen))


def _stake(
    offer_table: OfferTable,
    offers: Records,
    strategy: Strategy,
    count: int,
    limits: Limits,
    ledger: Ledger,
    compiles: Compiles,
) -> None:
    plan = strategy.staking, strategy.staking_settings
    if compiles(*plan):
        with _forgiving(strategy.staking):
            stake, numbers = compile_staking(*plan)
            stake(offers, offer_table.settlements, count, numbers, limits, ledger)
            if ledger.account[0]["fault"] < 0:
                return
    stake, numbers = interpret_staking(*plan, offer_table, ledger)
    stake(offers, offer_table.settlements, count, numbers, limits, ledger)


def _forgiving(plugin: Plugin) -> AbstractContextManager[None]:
    return nullcontext() if plugin.is_built_in else suppress(Exception, SystemExit)
