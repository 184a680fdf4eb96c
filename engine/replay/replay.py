"""Replays one strategy over the card, and writes out its bets."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from overround.arrays import Floats, Ints, Records
from overround.environment import Note
from overround.errors import InputError, listing
from overround.markets.catalogue import MARKETS, SELECTIONS, SIDES
from overround.replay.card import Card, cannot_price
from overround.replay.compile import compile_rule, compile_size, compile_staking, why_uncompiled
from overround.replay.contract import OFFER, Offer, Plugin, rule
from overround.replay.interpret import interpret_rule, interpret_size, interpret_staking
from overround.replay.ledger import MOMENT, Ledger, new_ledger, read_limits
from overround.replay.memory import play_with_memory
from overround.replay.recorded import Recorded, play_recorded
from overround.replay.strategy import Strategy
from overround.scenario.settings import Settings
from overround.timeline.clock import as_datetimes
from overround.timeline.world import World

Span = tuple[int, int]  # from one time of decision, up to but not including another


class Played(NamedTuple):
    offer: Ints
    stake: Floats
    unfunded: int  # offers that were chosen, but got no stake
    final_bankroll: float
    max_drawdown: float
    profit: Floats = np.empty(0)  # net of `fee`
    fee: Floats = np.empty(0)
    moments: Records = np.empty(0, MOMENT)


@dataclass(frozen=True)
class Replay:
    """One repeat of one strategy. Bets on matches with no result have no `profit`."""

    bets: pl.DataFrame
    played: Played
    offers: Records = field(default_factory=lambda: np.empty(0, OFFER))  # of the bets


def replay(
    world: World,
    card: Card,
    offers: Records,
    strategy: Strategy,
    note: Note | None = None,
    *,
    bankroll: float | None = None,
    during: Span | None = None,
) -> Replay:
    if strategy.is_recorded:
        return replay_recorded(world, card.rows, strategy, note)
    played = play(card, offers, strategy, note, bankroll=bankroll, during=during)
    return _write_out(card, offers, played)


def replay_recorded(
    world: World, rows: Ints, strategy: Strategy, note: Note | None = None
) -> Replay:
    """It brings its own prices, so it needs no card."""
    record = Recorded(**dict(strategy.rule_settings))
    card, ledger = play_recorded(world, rows, record, strategy.bankroll, note or _ignore)
    return _write_out(card, card.offers, _read(card, ledger, len(card.offers)))


def play(
    card: Card,
    offers: Records,
    strategy: Strategy,
    note: Note | None = None,
    *,
    bankroll: float | None = None,
    during: Span | None = None,
    compiled: bool = True,
) -> Played:
    """Compiled as far as it can be. Compiled code cannot say where it failed, so Python does."""
    check_offers(card, offers, strategy)
    limits = read_limits(card.betting, strategy.bankroll if bankroll is None else bankroll)
    ledger = new_ledger(len(offers), len(card.moments))
    staking = strategy.staking, strategy.staking_settings

    def attempts(plugin: Plugin, settings: Settings) -> bool:
        if compiled and (objection := why_uncompiled(plugin, settings)):
            (note or _ignore)(f"{plugin.name} runs as Python, which is slower. numba: {objection}")
            return False
        return compiled

    chooser, settings, odds = (
        strategy.rule,
        strategy.rule_settings,
        (strategy.min_odds, strategy.max_odds),
    )
    if chooser.remembers:
        chooser = replace(_anything, markets=chooser.markets, sides=chooser.sides)
        settings, odds = Settings(), (1.0, np.inf)
    count = None
    if attempts(chooser, settings):
        with suppress(*_faults(chooser)):
            choose, numbers = compile_rule(chooser, settings)
            count = choose(offers, numbers, *odds, ledger.chosen)
    if count is None:
        choose, numbers = interpret_rule(chooser, settings, card)
        count = choose(offers, numbers, *odds, ledger.chosen)
    if during:
        first, last = np.searchsorted(offers["time"][ledger.chosen[:count]], during)
        ledger.chosen[: last - first], count = ledger.chosen[first:last], int(last - first)

    if strategy.rule.remembers:
        fast = compiled and strategy.staking.is_built_in
        size = compile_size(*staking) if fast else interpret_size(*staking, card, ledger)
        shown = ledger.chosen[:count].copy()
        count = play_with_memory(card, offers, shown, strategy, size, limits, ledger)
    else:
        ledger.account["fault"] = 0
        if attempts(*staking):
            stake, numbers = compile_staking(*staking)
            try:
                stake(offers, card.fates, count, numbers, limits, ledger)
            except _faults(strategy.staking):
                ledger.account["fault"] = 0
        if ledger.account[0]["fault"] >= 0:
            stake, numbers = interpret_staking(*staking, card, ledger)
            stake(offers, card.fates, count, numbers, limits, ledger)
    if (bet := ledger.account[0]["fault"]) >= 0:
        match = card.describe(int(offers["match"][ledger.chosen[bet]]))
        raise InputError(f"{strategy.staking.name} asked for {ledger.stakes[bet]} on {match}.")
    return _read(card, ledger, count)


def check_offers(card: Card, offers: Records, strategy: Strategy) -> None:
    """Refuse a strategy that could never bet on one of its markets or sides."""
    own = {
        "markets": [list(MARKETS)[code] for code in strategy.rule.markets],
        "sides": [SIDES[code] for code in strategy.rule.sides],
    }
    for key, names in own.items():
        if absent := [name for name in names if name not in getattr(card.betting, key)]:
            raise InputError(
                f"its {key} must be among betting.{key}, which lacks {listing(absent)}."
            )
    if offers[0]["modelled"] and set(card.betting.markets) != {"1x2"}:
        priced = np.bincount(offers["market"], ~np.isnan(offers["edge"]), len(MARKETS))
        markets = own["markets"] or card.betting.markets
        if unpriced := [name for name in markets if not priced[MARKETS[name].code]]:
            raise InputError(cannot_price(unpriced))


@rule
def _anything(offer: Offer) -> bool:
    return True


def _faults(plugin: Plugin) -> tuple[type[Exception], ...]:
    return () if plugin.is_built_in else (Exception,)


def _ignore(text: str) -> None:
    pass


def _read(card: Card, ledger: Ledger, count: int) -> Played:
    placed = np.flatnonzero(ledger.stakes[:count])
    offer, stake, account = ledger.chosen[placed], ledger.stakes[placed], ledger.account[0]
    fee = ledger.fees[placed]
    figures = count - len(placed), float(account["bankroll"]), float(account["drawdown"])
    return Played(
        offer, stake, *figures, stake * card.fates["payoff"][offer] - fee, fee, ledger.moments
    )


def _write_out(card: Card, offers: Records, played: Played) -> Replay:
    taken = offers.take(played.offer)
    codes = ("match", "market", "selection", "side", "bookmaker")
    match, market, selection, side, bookmaker = (taken[name].astype(np.uint32) for name in codes)
    has_line = np.array([each.has_line for each in MARKETS.values()])[market]
    numbers = {
        "line": np.where(has_line, taken["line"].astype(float), np.nan),
        "odds": taken["odds"],
        "probability": taken["probability"],
        "stake": played.stake,
        "profit": np.where(card.played[match], played.profit, np.nan),
        "edge": taken["edge"],
        "market_probability": taken["fair"],
        "market_edge": taken["fair_edge"],
        "closing_edge": card.closing_edge[played.offer],
        "net_odds": 1 + taken["gain"],
        "liability": played.stake * taken["risk"],
        "commission": played.fee,
    }
    bets = pl.DataFrame(
        [
            as_datetimes(taken["time"]).alias("placed_at"),
            as_datetimes(card.moments[card.fates["due"][played.offer]]).alias("settled_at"),
            *card.schedule[match],
            pl.Series("market", list(MARKETS)).gather(market),
            pl.Series("selection", SELECTIONS).gather(selection),
            pl.Series("side", SIDES).gather(side),
            pl.Series("bookmaker", card.bookmakers, pl.String).gather(bookmaker),
            *(pl.Series(name, values, nan_to_null=True) for name, values in numbers.items()),
            pl.Series("match", match.astype(np.int64)),
        ]
    )
    return Replay(bets, played, taken)
