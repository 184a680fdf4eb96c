"""When a match kicks off, and when its early prices and its result are known.

A source stamps what it knows of these times. The rest take the defaults here.
"""

import datetime as dt

import polars as pl

from overround.data.sources.football_data_habits import collection_time
from overround.data.tables import KICKOFF

MATCH_LENGTH = dt.timedelta(hours=3)
# With no time, the result is known when the day ends.
RESULT_AT = (
    pl.when(pl.col("time").is_null())
    .then(pl.col("date").cast(pl.Datetime("us")) + dt.timedelta(days=1))
    .otherwise(KICKOFF + MATCH_LENGTH)
)


def stamp_times(matches: pl.DataFrame) -> pl.DataFrame:
    """Fill the gaps in `early_at` and `result_at`.

    Most files of early prices are copies of Football-Data.co.uk's, so its days are the default.
    """
    early_at = pl.col("early_at").fill_null(collection_time(matches["date"]))
    return matches.with_columns(
        early_at=pl.min_horizontal(early_at, KICKOFF),
        result_at=pl.col("result_at").fill_null(RESULT_AT),
    )
