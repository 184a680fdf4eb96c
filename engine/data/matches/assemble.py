"""Puts what a source read into one order, with one name a team and one row a match."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from overround.arrays import Flags
from overround.data.matches.broken_prices import judge_books
from overround.data.matches.copies import merge_copies, refuse_differences
from overround.data.matches.faults import refuse_faults
from overround.data.matches.seasons import name_seasons
from overround.data.reading.cells import respelled, team_key
from overround.data.reading.refusals import refuse_clash
from overround.data.tables import HAS_LINE, MATCHES, ODDS, SIDE_NAMES, Dataset
from overround.data.times import stamp_times
from overround.errors import InputError, unknown

_IDENTITY = ("date", "home", "away")
_BOOK = ("match", "bookmaker", "timing", "known_at", "market", "side", "line")


def assemble(raw: Dataset, leagues: Sequence[str], seasons: Sequence[int], threads: int) -> Dataset:
    """`raw.matches` may come in any order, with any unique `match` that its quotes share."""
    if raw.matches.is_empty():
        raise InputError("the data has no matches: no row has a date and two teams.")
    matches = _one_spelling(_one_spelling(raw.matches, SIDE_NAMES), ("league",))
    matches, copies = merge_copies(_of_leagues(matches, leagues))
    matches = refuse_faults(_of_seasons(name_seasons(in_order(matches)), seasons))
    raw = _once_each(raw, copies.filter(pl.col("first").is_in(matches["match"].implode())))
    places = matches["match", "file", "line"]

    def locate(books: pl.DataFrame) -> pl.DataFrame:
        return books.join(places, on="match", maintain_order="left")

    quotes, kept, broken = judge_books(raw.quotes, locate, threads)
    defects = pl.concat([raw.defects, broken]).sort("file", "line", maintain_order=True)
    return arrange(replace(raw, quotes=quotes, defects=defects), matches, kept)


def in_order(matches: pl.DataFrame) -> pl.DataFrame:
    """By kick-off, and then by nothing that a file's row order or letter case could change."""
    names = (respelled(matches[name], team_key) for name in ("league", *SIDE_NAMES))
    return matches.sort("date", pl.col("time").fill_null(pl.time(12)), *names, maintain_order=True)


def arrange(data: Dataset, matches: pl.DataFrame, kept: Flags | None = None) -> Dataset:
    """Only `matches`, numbered as they come, and their `kept` quotes in that order."""
    old, owners = matches["match"].to_numpy(), data.quotes["match"].to_numpy()
    numbers = np.full(max(old.max(initial=0), owners.max(initial=0)) + 1, -1, np.int32)
    numbers[old] = np.arange(matches.height)
    owner = numbers[owners]
    if kept is not None:
        owner[~kept] = -1
    order = np.argsort(owner, kind="stable")[np.count_nonzero(owner < 0) :].astype(np.uint32)
    quotes = data.quotes.drop("match")[pl.Series(order)]
    quotes = quotes.insert_column(0, pl.Series("match", owner[order].view(np.uint32)))
    return replace(data, matches=numbered(matches), quotes=quotes.rechunk())


def numbered(matches: pl.DataFrame) -> pl.DataFrame:
    """The matches numbered as they come, with the defaults for all that their source left out."""
    matches = matches.drop("match").with_row_index("match")
    matches = matches.with_columns(
        pl.lit(None, dtype).alias(name) for name, dtype in MATCHES.items() if name not in matches
    )
    matches = stamp_times(matches).with_columns(pl.col("neutral").fill_null(False))
    return matches.select(*MATCHES, pl.exclude(*MATCHES)).rechunk()


def _one_spelling(matches: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
    """Names that differ only in case or spaces become the commonest of them."""
    names = (
        pl.concat(matches.select(name=column) for column in columns)
        .group_by("name")
        .len()
        .sort("len", "name", descending=True)
        .with_columns(usual=pl.col("name").first().over(team_key(pl.col("name"))))
        .filter(pl.col("name") != pl.col("usual"))
    )
    return matches.with_columns(pl.col(columns).replace(names["name"], names["usual"]))


def _once_each(raw: Dataset, copies: pl.DataFrame) -> Dataset:
    """The quotes of a match's `copies` become its own, if they agree wherever both have one."""
    if copies.is_empty():
        return raw
    refuse_differences(copies, raw.known)
    shared = pl.col("match").is_in(copies["match"].implode())
    about = copies.select("match", "first", "file", *_IDENTITY, row="line")
    books = raw.quotes.filter(shared).join(about, on="match", maintain_order="left")
    books = books.with_columns(match="first")
    # A bookmaker may quote many lines at a time, but one row of a file holds one handicap.
    one_line = (pl.col("market") == "handicap") & (pl.col("timing") != "timed")
    told = books.with_columns(
        own=pl.when(HAS_LINE & ~one_line).then("line"), handicap="line", line="row"
    )
    refuse_clash(told, [*_BOOK[:-1], "own"], ["handicap", *ODDS], "its prices")
    books = books.unique(_BOOK, keep="first", maintain_order=True).select(raw.quotes.columns)
    books = books.sort("match", "timing", "known_at", maintain_order=True)
    return replace(
        raw,
        quotes=pl.concat([raw.quotes.filter(~shared), books]),
    )


def _of_leagues(matches: pl.DataFrame, leagues: Sequence[str]) -> pl.DataFrame:
    if not leagues:
        return matches
    present = {name.casefold(): name for name in matches["league"].unique()}
    for league in leagues:
        if league.casefold() not in present:
            raise InputError(f"data.leagues: {unknown('league', league, present.values())}")
    return matches.filter(pl.col("league").is_in([present[name.casefold()] for name in leagues]))


def _of_seasons(matches: pl.DataFrame, seasons: Sequence[int]) -> pl.DataFrame:
    if not seasons:
        return matches
    chosen = matches.filter(pl.col("season").str.head(4).cast(pl.Int32).is_in(seasons))
    if chosen.is_empty():
        first, last = matches["season"].min(), matches["season"].max()
        raise InputError(f"data.seasons: the data has none of them, only {first!s} to {last!s}.")
    return chosen
