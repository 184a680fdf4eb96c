"""Puts what a source read into one order, with one name a team and one row a match."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from overround.data.broken_prices import drop_broken
from overround.data.cells import team_key
from overround.data.seasons import name_seasons
from overround.data.tables import MATCHES, Dataset
from overround.errors import InputError, unknown

_IDENTITY = ("date", "league", "home", "away")


def assemble(raw: Dataset, leagues: Sequence[str] = (), seasons: Sequence[int] = ()) -> Dataset:
    """`raw.matches` may come in any order, with any unique `match` that its quotes share."""
    if raw.matches.is_empty():
        raise InputError("the data has no matches.")
    order = ("date", pl.col("time").fill_null(pl.time(12)), "league", "home", "away")
    matches = _one_name_each(raw.matches).sort(*order, maintain_order=True)
    matches = _select(name_seasons(_once_each(matches)), leagues, seasons)

    renumbered = np.full(raw.matches["match"].to_numpy().max() + 1, -1)
    renumbered[matches["match"].to_numpy()] = np.arange(matches.height)
    owner = renumbered[raw.quotes["match"].to_numpy()]
    kept = np.argsort(owner, kind="stable")[np.count_nonzero(owner < 0) :]
    quotes = raw.quotes[kept].with_columns(match=pl.Series(owner[kept], dtype=pl.UInt32))
    matches = matches.drop("match").with_row_index("match").select(*MATCHES, pl.exclude(*MATCHES))

    quotes, broken = (quotes, raw.defects) if raw.simulated else drop_broken(quotes, matches)
    defects = pl.concat([raw.defects, broken]).sort("file", "line", maintain_order=True)
    return replace(raw, matches=matches.rechunk(), quotes=quotes.rechunk(), defects=defects)


def _one_name_each(matches: pl.DataFrame) -> pl.DataFrame:
    """Spellings that differ only in case or spaces become the earliest of them."""
    names = (
        pl.concat(matches.select("date", name=side) for side in ("home", "away"))
        .group_by("name")
        .agg(pl.col("date").min())
        .sort("date", "name")
        .with_columns(first=pl.col("name").first().over(team_key(pl.col("name"))))
        .filter(pl.col("name") != pl.col("first"))
    )
    return matches.with_columns(pl.col("home", "away").replace(names["name"], names["first"]))


def _once_each(matches: pl.DataFrame) -> pl.DataFrame:
    repeated = matches.select(_IDENTITY).is_duplicated()
    if not repeated.any():
        return matches
    for copies in matches.filter(repeated).partition_by(_IDENTITY):
        if copies.drop("match", "file", "line").n_unique() > 1:
            first = copies.row(0, named=True)
            places = " and ".join(f"{f}, line {n}" for f, n in copies["file", "line"].rows())
            raise InputError(
                f"{first['home']} v {first['away']} on {first['date']} differs between {places}."
            )
    return matches.unique(_IDENTITY, keep="first", maintain_order=True)


def _select(matches: pl.DataFrame, leagues: Sequence[str], seasons: Sequence[int]) -> pl.DataFrame:
    if leagues:
        present = matches["league"].unique().to_list()
        for league in leagues:
            if league not in present:
                raise InputError(f"data.leagues: {unknown('league', league, present)}")
        matches = matches.filter(pl.col("league").is_in(leagues))
    if not seasons:
        return matches
    chosen = matches.filter(pl.col("season").str.head(4).cast(pl.Int32).is_in(seasons))
    if chosen.is_empty():
        first, last = matches["season"].min(), matches["season"].max()
        raise InputError(f"data.seasons: the data has none of them, only {first!s} to {last!s}.")
    return chosen
