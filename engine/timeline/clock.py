"""The times at which a match's prices and result become known, and its bets are decided.

Times are whole seconds since 1970 on the data's own clock.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from overround.arrays import Flags, Ints
from overround.data.joins.dated import fill_dated
from overround.data.tables import Dataset
from overround.data.times import KICKOFF
from overround.scenario.spans import DAY, seconds


class Clock(NamedTuple):
    kickoff: Ints
    early_at: Ints
    decided_at: Ints
    result_at: Ints


class Events(NamedTuple):
    """Every decision and result in the order that they happen. At a tie, results come first."""

    match: Ints
    is_result: Flags


def read_clock(matches: pl.DataFrame, decide: str) -> Clock:
    times = matches.select(KICKOFF, "early_at", "result_at")
    kickoff, early_at, result_at = (each.to_physical().to_numpy() // 10**6 for each in times)
    fixed = {"early": early_at, "kickoff": kickoff}
    decided_at = fixed[decide] if decide in fixed else kickoff - seconds(decide)
    return Clock(kickoff, early_at, decided_at, result_at)


def as_decided(data: Dataset, clock: Clock) -> Dataset:
    """The data with its dated facts as they stood before the day of each match's decision."""
    return fill_dated(data, as_datetimes(clock.decided_at).dt.date()) if data.dated else data


def order_events(clock: Clock, played: Flags) -> Events:
    results = np.flatnonzero(played)
    order = np.argsort(np.concatenate([clock.result_at[results], clock.decided_at]), kind="stable")
    return Events(np.concatenate([results, np.arange(len(played))])[order], order < len(results))


def week_of(time: Ints) -> Ints:
    """The number of the Monday-to-Sunday week."""
    return (time // DAY + 3) // 7


def as_datetimes(time: Ints) -> pl.Series:
    return pl.Series((time * 10**6).view("datetime64[us]"))
