"""The logs of bets that `track` and `picks` are given."""

import datetime as dt
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
import polars as pl

from overround.data.reading.dates import Calendar
from overround.environment import Note
from overround.errors import InputError
from overround.replay.bet_log import Recorded, read_log
from overround.replay.recorded import find_matches
from overround.replay.strategy import Strategy, read_strategies
from overround.runs.plan import Plan
from overround.scenario.frames import is_frame
from overround.timeline.clock import as_datetimes
from overround.timeline.timeline import Timeline


class _GivenLog(Recorded):
    """A log that a command is given, whose messages name the option and not a scenario's key."""

    @property
    def calendar(self) -> Calendar:
        return super().calendar._replace(setting="--date-order")


class Logs(NamedTuple):
    strategies: list[Strategy]  # a recorded strategy for each table of `bets`, with how it was read
    bets: list[pl.DataFrame]

    def as_of(self, timeline: Timeline, now: dt.datetime | None, note: Note) -> pl.DataFrame:
        """All the bets, with their matches. Given `now`, later bets and results are left out."""
        pairs = zip(self.bets, self.strategies, strict=True)
        bets = pl.concat(find_matches(timeline, *pair, note) for pair in pairs)
        if now is None:
            return bets
        results = as_datetimes(np.array(timeline.clock.result_at)).gather(bets["match"])
        over = pl.coalesce(results, pl.col("date").dt.combine(pl.time(23, 59, 59))) <= now
        told = pl.when(over).then(pl.col("word", "unknown", "own_profit")).name.keep()
        return bets.with_columns(told).filter((pl.col("placed_at") <= now).fill_null(True))


def read_logs(
    plan: Plan, logs: Any, out: str | Path | None, note: Note, date_order: str | None
) -> Logs:
    """Each of `logs` is a path, a glob, a frame or the name of a recorded strategy."""
    recorded = {name: each for name, each in plan.strategies.items() if each.is_recorded}
    named, paths = {}, []
    tables: list[dict[str, Any]] = []
    for each in _flat(logs):
        if is_frame(each):
            tables.append({"table": each})
        elif str(each) in recorded:
            named[str(each)] = recorded[str(each)]
        else:
            paths.append(str(each))
    if paths:
        tables.append({"path": paths})
    strategies = list(named.values())
    records = [cast("Recorded", each.rule_settings) for each in strategies]
    for table in tables:
        values = {"kind": "recorded", **table, "date_order": date_order}
        strategies += read_strategies("log", values, (), 1.0, Path.cwd()).values()
        records.append(_GivenLog.model_construct(**dict(strategies[-1].rule_settings)))
    for origin in (each for record in records for each in record.origins()):
        if out and isinstance(origin, Path) and Path(out).resolve() in origin.resolve().parents:
            raise InputError(f"{out} holds the log {origin.name}. Name another folder.")
    return Logs(strategies, [read_log(record, plan.sport, note) for record in records])


def placed_for(bets: pl.DataFrame, name: str, plan: Plan) -> pl.DataFrame:
    """All but the bets whose `strategy` is another of the scenario's, as in a picks.csv."""
    others = [each for each, own in plan.strategies.items() if each != name and not own.is_recorded]
    return bets.filter(~pl.col("strategy").is_in(others).fill_null(False))


def _flat(logs: Any) -> Sequence[Any]:
    if isinstance(logs, list | tuple):
        return [each for part in logs for each in _flat(part)]
    return [logs]
