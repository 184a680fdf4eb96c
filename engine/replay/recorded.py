"""Replays bets that were placed elsewhere, and lists where their log and our data differ."""

import datetime as dt
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np
import polars as pl

from overround.arrays import Ints
from overround.data.joins.finding import with_own_matches
from overround.data.reading.origins import place
from overround.environment import Note
from overround.errors import InputError
from overround.replay.bet_log import Recorded, places, read_log
from overround.replay.contract import Rule
from overround.replay.log_offers import log_orders
from overround.replay.play import play
from overround.replay.replay import Replay, write_out
from overround.replay.strategy import Strategy
from overround.timeline.timeline import Timeline

Period = tuple[dt.date, dt.date]
ALL_TIME = dt.date.min, dt.date.max
OTHER = "other"  # the market of a bet that is on none of ours


class LogRule(Rule):
    """A log has the settings of any table."""

    settings = Recorded
    remembers = False


@dataclass(frozen=True)
class LogReplay(Replay):
    log: pl.DataFrame = field(default_factory=pl.DataFrame)  # as read, with a row for each bet

    @property
    def differences(self) -> pl.DataFrame:
        """The bets on which the log and we differ, or that we could not settle."""
        shown = self.bets["date", "home", "away", "bookmaker", "odds", "stake", "profit"]
        found = self.log.select("file", "line", "bet", *shown, "our_profit", "remark")
        return found.drop_nulls("remark").sort("file", "line").rename({"line": "file_line"})


def find_matches(
    timeline: Timeline, bets: pl.DataFrame, strategy: Strategy, note: Note
) -> pl.DataFrame:
    """A recorded strategy's bets, each with its `match` if the data has it."""
    record = cast("Recorded", strategy.rule_settings)
    if bets.is_empty():
        return bets.drop("start", strict=False).with_columns(match=pl.lit(None, pl.UInt32))
    return with_own_matches(bets, timeline.data, record.aliases, note)


def replay_recorded(
    timeline: Timeline, rows: Ints, strategy: Strategy, note: Note | None, period: Period = ALL_TIME
) -> LogReplay:
    """The bets on these matches, and those of the `period` that have no match in the data."""
    note = note or (lambda _: None)
    bets = read_log(cast("Recorded", strategy.rule_settings), timeline.sport, note)
    bets = find_matches(timeline, bets, strategy, note)
    within = pl.coalesce(pl.col("match").is_in(rows.tolist()), pl.col("date").is_between(*period))
    if (outside := bets.filter(~within)).height:
        note(f"Outside the test period, so left out: {places(outside)}.")
    return replay_log(timeline, bets.filter(within), strategy, note)


def replay_log(timeline: Timeline, bets: pl.DataFrame, strategy: Strategy, note: Note) -> LogReplay:
    """The bets were struck, so no limit or slippage applies to them. Commission does."""
    orders, log = log_orders(timeline, bets, strategy)
    played, filled = play([orders], strategy.bankroll), np.zeros(log.height)
    filled[played.offer] = played.stake
    if (short := log.filter(filled < log["stake"].to_numpy() * (1 - 1e-9))).height:
        raise InputError(
            f"{place(*short['file', 'line'].row(0))}: a bankroll that began at "
            f"{strategy.bankroll:,g} lacks the cash for this bet and those open with it. Raise "
            "`bankroll`."
        )
    found, log = write_out(played, strategy.bankroll), log[played.offer]
    is_other = log["market"].is_null()
    written = found.bets.with_columns(
        market=pl.when(is_other).then(pl.lit(OTHER)).otherwise("market"),
        selection=pl.when(is_other).then(log["bet"]).otherwise("selection"),
        profit=pl.coalesce(log["own_profit"], "profit"),  # to the penny
        outcome=log["outcome"],
        hours_left=pl.lit(None, pl.Float64),  # its bets are placed at our decisions, not its own
        match=pl.coalesce(log["match"], "match"),  # bets on one match share their luck
    )
    replay = LogReplay(**vars(replace(found, bets=written)), log=log)
    _note_differences(replay.differences, note)
    if (waiting := log.filter("waiting")).height:
        note(f"After the data's last result, so not yet settled: {places(waiting)}.")
    return replay


def _note_differences(found: pl.DataFrame, note: Note) -> None:
    found = found.rename({"file_line": "line"})
    theirs, ours = pl.col("profit").is_not_null(), pl.col("our_profit").is_not_null()
    listed = "The table `differences` lists them."
    if (differing := found.filter(theirs, ours)).height:
        note(
            f"The log differs from us on {_count(differing)} ({places(differing)}), and stands: a "
            f"profit of {differing['profit'].sum():+,.2f}, where we make it "
            f"{differing['our_profit'].sum():+,.2f}. {listed}"
        )
    if (unchecked := found.filter(theirs, ~ours)).height:
        note(
            f"We cannot check {_count(unchecked)} ({places(unchecked)}), so the log's own result "
            f"stands: a profit of {unchecked['profit'].sum():+,.2f}. {listed}"
        )
    if (unsettled := found.filter(~theirs)).height:
        note(
            f"Neither we nor the log can settle {_count(unsettled)} ({places(unsettled)}), which "
            f"no figure counts. {listed} Of the first: {unsettled['remark'][0]}"
        )


def _count(bets: pl.DataFrame) -> str:
    return "1 bet" if bets.height == 1 else f"{bets.height:,} bets"
