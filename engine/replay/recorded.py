"""Bets placed elsewhere: a file of them becomes a card, and goes through the same ledger."""

import numpy as np
import polars as pl

from overround.arrays import Ints
from overround.environment import Note
from overround.errors import InputError
from overround.markets.catalogue import MARKETS, SIDES
from overround.replay.bet_log import Recorded, read_bets
from overround.replay.ledger import (
    Ledger,
    new_ledger,
    open_account,
    place,
    read_limits,
    settle_until,
)
from overround.replay.offers import OfferTable, lay_out
from overround.replay.pricing import apply_probabilities
from overround.replay.shop import MarketPrices
from overround.scenario.betting import Betting
from overround.timeline.prices import Books, book_key
from overround.timeline.timeline import Timeline


def play_recorded(
    timeline: Timeline, rows: Ints, record: Recorded, bankroll: float, note: Note | None
) -> tuple[OfferTable, Ledger]:
    """The bets were struck, so no limit or slippage applies to them. Commission does."""
    bets = read_bets(record, timeline.matches, rows, note or (lambda _: None))
    usual = (*(timeline.betting.bookmaker or ()), "recorded")[0]  # whose commission is then due
    bets = bets.with_columns(pl.col("bookmaker").fill_null(usual))
    bookmakers = sorted(bets["bookmaker"].unique())
    groups = [
        group
        for market in MARKETS
        for side in SIDES
        if (group := bets.filter(market=market, side=side)).height
    ]
    offer_table, slots = lay_out(
        timeline, [_shelve(each, bookmakers) for each in groups], bookmakers
    )
    bets = pl.concat(groups or [bets])[np.argsort(np.concatenate([*slots, rows[:0]]))]
    apply_probabilities(offer_table.offers, bets["probability"].to_numpy(writable=True))

    limits = read_limits(Betting(), bankroll)
    ledger, asked = new_ledger(bets.height, len(offer_table.moments)), bets["stake"].to_numpy()
    ledger.chosen[:], ledger.stakes[:] = np.arange(bets.height), asked
    open_account(ledger, limits)
    for start, stop in offer_table.slates(ledger.chosen):
        settle_until(ledger, int(offer_table.settlements[start]["passed"]))
        place(ledger, offer_table.offers, offer_table.settlements, start, stop, limits)
    settle_until(ledger, len(offer_table.moments))
    for line in bets["line"].filter(ledger.stakes < asked * (1 - 1e-9))[:1]:
        raise InputError(
            f"{record.path}, line {line}: a bankroll that began at {limits.bankroll:,g} lacks the "
            "cash for this bet and those open with it. Raise `bankroll`."
        )
    return offer_table, ledger


def _shelve(bets: pl.DataFrame, bookmakers: list[str]) -> MarketPrices:
    """A book for each bet, with a price for its own selection alone."""
    market, side = bets["market", "side"].row(0)
    odds = np.full((bets.height, len(MARKETS[market].selections)), np.nan)
    odds[np.arange(bets.height), bets["place"].to_numpy()] = bets["odds"].to_numpy()
    line = bets["handicap"].to_numpy() * np.where((bets["selection"] == "away").to_numpy(), -1, 1)
    seller = np.searchsorted(bookmakers, bets["bookmaker"].to_list()).astype(np.int16)
    books = Books(book_key(bets["match"].to_numpy(), line), odds)
    return MarketPrices(market, side, books, seller.repeat(odds.shape[1]).reshape(odds.shape))
