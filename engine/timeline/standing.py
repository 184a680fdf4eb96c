"""Which quotes stand at a match's decision and at its close."""

import datetime as dt
from typing import Literal

import polars as pl

from overround.data.tables import ODDS
from overround.scenario.betting import Betting
from overround.timeline.clock import Clock, as_datetimes

Timing = Literal["early", "closing"]


def standing(quotes: pl.DataFrame, timing: Timing, clock: Clock) -> pl.DataFrame:
    """Of one bookmaker's `quotes` on one market, those that are its prices at `timing`.

    A timed quote stands until the next: the last by the decision is early, the last by kick-off
    is closing, and one with no prices leaves none. A plain quote counts as of its own time, so an
    early one that is not yet known at the decision is left out.
    """
    if timing == "early" and clock.early_at is not clock.decided_at:
        known = pl.Series(clock.early_at <= clock.decided_at).gather(quotes["match"])
        quotes = quotes.filter(known | (quotes["timing"] != "early"))
    if not quotes["known_at"].count():
        return quotes
    match = quotes["match"].to_numpy()
    limit = as_datetimes((clock.decided_at if timing == "early" else clock.kickoff)[match])
    plain_at = as_datetimes(clock.early_at[match]) if timing == "early" else limit
    # Of a plain and a timed quote at one time, the timed one says more exactly when it stood.
    at = pl.col("known_at").fill_null(plain_at - dt.timedelta(microseconds=1))
    return (
        quotes.with_columns(at=at)
        .filter(pl.col("at") <= limit)
        .filter(pl.col("at") == pl.col("at").max().over("match"), pl.col(ODDS[0]).is_not_nan())
        .drop("at")
        .sort("match", maintain_order=True)
    )


def bettable_timings(betting: Betting) -> tuple[str, ...]:
    """The quotes that are neither older than the decision's information nor later than it."""
    if betting.prices == "closing":
        return ("closing", "timed") if betting.decision == "kickoff" else ()
    return ("early", "timed") if betting.decision == "early" else ("timed",)
