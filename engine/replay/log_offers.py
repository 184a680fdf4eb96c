"""Turns a log's bets into orders, each with an offer of its own that pays what the log says."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from overround.arrays import Flags
from overround.data.books import Books
from overround.data.tables import SIDE_NAMES
from overround.markets.catalogue import MARKETS, SIDES
from overround.replay.accounts import open_accounts
from overround.replay.bet_log import CHANCES
from overround.replay.log_settling import settle_log
from overround.replay.offer_table import OfferTable
from overround.replay.offers import lay_out
from overround.replay.orders import Orders
from overround.replay.pricing import apply_probabilities
from overround.replay.shop import MarketPrices
from overround.replay.strategy import Strategy
from overround.scenario.spans import DAY
from overround.timeline.timeline import Timeline

_FROM_PRICES = (*CHANCES, "win", "loss", "edge", "fair", "fair_edge", "average")
_ORDER = ("match", "date", *SIDE_NAMES, "place", "handicap", "odds", "stake", "bookmaker", "bet")


def log_orders(
    timeline: Timeline,
    bets: pl.DataFrame,
    strategy: Strategy,
    opened: Mapping[str, Any] | None = None,
) -> tuple[Orders, pl.DataFrame]:
    """The orders, and the bets in the same order with what `settle_log` makes of them.

    `bets` have their `match`, where the data has it. The order of a log's rows changes nothing.
    `opened` has the accounts that they share with other orders.
    """
    usual = (*timeline.betting.bookmaker, "recorded")[0]  # whose commission is then due
    bets = bets.with_columns(pl.col("bookmaker").fill_null(usual)).sort(_ORDER)
    table, bets = _lay_out(timeline, bets, opened or {})
    bets = settle_log(bets, table, timeline)
    table.settlements["payoff"] = bets["payoff"].fill_null(0.0)
    table.details["has_result"] = bets["payoff"].is_not_null()
    _appraise(table, bets)
    table = _with_own_times(_with_own_matches(table, bets), bets)
    offers = table.offers
    order = np.lexsort((offers["match"], offers["at_close"], offers["time"]))
    bets = bets[order]
    stakes = bets["stake"].to_numpy()
    return Orders(table.take(order), np.arange(bets.height), strategy, stakes), bets


def _lay_out(
    timeline: Timeline, bets: pl.DataFrame, opened: Mapping[str, Any]
) -> tuple[OfferTable, pl.DataFrame]:
    """For now, a bet with no match is on the first, and one with no market is on a home win."""
    bookmakers = sorted(bets["bookmaker"].unique())
    accounts = open_accounts(timeline.betting, bookmakers, timeline.prices.history.laying)
    for number, name in enumerate(bookmakers):
        accounts[number] = opened.get(name, accounts[number])
    stand_ins = bets.with_row_index("bet_row").with_columns(
        pl.col("match", "place", "handicap").fill_null(0), pl.col("market").fill_null("1x2")
    )
    groups = [
        group.sort("match", maintain_order=True)
        for market in sorted(stand_ins["market"].unique(), key=lambda name: MARKETS[name].code)
        for side in SIDES
        if (group := stand_ins.filter(market=market, side=side)).height
    ]
    found = [_as_prices(each, bookmakers, timeline) for each in groups]
    table, slots = lay_out(timeline, found, bookmakers, accounts)
    rows = pl.concat(groups or [stand_ins])["bet_row"]
    return table, bets[rows.gather(np.argsort(np.concatenate([*slots, np.empty(0, int)])))]


def _as_prices(bets: pl.DataFrame, bookmakers: list[str], timeline: Timeline) -> MarketPrices:
    """A book for each bet, at its match's first decision, with a price for its selection alone."""
    name, side = bets["market", "side"].row(0)
    market, place = MARKETS[name], bets["place"].to_numpy()
    odds = np.full((bets.height, len(market.selections)), np.nan)
    odds[np.arange(bets.height), place] = bets["odds"].to_numpy()
    seller = np.searchsorted(bookmakers, bets["bookmaker"].to_list()).astype(np.int16)
    books = Books(
        moment=np.searchsorted(timeline.decisions.match, bets["match"].to_numpy()),
        line=bets["handicap"].to_numpy() * market.line_signs[place],
        values=odds,
        quote=np.full(odds.shape, -1, np.int32),
        live=np.ones(bets.height, bool),
    )
    return MarketPrices(name, side, books, seller.repeat(odds.shape[1]).reshape(odds.shape))


def _appraise(table: OfferTable, bets: pl.DataFrame) -> None:
    """The market's view stays only where it priced the same bet. The log's goes on top."""
    offers, apart = table.offers, ~bets["comparable"].to_numpy()
    for name in _FROM_PRICES:
        offers[name][apart] = np.nan
    offers["kelly"][apart] = 0.0
    for name in ("closing_edge", "closing_odds", "reference_age"):
        table.details[name][apart] = np.nan
    chances = {name: bets[name].to_numpy() for name in CHANCES}
    won = np.where(bets["odds_in_doubt"], np.nan, chances.pop("probability"))
    stated: Flags = ~np.isnan(won) & ~np.isnan(list(chances.values())).all(axis=0)
    for name, chance in chances.items():
        offers[name][stated] = np.nan_to_num(chance[stated])
    apply_probabilities(offers, won)


def _with_own_matches(table: OfferTable, bets: pl.DataFrame) -> OfferTable:
    """Adds a match for the bets that cannot share one of the data's.

    The loop nets commission within a match's markets.
    A bet on no market of ours, or whose profit is already net, must be netted with no other.
    """
    alone = pl.col("market").is_null() | pl.col("own_profit").is_not_null()
    match = pl.col("match")
    theirs = table.matches[bets["match"].fill_null(0)]
    apart = alone | match.is_null()
    own = {"date": pl.col("date"), "season": pl.lit("other")}
    own |= {name: pl.col(name).fill_null("") for name in SIDE_NAMES}
    own["league"] = pl.col("league").fill_null("other")
    rows = bets.select(
        *(
            pl.when(match.is_null()).then(own.get(name)).otherwise(theirs[name]).alias(name)
            for name in theirs.columns
        ),
        apart=apart,
        alone=pl.when(alone).then(pl.int_range(pl.len())),
    )
    added = rows.filter("apart")
    first = added.with_row_index().select(pl.first("index").over(added.columns)).to_series()
    number = first.rank("dense").to_numpy().astype(np.int64) - 1
    table.offers["match"][rows["apart"].to_numpy()] = table.matches.height + number
    added = added.filter(first.is_first_distinct()).select(theirs.columns)
    return replace(table, matches=pl.concat([table.matches, added], how="vertical_relaxed"))


def _with_own_times(table: OfferTable, bets: pl.DataFrame) -> OfferTable:
    """A bet with no match in the data is placed at noon on its date, and settles as that ends."""
    offers, settlements = table.offers, table.settlements
    lost, day = bets["match"].is_null().to_numpy(), bets["date"].to_physical().to_numpy()
    start = day.astype(np.int64) * DAY
    offers["time"][lost], offers["at_close"][lost] = start[lost] + DAY // 2, False
    due = np.where(lost, start + DAY - 1, table.settlement_times[settlements["due"]])
    times, settlements["due"] = np.unique(due, return_inverse=True)
    settlements["passed"] = np.searchsorted(times, offers["time"], side="right")
    return replace(table, settlement_times=times)
