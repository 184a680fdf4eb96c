"""Bets each period with the variant that led when it began, from one bankroll.

A period opens with the cash in hand at its first decision. Bets that are open then return their
money to the next period, so no stake ever depends on a result that was not known.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from overround.analysis.money import strategy_figures
from overround.arrays import Records
from overround.plugins.faults import errors_at
from overround.replay.replay import Replay, replay
from overround.replay.strategy import Strategy
from overround.runs.prepared import PreparedRun
from overround.runs.sweep.trials import Followed, Trials
from overround.runs.tables import bet_table


def follow_leaders(trials: Trials, best: int, leaders: Sequence[int | None]) -> Followed:
    name, plan, prepared = trials.prepared_variant(best)
    winner, seed = prepared.replay(plan.strategies)[name], plan.scenario.seed
    first = next((each for each in leaders if each is not None), best)
    name, plan, _ = trials.prepared_variant(first)
    bankroll = plan.strategies[name].bankroll
    # A model that is not random has one repeat, which then serves in every one.
    repeats = [[winner[0].bets.clear()]]
    for leader, span in zip(leaders, trials.periods.spans(), strict=True):
        if leader is not None:
            name, plan, prepared = trials.prepared_variant(leader)
            strategy = plan.strategies[name]
            offers = list(prepared.offers(strategy))
            repeats += [list(repeats[i % len(repeats)]) for i in range(len(repeats), len(offers))]
            with errors_at(f"strategies.{name}"):
                for repeat, parts in enumerate(repeats):
                    _bet(parts, prepared, offers[repeat % len(offers)], strategy, bankroll, span)
    followed = [Replay.of(pl.concat(parts), bankroll) for parts in repeats]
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


def _bet(
    parts: list[pl.DataFrame],
    prepared: PreparedRun,
    offers: Records,
    strategy: Strategy,
    bankroll: float,
    span: tuple[int, int],
) -> None:
    """Add the period's bets to `parts`, which holds the earlier ones."""
    first = int(np.searchsorted(offers["time"], span[0]))
    if first == len(offers) or offers["time"][first] >= span[1]:
        return
    earlier = pl.concat(parts)
    known = earlier["settled_at"].to_physical().to_numpy() <= offers["time"][first] * 10**6
    returned = np.where(known, earlier["profit"].fill_null(0.0), -earlier["liability"])
    if (cash := bankroll + float(returned.sum())) > 1e-9 * bankroll:
        played = replay(prepared.offer_table, offers, strategy, bankroll=cash, during=span)
        parts.append(played.bets)


def _by_period(trials: Trials, repeats: Sequence[Replay]) -> pl.DataFrame:
    bets = pl.concat(each.bets for each in repeats).drop_nulls("profit")
    period = trials.periods.period(bets["placed_at"].to_physical().to_numpy() // 10**6)
    totals = (
        bets.select("stake", "profit", period=period)
        .group_by("period")
        .agg(bets=pl.len(), staked=pl.col("stake").sum(), profit=pl.col("profit").sum())
    )
    return totals.with_columns(pl.exclude("period") / len(repeats))
