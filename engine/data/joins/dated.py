"""Facts about a team or a player that hold from one date until the next."""

from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from overround.data.reading.cells import respelled, team_key
from overround.data.reading.clocks import UK, day_ends
from overround.data.tables import SIDE_NAMES, Dataset, Known


def as_of(table: pl.DataFrame, keys: pl.Series, times: pl.Series) -> pl.DataFrame:
    """For each key, the values in the last row of `table` that is known by that time or day."""
    asked = pl.DataFrame({"key": keys, "known_at": times.cast(pl.Datetime("us"))})
    found = (
        asked.with_row_index("asked")
        .sort("known_at")
        .join_asof(
            table.sort("known_at", maintain_order=True),
            on="known_at",
            by="key",
            check_sortedness=False,
        )
    )
    return found.sort("asked").drop("asked", "key", "known_at")


def by_day_end(table: pl.DataFrame, zone: str = UK) -> pl.DataFrame:
    """Replace each row's `date` with a `known_at` at the end of that day."""
    return table.drop("date").with_columns(known_at=day_ends(table["date"], zone))


def add_dated(data: Dataset, table: pl.DataFrame, name: str, zone: str = UK) -> Dataset:
    """`table` has a `key` for the team, a `date` and values, which become home_ and away_ pairs."""
    values = [column for column in table.columns if column not in ("key", "date")]
    known: Mapping[str, Known] = {f"{s}_{value}": "before" for value in values for s in SIDE_NAMES}
    data = replace(
        data,
        dated=(*data.dated, by_day_end(table, zone)),
        known={**data.known, **known},
        joined={**data.joined, name: tuple(known)},
    )
    return fill_dated(data, data.matches["date"])


def fill_dated(data: Dataset, times: pl.Series) -> Dataset:
    """Set the dated columns to what was known by each match's time in `times`."""
    keys = {side: respelled(data.matches[side], team_key) for side in SIDE_NAMES}
    columns = [
        column.alias(f"{side}_{column.name}")
        for table in data.dated
        for side in SIDE_NAMES
        for column in as_of(table, keys[side], times)
    ]
    return replace(data, matches=data.matches.with_columns(columns))
