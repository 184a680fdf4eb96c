"""Turns a simulated league's early and closing prices into a feed of timed ones."""

import numpy as np
import polars as pl

from overround.data.quotes import find_series
from overround.data.tables import AVERAGE, BEST, QUOTES
from overround.markets.catalogue import MARKETS
from overround.scenario.spans import DAY

_OPENS = 2 * DAY  # before kick-off


def as_feed(
    quotes: pl.DataFrame,
    updates: int,
    noise: float,
    size: float | None,
    random: np.random.Generator,
) -> pl.DataFrame:
    """Each bookmaker's prices wander from its early ones to its closing ones, at its own times."""
    parts = []
    for series, rows in find_series(quotes).items():
        if series.bookmaker in (AVERAGE, BEST):
            continue
        own, width = quotes[rows], len(MARKETS[series.market].selections)
        early, closing = (1 / own["odds"].to_numpy()).reshape(-1, 2, 1, width).swapaxes(0, 1)
        way = np.sort(random.random((len(early), updates, 1)), axis=1)
        way[:, 0] = 0.0
        straight = (1 - way) * early + way * closing
        errors = random.standard_normal(straight.shape) * noise * np.sqrt(way * (1 - way))
        implied = straight * np.exp(errors)
        implied *= straight.sum(axis=2, keepdims=True) / implied.sum(axis=2, keepdims=True)
        lead = np.broadcast_to(np.ceil((1 - way) * _OPENS), implied.shape).astype("timedelta64[s]")
        last = np.arange(own.height).reshape(-1, 2, width)[:, 1:].repeat(updates, axis=1)
        parts.append(
            own[last.ravel()].with_columns(
                timing=pl.lit("timed"),
                known_at=pl.col("known_at") - pl.Series(lead.ravel().astype("timedelta64[us]")),
                odds=np.maximum(np.floor(100 / implied.ravel()) / 100, 1.01),
                size=pl.lit(size),
                changes_only=True,
            )
        )
    return pl.concat(parts).cast(QUOTES).rechunk()
