"""Finds the first feature, forecast and stake that differ between two runs of one plan."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from overround.arrays import Floats, Ints
from overround.features.contract import Category, Columns, Feature, build_features
from overround.forecast.kinds import in_order
from overround.runs.audit.refits import differs
from overround.runs.plan import Plan
from overround.runs.prepared import PreparedRun
from overround.runs.suspects import features_of, kind_name
from overround.timeline.clock import as_datetimes
from overround.timeline.timeline import Timeline

_BET = ("placed_at", "date", "home", "away", "market", "selection", "side", "line", "bookmaker")


class Trace(NamedTuple):
    """All that a run decided."""

    prepared: PreparedRun
    bets: Mapping[str, pl.DataFrame]


class Difference(NamedTuple):
    what: str  # "feature", "forecast" or "stake"
    where: str  # its table in the scenario
    plugin: str
    match: str
    detail: str


def differences(plan: Plan, old: Trace, new: Trace, time: int) -> Iterator[Difference]:
    """What differs in the decisions up to `time`, unless it follows from another difference."""
    timeline = old.prepared.timeline
    rows = np.argsort(timeline.clock.decided_at, kind="stable")
    rows = rows[timeline.clock.decided_at[rows] <= time]
    spoilt: set[str] = set()
    for name, model in in_order(plan.models, plan.sport).items():
        found = [
            Difference("feature", f"models.{name}", kind_name(feature.kind), *first)
            for feature in features_of(model)
            if (first := _feature(feature, timeline, new.prepared.timeline, rows))
        ]
        follows = spoilt.intersection(model.bases)
        if name in plan.models and not found and not follows:
            first = _forecast(name, old.prepared, new.prepared, rows)
            kind = kind_name(plan.scenario.models[name]["kind"])
            found = [Difference("forecast", f"models.{name}", kind, *first)] if first else []
        if found or follows:
            spoilt.add(name)
        yield from found
    for name, strategy in plan.strategies.items():
        if spoilt.isdisjoint(strategy.models) and (
            first := _bet(old.bets[name], new.bets[name], time)
        ):
            plugin = f"{kind_name(strategy.resolved['kind'])} with {strategy.staking.name}"
            yield Difference("stake", f"strategies.{name}", plugin, *first)


def _feature(feature: Feature, old: Timeline, new: Timeline, rows: Ints) -> tuple[str, str] | None:
    before, after = (build_features(timeline, [feature]) for timeline in (old, new))
    names = list(before.names)
    return _first(old, rows, before.values[rows], _as_in(before, after, rows), names)


def _as_in(old: Columns, new: Columns, rows: Ints) -> Floats:
    """The rows of `new`, laid out as `old` is: later matches may add columns and categories."""
    values = np.full((len(rows), len(old.names)), np.nan)
    places = {name: column for column, name in enumerate(new.names)}
    for column, name in enumerate(old.names):
        if (place := column if old.names == new.names else places.get(name)) is None:
            continue
        cells, other = new.values[rows, place], new.names[place]
        if isinstance(name, Category) and isinstance(other, Category):
            codes = {level: code for code, level in enumerate(name.levels)}
            recoded = np.array([*(codes.get(level, -1) for level in other.levels), np.nan])
            cells = recoded[np.nan_to_num(cells, nan=-1).astype(int)]
        values[:, column] = cells
    return values


def _forecast(name: str, old: PreparedRun, new: PreparedRun, rows: Ints) -> tuple[str, str] | None:
    before, after = old.forecasts[name], new.forecasts[name]
    for what, one, other in (
        ("a probability", before.probabilities, after.probabilities),
        ("the chance of a score", before.grids, after.grids),
    ):
        if one is not None and other is not None:
            was, now = (each[0, rows].reshape(len(rows), -1) for each in (one, other))
            if first := _first(old.timeline, rows, was, now, [what] * was.shape[1]):
                return first
    return None


def _first(
    timeline: Timeline, rows: Ints, old: Floats, new: Floats, names: list[str]
) -> tuple[str, str] | None:
    cells = differs(old, new)
    if not cells.any():
        return None
    row, column = np.unravel_index(cells.argmax(), cells.shape)
    detail = _moved(names[column], old[row, column], new[row, column])
    return timeline.describe(int(rows[row])), detail


def _bet(old: pl.DataFrame, new: pl.DataFrame, time: int) -> tuple[str, str] | None:
    placed = pl.col("placed_at") <= as_datetimes(np.array([time]))[0]
    key = [*_BET, "odds"]
    copy = pl.int_range(pl.len()).over(key)  # a record of bets may hold one offer twice
    before, after = (bets.filter(placed).select(*key, "stake", copy=copy) for bets in (old, new))
    both = before.join(after, on=[*key, "copy"], how="full", coalesce=True, nulls_equal=True)
    both = both.with_columns(pl.col("stake", "stake_right").fill_null(0.0))
    changed = both.filter(pl.col("stake") != pl.col("stake_right"))
    if changed.is_empty():
        return None
    bet = changed.sort(_BET).row(0, named=True)
    what = "the stake on {selection} at {odds:g}".format(**bet)
    return "{home} v {away} on {date}".format(**bet), _moved(what, bet["stake"], bet["stake_right"])


def _moved(what: str, old: float, new: float) -> str:
    digits = next((n for n in range(4, 17) if f"{old:.{n}g}" != f"{new:.{n}g}"), 17)
    return f"{what} went from {old:.{digits}g} to {new:.{digits}g}"
