"""Replays one strategy, and writes out its bets."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import polars as pl

from overround.arrays import Ints, Records
from overround.environment import Note
from overround.markets.catalogue import MARKETS, SELECTIONS, SIDES
from overround.replay.card import Card
from overround.replay.contract import OFFER
from overround.replay.play import Played, Span, play, read_ledger
from overround.replay.recorded import Recorded, play_recorded
from overround.replay.strategy import Strategy
from overround.timeline.clock import as_datetimes
from overround.timeline.world import World


@dataclass(frozen=True)
class Replay:
    """One repeat of one strategy. Bets on matches with no result have no `profit`."""

    bets: pl.DataFrame
    bankroll: float  # at the start
    final_bankroll: float
    max_drawdown: float
    unfunded: int = 0
    offers: Records = field(default_factory=lambda: np.empty(0, OFFER))  # of the bets

    @classmethod
    def of(cls, bets: pl.DataFrame, bankroll: float) -> Self:
        """Bets cut from other replays, as if they were all that a bankroll had placed."""
        steps = bets.group_by("settled_at").agg(pl.sum("profit")).sort("settled_at")["profit"]
        funds = np.maximum(np.append(bankroll, steps).cumsum(), 0.0)
        drawdown = float((1 - funds / np.maximum.accumulate(funds)).max()) if funds[0] else 0.0
        return cls(bets, float(funds[0]), float(funds[-1]), drawdown)


def replay(
    card: Card,
    offers: Records,
    strategy: Strategy,
    note: Note | None = None,
    *,
    bankroll: float | None = None,
    during: Span | None = None,
) -> Replay:
    played = play(card, offers, strategy, note, bankroll=bankroll, during=during)
    return _write_out(card, offers, played, bankroll or strategy.bankroll)


def replay_recorded(world: World, rows: Ints, strategy: Strategy, note: Note | None) -> Replay:
    """It brings its own prices, and so its own card."""
    record = Recorded(**dict(strategy.rule_settings))
    card, ledger = play_recorded(world, rows, record, strategy.bankroll, note)
    played = read_ledger(card, ledger, len(card.offers))
    return _write_out(card, card.offers, played, strategy.bankroll)


def _write_out(card: Card, offers: Records, played: Played, bankroll: float) -> Replay:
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
    return Replay(
        bets, bankroll, played.final_bankroll, played.max_drawdown, played.unfunded, taken
    )
