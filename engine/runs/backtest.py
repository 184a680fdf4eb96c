"""One backtest: scenario, data, timeline, forecasts, replay, analysis."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from overround.analysis.money import judge_strategies
from overround.analysis.scores import model_figures
from overround.arrays import Ints
from overround.data.gaps import note_gaps, relevant_defects, where
from overround.data.load import load_data
from overround.data.tables import Dataset
from overround.environment import Environment, Note, Observer, environment
from overround.errors import InputError
from overround.forecast.folds import period_rows
from overround.forecast.tuning_table import tuning_figures
from overround.forecast.walk import Forecasts, forecast_all
from overround.plugins.lookup import blamed
from overround.replay.card import Card, make_card, modelled_offers
from overround.replay.replay import Replay, replay, replay_recorded
from overround.replay.strategy import Strategy
from overround.runs.folder import check_destination
from overround.runs.plan import Plan, make_plan
from overround.runs.result import FORMAT, Result
from overround.runs.tables import bet_table, forecast_table
from overround.scenario.scenario import ScenarioLike, load
from overround.timeline.world import World


def run(
    scenario: ScenarioLike,
    *,
    data: str | Path | None = None,
    out: str | Path | None = None,
    overrides: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    cache: bool = True,
    csv: bool = False,
    cluster: str | None = None,
    observer: Observer | None = None,
) -> Result:
    """Run a scenario, given as a path, a shipped name or a mapping.

    The keywords match the options of `backtest run`. No folder is written without `out`.
    """
    plan = make_plan(*load(scenario, overrides))
    if not plan.models and not plan.strategies:
        raise InputError("the scenario has no [models.NAME] or [strategies.NAME] table to test.")
    if out is not None:
        check_destination(Path(out))
    place = environment(data, jobs, cache, observer, cluster=cluster)
    result = backtest(plan, load_data(plan.source, place, plan.scenario.seed), place)
    if out is not None:
        result.save(out, csv=csv)
    return result


@dataclass(frozen=True)
class Stage:
    """All that comes before the first bet, and that every strategy shares."""

    world: World
    rows: Ints
    card: Card | None
    forecasts: Mapping[str, Forecasts]


def set_stage(plan: Plan, data: Dataset, environment: Environment) -> Stage:
    world = World(data, plan.scenario.betting, threads=environment.threads)
    rows = period_rows(world, plan.scenario.walk_forward)
    note_gaps(data, rows, plan.scenario.betting.markets, environment.note)
    needs_prices = not all(each.is_recorded for each in plan.strategies.values())
    card = make_card(world, rows) if needs_prices else None
    if card and len(card.priced) < len(rows):
        unpriced = np.setdiff1d(rows, card.priced, assume_unique=True)
        counted = f"{len(unpriced):,} of {len(rows):,} matches"
        environment.note(f"No price to bet at for {counted}: {where(data, unpriced)}.")
    return Stage(
        world, rows, card, forecast_all(world, plan.models, rows, plan.scenario, environment)
    )


def replay_all(plan: Plan, stage: Stage, note: Note | None = None) -> dict[str, list[Replay]]:
    """Each strategy, once for each repeat of its model."""
    found: dict[str, list[Replay]] = {}
    for name, strategy in plan.strategies.items():
        card, model = stage.card, stage.forecasts.get(strategy.model or "")
        with blamed(f"strategies.{name}"):
            if card is None or strategy.is_recorded:
                found[name] = [replay_recorded(stage.world, stage.rows, strategy, note)]
                continue
            repeats = range(len(model.probabilities) if model else 1)
            views = (modelled_offers(card, model, i) if model else card.offers for i in repeats)
            found[name] = [replay(stage.world, card, offers, strategy, note) for offers in views]
    return found


def backtest(plan: Plan, data: Dataset, environment: Environment) -> Result:
    stage = set_stage(plan, data, environment)
    world, seed = stage.world, plan.scenario.seed
    replays = replay_all(plan, stage, environment.note)
    for name, each in replays.items():
        if not (
            each[0].bets.height or each[0].played.unfunded or plan.strategies[name].is_recorded
        ):
            environment.note(
                f"{name} chose no offer. Edges are fractions (0.05 is 5%), and a rule compares "
                'offer.selection with overround.HOME, not with "home".'
            )
    judged = judge_strategies(replays, seed)
    summary = {
        "format": FORMAT,
        "name": plan.scenario.name,
        "data": data_summary(stage),
        "betting": plan.scenario.betting.model_dump(mode="json")
        | {"bookmaker": list(world.board.bookmakers), "decide": plan.scenario.betting.decision},
        "models": {
            name: model_figures(world, each, seed) | tuning_figures(each.chosen)
            for name, each in stage.forecasts.items()
        },
        "strategies": {
            name: {"model": plan.strategies[name].model}
            | judged[name]
            | {"skipped": _skipped(stage, plan.strategies[name], each[0])}
            for name, each in replays.items()
        },
        "notes": list(environment.notes),
    }
    bets = bet_table(replays)
    unsettled = bets[bets["profit"].is_null().arg_true()]
    return Result(
        summary=summary,
        forecasts=forecast_table(world, stage.forecasts),
        bets=bets.drop_nulls("profit") if unsettled.height else bets,
        unsettled=unsettled,
        defects=data.defects,
        scenario=plan.resolved(),
        hashes=data.hashes,
    )


def data_summary(stage: Stage) -> dict[str, Any]:
    world, rows = stage.world, stage.rows
    first, last = world.matches["date"].gather(rows[[0, -1]])
    return {
        "matches": int(world.played.sum()),
        "tested": int(world.played[rows].sum()),
        "start": first.isoformat(),
        "end": last.isoformat(),
        "leagues": sorted(world.matches["league"].unique()),
        "simulated": world.data.simulated,
        "left_out": relevant_defects(world.data, world.board.betting.markets).height,
    }


def _skipped(stage: Stage, strategy: Strategy, first: Replay) -> dict[str, int]:
    """Why matches and chosen offers gave no settled bet."""
    priced = stage.rows if stage.card is None or strategy.is_recorded else stage.card.priced
    model = strategy.model
    return {
        "no_price": len(stage.rows) - len(priced),
        "no_forecast": int(np.sum(~stage.forecasts[model].made[priced])) if model else 0,
        "no_stake": first.played.unfunded,
        "no_result": first.bets["profit"].null_count(),
    }
