"""Reads a bettor's own log of bets, and finds each one's match."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from overround.arrays import Ints
from overround.data.joins.finding import find_own_matches
from overround.data.reading.cells import read_numbers, read_odds
from overround.data.reading.dates import Calendar, DateOrder, read_dates
from overround.data.reading.price_headers import bookmaker_names
from overround.data.reading.refusals import refuse_cell
from overround.data.reading.selections import read_selections
from overround.data.reading.sheets import read_table
from overround.data.tables import SIDE_NAMES, WIDEST_LINE
from overround.environment import Note
from overround.errors import InputError, listing
from overround.scenario.settings import UserPath

_REQUIRED = ("date", "home", "away", "selection", "odds", "stake")
_OPTIONAL = ("market", "side", "bookmaker", "probability")


@dataclass
class Recorded:
    """Settle a file of your own bets, at their own prices and stakes."""

    path: UserPath
    date_order: DateOrder | None = None
    columns: dict[str, str] | None = None
    aliases: dict[str, str] | None = None


def read_bets(record: Recorded, matches: pl.DataFrame, tested: Ints, note: Note) -> pl.DataFrame:
    """The bets on the `tested` matches, in an order that the file's own cannot change."""
    bets = _read(record, note)
    bets = bets.with_columns(find_own_matches(bets, matches, record.aliases or {}, note))
    # A bet after the data's last day is only waiting for newer data.
    first, last = matches["date"].gather([tested.min(), tested.max()])
    lost = bets.filter(pl.col("match").is_null(), pl.col("date").is_between(first, last))
    for line, home, away, date in lost["line", *SIDE_NAMES, "date"][:1].rows():
        others = f" Nor has it those of lines {listing(lost['line'][1:])}." * (lost.height > 1)
        raise InputError(
            f"{record.path}, line {line}: the data has no match {home} v {away} on {date}.{others} "
            "Check the date, and spell the teams as the data does or pair them with `aliases`."
        )
    within = pl.col("match").is_in(tested.tolist()).fill_null(False)
    if outside := bets.filter(~within)["line"].to_list():
        note(f"{record.path.name}: outside the test period, so left out: lines {listing(outside)}.")
    return bets.filter(within).sort("match", "place", "handicap", "odds", "stake", "bookmaker")


def _read(record: Recorded, note: Note) -> pl.DataFrame:
    rows = read_table([record.path], _REQUIRED, record.columns or {}, _OPTIONAL)
    # An apostrophe in front is what keeps a name from being a formula in a spreadsheet.
    rows = rows.with_columns(pl.col(*SIDE_NAMES, "selection", "bookmaker").str.strip_prefix("'"))
    (stake,), (garbled,) = read_numbers(rows, ["stake"])
    refuse_cell(rows, "stake", garbled | (stake < 0), "It must be a number, 0 or more.")
    if blank := rows["line"].filter(np.isnan(stake)).to_list():
        note(f"{record.path.name}: no stake, so no bet: lines {listing(blank)}.")
    # A row with no stake is no bet, whatever else it holds.
    rows, stake = rows.filter(stake > 0), stake[stake > 0]

    for column in ("date", *SIDE_NAMES):
        refuse_cell(rows, column, rows[column].is_null(), "Every bet needs its date and teams.")
    if "liability" in rows and not rows["side"].count():
        rule = "That suggests a lay, but no column says back or lay. Add one headed `side`."
        refuse_cell(rows, "liability", rows["liability"].is_not_null(), rule)
    meant = read_selections(rows)
    for column, rule in meant["fault", "rule"].drop_nulls()[:1].rows():
        refuse_cell(rows, column, meant["fault"].is_not_null(), rule)
    line = meant["handicap"].to_numpy()
    refuse_cell(
        rows.with_columns(meant["handicap"]),
        "handicap",
        (line * 4 % 1 != 0) | (abs(line) > WIDEST_LINE),
        f"It must be a multiple of 0.25 within ±{WIDEST_LINE:g}.",
    )
    (odds,) = read_odds(rows, ["odds"])
    refuse_cell(rows, "odds", ~(odds > 1), "Write a price above 1, like 2.5, 6/4 or +150.")
    (probability,), (unreadable,) = read_numbers(rows, ["probability"])
    impossible = (abs(probability - 0.5) > 0.5) | unreadable
    refuse_cell(rows, "probability", impossible, "It must be from 0 to 1, or like 55%.")
    return rows.select(
        "file",
        "line",
        read_dates(rows, "date", Calendar(record.date_order, setting="date_order")),
        *SIDE_NAMES,
        *meant.drop("fault", "rule"),
        bookmaker_names(rows["bookmaker"]),
        odds=pl.Series(odds),
        stake=pl.Series(stake),
        probability=pl.Series(probability),
    )
