"""When a match kicks off, and when its early prices and its result are known.

A source stamps what it knows of these times. The rest take the defaults here.
"""

import datetime as dt

import polars as pl

from overround.data.matches.knockouts import next_starts, paired_at
from overround.data.sources.football_data_habits import collection_time
from overround.data.tables import KICKOFF
from overround.sports import Sport


def usual_result_at(sport: Sport) -> pl.Expr:
    """When a result is known: once the match is surely over or, with no time, when its day ends."""
    return (
        pl.when(pl.col("time").is_null())
        .then(pl.col("date").cast(pl.Datetime("us")) + dt.timedelta(days=1))
        .otherwise(KICKOFF + sport.lasts)
    )


def stamp_times(matches: pl.DataFrame, sport: Sport) -> pl.DataFrame:
    """Fill the gaps in `early_at` and `result_at`. The matches are in order of kick-off.

    Most files of football's early prices are copies of Football-Data.co.uk's, so its days are the
    default there.
    """
    usual = KICKOFF - sport.early_prices if sport.early_prices else collection_time(matches["date"])
    early_at, result_at = pl.col("early_at").fill_null(usual), pl.col("result_at")
    matches = matches.with_columns(result_at.fill_null(usual_result_at(sport)))
    if sport.knockout:
        # A result never comes before its own match's last decision.
        over, earliest = next_starts(matches), KICKOFF + dt.timedelta(seconds=1)
        matches = matches.with_columns(
            result_at=pl.max_horizontal(pl.min_horizontal(result_at, over), earliest)
        )
        early_at = pl.max_horizontal(early_at, paired_at(matches))
    return matches.with_columns(early_at=pl.min_horizontal(early_at, KICKOFF))
