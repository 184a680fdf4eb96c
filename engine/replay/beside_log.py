"""Plays a strategy's orders now, from the bankroll and the accounts that a log has left.

The log goes through the loop once, to settle the accounts and see which have been restricted. Its
open bets then go through again ahead of the new orders, as bets of the strategy's own. So they hold
cash, count towards limits and joint stakes, and are not made twice.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from overround.environment import Note
from overround.replay.log_offers import log_orders
from overround.replay.offer_table import OfferTable
from overround.replay.orders import Orders
from overround.replay.play import Played, play
from overround.replay.replay import Replay, write_out
from overround.replay.strategy import Strategy
from overround.timeline.timeline import Timeline


class Position(NamedTuple):
    """Where a log leaves its bettor."""

    open: Orders
    bets: pl.DataFrame  # the open ones, as the log has them
    profit: float  # of the others
    accounts: dict[str, dict[str, Any]]  # by bookmaker: `profit`, `at_stake` and `restricted`


def find_position(
    timeline: Timeline, bets: pl.DataFrame, log: Strategy, parts: Sequence[Orders]
) -> Position:
    """`parts` are the new orders, whose accounts the log's bets were placed with."""
    table = parts[0].table
    accounts = dict(zip(table.bookmakers, table.accounts, strict=True))
    orders, bets = log_orders(timeline, bets, log, accounts)
    # Money may have been paid in since, so the past is never short of cash.
    risked = bets["stake"].to_numpy() * orders.table.offers["risk"]
    plenty = 1.0 + 2 * float(risked.sum() + bets["own_profit"].abs().sum())
    none = [each.during(0, 0) for each in parts]
    past = write_out(_together(none, orders, plenty), plenty)
    waiting = pl.col("liability").filter(pl.col("profit").is_null())
    totals = past.bets.group_by("bookmaker").agg(pl.sum("profit"), waiting.sum()).sort("bookmaker")
    standing = {
        name: {"profit": profit, "at_stake": at_stake, "restricted": past.restricted.get(name)}
        for name, profit, at_stake in totals.rows()
    }
    is_open = bets["payoff"].is_null()
    rows = is_open.arg_true().to_numpy().astype(np.int64)
    still = Orders(
        orders.table.take(rows), np.arange(len(rows)), log, bets["stake"].to_numpy()[rows]
    )
    return Position(still, bets.filter(is_open), float(totals["profit"].sum()), standing)


def replay_beside(
    position: Position,
    parts: Sequence[Orders],
    strategy: Strategy,
    bankroll: float,
    now: int,
    note: Note,
) -> Replay:
    """The new bets alone. `bankroll` is the cash, and the open stakes at cost."""
    held, *own = (
        each._replace(table=_as_it_stands(each.table, position))
        for each in (position.open._replace(table=_open_at(now, position.open.table)), *parts)
    )
    played = _together(own, held, bankroll, note)
    new = played.strategy < len(own)
    by_bet = {n: getattr(played, n)[new] for n in ("offer", "strategy", "stake", "profit", "fee")}
    return write_out(played._replace(**by_bet), bankroll, [each.name for each in strategy.members])


def _together(
    parts: Sequence[Orders], log: Orders, bankroll: float, note: Note | None = None
) -> Played:
    """The log's matches are the data's and then some of its own, so they serve every part."""
    shared = [
        each._replace(
            table=replace(each.table, matches=log.table.matches),
            strategy=replace(each.strategy, name=log.strategy.name),
        )
        for each in parts
    ]
    return play([*shared, log], bankroll, note, in_turn=True)


def _open_at(now: int, table: OfferTable) -> OfferTable:
    """The bets were placed just before `now`, and settle after any order that is made then."""
    offers, settlements = table.offers.copy(), table.settlements.copy()
    offers["time"], offers["at_close"], settlements["due"] = now - 1, False, 0
    # With no view of a bet, joint stakes take its price for a fair one.
    unknown = np.isnan(offers["win"])
    for name in ("half_win", "push", "half_loss"):
        offers[name][unknown] = 0.0
    offers["win"][unknown] = (offers["risk"] / (offers["risk"] + offers["gain"]))[unknown]
    offers["loss"][unknown] = 1.0 - offers["win"][unknown]
    never = np.array([now + 10**9])
    return replace(table, offers=offers, settlements=settlements, settlement_times=never)


def _as_it_stands(table: OfferTable, position: Position) -> OfferTable:
    """With each account's balance and limits as the settled bets have left them."""
    accounts, shares = table.accounts.copy(), np.ones(len(table.accounts))
    for number, name in enumerate(table.bookmakers):
        if standing := position.accounts.get(name):
            accounts["balance"][number] += standing["profit"]
            shares[number] = accounts["cut_to"][number] if standing["restricted"] else 1.0
    if table.routes is None:
        return replace(table, accounts=accounts)
    routes, share = table.routes.copy(), shares[table.offers["bookmaker"]]
    routes["limit"][share == 0] = 0.0
    routes["limit"] *= share
    return replace(table, accounts=accounts, routes=routes)
