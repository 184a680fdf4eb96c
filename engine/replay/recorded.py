"""Bets placed elsewhere: a file of them becomes a card, and goes through the same ledger."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from overround.arrays import Ints
from overround.data.reading.cells import Sheet, read_numbers, read_odds, team_key
from overround.data.reading.dates import Calendar, DateOrder, read_dates
from overround.data.reading.sheets import read_table
from overround.environment import Note
from overround.errors import InputError, listing
from overround.markets.catalogue import MARKETS, SELECTIONS, SIDES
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
from overround.scenario.settings import UserPath
from overround.timeline.board import Books, book_key
from overround.timeline.world import World

_REQUIRED = ("date", "home", "away", "selection", "odds", "stake")
_NUMBERS = ("handicap", "probability")  # a table's `line` column is read as `handicap`
_DEFAULTS = {"market": "1x2", "side": "back", "bookmaker": "recorded"}
_PLACES = {
    f"{name} {SELECTIONS[code]}": place
    for name, market in MARKETS.items()
    for place, code in enumerate(market.selections)
}


@dataclass
class Recorded:
    """Settle a file of your own bets, at their own prices and stakes."""

    path: UserPath
    date_order: DateOrder | None = None


def play_recorded(
    world: World, rows: Ints, record: Recorded, bankroll: float | None, note: Note | None
) -> tuple[Card, Ledger]:
    """The bets were struck, so no limit or slippage applies to them. Commission does."""
    bets = _find_matches(_read(record, note), world, rows, record, note)
    bookmakers = sorted(bets["bookmaker"].unique())
    groups = [
        group
        for market in MARKETS
        for side in SIDES
        if (group := bets.filter(market=market, side=side)).height
    ]
    card, slots = lay_out(world, rows, [_shelve(each, bookmakers) for each in groups], bookmakers)
    bets = pl.concat(groups or [bets])[np.argsort(np.concatenate([*slots, rows[:0]]))]
    apply_probabilities(card.offers, bets["probability"].to_numpy(writable=True))

    limits = read_limits(Betting(), bankroll or world.board.betting.bankroll)
    ledger, asked = new_ledger(bets.height, len(card.moments)), bets["stake"].to_numpy()
    ledger.chosen[:], ledger.stakes[:] = np.arange(bets.height), asked
    open_account(ledger, limits)
    for start, stop in card.slates(ledger.chosen):
        settle_until(ledger, int(card.fates[start]["passed"]))
        place(ledger, card.offers, card.fates, start, stop, limits)
    settle_until(ledger, len(card.moments))
    for line in bets["row"].filter(ledger.stakes < asked * (1 - 1e-9))[:1]:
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
    line = bets["line"].to_numpy() * np.where((bets["selection"] == "away").to_numpy(), -1, 1)
    seller = np.searchsorted(bookmakers, bets["bookmaker"].to_list()).astype(np.int16)
    books = Books(book_key(bets["match"].to_numpy(), line), odds)
    return Shelf(market, side, books, seller.repeat(odds.shape[1]).reshape(odds.shape))


def _find_matches(
    bets: pl.DataFrame, world: World, rows: Ints, record: Recorded, note: Note | None
) -> pl.DataFrame:
    keys = ["date", "home", "away"]
    matches = world.matches.select("match", "date", _name("home", "away")).unique(
        keys, keep="first"
    )
    bets = bets.join(matches, on=keys, how="left", maintain_order="left")
    # A bet after the data's last day is only waiting for newer data.
    first, last = world.matches["date"].gather([rows.min(), rows.max()])
    if lost := bets.filter(pl.col("match").is_null(), pl.col("date").is_between(first, last))[
        "row"
    ].to_list():
        raise InputError(
            f"{record.path}: the data has no match with the date and teams of "
            f"line{'s' * (len(lost) > 1)} {listing(lost)}. Spell them as the data does."
        )
    tested = pl.col("match").is_in(rows.tolist()).fill_null(False)
    if note and (outside := bets.filter(~tested)["row"].to_list()):
        note(f"{record.path.name}: outside the test period, so left out: lines {listing(outside)}.")
    return bets.filter(tested).sort("match", "place", "line", "odds", "stake", "bookmaker")


def _name(*columns: str) -> pl.Expr:
    """An apostrophe in front is what keeps a name from being a formula in a spreadsheet."""
    return team_key(pl.col(columns).str.strip_chars().str.strip_prefix("'"))


def _read(record: Recorded, note: Note | None) -> pl.DataFrame:
    sheet = read_table(record.path, _REQUIRED)
    absent = [column for column in (*_NUMBERS, *_DEFAULTS) if column not in sheet.cells.columns]
    cells = sheet.cells.with_columns(pl.lit(None, pl.String).alias(column) for column in absent)
    # A row with no stake is no bet, whatever else it holds.
    (stake,), (garbled,) = read_numbers(cells, ["stake"])
    staked = (abs(stake) > 0) | garbled
    if note and (blank := sheet.lines.filter(np.isnan(stake) & ~garbled).to_list()):
        note(f"{record.path.name}: no stake, so no bet: lines {listing(blank)}.")
    sheet = Sheet(sheet.name, cells.filter(staked), sheet.lines.filter(staked))
    (line,), _ = read_numbers(sheet.cells, ["handicap"])
    (probability,), (unreadable,) = read_numbers(sheet.cells, ["probability"])
    bets = sheet.cells.select(
        _name("home", "away", "selection"),
        *(_name(key).fill_null(value) for key, value in _DEFAULTS.items()),
        row=sheet.lines,
        date=read_dates(sheet, "date", Calendar(record.date_order, setting="date_order")),
        line=pl.Series(line),
        odds=pl.Series(read_odds(sheet.cells, ["odds"])[0]),
        stake=pl.Series(stake[staked]),
        probability=pl.Series(probability),
    ).with_columns(
        place=pl.concat_str("market", "selection", separator=" ").replace_strict(
            _PLACES, default=None, return_dtype=pl.Int64
        )
    )
    lined = [key for key, market in MARKETS.items() if market.has_line]
    has_line = bets["market"].is_in(lined).to_numpy()
    selections = "; ".join(
        f"{key}: {', '.join(SELECTIONS[code] for code in market.selections)}"
        for key, market in MARKETS.items()
    )
    needs: dict[str, Any] = {
        "the stake must be a number, 0 or more": stake[staked] > 0,
        "the date is missing": bets["date"].is_not_null(),
        f"the market must be one of {', '.join(MARKETS)}": bets["market"].is_in(list(MARKETS)),
        f"the selection must be of its market ({selections})": bets["place"].is_not_null(),
        "the side must be back or lay": bets["side"].is_in(SIDES),
        "the odds must be above 1": bets["odds"].to_numpy() > 1,
        f"{' and '.join(lined)} need a line that is a multiple of 0.25, and other markets none": (
            np.where(has_line, (line * 4 % 1 == 0) & (abs(line) <= 20), ~(abs(line) > 0))
        ),
        "the probability must be from 0 to 1": ~((abs(probability - 0.5) > 0.5) | unreadable),
    }
    for fault, met in needs.items():
        for row in sheet.lines.filter(~met)[:1]:
            raise InputError(f"{sheet.name}, line {row}: {fault}.")
    return bets.with_columns(pl.col("line").fill_nan(0.0))
