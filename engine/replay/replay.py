"""Writes out the bets of one replay."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import polars as pl

from overround.arrays import Floats, Ints, Records
from overround.compiled import kernel
from overround.data.tables import GOAL_NAMES
from overround.environment import Note
from overround.markets.catalogue import LAY, MARKETS, SELECTIONS, SIDES
from overround.markets.settlement import OUTCOMES, outcome_of
from overround.replay.ledger import final_funds
from overround.replay.offer_table import SCHEDULE, OfferTable
from overround.replay.orders import orders_for
from overround.replay.play import Played, play
from overround.replay.strategy import Strategy
from overround.timeline.clock import as_datetimes


@dataclass(frozen=True)
class Replay:
    """One repeat of one strategy. Bets on matches with no result have no `profit`."""

    bets: pl.DataFrame
    bankroll: float  # at the start
    final_bankroll: float
    max_drawdown: float
    asked: float | None = None
    unfunded: int = 0
    offers: Records | None = None
    offer: Ints | None = None  # each bet's place among them
    shortfalls: Mapping[str, float] = field(default_factory=dict)  # what the accounts did not take
    restricted: Mapping[str, str] = field(default_factory=dict)  # the date, by bookmaker
    members: Sequence[str] = ()

    @classmethod
    def of(cls, bets: pl.DataFrame, bankroll: float) -> Self:
        """Bets cut from another replay, as if they were all that a bankroll had placed."""
        steps = bets.group_by("settled_at").agg(pl.sum("profit")).sort("settled_at")["profit"]
        bankroll = max(bankroll, 0.0)
        return cls(bets, bankroll, *final_funds(bankroll, steps.to_numpy()))


def replay(
    tables: Sequence[OfferTable],
    strategy: Strategy,
    note: Note | None = None,
    bankroll: float | None = None,
) -> Replay:
    """`tables` has one for each of the strategy's parts, under that part's model."""
    bankroll = bankroll or strategy.bankroll
    played = play(orders_for(tables, strategy, note), bankroll, note)
    return write_out(played, bankroll, [each.name for each in strategy.members])


def write_out(played: Played, bankroll: float, members: Sequence[str] = ()) -> Replay:
    """`members` name the parts that were played, if those were a portfolio's."""
    table = played.table
    bets = list_bets(table, played.offer, played.stake, played.profit, played.fee)
    if members:
        bets = bets.with_columns(member=pl.Series(members).gather(played.strategy))
    restricted = {}
    if routing := played.routing:
        for name, time in zip(table.bookmakers, routing.standing["restricted"], strict=True):
            if time >= 0:
                restricted[name] = str(as_datetimes(table.settlement_times)[int(time)].date())
    ends = played.final_bankroll, played.max_drawdown, played.asked, played.unfunded
    source = table.offers, played.offer
    return Replay(
        bets, bankroll, *ends, *source, played.shortfalls, restricted, tuple(dict.fromkeys(members))
    )


def list_bets(
    table: OfferTable, offer: Ints, stake: Floats, profit: Floats, fee: Floats
) -> pl.DataFrame:
    """A row for a bet on each of these offers."""
    arrays = table.offers, table.settlements, table.details, table.settlement_times
    times, codes, prices = _columns(*arrays, offer)
    match, market, selection, side, bookmaker, outcome = codes
    line, odds, probability, edge, fair, fair_edge, gain, risk, closing, margin, *rest = prices
    price_age, reference_age, closing_odds, hours_left = rest
    has_line = np.array([each.has_line for each in MARKETS.values()]).take(market)
    has_result = table.has_result[offer]
    numbers = {
        "line": np.where(has_line, line, np.nan),
        "odds": odds,
        "probability": probability,
        "stake": stake,
        "profit": np.where(has_result, profit, np.nan),
        "edge": edge,
        "market_probability": fair,
        "market_edge": fair_edge,
        "closing_edge": closing,
        "closing_odds": closing_odds,
        "closing_margin": margin,
        "net_odds": 1 + gain,
        "liability": stake * risk,
        "commission": fee,
        "price_age": price_age,
        "reference_age": reference_age,
        "hours_left": hours_left,
    }
    outcome[~has_result] = len(OUTCOMES)
    matches = table.matches[match]
    return pl.DataFrame(
        [
            as_datetimes(times[0]).alias("placed_at"),
            as_datetimes(times[1]).alias("settled_at"),
            *matches[SCHEDULE],
            pl.Series("market", list(MARKETS)).gather(market),
            pl.Series("selection", SELECTIONS).gather(selection),
            pl.Series("side", SIDES).gather(side),
            pl.Series("bookmaker", table.bookmakers, pl.String).gather(bookmaker),
            *(pl.Series(name, values, nan_to_null=True) for name, values in numbers.items()),
            *matches[GOAL_NAMES],
            pl.Series("outcome", [*OUTCOMES, None]).gather(outcome),
            pl.Series("match", match.astype(np.int64)),
        ]
    )


@kernel
def _columns(
    offers: Records, settlements: Records, details: Records, settlement_times: Ints, chosen: Ints
) -> tuple[Ints, np.ndarray, Floats]:
    """One pass over the chosen offers. numpy would make one for each field."""
    count = len(chosen)
    times, codes = np.empty((2, count), np.int64), np.empty((6, count), np.uint32)
    prices = np.empty((14, count))
    for bet in range(count):
        o, settlement, detail = offers[chosen[bet]], settlements[chosen[bet]], details[chosen[bet]]
        times[0, bet], times[1, bet] = o.time, settlement_times[settlement.due]
        codes[0, bet], codes[1, bet], codes[2, bet] = o.match, o.market, o.selection
        codes[3, bet], codes[4, bet] = o.side, o.bookmaker
        whole = o.risk if settlement.payoff < 0 else 1.0 if o.side == LAY else o.odds - 1.0
        codes[5, bet] = outcome_of(
            max(-2.0, min(np.rint(2.0 * settlement.payoff / whole), 2.0)) / 2.0
        )
        prices[0, bet], prices[1, bet], prices[2, bet] = o.line, o.odds, o.probability
        prices[3, bet], prices[4, bet], prices[5, bet] = o.edge, o.fair, o.fair_edge
        prices[6, bet], prices[7, bet] = o.gain, o.risk
        prices[8, bet], prices[9, bet] = detail.closing_edge, detail.closing_margin
        prices[10, bet], prices[11, bet] = o.price_age, detail.reference_age
        prices[12, bet], prices[13, bet] = detail.closing_odds, o.hours_left
    return times, codes, prices
