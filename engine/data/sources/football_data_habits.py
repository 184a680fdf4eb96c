"""When Football-Data.co.uk collects its early prices, and which of its prices went stale."""

import numpy as np
import polars as pl

from overround.arrays import Flags, Ints
from overround.scenario.spans import DAY, HOUR

_DAYS_SINCE_COLLECTION = np.array([3, 0, 1, 2, 0, 1, 2])  # Tuesday or Friday, from Monday on


def collection_time(dates: pl.Series) -> pl.Series:
    """Noon on the last Tuesday or Friday on or before each date."""
    day = dates.to_physical().to_numpy().astype(np.int64)
    collected = day - _DAYS_SINCE_COLLECTION[(day + 3) % 7]
    collected -= _is_festive(collected) | _is_festive(day)
    return pl.Series(((collected * DAY + 12 * HOUR) * 10**6).view("datetime64[us]"))


def _is_festive(day: Ints) -> Flags:
    """From 24 December to 4 January, early prices show no sign of the previous day's results."""
    shifted = day.astype("datetime64[D]") + 8
    return np.asarray((shifted - shifted.astype("datetime64[Y]")).astype(np.int64) < 12)
