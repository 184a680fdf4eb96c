"""What `picks` and `track` share: the present moment, and the backtest up to it."""

import datetime as dt
from dataclasses import replace

import polars as pl

from overround.data.reading.clocks import UK
from overround.data.tables import Dataset
from overround.environment import Environment
from overround.errors import InputError
from overround.runs.backtest import backtest
from overround.runs.plan import Plan
from overround.runs.result import Result


def read_moment(as_of: str | dt.date | None) -> dt.datetime:
    """Reads `--as-of` on the UK's clock, as the data is. A bare date is the start of its day."""
    try:
        moment = dt.datetime.fromisoformat(str(as_of)) if as_of else dt.datetime.now(dt.UTC)
    except ValueError:
        raise InputError(f"--as-of takes a time like '2024-01-30 12:00', not {as_of!r}.") from None
    if moment.tzinfo:
        moment = pl.Series([moment]).dt.convert_time_zone(UK).dt.replace_time_zone(None).item()
    return moment.replace(microsecond=0)


def seconds_of(moment: dt.datetime) -> int:
    """The moment as a timeline counts it."""
    return int(moment.replace(tzinfo=dt.UTC).timestamp())


def backtest_before(
    day: dt.date, plan: Plan, data: Dataset, environment: Environment
) -> Result | None:
    """The scenario's own backtest, as far as it had got by the day before."""
    last_season = max(getattr(plan.source, "seasons", None) or [day.year])
    own = data.matches.filter(pl.col("season").str.head(4).cast(pl.Int32) <= last_season)
    end = min(plan.scenario.walk_forward.end or day, day - dt.timedelta(days=1), own["date"][-1])
    try:
        return backtest_aside(plan.with_walk(end=end), data, environment, "In the backtest")
    except InputError as error:
        environment.note(f"There is no backtest from before {day} to set beside this. {error}")
        return None


def backtest_aside(plan: Plan, data: Dataset, environment: Environment, label: str) -> Result:
    """A backtest within another command. Its notes, if they are new, are given under `label`."""
    result = backtest(plan, data, replace(environment, notes=[]))
    for note in result.summary["notes"]:
        if not any(said.endswith(note) for said in environment.notes):
            environment.note(f"{label}: {note}")
    return result
