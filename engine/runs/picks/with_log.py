"""Picks for a bettor who already has bets."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from overround.environment import Note
from overround.errors import InputError
from overround.replay.beside_log import Position, find_position, replay_beside
from overround.replay.bet_log import places
from overround.replay.orders import orders_for
from overround.replay.replay import Replay
from overround.replay.strategy import Strategy
from overround.runs.prepared import PreparedRun
from overround.scenario.accounts import Account
from overround.scenario.spans import DAY


def pick_beside(
    bets: pl.DataFrame,
    log: Strategy,
    strategy: Strategy,
    prepared: PreparedRun,
    bankroll: float | None,
    now: int,
    note: Note,
) -> tuple[Replay, dict[str, Any]]:
    """The strategy's new bets beside a log's `bets`, and the position that they were made from."""
    parts = orders_for(next(prepared.tables(strategy)), strategy, note)
    position = find_position(prepared.timeline, bets, log, parts)
    bankroll = bankroll or strategy.bankroll + position.profit
    if bankroll <= 0:
        raise InputError(
            f"the logs have lost {-position.profit:,.2f} of a bankroll of {strategy.bankroll:,g}. "
            "Give what you have now with --bankroll."
        )
    overdue = position.bets.filter(pl.col("date").dt.epoch("s") < now - 3 * DAY)
    if overdue.height:
        note(
            f"Still counted as open, days after their dates: {places(overdue)}. If they are over, "
            "give their results in the log."
        )
    figures = {
        "settled_profit": position.profit,
        "open_bets": position.bets.height,
        "at_stake": sum(each["at_stake"] for each in position.accounts.values()),
        "accounts": _accounts(position, prepared.accounts),
    }
    return replay_beside(position, parts, strategy, bankroll, now, note), figures


def _accounts(position: Position, settings: Mapping[str, Account]) -> dict[str, Any]:
    """`cash` is what is left to bet with there, if the account has a balance of its own."""
    found = {}
    for name in sorted({*settings, *position.accounts}):
        own = position.accounts.get(name, {"profit": 0.0, "at_stake": 0.0, "restricted": None})
        balance = settings[name].balance if name in settings else None
        cash = None if balance is None else balance + own["profit"] - own["at_stake"]
        found[name] = own | {"cash": cash}
    return found
