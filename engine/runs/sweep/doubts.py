"""The reasons to distrust a sweep: those of its winner, and of each variant that it followed."""

import re

import polars as pl

from overround.analysis.doubts import at_best_prices, too_good
from overround.analysis.scores import model_figures
from overround.analysis.search import Findings
from overround.runs.doubts import Doubter, looks_good
from overround.runs.sweep.trials import Followed, Trials


def sweep_doubts(trials: Trials, found: Findings, followed: Followed) -> list[str]:
    betting = followed.bets is not None
    winning = betting and (looks_good(followed.best) or looks_good(followed.walk_forward))
    doubts: list[str] = []
    tested = set()
    for variant in dict.fromkeys(v for v in (found.best, *found.leaders) if v is not None):
        subject, settings = trials.grid.variant(variant)
        # Variants that differ only in a strategy's numbers share their data and forecasts.
        shared = [settings[axis.key] for axis in subject.axes if not axis.is_strategy_number]
        if (key := repr((subject.name, shared))) in tested:
            continue
        tested.add(key)
        name, plan, prepared = trials.prepared_variant(variant)
        doubter = Doubter(plan, prepared)
        scores = {
            model: model_figures(each, plan.scenario.seed)
            for model, each in prepared.scored.items()
        }
        of_models = doubter.of_models(scores, winning)
        for model in plan.strategies[name].models if betting else [name]:
            doubts += of_models[model]
        if followed.bets is not None and variant == found.best:
            bets = pl.concat(each.bets for each in prepared.replay(plan.strategies)[name])
            doubts += doubter.of_bets(bets, followed.best)
            doubts += [*at_best_prices(followed.bets), *doubter.stale(followed.bets)]
            doubts += too_good(followed.walk_forward)
        if winning:
            doubts += [*doubter.in_play, *doubter.old_prices]
    # Of doubts that differ only in their figures, the first will do.
    return list({re.sub(r"[\d.,e+-]+", "", each): each for each in reversed(doubts)}.values())[::-1]
