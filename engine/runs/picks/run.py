"""Trains on all that is known, and stakes the fixtures as the scenario's strategies would."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from overround.arrays import Floats, Records
from overround.data.load import load_data
from overround.environment import Environment, Observer, make_environment
from overround.errors import InputError, require_known
from overround.forecast.walk import forecast_all
from overround.markets.catalogue import BACK, MARKETS, RESULTS
from overround.plugins.faults import errors_at
from overround.replay.offers import list_offers
from overround.replay.pricing import worst_odds
from overround.replay.replay import Replay
from overround.replay.strategy import Strategy
from overround.runs.folder import check_destination
from overround.runs.logs import placed_for, read_logs
from overround.runs.output import summary_of
from overround.runs.past import backtest_before, read_moment, seconds_of
from overround.runs.picks.fixture_list import (
    note_missing_prices,
    read_list,
    with_bookmaker,
    with_prices_in_hand,
)
from overround.runs.picks.result import BET_COLUMNS, PUSHES, Picks
from overround.runs.picks.upcoming import open_fixtures
from overround.runs.picks.with_log import pick_beside
from overround.runs.plan import Plan, make_plan
from overround.runs.prepared import PreparedRun
from overround.runs.tables import forecast_table
from overround.scenario.betting import check_bankroll
from overround.scenario.scenario import ScenarioLike, load
from overround.scenario.settings import as_list
from overround.timeline.timeline import Timeline

_FOLLOW_THE_PRICE = {"odds", "edge", "fair_edge", "kelly", "gain", "risk"}


def picks(
    scenario: ScenarioLike,
    *,
    fixtures: Any = None,
    logs: Any = (),
    date_order: str | None = None,
    bankroll: float | None = None,
    as_of: str | dt.date | None = None,
    strategies: Sequence[str] = (),
    new_teams: Sequence[str] = (),
    data: str | Path | None = None,
    out: str | Path | None = None,
    overrides: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    cache: bool = True,
    cluster: str | None = None,
    observer: Observer | None = None,
) -> Picks:
    """Forecast and stake matches that are not yet played, and return them as `Picks`.

    Parameters
    ----------
    fixtures
        A file or a frame of the matches to come. By default, it is the source's published list.
    logs
        Your bets so far: paths, patterns, frames or names of recorded strategies.
    date_order
        "day-first" or "month-first", where the dates of the list or the logs do not show it.
    bankroll
        What you have now, with open stakes at cost. By default, it is the scenario's plus the logs'
        settled profit.
    as_of
        Fixes the clock, in UK time, so that later results and prices are not seen.
    strategies
        Pick with only these strategies.
    new_teams
        Clubs that the data has never seen, such as one that has just been promoted.
    scenario, data, out, overrides, jobs, cache, cluster, observer
        As for `run`.

    Examples
    --------
    >>> import overround
    >>> matches = overround.load_data("demo").matches
    >>> matches["date", "home", "away"].tail(3).write_csv("fixtures.csv")
    >>> weekend = overround.picks("demo", fixtures="fixtures.csv", as_of="2025-03-29")
    """
    now = read_moment(as_of)
    whole = make_plan(*load(scenario, overrides))
    plan = _with_only(whole, as_list(strategies))
    check_bankroll(bankroll)
    environment = make_environment(data, jobs, cache, observer, cluster=cluster)
    own_logs = read_logs(whole, logs, out, environment.note, date_order)
    check_destination(out)
    source = plan.source.up_to(now.year)
    listed = with_bookmaker(
        read_list(source, fixtures, date_order, environment), source, plan, environment
    )
    everything = load_data(source, environment, plan.scenario.seed, listed)
    rows = open_fixtures(everything, now, as_list(new_teams), environment.note)

    seconds = seconds_of(now)
    in_hand = with_prices_in_hand(everything, listed, rows, now)
    timeline = Timeline(in_hand, plan.scenario.betting, seconds, environment.threads)
    staked, accounts = rows if plan.strategies else rows[:0], plan.scenario.accounts
    offer_table = list_offers(timeline, staked, partial(_not_staked, environment), accounts)
    note_missing_prices(timeline, rows, offer_table, environment.note)
    once = plan.without_repeats().scenario
    forecasts = forecast_all(timeline, plan.models, rows, once, environment)
    prepared = PreparedRun(timeline, rows, offer_table, forecasts, accounts=accounts)
    positions: dict[str, dict[str, Any]] = {name: {} for name in plan.strategies}
    if own_logs.strategies:
        replays, logged = {}, own_logs.as_of(timeline, now if as_of else None, environment.note)
        for name, strategy in plan.strategies.items():
            own = placed_for(logged, name, whole), own_logs.strategies[0], strategy
            with errors_at(f"strategies.{name}"):
                new, positions[name] = pick_beside(
                    *own, prepared, bankroll, seconds, environment.note
                )
            replays[name] = [new]
    else:
        replays = prepared.replay(plan.strategies, environment.note, bankroll)
        if unread := [name for name, each in whole.strategies.items() if each.is_recorded]:
            environment.note(
                f"No bet counts as open. To stake beside yours, pass --log {unread[0]}."
            )
    past = backtest_before(now.date(), plan, everything, environment) if plan.strategies else None
    bets = [_bets(name, plan.strategies[name], each[0], prepared) for name, each in replays.items()]
    chosen = pl.concat([pl.DataFrame(schema=BET_COLUMNS), *bets])
    table = _fixture_table(prepared)
    summary = {
        **summary_of("picks", plan.scenario.name),
        "as_of": now.isoformat(" ", "minutes"),
        "data": {
            "sport": everything.sport.name,
            "simulated": everything.simulated,
            "fixtures": len(rows),
        },
        "fixtures": table.cast({pl.Date: pl.String, pl.Time: pl.String}).to_dicts(),
        "bets": chosen.cast({pl.Date: pl.String, pl.Time: pl.String}).to_dicts(),
        "strategies": {
            name: {"bankroll": each[0].bankroll} | positions[name] for name, each in replays.items()
        },
        "backtest": {key: past.summary[key] for key in ("data", "strategies")} if past else None,
        "notes": list(environment.notes),
    }
    result = Picks(summary, table, chosen, everything.hashes)
    if out is not None:
        result.save(out)
    return result


def _not_staked(environment: Environment, fault: str) -> None:
    """Fixtures with no prices are still forecast."""
    environment.note(f"Not staked: {fault.removeprefix('betting: ')}")


def _bets(name: str, strategy: Strategy, taken: Replay, prepared: PreparedRun) -> pl.DataFrame:
    assert taken.offers is not None
    offers = taken.offers[taken.offer]
    worst = np.empty(len(offers))
    for part in strategy.parts:
        own = (taken.bets["member"] == part.name).to_numpy() if strategy.members else slice(None)
        worst[own] = _last_worth_taking(offers[own], part)
    found = taken.bets.with_columns(
        *(pl.Series(chance, offers[chance], nan_to_null=True) for chance in PUSHES),
        strategy=pl.lit(name),
        time=prepared.timeline.matches["time"].gather(taken.bets["match"]),
        fair_odds=pl.Series(worst_odds(offers, 0.0)),
        worst_odds=pl.Series(worst),
    )
    priced = pl.col("fair_odds", "worst_odds")
    found = found.with_columns(pl.when(priced.is_finite()).then(priced).name.keep())
    return found.select(BET_COLUMNS.keys())


def _last_worth_taking(offers: Records, strategy: Strategy) -> Floats:
    """The price at which each bet stops clearing its strategy's `min_edge` and odds filter."""
    odds = worst_odds(offers, max(0.0, getattr(strategy.rule_settings, "min_edge", 0.0)))
    shortest: float | Floats = strategy.min_odds
    longest: float | Floats = strategy.max_odds
    if _tests_more_of_the_price(strategy):
        shortest = longest = offers["odds"]  # the only price that is known to pass
    return np.where(offers["side"] == BACK, np.maximum(odds, shortest), np.minimum(odds, longest))


def _tests_more_of_the_price(strategy: Strategy) -> bool:
    """Whether a worse price might be refused for more than its edge and the odds filter."""
    rule = strategy.rule
    if not rule.is_built_in or (strategy.where and _FOLLOW_THE_PRICE & {*strategy.where.columns}):
        return True
    if rule.price_test == "fair_edge":  # with no model, that is the edge
        return strategy.model is not None
    return rule.price_test != "edge"


def _with_only(plan: Plan, names: Sequence[str]) -> Plan:
    live = {name: each for name, each in plan.strategies.items() if not each.is_recorded}
    require_known("strategy", names, live)
    if not live and not plan.models:
        raise InputError(
            "the scenario has no [models.NAME] or [strategies.NAME] table to pick with."
        )
    return replace(plan, strategies={name: live[name] for name in names or live})


def _fixture_table(prepared: PreparedRun) -> pl.DataFrame:
    """Each forecast of the result, beside its fair odds, the price on offer and the edge."""
    timeline, offers = prepared.timeline, prepared.offer_table.offers
    odds, market = np.full((len(timeline), len(RESULTS)), np.nan), MARKETS[timeline.sport.market]
    backs = offers[(offers["market"] == market.code) & (offers["side"] == BACK)]
    odds[backs["match"], backs["selection"]] = backs["odds"]
    made = [np.flatnonzero(each.forecasts.made) for each in prepared.scored.values()]
    match = np.concatenate([np.arange(0), *made])  # of each forecast
    prices = [
        pl.Series(f"odds_{n}", odds[match, i], nan_to_null=True) for i, n in enumerate(RESULTS)
    ]
    chance = {name: pl.col(f"p_{name}") for name in RESULTS}
    table = forecast_table(prepared.scored).hstack([timeline.matches["time"][match], *prices])
    return table.select(
        *("model", "date", "time", "league", "home", "away", "^p_.*$"),
        *((1 / pl.when(p > 0).then(p)).alias(f"fair_{name}") for name, p in chance.items()),
        "^odds_.*$",
        *((p * pl.col(f"odds_{name}") - 1).alias(f"edge_{name}") for name, p in chance.items()),
    )
