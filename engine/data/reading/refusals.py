"""Refuses rows that cannot stand, by their `file` and `line`."""

import polars as pl

from overround.arrays import Flags
from overround.data.reading.origins import place
from overround.errors import InputError


def refuse_cell(rows: pl.DataFrame, column: str, broken: Flags | pl.Series, rule: str) -> None:
    """Quote `column`, as written, in the first of the `broken` rows."""
    if (found := rows.filter(broken)).height:
        row = found.row(0, named=True)
        cell = "blank" if row.get(column) is None else repr(row[column])
        name = "`line`" if column == "handicap" else f"`{column}`"  # as its header has it
        raise InputError(f"{place(row['file'], row['line'])}: {name} is {cell}. {rule}")


def refuse_clash(rows: pl.DataFrame, keys: list[str], values: list[str], what: str) -> None:
    """Refuse two rows with the same `keys` and other `values`, naming both."""
    distinct = rows.unique([*keys, *values], keep="first", maintain_order=True)
    clashes = distinct.filter(pl.struct(keys).is_duplicated())
    if clashes.height:
        pair = clashes.join(clashes[:1], on=keys, how="semi", nulls_equal=True)[:2]
        row = pair.row(0, named=True)
        subject = row["team"] if "team" in keys else f"{row['home']} v {row['away']}"
        places = " and ".join(place(*each) for each in sorted(pair["file", "line"].rows()))
        raise InputError(f"{subject} on {row['date']} differs in {what} between {places}.")
