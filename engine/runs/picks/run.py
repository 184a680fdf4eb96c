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
from overround.data.tables import Dataset
from overround.environment import Environment, Observer, make_environment
from overround.errors import InputError, unknown
from overround.forecast.walk import forecast_all
from overround.markets.catalogue import BACK, RESULT, RESULTS
from overround.replay.offers import list_offers
from overround.replay.pricing import worst_odds
from overround.replay.replay import Replay
from overround.replay.strategy import Strategy
from overround.runs.backtest import backtest
from overround.runs.folder import check_destination
from overround.runs.output import summary_of
from overround.runs.picks.fixture_list import read_list, with_bookmaker, with_prices_in_hand
from overround.runs.picks.result import BET_COLUMNS, PUSHES, Picks
from overround.runs.picks.upcoming import open_fixtures, read_moment
from overround.runs.plan import Plan, make_plan
from overround.runs.prepared import PreparedRun
from overround.runs.tables import forecast_table
from overround.scenario.scenario import ScenarioLike, load
from overround.scenario.settings import as_list
from overround.timeline.timeline import Timeline


def picks(
    scenario: ScenarioLike,
    *,
    fixtures: str | Path | None = None,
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
    """Forecasts and stakes for a file of fixtures, or else for those that the source publishes."""
    now = read_moment(as_of)
    plan = _with_only(make_plan(*load(scenario, overrides)), as_list(strategies))
    if bankroll is not None and not 0 < bankroll < np.inf:
        raise InputError(f"--bankroll must be above 0, not {bankroll}.")
    if out is not None:
        check_destination(Path(out))
    environment = make_environment(data, jobs, cache, observer, cluster=cluster)
    source = plan.source.up_to(now.year)
    listed = with_bookmaker(
        read_list(source, fixtures, date_order, environment), source, plan, environment
    )
    everything = load_data(source, environment, plan.scenario.seed, listed)
    rows = open_fixtures(everything, now, as_list(new_teams), environment.note)

    seconds = int(now.replace(tzinfo=dt.UTC).timestamp())
    in_hand = with_prices_in_hand(everything, listed, rows, now)
    timeline = Timeline(in_hand, plan.scenario.betting, seconds, environment.threads)
    once = plan.scenario.model_copy(update={"repeats": 1})
    offer_table = list_offers(
        timeline,
        rows if plan.strategies else rows[:0],
        partial(_not_staked, environment),
        plan.scenario.accounts,
    )
    if 0 < len(offer_table.priced) < len(rows):
        unpriced = len(rows) - len(offer_table.priced)
        environment.note(f"No price to bet at for {unpriced:,} of the {len(rows):,} fixtures.")
    prepared = PreparedRun(
        timeline,
        rows,
        offer_table,
        forecast_all(timeline, plan.models, rows, once, environment),
        accounts=plan.scenario.accounts,
    )
    replays = prepared.replay(plan.strategies, environment.note, bankroll)
    bets = [_bets(name, plan.strategies[name], each[0], prepared) for name, each in replays.items()]
    chosen = pl.concat([pl.DataFrame(schema=BET_COLUMNS), *bets])
    table = _with_prices(forecast_table(prepared.scored), prepared)
    summary = {
        **summary_of("picks", plan.scenario.name),
        "as_of": now.isoformat(" ", "minutes"),
        "data": {"simulated": everything.simulated, "fixtures": len(rows)},
        "fixtures": table.cast({pl.Date: pl.String, pl.Time: pl.String}).to_dicts(),
        "bets": chosen.cast({pl.Date: pl.String, pl.Time: pl.String}).to_dicts(),
        "strategies": {name: {"bankroll": each[0].bankroll} for name, each in replays.items()},
        "backtest": _track_record(plan, everything, now, environment),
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
    found = taken.bets.with_columns(
        *(pl.Series(chance, offers[chance], nan_to_null=True) for chance in PUSHES),
        strategy=pl.lit(name),
        time=prepared.timeline.matches["time"].gather(taken.bets["match"]),
        fair_odds=pl.Series(worst_odds(offers, 0.0)),
        worst_odds=pl.Series(_last_worth_taking(offers, strategy)),
    )
    priced = pl.col("fair_odds", "worst_odds")
    found = found.with_columns(pl.when(priced.is_finite()).then(priced).name.keep())
    return found.select(BET_COLUMNS.keys())


def _last_worth_taking(offers: Records, strategy: Strategy) -> Floats:
    """The price at which each bet stops clearing its strategy's `min_edge` and odds filter."""
    odds = worst_odds(offers, max(0.0, getattr(strategy.rule_settings, "min_edge", 0.0)))
    backed = offers["side"] == BACK
    return np.where(
        backed, np.maximum(odds, strategy.min_odds), np.minimum(odds, strategy.max_odds)
    )


def _with_only(plan: Plan, names: Sequence[str]) -> Plan:
    live = {name: each for name, each in plan.strategies.items() if not each.is_recorded}
    for name in set(names) - live.keys():
        raise InputError(unknown("strategy", name, live))
    if not live and not plan.models:
        raise InputError(
            "the scenario has no [models.NAME] or [strategies.NAME] table to pick with."
        )
    return replace(plan, strategies={name: live[name] for name in names or live})


def _with_prices(table: pl.DataFrame, prepared: PreparedRun) -> pl.DataFrame:
    """Each forecast of the result, beside its fair odds, the price on offer and the edge."""
    timeline, rows, offers = prepared.timeline, prepared.rows, prepared.offer_table.offers
    odds = np.full((len(timeline), 3), np.nan)
    backs = offers[(offers["market"] == RESULT) & (offers["side"] == BACK)]
    odds[backs["match"], backs["selection"]] = backs["odds"]
    keys = ["date", "league", "home", "away"]
    prices = timeline.matches[[*keys, "time"]][rows].with_columns(
        pl.Series(f"odds_{name}", odds[rows, code], nan_to_null=True)
        for code, name in enumerate(RESULTS)
    )
    chance = {name: pl.col(f"p_{name}") for name in RESULTS}
    return table.join(prices, on=keys, maintain_order="left").select(
        *("model", "date", "time", "league", "home", "away", "^p_.*$"),
        *((1 / pl.when(p > 0).then(p)).alias(f"fair_{name}") for name, p in chance.items()),
        "^odds_.*$",
        *((p * pl.col(f"odds_{name}") - 1).alias(f"edge_{name}") for name, p in chance.items()),
    )


def _track_record(
    plan: Plan, data: Dataset, now: dt.datetime, environment: Environment
) -> dict[str, Any] | None:
    """The scenario's own backtest, as far as it had got by the day before."""
    if not plan.strategies:
        return None
    walk = plan.scenario.walk_forward
    last_season = max(getattr(plan.source, "seasons", None) or [now.year])
    own = data.matches.filter(pl.col("season").str.head(4).cast(pl.Int32) <= last_season)
    end = min(walk.end or now.date(), now.date() - dt.timedelta(days=1), own["date"][-1])
    scenario = plan.scenario.model_copy(
        update={"walk_forward": walk.model_copy(update={"end": end})}
    )
    try:
        summary = backtest(
            replace(plan, scenario=scenario), data, replace(environment, notes=[])
        ).summary
    except InputError as error:
        environment.note(f"There is no backtest to set beside these picks. {error}")
        return None
    for note in summary["notes"]:
        if note not in environment.notes:
            environment.note(f"In the backtest: {note}")
    return {key: summary[key] for key in ("data", "strategies")}
