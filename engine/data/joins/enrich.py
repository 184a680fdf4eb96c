"""Adds another table's columns and prices to the matches, and lists what did not join."""

from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from overround.data.joins.finding import find_matches
from overround.data.matches.assemble import arrange
from overround.data.reading.refusals import refuse_clash
from overround.data.tables import MATCHES, Dataset, list_defects
from overround.errors import InputError

_SOURCE = ("match", "bookmaker", "timing", "market", "side")


def add_per_match(data: Dataset, name: str, other: Dataset, aliases: Mapping[str, str]) -> Dataset:
    """What the data already has stands: `other` only fills its gaps."""
    joined, strays = join_rows(data, other.matches.rename({"match": "row"}), aliases)
    columns = [column for column in other.matches.columns if column not in MATCHES]
    refuse_clash(joined, ["match"], columns, "its values")
    joined = joined.unique("match", keep="first", maintain_order=True)
    values = data.matches.select("match").join(
        joined.select("match", *columns), on="match", how="left", maintain_order="left"
    )
    shared = [column for column in columns if column in data.matches]
    for column in shared:
        ours, theirs = ((d.known.get(column), d.matches[column].dtype) for d in (data, other))
        if ours[0] != theirs[0] or (ours[0] and ours != theirs):
            raise InputError(
                f"{name} and the data both have {column}, but not as one kind of value known at "
                "one time. Rename one with `columns`."
            )
    filled = (pl.coalesce(c, values[c]) if c in shared else values[c] for c in columns)
    data = replace(
        data,
        matches=data.matches.with_columns(filled),
        defects=pl.concat([data.defects, other.defects, strays]),
        known={**data.known, **other.known},
        joined={**data.joined, name: tuple(columns)} if columns else data.joined,
    )
    owner = pl.col("match").replace_strict(joined["row"], joined["match"], default=None)
    return add_quotes(data, other.quotes.with_columns(owner).drop_nulls("match"))


def add_quotes(data: Dataset, quotes: pl.DataFrame) -> Dataset:
    if quotes.is_empty():
        return data
    new = quotes.join(data.quotes, on=_SOURCE, how="anti", maintain_order="left")
    return arrange(replace(data, quotes=pl.concat([data.quotes, new])), data.matches)


def join_rows(
    data: Dataset, rows: pl.DataFrame, aliases: Mapping[str, str]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows that join, each with its `match`, and a defect for each that should have.

    Those are the rows within the data's dates and, where `rows` have leagues and seasons and some
    join, in a league's season that the data covers.
    """
    rows = rows.with_columns(find_matches(rows, data.matches, aliases))
    joined = rows.drop_nulls("match").sort("match", maintain_order=True)
    covered = pl.col("date").is_between(*data.matches["date"].gather([0, -1]))
    strays = rows.filter(pl.col("match").is_null(), covered)
    if "season" in rows and rows["league"].n_unique() > 1:
        strays = strays.join(joined, on=("league", "season"), how="semi", maintain_order="left")
    detail = pl.format("{} v {} on {}", "home", "away", "date")
    return joined, list_defects(strays, "joined row", "the data has no such match", detail)
