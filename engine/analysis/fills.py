"""Which of a strategy's stakes were not filled, and each bookmaker's and member's part."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np
import polars as pl

from overround.arrays import Flags, Ints
from overround.replay.replay import Replay
from overround.timeline.clock import as_seconds, week_of

_MARKET = ("repeat", "match", "market")
_SELECTION = (*_MARKET, "selection", "side")
_BET = (*_SELECTION, "line")


def fill_figures(replays: Sequence[Replay], by_bookmaker: bool) -> dict[str, Any]:
    """Why stakes were not filled, and each bookmaker's and member's part. Means over repeats."""
    figures: dict[str, Any] = {}
    first, staked = replays[0], fmean(_staked(each) for each in replays)
    if first.asked is not None:
        unfilled = {
            why: fmean(each.shortfalls[why] for each in replays) for why in first.shortfalls
        }
        asked = fmean(each.asked or 0.0 for each in replays)
        unfilled["bankroll"] = asked - staked - sum(unfilled.values())
        figures["unfilled"] = {why: each for why, each in unfilled.items() if each > 1e-9 * asked}
    if not (by_bookmaker or first.members):
        return figures
    columns = ["placed_at", "stake", "profit", "closing_edge", "bookmaker", *_BET[1:]]
    bets = pl.concat(
        each.bets.select(*columns, *(["member"] if first.members else []), repeat=repeat)
        for repeat, each in enumerate(replays)
    ).drop_nulls("profit")
    if by_bookmaker:
        parts = _parts(bets, "bookmaker", first.restricted, len(replays))
        figures["bookmakers"] = {
            name: each | {"restricted_on": first.restricted.get(name)}
            for name, each in parts.items()
        }
    if first.members:
        figures["members"] = _parts(bets, "member", first.members, len(replays))
        figures["member_pairs"] = _pairs(bets, first.members, len(replays))
    return figures


def _staked(replay: Replay) -> float:
    stake, profit = replay.bets["stake", "profit"]
    return float((stake.filter(profit.is_not_null()) if profit.has_nulls() else stake).sum())


def _parts(bets: pl.DataFrame, by: str, also: Iterable[str], repeats: int) -> dict[str, Any]:
    """The totals for each value of `by`. Names in `also` are listed even if they have no bet."""
    stake, profit, closing = pl.col("stake"), pl.col("profit"), pl.col("closing_edge")
    found = bets.group_by(by).agg(
        bets=pl.len() if repeats == 1 else pl.len() / repeats,
        staked=stake.sum() / repeats,
        profit=profit.sum() / repeats,
        roi=profit.sum() / stake.sum(),
        clv=((stake * closing).sum() / (stake * closing.is_not_null()).sum()).fill_nan(None),
    )
    none = {"bets": 0, "staked": 0.0, "profit": 0.0, "roi": None, "clv": None}
    parts = {name: dict(none) for name in also} | found.rows_by_key(by, named=True, unique=True)
    return dict(sorted(parts.items()))


def _pairs(bets: pl.DataFrame, members: Sequence[str], repeats: int) -> list[dict[str, Any]]:
    """How two members' weekly profits move together, and the markets in which they meet.

    They agree where they take the same side of one selection, and that is the same bet if its line
    is the same too. They are opposed in a match's market where both bet on it and agree on nothing.
    """
    member = bets["member"].cast(pl.Enum(members)).to_physical().to_numpy().astype(np.int64)
    week = week_of(as_seconds(bets["placed_at"]))
    weeks = np.unique(week[np.diff(week, prepend=np.nan) != 0])  # they come in runs
    week = weeks.searchsorted(week)
    profits = np.bincount(member * len(weeks) + week, bets["profit"], len(members) * len(weeks))
    profits = profits.reshape(len(members), len(weeks)).astype(float)
    profits -= profits.sum(axis=1, keepdims=True) / max(len(weeks), 1)
    spreads = np.sqrt((profits**2).sum(axis=1))
    market, selection, bet = (_numbered(bets, keys) for keys in (_MARKET, _SELECTION, _BET))
    markets, selections, placed = (
        _taken(member, len(members), each) for each in (market, selection, bet)
    )
    market_of = np.zeros(selections.shape[1], np.int64)
    market_of[selection] = market
    pairs = []
    for one, other in combinations(range(len(members)), 2):
        opposed, spread = markets[one] & markets[other], spreads[one] * spreads[other]
        opposed[market_of[selections[one] & selections[other]]] = False
        pairs.append(
            {
                "first": members[one],
                "second": members[other],
                "correlation": float(profits[one] @ profits[other] / spread) if spread else None,
                "same_bets": float(np.count_nonzero(placed[one] & placed[other]) / repeats),
                "opposed": float(opposed.sum() / repeats),
            }
        )
    return pairs


def _numbered(bets: pl.DataFrame, keys: Sequence[str]) -> Ints:
    """Bets that are alike in these columns share a number, counted from 0."""
    return bets.select(pl.struct(keys).hash().rank("dense") - 1).to_series().to_numpy()


def _taken(member: Ints, members: int, number: Ints) -> Flags:
    """Whether each member, by row, has a bet with each number."""
    taken = np.zeros((members, number.max(initial=0) + 1), bool)
    taken[member, number] = True
    return taken
