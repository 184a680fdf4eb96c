"""The facts about a match that an angle can name, each as it was known at a decision."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import polars as pl

from overround.arrays import Ints
from overround.errors import InputError
from overround.features.attributes import Attributes
from overround.features.column import Column, require_known
from overround.features.contract import FEATURES, Category, Feature, build_features
from overround.plugins.faults import is_built_in
from overround.timeline.timeline import Timeline

SCHEDULE = {
    **{name: pl.col(name) for name in ("league", "country", "tier", "season", "date")},
    "month": pl.col("date").dt.month(),
    "weekday": pl.col("date").dt.weekday(),
    "kickoff_hour": pl.col("time").dt.hour() + pl.col("time").dt.minute() / 60,
    **{name: pl.col(name) for name in ("home", "away", "neutral")},
}
# A feature's columns are known only once it is built. These words say which to try first.
_LIKELY = {
    "round": "round",
    "streaks": "streak|last_[a-z]",
    "head-to-head": "h2h",
    "promoted": "promoted|relegated|new_to",
    "venue-form": "venue",
    "market": "market",
    "rest": "rest",
    "table": "position|points",
    "elo": "elo",
    "form": "net_",
    "template": "mean",
}
# The engine's own notes on a row, and a file's label for a round, which the feature works out.
_NOT_FACTS = {
    *("match", "file", "line", "time", "early_at", "result_at", "round"),
    *("goals_assumed", "time_assumed", "extra_time_played"),
}


class ColumnOrigin(NamedTuple):
    """Where a column comes from, and when it is known."""

    source: str
    known: str
    feature: Feature | None = None


class MatchColumns:
    """Finds a column by name: in the schedule, `features`, the data or the built-in features."""

    def __init__(self, timeline: Timeline, rows: Ints, features: Sequence[Feature] = ()) -> None:
        self._timeline, self._rows = timeline, rows
        self._found = dict.fromkeys(SCHEDULE, ColumnOrigin("schedule", "in advance"))
        for feature in features:
            for name, origin in self._of(feature, Path(feature.kind).name).items():
                if self._found.setdefault(name, origin).feature not in (feature, None):
                    raise InputError(f"features: two of them give a column named {name!r}.")
        times = {"before": "in advance", "kickoff": "at kick-off", None: "after the match"}
        for name in timeline.matches.columns:
            known = timeline.data.known.get(name)
            if known or name not in _NOT_FACTS:
                self._found.setdefault(name, ColumnOrigin("data", times[known]))
        self._tried: set[str] = set()

    def find(self, *names: str) -> bool:
        """Whether it has all these columns. It builds no more features than it needs to say."""
        while not all(map(self.has, names)):
            if not self._try_next(names[0]):
                return False
        return True

    def has(self, name: str) -> bool:
        """Whether it is among the columns that have been found so far."""
        return name in self._found

    def everything(self) -> dict[str, ColumnOrigin]:
        while self._try_next():
            pass
        return self._found

    def origin(self, name: str) -> ColumnOrigin:
        return self._found[name]

    def require_known(self, name: str) -> None:
        if self._found[name].source == "data":
            require_known(self._timeline, name)

    def by_decision(self, name: str) -> pl.Series:
        """A column that has been found, as it stood at each decision."""
        self.require_known(name)
        feature = self._found[name].feature
        timeline, row = self._laid_out(bool(feature and feature.follows_prices))
        if feature is None:
            column = timeline.matches.select(SCHEDULE.get(name, pl.col(name))).to_series()
        else:
            names, values = build_features(timeline, [feature])
            place = names.index(name)
            column = pl.Series(values[:, place], nan_to_null=True)
            if isinstance(label := names[place], Category):
                column = pl.Series(label.levels, dtype=pl.String).gather(column.cast(pl.Int64))
        if column.dtype.is_numeric():
            column = column.cast(pl.Float64).fill_nan(None)
        return column.gather(row)

    def _laid_out(self, follows_prices: bool) -> tuple[Timeline, Ints]:
        """A timeline with all that is known at each decision, and each decision's row of it."""
        timeline, key = self._timeline, (MatchColumns, follows_prices)
        if not timeline.has_later_decisions:
            return timeline, timeline.decisions.match
        if key not in timeline.built:
            timeline.built[key] = timeline.with_later_decisions(self._rows, follows_prices)
        later: tuple[Timeline, Ints] = timeline.built[key]
        return later

    def _of(self, feature: Feature, source: str) -> dict[str, ColumnOrigin]:
        names = build_features(self._laid_out(feature.follows_prices)[0], [feature]).names
        return dict.fromkeys(map(str, names), ColumnOrigin(source, "at the decision", feature))

    def _try_next(self, name: str = "") -> bool:
        """Build one more built-in feature, the likeliest to give `name`, if any is left."""
        likely = (kind for kind, words in _LIKELY.items() if re.search(words, name))
        untried = (kind for kind in chain(likely, _kinds()) if kind not in self._tried)
        if (kind := next(untried, None)) is None:
            return False
        self._tried.add(kind)
        found = FEATURES.find(kind, "features", Path())
        if is_built_in(found) and not issubclass(found, Column | Attributes):  # the data's own
            with suppress(InputError):  # the data lacks what it needs
                self._found |= self._of(found(), kind) | self._found
        return True


def _kinds() -> Iterator[str]:
    yield from _LIKELY
    yield from FEATURES.kinds()
