"""Replays one strategy over the card, and writes out its bets."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from overround.arrays import Floats, Ints, Records
from overround.errors import InputError
from overround.markets.catalogue import MARKETS, SELECTIONS, SIDES
from overround.replay.card import Card
from overround.replay.compile import compile_rule, compile_staking
from overround.replay.ledger import new_ledger, read_limits
from overround.replay.strategy import Strategy
from overround.timeline.clock import as_datetimes
from overround.timeline.world import World


class Played(NamedTuple):
    offer: Ints
    stake: Floats
    unfunded: int  # offers that were chosen, but got no stake
    final_bankroll: float
    max_drawdown: float


@dataclass(frozen=True)
class Replay:
    """One repeat of one strategy. Bets on matches with no result have no `profit`."""

    bets: pl.DataFrame
    played: Played


def replay(world: World, card: Card, offers: Records, strategy: Strategy) -> Replay:
    played = play(world, card, offers, strategy)
    return Replay(_bets(world, card, offers, played), played)


def play(world: World, card: Card, offers: Records, strategy: Strategy) -> Played:
    choose, rule_settings = compile_rule(strategy.rule, strategy.rule_settings)
    stake, staking_settings = compile_staking(strategy.staking, strategy.staking_settings)
    ledger = new_ledger(len(offers), len(card.moments))
    count = choose(offers, rule_settings, strategy.min_odds, strategy.max_odds, ledger.chosen)
    stake(offers, card.fates, count, staking_settings, read_limits(world.board.betting), ledger)
    account = ledger.account[0]
    if (bet := account["fault"]) >= 0:
        match = world.describe(int(offers["match"][ledger.chosen[bet]]))
        raise InputError(f"its staking plan asked for {ledger.stakes[bet]} on {match}.")
    placed = np.flatnonzero(ledger.stakes[:count])
    figures = float(account["bankroll"]), float(account["drawdown"])
    return Played(ledger.chosen[placed], ledger.stakes[placed], count - len(placed), *figures)


def _bets(world: World, card: Card, offers: Records, played: Played) -> pl.DataFrame:
    taken, fates = offers.take(played.offer), card.fates.take(played.offer)
    match = taken["match"].astype(np.int64)
    has_line = np.array([market.has_line for market in MARKETS.values()])[taken["market"]]
    numbers = {
        "line": np.where(has_line, taken["line"], np.nan),
        "odds": taken["odds"],
        "probability": taken["probability"],
        "stake": played.stake,
        "profit": np.where(world.played[match], played.stake * fates["payoff"], np.nan),
        "edge": taken["edge"],
        "market_probability": taken["fair"],
        "market_edge": taken["fair_edge"],
        "closing_edge": card.closing_edge[played.offer],
    }
    return pl.DataFrame(
        [
            as_datetimes(taken["time"]).alias("placed_at"),
            as_datetimes(card.moments[fates["due"]]).alias("settled_at"),
            *world.matches["date", "league", "season", "home", "away"][match],
            pl.Series("market", list(MARKETS)).gather(taken["market"]),
            pl.Series("selection", SELECTIONS).gather(taken["selection"]),
            pl.Series("side", SIDES).gather(taken["side"]),
            pl.Series("bookmaker", card.bookmakers).gather(card.bookmaker[played.offer]),
            *(pl.Series(name, values, nan_to_null=True) for name, values in numbers.items()),
        ]
    )
