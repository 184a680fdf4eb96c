"""Bets placed elsewhere. They carry their own odds, so their offers are built from the log."""

import numpy as np
import polars as pl

from overround.arrays import Ints
from overround.data.standing import Books
from overround.environment import Note
from overround.errors import InputError
from overround.markets.catalogue import MARKETS, SIDES
from overround.replay.accounts import open_accounts
from overround.replay.bet_log import Recorded, read_bets
from overround.replay.offers import lay_out
from overround.replay.orders import Orders
from overround.replay.play import Played, play
from overround.replay.pricing import apply_probabilities
from overround.replay.shop import MarketPrices
from overround.replay.strategy import Strategy
from overround.timeline.timeline import Timeline


def play_recorded(timeline: Timeline, rows: Ints, strategy: Strategy, note: Note | None) -> Played:
    """The bets were struck, so no limit or slippage applies to them. Commission does."""
    record = Recorded(**dict(strategy.rule_settings))
    bets = read_bets(record, timeline.matches, rows, note or (lambda _: None))
    usual = (*timeline.betting.bookmaker, "recorded")[0]  # whose commission is then due
    bets = bets.with_columns(pl.col("bookmaker").fill_null(usual))
    bookmakers = sorted(bets["bookmaker"].unique())
    accounts = open_accounts(timeline.betting, bookmakers, timeline.prices.history.laying)
    groups = [
        group
        for market in MARKETS
        for side in SIDES
        if (group := bets.filter(market=market, side=side)).height
    ]
    found = [_as_prices(each, bookmakers, timeline) for each in groups]
    table, slots = lay_out(timeline, found, bookmakers, accounts)
    bets = pl.concat(groups or [bets])[np.argsort(np.concatenate([*slots, rows[:0]]))]
    apply_probabilities(table.offers, bets["probability"].to_numpy(writable=True))

    asked, filled = bets["stake"].to_numpy(), np.zeros(bets.height)
    played = play([Orders(table, np.arange(bets.height), strategy, asked)], strategy.bankroll)
    filled[played.offer] = played.stake
    if len(short := bets["line"].filter(filled < asked * (1 - 1e-9))):
        raise InputError(
            f"{record.path}, line {short[0]}: a bankroll that began at {strategy.bankroll:,g} "
            "lacks the cash for this bet and those open with it. Raise `bankroll`."
        )
    return played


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
