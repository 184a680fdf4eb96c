"""Repeats a run, checks that it comes out as it did, and explains one match of it."""

import datetime as dt
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from overround.data.tables import GOAL_NAMES, MATCH_NAMES, Dataset
from overround.environment import Environment, Observer, make_environment
from overround.errors import InputError, listing, require_known
from overround.plugins.faults import errors_at
from overround.report.words import sport_of
from overround.runs.explain.known import describe_decisions
from overround.runs.explain.naming import find_match
from overround.runs.explain.reasons import retrace
from overround.runs.folder import as_json
from overround.runs.output import Output, summary_of
from overround.runs.plan import Plan, make_plan
from overround.runs.prepared import PreparedRun, prepare_run
from overround.runs.result import Result, open_run
from overround.runs.tables import forecast_table, market_forecast_table
from overround.scenario.scenario import load
from overround.scenario.settings import as_list

if TYPE_CHECKING:
    from rich.console import RenderableType

_TERMS = ("market", "selection", "side", "line", "bookmaker", "odds", "stake")
_BET = ("placed_at", *MATCH_NAMES, *_TERMS)
_SHOWN = ("strategy", "member", "placed_at", *_TERMS, "outcome", "profit", "closing_edge")


@dataclass(frozen=True, repr=False)
class Explanation(Output):
    """What `explain` returns. It prints as the command's tables.

    Attributes
    ----------
    summary
        Every decision on the match, and under `changes` whatever differs from the stored run.

    Examples
    --------
    >>> import overround
    >>> def is_as_stored(explanation: overround.Explanation):
    ...     return not explanation.summary["changes"]
    """

    def __rich__(self) -> "RenderableType":
        from overround.report.terminal.explain import explanation_view

        return explanation_view(self.summary)


def explain(
    run: str | Path | Result,
    match: str | dt.date,
    *,
    strategies: Sequence[str] = (),
    data: str | Path | None = None,
    jobs: int | None = None,
    cache: bool = True,
    observer: Observer | None = None,
) -> Explanation:
    """Show what a run knew of one match, and why each strategy bet or did not.

    Parameters
    ----------
    run
        A `Result`, or a run folder.
    match
        Its teams or parts of their names, a date, or both, as in "Arsenal v Brentford 2024".
    strategies
        Only these are explained. By default, all.
    data, jobs, cache, observer
        As for `run`. A `Result` remembers its own `data` and Python objects.

    Examples
    --------
    >>> import overround
    >>> result = overround.run("demo")
    >>> home, away, date = result.bets["home", "away", "date"].row(0)
    >>> why = overround.explain(result, f"{home} v {away} {date}")
    """
    result = open_run(run, "explain")
    names = list(as_list(strategies) or result.summary["strategies"])
    require_known("strategy", names, result.summary["strategies"])
    origin = result.origin
    environment = make_environment(data or (origin.data if origin else None), jobs, cache, observer)
    try:
        scenario, folder = (origin.scenario, origin.folder) if origin else load(result.scenario)
        plan = make_plan(scenario, folder)
        dataset = plan.read_data(environment)
    except InputError as error:
        matches = _stored_matches(result)
        row = find_match(matches, str(match))
        return _explanation(result, matches[row], names, _not_repeated(error))
    row = _find(result, dataset.matches, str(match))
    try:
        found = _retraced(result, plan, dataset, row, names, environment)
    except InputError as error:
        found = _not_repeated(error)
    return _explanation(result, dataset.matches[row], names, found)


def _not_repeated(error: InputError) -> dict[str, Any]:
    change = f"The run cannot be repeated, so only what it stored is shown: {error}"
    return {"changes": [change], "decisions": [], "notes": []}


def _stored_matches(result: Result) -> pl.DataFrame:
    tables = result.forecasts, result.market_forecasts, result.bets, result.unsettled
    rows = pl.concat(
        (each.select(*MATCH_NAMES, "season") for each in tables), how="vertical_relaxed"
    )
    return rows.drop_nulls(MATCH_NAMES).unique(MATCH_NAMES).sort(MATCH_NAMES)


def _find(result: Result, matches: pl.DataFrame, text: str) -> int:
    start, end = (dt.date.fromisoformat(result.summary["data"][key]) for key in ("start", "end"))
    tested = matches.filter(pl.col("date").is_between(start, end))
    try:
        return int(tested["match"][find_match(tested, text)])
    except InputError as error:
        raise InputError(f"in the test period, from {start} to {end}, {error}") from None


def _retraced(
    result: Result,
    plan: Plan,
    dataset: Dataset,
    match: int,
    names: Sequence[str],
    environment: Environment,
) -> dict[str, Any]:
    """Reasons are given only for a strategy whose bets come out as the run's did."""
    prepared, keys = prepare_run(plan, dataset, environment), dataset.matches[MATCH_NAMES][match]
    decisions, edits = describe_decisions(plan, prepared, match), list(_edits(result, dataset))
    changes = edits.copy()
    notes = [] if match in prepared.rows else ["`[walk_forward]` leaves this match untested."]
    for model in _changed_models(result, prepared, keys):
        changes.append(f"The model {model} no longer forecasts this match as it did in the run.")
    for each in decisions.values():
        each["strategies"] = {}
    delay = dt.timedelta(seconds=plan.scenario.betting.delay_seconds)
    so_far = pl.col("placed_at") <= max(each["decided_at"] for each in decisions.values()) + delay
    compared = so_far if edits else pl.lit(True)  # newer data may rightly add later bets
    for name in names:
        if plan.strategies[name].is_recorded:
            notes.append(f"{name} is a log of bets that were placed elsewhere, so has no reasons.")
            continue
        with errors_at(f"strategies.{name}"):
            bets, choices = retrace(prepared, plan.strategies[name], match)
        if _agree(_bets(result).filter(compared, strategy=name), bets.filter(compared), *_BET):
            for number, each in decisions.items():
                each["strategies"][name] = choices.get(number, [])
        else:
            cause = "" if edits else " Its code, or Overround's, has likely changed."
            changes.append(f"{name} no longer bets as it did, so no reasons are given.{cause}")
    if plan.scenario.repeats > 1:
        notes.append(f"This is the first of {plan.scenario.repeats:,} repeats.")
    return {"changes": changes, "decisions": list(decisions.values()), "notes": notes}


def _edits(result: Result, dataset: Dataset) -> Iterator[str]:
    old, new = result.hashes, dataset.hashes
    # A file is known by its content, as the data folder may have moved.
    edited = [name for name, digest in old.items() if digest not in new.values()]
    if edited := edited or [name for name, digest in new.items() if digest not in old.values()]:
        yield (
            f"The data has changed since the run ({listing(edited, 3)}). Results, features and "
            "offers are as it has them now."
        )


def _changed_models(result: Result, prepared: PreparedRun, keys: pl.DataFrame) -> list[str]:
    def own(table: pl.DataFrame, name: str) -> pl.DataFrame:
        return _about(table, keys).filter(model=name)

    tables = [(result.forecasts, forecast_table(prepared.scored), ["^p_.*$"])]
    if result.market_forecasts.height:  # folders of earlier releases have none
        now = market_forecast_table(prepared.scored)
        tables.append(
            (result.market_forecasts, now, ["market", "selection", "line", "probability"])
        )
    return [
        name
        for name in prepared.scored
        if not all(_agree(own(old, name), own(new, name), *columns) for old, new, columns in tables)
    ]


def _about(table: pl.DataFrame, keys: pl.DataFrame) -> pl.DataFrame:
    """The first repeat's rows on one match."""
    rows = table.join(keys.select(MATCH_NAMES), MATCH_NAMES, "semi", maintain_order="left")
    return rows.filter(repeat=0) if "repeat" in rows else rows


def _bets(result: Result) -> pl.DataFrame:
    bets = pl.concat([result.bets, result.unsettled], how="diagonal_relaxed")
    return bets.filter(repeat=0) if "repeat" in bets else bets


def _agree(old: pl.DataFrame, new: pl.DataFrame, *columns: str) -> bool:
    """Whether they have the same rows in any order, but for another machine's rounding errors."""
    if old.is_empty() or old.height != new.height:
        return old.height == new.height
    old, new = (each.select(columns) for each in (old, new))
    old, new = (each.select(c for c in each if c.count()).sort(pl.all()) for each in (old, new))
    return old.columns == new.columns and all(
        np.allclose(one, other, rtol=1e-6, atol=1e-9, equal_nan=True)
        if one.dtype.is_float()
        else one.equals(other)
        for one, other in zip(old, new, strict=True)
    )


def _explanation(
    result: Result, match: pl.DataFrame, names: Sequence[str], found: Mapping[str, Any]
) -> Explanation:
    bets = _about(_bets(result), match).filter(pl.col("strategy").is_in(names))
    forecasts = _about(result.forecasts, match).select("model", "^(p_.*|.*_rate)$")
    about = [name for name in (*MATCH_NAMES, "season", "time", *GOAL_NAMES) if name in match]
    summary = {
        **summary_of("explain", result.summary["name"]),
        "simulated": result.summary["data"]["simulated"],
        "sport": sport_of(result.summary).name,
        "match": match.select(about).row(0, named=True),
        "forecasts": {
            each["model"]: {k: v for k, v in each.items() if k != "model" and v is not None}
            for each in forecasts.iter_rows(named=True)
        },
        "bets": bets.select(name for name in _SHOWN if name in bets).to_dicts(),
        **found,
    }
    return Explanation(json.loads(as_json(summary)))
