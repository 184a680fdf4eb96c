"""Reads what each row of a feed, a log or a file of forecasts is on."""

import math
from itertools import combinations
from typing import Any

import polars as pl

from overround.data.reading.cells import read_numbers, respelled, team_key
from overround.data.reading.selection_text import SIDE_WORDS, UnclearError, read_selection
from overround.markets.catalogue import (
    MOST_LISTED,
)
from overround.sports import FOOTBALL, Sport

_LONG_SCORE = (
    rf"^\d+ ?[-:] ?([{MOST_LISTED + 1}-9]|\d\d)$|^([{MOST_LISTED + 1}-9]|\d\d) ?[-:] ?\d+$"
)
_MEANING = pl.Schema(
    {
        "market": pl.String(),
        "selection": pl.String(),
        "place": pl.Int64(),  # the selection's, in its market's book
        "handicap": pl.Float64(),  # the line as it is written, or 0 where the market has none
        "side": pl.String(),
    }
)
_FOUND = pl.Schema({**_MEANING, "fault": pl.String(), "rule": pl.String()})


def read_selections(rows: pl.DataFrame, sport: Sport = FOOTBALL) -> pl.DataFrame:
    """Each row's `market`, `selection`, `place`, `handicap` and `side`, or else nulls.

    Then `fault` names the column that is unclear, and `rule` says what would work. `rows` have
    `home`, `away` and `selection`, and may have `market`, `handicap`, `side` and `period`, as text.
    """
    blank = pl.repeat(None, rows.height, dtype=pl.String, eager=True)
    selection, home, away, market, side, period = (
        respelled(rows.get_column(name, default=blank), team_key).str.replace_all("[−–]", "-")
        for name in ("selection", "home", "away", "market", "side", "period")
    )
    (line,), (unreadable,) = read_numbers(
        rows.get_column("handicap", default=blank).to_frame("line"), ["line"]
    )
    line[unreadable] = math.inf
    # Beside a price on 4-0, "any other" is not the selection that is settled here.
    long = (selection.str.contains(_LONG_SCORE) & market.str.contains("score")).fill_null(False)
    if long.any():
        beside = pl.DataFrame({"home": home, "away": away, "long": long})
        long = beside.select(pl.col("long").any().over("home", "away")).to_series()
        selection = selection.zip_with(~(long & selection.str.contains("other")), blank)
    if sport.competitor == "player":
        home, away = _as_named(selection, home, away), _as_named(selection, away, home)
    # Without the teams that a selection does not name, few rows differ.
    home, away = (
        team.zip_with(selection.str.contains(pl.lit(team), literal=True), blank)
        for team in (home, away)
    )
    cells = (selection, home, away, market, line, side, period)
    written = pl.DataFrame({f"cell_{number}": each for number, each in enumerate(cells)})
    distinct = written.unique()
    found = pl.DataFrame([_read_row(sport, row) for row in distinct.rows()], _FOUND, orient="row")
    return written.join(
        distinct.hstack(found), on=written.columns, nulls_equal=True, maintain_order="left"
    ).select(*_FOUND)


def side_columns(cells: pl.DataFrame) -> list[str]:
    """The columns that say only back or lay, for which exchanges have many headers."""
    return [
        column.name
        for column in cells
        if column.count()
        and respelled(column.unique().cast(pl.String), team_key).is_in(list(SIDE_WORDS)).all()
    ]


def _read_row(sport: Sport, cells: tuple[Any, ...]) -> tuple[object, ...]:
    try:
        return (*read_selection(sport, *cells), None, None)
    except UnclearError as error:
        return (*[None] * len(_MEANING), *error.args)


def _as_named(selections: pl.Series, players: pl.Series, opponents: pl.Series) -> pl.Series:
    """As much of each player's name as the selection gives, if the opponent's name lacks it."""

    def part(text: str | None, name: str | None, other: str | None) -> str | None:
        if not text or not name or name in text:
            return name
        words = name.split()
        runs = (" ".join(words[i:j]) for i, j in combinations(range(len(words) + 1), 2))
        given = (run for run in runs if len(run) > 1 and f" {run} " in f" {text} ")
        return max((run for run in given if f" {run} " not in f" {other} "), key=len, default=name)

    return pl.Series(list(map(part, selections, players, opponents)), dtype=pl.String)
