"""Finds seasons with other columns that were pasted under one header."""

import datetime as dt

import polars as pl

from overround.data.reading.delimited import PASTED
from overround.data.tables import ODDS, WIDTH
from overround.errors import InputError
from overround.markets.catalogue import MARKETS

_SUMMER = dt.timedelta(days=55)
_FEWEST = 3  # rows that show a pattern
_PLAUSIBLE = (0.8, 1.4)  # what the implied probabilities of any real book sum to


def refuse_pasted(rows: pl.DataFrame, quotes: pl.DataFrame) -> None:
    """Judge each stretch of a file between two long breaks, beside a stretch that is in order.

    Rows with another number of cells give a season away. A spreadsheet pads short rows, but then
    some book's columns hold numbers that are no book.
    """
    leap = (pl.col("date").diff().abs() >= _SUMMER) | (pl.col("file") != pl.col("file").shift())
    rows = rows.select("match", "file", "line", "overhang", stretch=leap.fill_null(True).cum_sum())
    overhang = pl.col("overhang")
    shapes = rows.group_by("file", "stretch").agg(
        pl.col("line").min(),
        pl.len(),
        odd=(overhang < 0).all() | ((overhang > 0).mean() > 0.5),
    )
    _refuse(shapes, ["file"], "another number of columns than the header")

    winners = {name: market.winners for name, market in MARKETS.items()}
    implied = pl.sum_horizontal((1 / pl.col(ODDS)).fill_nan(0))
    total = implied / pl.col("market").replace_strict(winners, return_dtype=pl.Float64)
    filled = pl.sum_horizontal(pl.col(ODDS).fill_nan(0) != 0)
    book = ["file", "bookmaker", "timing", "market", "side"]
    books = (
        quotes.drop("line")
        .filter(filled == WIDTH)
        .join(rows, on="match")
        .group_by(*book, "stretch")
        .agg(pl.col("line").min(), pl.len(), odd=total.is_between(*_PLAUSIBLE).mean() < 0.5)
    )
    _refuse(books, book, "numbers that do not fit their headers")


def _refuse(stretches: pl.DataFrame, within: list[str], symptom: str) -> None:
    odd = pl.col("odd")
    found = stretches.filter(odd, pl.col("len") >= _FEWEST, (~odd).any().over(within))
    for file, line in found.sort("file", "line")["file", "line"][:1].rows():
        raise InputError(f"{file}, from line {line}, has {symptom}, {PASTED}")
