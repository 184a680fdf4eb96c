"""The backtest that stands behind bets that are placed for real."""

import datetime as dt
from dataclasses import replace
from typing import Any

import polars as pl

from overround.data.tables import Dataset
from overround.environment import Environment
from overround.errors import InputError
from overround.runs.backtest import backtest
from overround.runs.plan import Plan
from overround.runs.result import Result


def with_walk(plan: Plan, **changes: Any) -> Plan:
    walk = plan.scenario.walk_forward.model_copy(update=changes)
    return replace(plan, scenario=plan.scenario.model_copy(update={"walk_forward": walk}))


def backtest_before(
    day: dt.date, plan: Plan, data: Dataset, environment: Environment
) -> Result | None:
    """The scenario's own backtest, as far as it had got by the day before."""
    last_season = max(getattr(plan.source, "seasons", None) or [day.year])
    own = data.matches.filter(pl.col("season").str.head(4).cast(pl.Int32) <= last_season)
    end = min(plan.scenario.walk_forward.end or day, day - dt.timedelta(days=1), own["date"][-1])
    try:
        result = backtest(with_walk(plan, end=end), data, replace(environment, notes=[]))
    except InputError as error:
        environment.note(f"There is no backtest from before {day} to set beside this. {error}")
        return None
    for note in result.summary["notes"]:
        if note not in environment.notes:
            environment.note(f"In the backtest: {note}")
    return result
