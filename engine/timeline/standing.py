"""Which quotes stand at a match's decision and at its close."""

from typing import Literal

import polars as pl

from overround.scenario.betting import Betting
from overround.timeline.clock import Clock, as_datetimes

Timing = Literal["early", "closing"]


def standing(quotes: pl.DataFrame, timing: Timing, clock: Clock) -> pl.DataFrame:
    """Of one bookmaker's `quotes` on one market, those that are its prices at `timing`.

    A timed quote stands until the next: the last by the decision is early, the last by kick-off
    is closing. A plain early quote that is not yet known at the decision is left out.
    """
    if timing == "early" and clock.early_at is not clock.decided_at:
        known = pl.Series(clock.early_at <= clock.decided_at).gather(quotes["match"])
        quotes = quotes.filter(known | (quotes["timing"] != "early"))
    timed = quotes.filter(timing="timed") if quotes["known_at"].count() else quotes.clear()
    if timed.is_empty():
        return quotes
    limit = (clock.decided_at if timing == "early" else clock.kickoff)[timed["match"].to_numpy()]
    latest = timed.filter(pl.col("known_at") <= as_datetimes(limit)).filter(
        pl.col("known_at") == pl.col("known_at").max().over("match")
    )
    plain = quotes.filter(timing=timing).join(latest, on="match", how="anti")
    return pl.concat([plain, latest]).sort("match", maintain_order=True)


def bettable_timings(betting: Betting) -> tuple[str, ...]:
    """The quotes that are neither older than the decision's information nor later than it."""
    if betting.prices == "closing":
        return ("closing", "timed") if betting.decision == "kickoff" else ()
    return ("early", "timed") if betting.decision == "early" else ("timed",)
