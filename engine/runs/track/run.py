"""Settles logs of bets, and sets them beside the strategies that they followed."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl
from rich.console import RenderableType

from overround.analysis.doubts import doubts_of_log, too_good
from overround.analysis.money import strategy_figures
from overround.analysis.promise import check_promise
from overround.analysis.verdict import judge
from overround.data.load import load_data
from overround.data.tables import Dataset
from overround.environment import Environment, Observer, make_environment
from overround.errors import InputError, listing, require_known
from overround.replay.recorded import replay_log
from overround.report.terminal.track import track_view
from overround.runs.folder import check_destination, write_csv
from overround.runs.logs import placed_for, read_logs
from overround.runs.output import Report, summary_of
from overround.runs.past import backtest_aside, backtest_before, read_moment, seconds_of
from overround.runs.plan import Plan, make_plan
from overround.runs.result import Result
from overround.runs.tables import bet_table, difference_table, with_counts
from overround.runs.track.pairs import pair_bets, pair_figures
from overround.scenario.betting import check_bankroll
from overround.scenario.scenario import ScenarioLike, load
from overround.scenario.settings import as_list
from overround.timeline.timeline import Timeline

if TYPE_CHECKING:
    from overround.report.pages.page import Page


@dataclass(frozen=True, repr=False)
class Tracking(Report):
    """What `track` returns. It prints as the command's tables, and always saves its own as CSV.

    Attributes
    ----------
    summary
        The figures, as `--json` prints them.
    bets
        The logs' bets. Open ones have no profit.
    pairs
        Each selection that you or the backtest bet on, with both prices and stakes.
    differences
        Where the logs and the data differ.

    Examples
    --------
    >>> import overround
    >>> def missed(record: overround.Tracking):
    ...     return record.pairs.filter(status="missed")
    """

    bets: pl.DataFrame
    pairs: pl.DataFrame
    differences: pl.DataFrame

    def __rich__(self) -> RenderableType:
        return track_view(self.summary)

    def _page(self) -> "Page":
        from overround.report.pages.track import track_page

        return track_page(self.summary, self.bets, self.pairs)

    def _write_table(self, path: Path, table: pl.DataFrame, csv: bool) -> None:
        write_csv(path.with_suffix(".csv"), table)


def track(
    scenario: ScenarioLike,
    *logs: Any,
    date_order: str | None = None,
    bankroll: float | None = None,
    as_of: str | dt.date | None = None,
    strategies: Sequence[str] = (),
    data: str | Path | None = None,
    out: str | Path | None = None,
    overrides: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    cache: bool = True,
    cluster: str | None = None,
    observer: Observer | None = None,
) -> Tracking:
    """Settle logs of your bets, set them beside the backtest, and return a `Tracking`.

    Parameters
    ----------
    logs
        Paths, patterns, frames or names of the scenario's recorded strategies. With none, those
        strategies are the logs. They are only read.
    date_order
        "day-first" or "month-first", where a log's dates do not show it.
    bankroll
        What the logs began with. By default, it is the scenario's.
    as_of
        Fixes the clock, in UK time, so that later results are not seen.
    strategies
        Those that you followed. By default, they are those that the logs' `strategy` column names,
        or else each in turn.
    scenario, data, out, overrides, jobs, cache, cluster, observer
        As for `run`.

    Examples
    --------
    >>> import overround
    >>> bets = overround.run("demo").bets.filter(strategy="favourite").tail(50)
    >>> log = bets["date", "home", "away", "selection", "odds", "stake"]
    >>> record = overround.track("demo", log, strategies=["favourite"])
    """
    now, plan = read_moment(as_of), make_plan(*load(scenario, overrides))
    check_bankroll(bankroll)
    logs = logs or tuple(name for name, each in plan.strategies.items() if each.is_recorded)
    environment = make_environment(data, jobs, cache, observer, cluster=cluster)
    own_logs = read_logs(plan, logs, out, environment.note, date_order)
    if not (dates := [each["date"] for each in own_logs.bets if each.height]):
        remedy = "Name a log, as in `track SCENARIO bets.csv`."
        empty = "The logs have no row with a stake."
        raise InputError(f"there is no bet to track. {empty if logs else remedy}")
    check_destination(out)
    source = plan.source.up_to(min(now.year, int(pl.concat(dates).dt.year().sort()[-1])))
    everything = load_data(source, environment, plan.scenario.seed)
    if as_of:
        everything = Timeline(everything, plan.scenario.betting, seconds_of(now)).data
    timeline = Timeline(everything, plan.scenario.betting, threads=environment.threads)
    bets = own_logs.as_of(timeline, now if as_of else None, environment.note)

    followed = replace(
        plan, strategies={n: plan.strategies[n] for n in _names(plan, bets, strategies)}
    )
    start, end = _period(bets, timeline)
    promised = backtest_before(start, followed, everything, environment)
    beside = None
    if bets["match"].count():
        beside = _same_weeks(followed, start, end, bankroll, everything, environment)
    lives, pairs, found = {}, {}, {}
    for name, strategy in followed.strategies.items():
        own = replace(own_logs.strategies[0], bankroll=bankroll or strategy.bankroll)
        live = lives[name] = replay_log(
            timeline, placed_for(bets, name, plan), own, environment.note
        )
        figures = strategy_figures([live], plan.scenario.seed)
        doubts = [*too_good(figures), *doubts_of_log(live)]
        # Bets beyond the data's last match have nothing to be paired with yet.
        due = live.bets.filter(pl.col("profit").is_not_null() | (pl.col("date") <= end))
        if beside is None:
            pairs[name] = pair_bets(due.clear(), due.clear())
        else:
            modelled = pl.concat([beside.bets, beside.unsettled]).filter(strategy=name)
            pairs[name] = pair_bets(due, modelled)
        waiting = live.bets.filter(pl.col("profit").is_null())
        found[name] = {
            "live": judge({name: figures}, {name: doubts})[name],
            "same_weeks": beside.summary["strategies"][name] if beside else None,
            "backtest": promised.summary["strategies"][name] if promised else None,
            "open": {"bets": waiting.height, "at_stake": float(waiting["liability"].sum())},
            **pair_figures(pairs[name]),
            "promise": _promise(live.bets, name, promised),
        }
    summary = {
        **summary_of("track", plan.scenario.name),
        "as_of": now.isoformat(" ", "minutes"),
        "data": {
            "sport": everything.sport.name,
            "simulated": everything.simulated,
            "start": str(start),
            "end": str(end),
        },
        "backtest_data": promised.summary["data"] if promised else None,
        "strategies": found,
        "notes": list(environment.notes),
    }
    differences = difference_table(lives)
    assert differences is not None
    result = Tracking(
        summary,
        with_counts(bet_table({name: [live] for name, live in lives.items()}), timeline),
        pl.concat(each.select(pl.lit(name).alias("strategy"), "*") for name, each in pairs.items()),
        differences,
        hashes=everything.hashes,
    )
    if out is not None:
        result.save(out)
    return result


def _names(plan: Plan, bets: pl.DataFrame, wanted: Sequence[str]) -> list[str]:
    """The strategies that are asked for, or else that the logs name, or else all."""
    known = [name for name, each in plan.strategies.items() if not each.is_recorded]
    if not known:
        raise InputError(
            "the scenario has no strategy to set the logs beside. To settle them alone, use "
            "`backtest run` with a recorded strategy."
        )
    require_known("strategy", as_list(wanted), known)
    named = set(bets["strategy"].unique())
    return list(as_list(wanted)) or [name for name in known if name in named] or known


def _period(bets: pl.DataFrame, timeline: Timeline) -> tuple[dt.date, dt.date]:
    """The dates of the first and the last match that were bet on. Outrights are passed over.

    Until the data has one of those matches, they are the dates of the bets that wait for it.
    """
    dates = timeline.matches["date"]
    days = dates.gather(bets["match"].drop_nulls()).sort()
    if days.is_empty():
        days = bets.filter(pl.col("home").is_not_null(), pl.col("date") >= dates[-1])["date"].sort()
    if days.is_empty():
        raise InputError(
            "none of the logs' bets is on a match in the data, which has "
            f"{listing(timeline.matches['league'].unique().sort())} up to "
            f"{dates[-1]}. Check the logs' teams and dates."
        )
    return days[0], days[-1]


def _same_weeks(
    plan: Plan,
    start: dt.date,
    end: dt.date,
    bankroll: float | None,
    data: Dataset,
    environment: Environment,
) -> Result:
    """The strategies start afresh when the logs do, and a random model runs once, as in picks."""
    strategies = {
        n: replace(s, bankroll=bankroll or s.bankroll) for n, s in plan.strategies.items()
    }
    plan = replace(plan, strategies=strategies).with_walk(start=start, end=end, split=None)
    return backtest_aside(plan.without_repeats(), data, environment, "In the same weeks")


def _promise(live: pl.DataFrame, name: str, past: Result | None) -> dict[str, Any]:
    if past is None:
        return {"status": "untested", "roi": None, "clv": None}
    return check_promise(live, past.bets.filter(strategy=name), past.summary["strategies"][name])
