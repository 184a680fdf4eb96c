"""Keeps what is wrong with a row in its `fault`, to be refused only if the match is used."""

import polars as pl

from overround.data.reading.origins import places
from overround.errors import InputError

NO_FAULT = pl.lit(None, pl.String).alias("fault")


def add_fault(rows: pl.DataFrame, broken: pl.Expr, why: pl.Expr | str) -> pl.DataFrame:
    """Give the `broken` rows this fault, unless they already have one."""
    if not rows.select(broken.any()).item():
        return rows
    reason = pl.lit(why) if isinstance(why, str) else why
    message = pl.when(broken).then(pl.format("{}: {}", places(), reason))
    return rows.with_columns(pl.col("fault").fill_null(message))


def about_cell(column: str, rule: str) -> pl.Expr:
    """A message that quotes the cell, and then the rule that it breaks."""
    return pl.concat_str(pl.lit(f"`{column}` is '"), pl.col(column), pl.lit(f"'. {rule}"))


def refuse_faults(matches: pl.DataFrame) -> pl.DataFrame:
    """Refuse the first row that has a fault, or else give the matches without that column."""
    if matches["fault"].count():
        raise InputError(matches.drop_nulls("fault").sort("file", "line")["fault"][0])
    return matches.drop("fault")
