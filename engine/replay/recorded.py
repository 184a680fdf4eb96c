"""Bets placed elsewhere: a file of them becomes a card, and goes through the same ledger."""

import numpy as np
import polars as pl

from overround.arrays import Ints
from overround.environment import Note
from overround.errors import InputError
from overround.markets.catalogue import MARKETS, SIDES
from overround.replay.bet_log import Recorded, read_bets
from overround.replay.card import Card, lay_out
from overround.replay.ledger import (
    Ledger,
    new_ledger,
    open_account,
    place,
    read_limits,
    settle_until,
)
from overround.replay.pricing import apply_probabilities
from overround.replay.shop import Shelf
from overround.scenario.betting import Betting
from overround.timeline.board import Books, book_key
from overround.timeline.world import World


def play_recorded(
    world: World, rows: Ints, record: Recorded, bankroll: float, note: Note | None
) -> tuple[Card, Ledger]:
    """The bets were struck, so no limit or slippage applies to them. Commission does."""
    bets = read_bets(record, world.matches, rows, note or (lambda _: None))
    usual = (*(world.betting.bookmaker or ()), "recorded")[0]  # whose commission is then due
    bets = bets.with_columns(pl.col("bookmaker").fill_null(usual))
    bookmakers = sorted(bets["bookmaker"].unique())
    groups = [
        group
        for market in MARKETS
        for side in SIDES
        if (group := bets.filter(market=market, side=side)).height
    ]
    card, slots = lay_out(world, [_shelve(each, bookmakers) for each in groups], bookmakers)
    bets = pl.concat(groups or [bets])[np.argsort(np.concatenate([*slots, rows[:0]]))]
    apply_probabilities(card.offers, bets["probability"].to_numpy(writable=True))

    limits = read_limits(Betting(), bankroll)
    ledger, asked = new_ledger(bets.height, len(card.moments)), bets["stake"].to_numpy()
    ledger.chosen[:], ledger.stakes[:] = np.arange(bets.height), asked
    open_account(ledger, limits)
    for start, stop in card.slates(ledger.chosen):
        settle_until(ledger, int(card.fates[start]["passed"]))
        place(ledger, card.offers, card.fates, start, stop, limits)
    settle_until(ledger, len(card.moments))
    for line in bets["line"].filter(ledger.stakes < asked * (1 - 1e-9))[:1]:
        raise InputError(
            f"{record.path}, line {line}: a bankroll that began at {limits.bankroll:,g} lacks the "
            "cash for this bet and those open with it. Raise `bankroll`."
        )
    return card, ledger


def _shelve(bets: pl.DataFrame, bookmakers: list[str]) -> Shelf:
    """A book for each bet, with a price for its own selection alone."""
    market, side = bets["market", "side"].row(0)
    odds = np.full((bets.height, len(MARKETS[market].selections)), np.nan)
    odds[np.arange(bets.height), bets["place"].to_numpy()] = bets["odds"].to_numpy()
    line = bets["handicap"].to_numpy() * np.where((bets["selection"] == "away").to_numpy(), -1, 1)
    seller = np.searchsorted(bookmakers, bets["bookmaker"].to_list()).astype(np.int16)
    books = Books(book_key(bets["match"].to_numpy(), line), odds)
    return Shelf(market, side, books, seller.repeat(odds.shape[1]).reshape(odds.shape))
