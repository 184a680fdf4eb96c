"""Replays one strategy, and writes out its bets."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from overround.arrays import Floats, Ints, Records
from overround.compiled import kernel
from overround.environment import Note
from overround.markets.catalogue import MARKETS, SELECTIONS, SIDES
from overround.replay.bet_log import Recorded
from overround.replay.offers import OfferTable
from overround.replay.play import Played, Span, play, read_ledger
from overround.replay.recorded import play_recorded
from overround.replay.strategy import Strategy
from overround.timeline.clock import as_datetimes
from overround.timeline.timeline import Timeline


@dataclass(frozen=True)
class Replay:
    """One repeat of one strategy. Bets on matches with no result have no `profit`."""

    bets: pl.DataFrame
    bankroll: float  # at the start
    final_bankroll: float
    max_drawdown: float
    unfunded: int = 0
    offer: Ints | None = None  # each bet's place on the card

    @classmethod
    def of(cls, bets: pl.DataFrame, bankroll: float) -> Self:
        """Bets cut from other replays, as if they were all that a bankroll had placed."""
        steps = bets.group_by("settled_at").agg(pl.sum("profit")).sort("settled_at")["profit"]
        funds = np.maximum(np.append(bankroll, steps).cumsum(), 0.0)
        drawdown = float((1 - funds / np.maximum.accumulate(funds)).max()) if funds[0] else 0.0
        return cls(bets, float(funds[0]), float(funds[-1]), drawdown)


def replay(
    offer_table: OfferTable,
    offers: Records,
    strategy: Strategy,
    note: Note | None = None,
    *,
    bankroll: float | None = None,
    during: Span | None = None,
) -> Replay:
    played = play(offer_table, offers, strategy, note, bankroll=bankroll, during=during)
    return _write_out(offer_table, offers, played, bankroll or strategy.bankroll)


def replay_recorded(
    timeline: Timeline, rows: Ints, strategy: Strategy, note: Note | None
) -> Replay:
    """It brings its own prices, and so its own card."""
    record = Recorded(**dict(strategy.rule_settings))
    offer_table, ledger = play_recorded(timeline, rows, record, strategy.bankroll, note)
    played = read_ledger(offer_table, ledger, len(offer_table.offers))
    return _write_out(offer_table, offer_table.offers, played, strategy.bankroll)


def _write_out(offer_table: OfferTable, offers: Records, played: Played, bankroll: float) -> Replay:
    times, codes, prices = _columns(
        offers, offer_table.settlements, offer_table.moments, played.offer
    )
    match, market, selection, side, bookmaker = codes
    line, odds, probability, edge, fair, fair_edge, gain, risk = prices
    has_line = np.array([each.has_line for each in MARKETS.values()]).take(market)
    numbers = {
        "line": np.where(has_line, line, np.nan),
        "odds": odds,
        "probability": probability,
        "stake": played.stake,
        "profit": np.where(offer_table.played.take(match), played.profit, np.nan),
        "edge": edge,
        "market_probability": fair,
        "market_edge": fair_edge,
        "closing_edge": offer_table.closing_edge[played.offer],
        "closing_margin": offer_table.closing_margin[market, match],
        "net_odds": 1 + gain,
        "liability": played.stake * risk,
        "commission": played.fee,
    }
    bets = pl.DataFrame(
        [
            as_datetimes(times[0]).alias("placed_at"),
            as_datetimes(times[1]).alias("settled_at"),
            *offer_table.schedule[match],
            pl.Series("market", list(MARKETS)).gather(market),
            pl.Series("selection", SELECTIONS).gather(selection),
            pl.Series("side", SIDES).gather(side),
            pl.Series("bookmaker", offer_table.bookmakers, pl.String).gather(bookmaker),
            *(pl.Series(name, values, nan_to_null=True) for name, values in numbers.items()),
            pl.Series("match", match.astype(np.int64)),
        ]
    )
    ends = played.final_bankroll, played.max_drawdown
    return Replay(bets, bankroll, *ends, played.unfunded, played.offer)


@kernel
def _columns(
    offers: Records, settlements: Records, moments: Ints, chosen: Ints
) -> tuple[Ints, np.ndarray, Floats]:
    """One pass over the chosen offers. numpy would make one for each field."""
    count = len(chosen)
    times, codes = np.empty((2, count), np.int64), np.empty((5, count), np.uint32)
    prices = np.empty((8, count))
    for bet in range(count):
        o = offers[chosen[bet]]
        times[0, bet], times[1, bet] = o.time, moments[settlements[chosen[bet]].due]
        codes[0, bet], codes[1, bet], codes[2, bet] = o.match, o.market, o.selection
        codes[3, bet], codes[4, bet] = o.side, o.bookmaker
        prices[0, bet], prices[1, bet], prices[2, bet] = o.line, o.odds, o.probability
        prices[3, bet], prices[4, bet], prices[5, bet] = o.edge, o.fair, o.fair_edge
        prices[6, bet], prices[7, bet] = o.gain, o.risk
    return times, codes, prices
