"""The card: every price on offer in the test period, in the order of its decision."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from overround.arrays import Floats, Ints, Records
from overround.compiled import kernel
from overround.errors import InputError, listing
from overround.forecast.walk import Forecasts
from overround.markets.catalogue import BACK, RESULT
from overround.markets.settlement import net_return, settle
from overround.replay.contract import OFFER
from overround.replay.ledger import FATE
from overround.timeline.board import book_key
from overround.timeline.standing import bettable_timings
from overround.timeline.world import World


class _Books(NamedTuple):
    """A row for each match with prices, and in the last three a column for each selection."""

    match: Ints
    time: Ints
    due: Ints
    passed: Ints
    home_goals: Floats
    away_goals: Floats
    odds: Floats
    fair: Floats


@dataclass(frozen=True)
class Card:
    """Arrays with a row an offer. Only `offers` is ever shown to a plug-in."""

    offers: Records  # under the market's own probabilities
    fates: Records
    bookmaker: Ints
    closing_edge: Floats
    bookmakers: Sequence[str]
    moments: Ints  # the times at which results become known
    priced: Ints  # the matches that have an offer


def make_card(world: World, rows: Ints) -> Card:
    board, clock = world.board, world.clock
    timing, timings = board.betting.prices, _check_prices(world)
    rows = rows[np.argsort(clock.decided_at[rows], kind="stable")]
    keys = book_key(rows)
    odds, bookmaker = np.zeros((len(rows), 3)), np.zeros((len(rows), 3), np.int16)
    for index, name in enumerate(board.bookmakers):
        quoted = board.prices(name, "1x2", timing, timings).at(keys)
        np.putmask(bookmaker, quoted > odds, index)
        np.fmax(odds, quoted, out=odds)
    priced = np.flatnonzero(odds[:, 0])
    if not len(priced):
        raise InputError(_no_prices(world, rows))

    rows, keys = rows[priced], keys[priced]
    odds, bookmaker = odds.take(priced, axis=0), bookmaker.take(priced, axis=0)
    moments, due = np.unique(clock.result_at[rows], return_inverse=True)
    time = clock.decided_at[rows]
    books = _Books(
        match=rows,
        time=time,
        due=due,
        passed=np.searchsorted(moments, time, side="right"),
        home_goals=world.home_goals[rows],
        away_goals=world.away_goals[rows],
        odds=odds,
        fair=board.fair("1x2", timing).at(keys),
    )
    offers, fates = np.zeros(odds.size, OFFER), np.empty(odds.size, FATE)
    _lay_out(books, offers, fates)
    closing_edge = (board.fair("1x2", "closing").at(keys) * odds - 1).ravel()
    return Card(offers, fates, bookmaker.ravel(), closing_edge, board.bookmakers, moments, rows)


def modelled_offers(card: Card, forecasts: Forecasts, repeat: int) -> Records:
    """The card's offers under a model's probabilities."""
    if forecasts.question.market != "1x2":
        raise InputError(f"its model forecasts {forecasts.question.market}, and cannot price 1x2.")
    offers = card.offers.copy()
    _apply(offers, forecasts.probabilities[repeat])
    return offers


@kernel
def _lay_out(books: _Books, offers: Records, fates: Records) -> None:
    for book in range(len(books.match)):
        home, away = books.home_goals[book], books.away_goals[book]
        for selection in range(3):
            offer, fate = offers[3 * book + selection], fates[3 * book + selection]
            offer.match, offer.time = books.match[book], books.time[book]
            offer.market, offer.selection, offer.side = RESULT, selection, BACK
            offer.odds, offer.last = books.odds[book, selection], selection == 2
            offer.fair = offer.probability = offer.win = books.fair[book, selection]
            offer.loss = 1.0 - offer.win
            offer.fair_edge = offer.edge = offer.fair * offer.odds - 1.0
            # With no result the stake comes back, as it does for a postponed match.
            share = 0.0 if np.isnan(home) else settle(RESULT, selection, 0.0, home, away)
            fate.payoff = net_return(share, offer.odds)
            fate.due, fate.passed = books.due[book], books.passed[book]


@kernel
def _apply(offers: Records, probabilities: Floats) -> None:
    for offer in offers:
        offer.probability = offer.win = probabilities[offer.match, offer.selection]
        offer.loss = 1.0 - offer.win
        offer.edge = offer.win * offer.odds - 1.0
        offer.modelled = True


def _check_prices(world: World) -> tuple[str, ...]:
    board, betting = world.board, world.board.betting
    if not board.quoted:
        raise InputError("the data has no prices, so strategies cannot bet. Models can be scored.")
    if not board.bookmakers:
        raise InputError(f"betting.bookmaker is missing. Choose from: {', '.join(board.quoted)}.")
    timings = bettable_timings(betting)
    if betting.prices not in timings and not (timings and world.data.quotes["known_at"].count()):
        fault = "older than its information" if timings else "that are not yet known"
        raise InputError(
            f"betting.decide = {betting.decision!r} would bet at {betting.prices} prices, {fault}, "
            "which is look-ahead. Leave `decide` out, or change `prices`."
        )
    return timings


def _no_prices(world: World, rows: Ints) -> str:
    quotes = world.data.quotes.filter(pl.col("match").is_in(rows.tolist()), market="1x2")
    offered = [
        f"{timing} prices from {listing(sorted(group['bookmaker'].unique()), 20)}"
        for (timing,), group in sorted(quotes.partition_by("timing", as_dict=True).items())
    ]
    return (
        f"betting: the test period has no {world.board.betting.prices} prices from "
        f"{listing(world.board.bookmakers)}. It has {'; and '.join(offered) or 'no prices at all'}."
    )
