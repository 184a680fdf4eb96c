"""Packs the bets for the page, whose script unpacks, filters and sorts them."""

import base64
import zlib
from collections.abc import Sequence

import polars as pl

from overround.report.charts.chart import Json

MOST_BETS = 250_000
_TEXTS = (
    "strategy",
    "league",
    "season",
    "home",
    "away",
    "market",
    "selection",
    "side",
    "bookmaker",
)
_NUMBERS = ("repeat", "line", "odds", "probability", "edge", "closing_edge", "stake", "profit")


def pack_bets(tables: Sequence[pl.DataFrame]) -> Json | None:
    """Columns of 32-bit floats, deflated. A text is its place in a sorted list, a date its day."""
    tables = [each for each in tables if each.height]
    if not tables:
        return None
    every = pl.concat([each.select("date", *_TEXTS, *_NUMBERS) for each in tables])
    listed = every if every.height <= MOST_BETS else every.top_k(MOST_BETS, by="date")
    listed = listed.with_columns(pl.col(_TEXTS).cast(pl.String).fill_null(""))
    names = {key: listed[key].unique().sort().to_list() for key in _TEXTS}
    columns = listed.select(
        pl.col("date").to_physical(),
        *(pl.col(key).cast(pl.Enum(names[key])).to_physical() for key in _TEXTS),
        *_NUMBERS,
    ).cast(pl.Float32)
    packed = zlib.compress(columns.to_numpy().astype("<f4").tobytes(order="F"), level=1)
    return {
        "total": every.height,
        "count": listed.height,
        "keys": columns.columns,
        "names": names,
        "packed": base64.b64encode(packed).decode(),
    }
