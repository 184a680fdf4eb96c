"""Dated sets of constants, and the file that holds them."""

import datetime as dt
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from overround.arrays import Floats, Ints


@dataclass(frozen=True)
class Constants:
    """The constants as each row of a timeline may know them."""

    by_set: Mapping[str, Floats]
    in_force: Ints  # each row's set

    def __getitem__(self, name: str) -> Floats:
        """The constant's value for each row."""
        return self.by_set[name].take(self.in_force)

    def having(self, values: Mapping[str, float]) -> Self:
        """A copy of a single set, with some values changed."""
        changed = {name: np.array([value], float) for name, value in values.items()}
        return replace(self, by_set={**self.by_set, **changed})


@dataclass(frozen=True)
class DatedSets:
    """Set 0 holds the unfitted defaults, and each later one comes into force on its date."""

    dates: tuple[dt.date, ...]
    by_set: Mapping[str, Floats]

    def at(self, times: Ints) -> Constants:
        """For decisions at these times, in seconds since 1970."""
        starts = np.array(self.dates, "datetime64[s]").astype(np.int64)
        return Constants(self.by_set, np.searchsorted(starts, times, side="right"))

    def numbered(self, number: int) -> dict[str, float]:
        return {name: values[number] for name, values in self.by_set.items()}

    @classmethod
    def from_toml(cls, text: str) -> Self:
        stored = tomllib.loads(text)
        by_set = {name: np.array(values, float) for name, values in stored["constants"].items()}
        return cls(tuple(stored["dates"]), by_set)

    def to_toml(self, meanings: Mapping[str, str]) -> str:
        lines = [
            "# Written by `backtest fit`: do not edit. A constant has its unfitted default, then",
            "# its value from each of the dates, fitted on the results known before that date.",
            f"dates = [{', '.join(map(str, self.dates))}]",
            "",
            "[constants]",
        ]
        for name, values in self.by_set.items():
            lines += [f"# {meanings[name]}", f'"{name}" = {values.tolist()}']
        return "\n".join(lines) + "\n"
