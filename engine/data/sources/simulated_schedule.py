"""The names and the fixture list of a simulated league."""

import datetime as dt

import numpy as np
import polars as pl

from overround.arrays import Ints

_SEASON_DAYS = 280
_KICKOFF_HOURS = np.array([12.5, 15, 15, 15, 17.5, 38, 40.5])  # from the start of the match day

_STEMS = ("Ash", "Bram", "Cold", "Dun", "Elm", "Fern", "Glen", "Holt", "Ivy", "Kirk", "Lark")
_ENDINGS = ("bury", "combe", "field", "gate", "haven", "mere", "wick")


def team_names(count: int) -> pl.Series:
    return pl.Series([_team_name(team) for team in range(count)])


def _team_name(team: int) -> str:
    towns = len(_STEMS) * len(_ENDINGS)
    town = _STEMS[team % len(_STEMS)] + _ENDINGS[team % len(_ENDINGS)]
    return town if team < towns else f"{town} {team // towns + 1}"


def round_robin(teams: int) -> Ints:
    """Places in the division, by round, side and match: everyone meets twice."""
    rounds = []
    for turn in range(teams - 1):
        circle = np.append(np.roll(np.arange(teams - 1), turn), teams - 1)
        pairs = np.stack([circle[: teams // 2], circle[::-1][: teams // 2]])
        rounds.append(pairs[::-1] if turn % 2 else pairs)
    return np.concatenate([np.array(rounds), np.array(rounds)[:, ::-1]])


def kickoffs(year: int, day: Ints, random: np.random.Generator) -> np.ndarray:
    first = dt.date(year, 8, 8)
    saturday = np.datetime64(first + dt.timedelta((5 - first.weekday()) % 7), "us")
    weeks = day * (1.0 if (day.max() + 1) * 7 <= _SEASON_DAYS else 0.5)
    hours = 24 * np.floor(7 * weeks) + random.choice(_KICKOFF_HOURS, len(day))
    return np.asarray(saturday + (60 * hours).astype("timedelta64[m]"))
