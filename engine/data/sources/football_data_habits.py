"""When Football-Data.co.uk collects its early prices, and which of its prices went stale."""

import datetime as dt
import re

import numpy as np
import polars as pl

from overround.arrays import Flags, Ints
from overround.data.quotes import find_series
from overround.data.reading.cells import header_key
from overround.data.reading.price_headers import BookColumns
from overround.data.tables import Dataset, list_defects
from overround.scenario.spans import DAY, HOUR

_DAYS_SINCE_COLLECTION = np.array([3, 0, 1, 2, 0, 1, 2])  # Tuesday or Friday, from Monday on
_PINNACLE_STALE = dt.date(2025, 7, 23)
STALE_PINNACLE = (
    f"Football-Data.co.uk's copy of Pinnacle's prices is stale from {_PINNACLE_STALE}, so those "
    "are left out"
)


def collection_time(dates: pl.Series) -> pl.Series:
    """Noon on the last Tuesday or Friday on or before each date."""
    day = dates.to_physical().to_numpy().astype(np.int64)
    collected = day - _DAYS_SINCE_COLLECTION[(day + 3) % 7]
    collected -= _is_festive(collected) | _is_festive(day)
    return pl.Series(((collected * DAY + 12 * HOUR) * 10**6).view("datetime64[us]"))


def is_its_pinnacle(book: BookColumns) -> bool:
    """Whether these columns are Pinnacle's under the publisher's own codes, in whoever's file."""
    return bool(re.fullmatch(r"ps?c?(h|>2\.5|ahh)", header_key(book.prices[0])))


def stale_pinnacle(data: Dataset) -> tuple[Ints, pl.DataFrame]:
    """The rows of the quotes that went stale, and a defect for each file that has some."""
    first = data.matches["date"].search_sorted(_PINNACLE_STALE)
    match, found = data.quotes["match"].to_numpy(), [np.arange(0)]
    for series, rows in find_series(data.quotes).items():
        if series.bookmaker == "pinnacle":
            found.append(np.arange(rows.start + match[rows].searchsorted(first), rows.stop))
    stale = np.concatenate(found)
    files = data.matches["file", "line"][np.unique(match[stale])].group_by("file").min()
    return stale, list_defects(files, "bookmaker", STALE_PINNACLE, pl.lit("pinnacle"))


def _is_festive(day: Ints) -> Flags:
    """From 24 December to 4 January, early prices show no sign of the previous day's results."""
    shifted = day.astype("datetime64[D]") + 8
    return np.asarray((shifted - shifted.astype("datetime64[Y]")).astype(np.int64) < 12)
