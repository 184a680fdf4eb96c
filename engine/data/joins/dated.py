"""Facts about a team or a player that hold from one date until the next."""

from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from overround.data.reading.cells import respelled, team_key
from overround.data.tables import SIDE_NAMES, Dataset, Known


def as_of(table: pl.DataFrame, keys: pl.Series, days: pl.Series) -> pl.DataFrame:
    """For each key, the values in its last row of `table` that is dated before that day."""
    asked = pl.DataFrame({"key": keys, "date": days}).with_row_index("asked").sort("date")
    found = asked.join_asof(
        table.sort("date", maintain_order=True),
        on="date",
        by="key",
        allow_exact_matches=False,
        check_sortedness=False,
    )
    return found.sort("asked").drop("asked", "key", "date")


def add_dated(data: Dataset, table: pl.DataFrame, name: str) -> Dataset:
    """`table` has a `key` for the team, a `date` and values, which become home_ and away_ pairs."""
    values = [column for column in table.columns if column not in ("key", "date")]
    known: Mapping[str, Known] = {f"{s}_{value}": "before" for value in values for s in SIDE_NAMES}
    data = replace(
        data,
        dated=(*data.dated, table),
        known={**data.known, **known},
        joined={**data.joined, name: tuple(known)},
    )
    return fill_dated(data, data.matches["date"])


def fill_dated(data: Dataset, days: pl.Series) -> Dataset:
    """Set the dated columns to what was known before each match's day in `days`."""
    keys = {side: respelled(data.matches[side], team_key) for side in SIDE_NAMES}
    columns = [
        column.alias(f"{side}_{column.name}")
        for table in data.dated
        for side in SIDE_NAMES
        for column in as_of(table, keys[side], days)
    ]
    return replace(data, matches=data.matches.with_columns(columns))
