"""The times at which a match's prices and result become known, and its bets are decided.

Times are whole seconds since 1970 on the data's own clock.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from overround.arrays import Flags, Ints
from overround.data.joins.dated import fill_dated
from overround.data.tables import Dataset
from overround.scenario.spans import DAY, HOUR, seconds

_NOON = 12 * HOUR
_RESULT_DELAY = 3 * HOUR
_DAYS_SINCE_COLLECTION = np.array([3, 0, 1, 2, 0, 1, 2])  # Tuesday or Friday, from Monday on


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
    day = matches["date"].to_physical().to_numpy().astype(np.int64)
    timed = matches["time"].is_not_null().to_numpy()
    kickoff = day * DAY + (matches["time"].to_physical() // 10**9).fill_null(_NOON).to_numpy()
    result_at = np.where(timed, kickoff + _RESULT_DELAY, (day + 1) * DAY)

    collected = day - _DAYS_SINCE_COLLECTION[(day + 3) % 7]
    collected -= _is_festive(collected) | _is_festive(day)
    early_at = np.minimum(collected * DAY + _NOON, kickoff)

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


def _is_festive(day: Ints) -> Flags:
    """From 24 December to 4 January, early prices show no sign of the previous day's results."""
    first = day.min()
    shifted = np.arange(first, day.max() + 1).astype("datetime64[D]") + 8
    into_year = (shifted - shifted.astype("datetime64[Y]")).astype(np.int64)
    festive: Flags = (into_year < 12)[day - first]
    return festive
