"""Adds another table's columns to the matches, and keeps account of what did not join."""

from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from overround.data.pairing import link
from overround.data.tables import Dataset, Known
from overround.errors import InputError

_IDENTITY = ("file", "line", "part", "date", "home", "away", "home_goals", "away_goals")


def add_per_match(
    data: Dataset,
    name: str,
    rows: pl.DataFrame,
    known: Mapping[str, Known],
    aliases: Mapping[str, str],
    hashes: Mapping[str, str],
) -> Dataset:
    """`rows` have a file, line, date, two teams and perhaps goals. The rest is what they add."""
    joined, strays = find_matches(data, rows, aliases)
    columns = [column for column in rows.columns if column not in _IDENTITY]
    distinct = joined.unique(["match", *columns], keep="first", maintain_order=True)
    clash = distinct.filter(pl.col("match").is_duplicated())[:2]
    if clash.height:
        places = " and ".join(f"{file}, line {line}" for file, line in clash["file", "line"].rows())
        raise InputError(
            "{} v {} on {} differs between {}.".format(
                *clash["home", "away", "date"].row(0), places
            )
        )
    values = data.matches.select("match").join(
        distinct.select("match", *columns), on="match", how="left", maintain_order="left"
    )
    for column in columns:
        if column in data.matches.columns and data.known.get(column) != known.get(column):
            raise InputError(
                f"{name} and the data both have {column}, known at different times. Rename one "
                "with `columns`."
            )
    # A column that the data already has only has its gaps filled.
    filled = (
        pl.coalesce(c, values[c]) if c in data.matches.columns else values[c] for c in columns
    )
    return replace(
        data,
        matches=data.matches.with_columns(filled),
        defects=pl.concat([data.defects, strays]),
        known={**data.known, **known},
        hashes={**data.hashes, **hashes},
        joined={**data.joined, name: tuple(columns)},
    )


def find_matches(
    data: Dataset, rows: pl.DataFrame, aliases: Mapping[str, str]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows that join, each with its `match`, and a defect for each that should have.

    Those are the rows within the data's dates and, where `rows` come in `part`s such as a league's
    season, in a part that the data covers.
    """
    links = link(rows.select(c for c in _IDENTITY if c in rows.columns), data.matches, aliases)
    joined = rows[links["row"]].with_columns(links["match"])
    strays = rows.with_row_index("row").join(links, on="row", how="anti", maintain_order="left")
    strays = strays.filter(pl.col("date").is_between(*data.matches["date"].gather([0, -1])))
    if "part" in rows.columns:
        strays = strays.filter(pl.col("part").is_in(joined["part"].unique().implode()))
    return joined, strays.select(
        "file",
        "line",
        what=pl.lit("joined row"),
        reason=pl.lit("the data has no such match"),
        detail=pl.format("{} v {} on {}", "home", "away", "date"),
    )
