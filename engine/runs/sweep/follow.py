"""Bets each period with the variant that led when it began, from one bankroll."""

from collections.abc import Sequence
from functools import lru_cache, partial

import polars as pl

from overround.analysis.money import strategy_figures
from overround.plugins.faults import errors_at
from overround.replay.orders import Orders, orders_for
from overround.replay.play import play
from overround.replay.replay import Replay, write_out
from overround.runs.sweep.trials import Followed, Trials
from overround.runs.tables import bet_table
from overround.timeline.clock import as_seconds


def follow_leaders(trials: Trials, best: int, leaders: Sequence[int | None]) -> Followed:
    name, plan, prepared = trials.prepared_variant(best)
    winner, seed = prepared.replay(plan.strategies)[name], plan.scenario.seed
    if plan.strategies[name].where:
        prepared.note_angle(name, plan.strategies[name], trials.shared_runs.environment.note)
    first = next((each for each in leaders if each is not None), best)
    name, plan, _ = trials.prepared_variant(first)
    bankroll = plan.strategies[name].bankroll
    # A model that is not random has one repeat, which then serves in every one.
    repeats: list[list[Orders]] = [[]]
    orders_of = lru_cache(2)(partial(_orders, trials))  # a leader often stays, or soon returns
    for leader, span in zip(leaders, trials.periods.spans(), strict=True):
        if leader is not None:
            own = [[part.during(*span) for part in parts] for parts in orders_of(leader)]
            repeats += [list(repeats[i % len(repeats)]) for i in range(len(repeats), len(own))]
            for repeat, parts in enumerate(repeats):
                parts.extend(own[repeat % len(own)])
    followed = [Replay.of(winner[0].bets.clear(), bankroll)]
    if repeats[0]:
        with errors_at(f"strategies.{name}"):
            followed = [write_out(play(each, bankroll, in_turn=True), bankroll) for each in repeats]
    hindsight = _by_period(trials, winner).select("period", best_profit="profit")
    periods = (
        pl.DataFrame({"period": range(len(leaders))})
        .join(_by_period(trials, followed), "period", "left")
        .join(hindsight, "period", "left")
    )
    return Followed(
        best=strategy_figures(winner, seed),
        walk_forward=strategy_figures(followed, seed),
        periods=periods.fill_null(0),
        bets=bet_table({"walk-forward": followed}).drop_nulls("profit"),
    )


def _orders(trials: Trials, variant: int) -> list[list[Orders]]:
    """The variant's orders, for each repeat and each of its parts."""
    name, plan, prepared = trials.prepared_variant(variant)
    strategy = plan.strategies[name]
    with errors_at(f"strategies.{name}"):
        return [orders_for(tables, strategy) for tables in prepared.tables(strategy)]


def _by_period(trials: Trials, repeats: Sequence[Replay]) -> pl.DataFrame:
    bets = pl.concat(each.bets for each in repeats).drop_nulls("profit")
    period = trials.periods.period(as_seconds(bets["placed_at"]))
    totals = (
        bets.select("stake", "profit", period=period)
        .group_by("period")
        .agg(bets=pl.len(), staked=pl.col("stake").sum(), profit=pl.col("profit").sum())
    )
    return totals.with_columns(pl.exclude("period") / len(repeats))
