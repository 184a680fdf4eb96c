"""The reasons to distrust a sweep: those of its winner, and of each variant that it followed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from overround.analysis.doubts import at_best_prices, too_good
from overround.analysis.scores import model_figures
from overround.analysis.search import SearchOutcome
from overround.errors import listing
from overround.runs.doubts import Doubter, looks_good
from overround.runs.sweep.trials import Followed, Trials


def sweep_doubts(trials: Trials, found: SearchOutcome, followed: Followed) -> list[str]:
    betting = followed.bets is not None
    winning = betting and (looks_good(followed.best) or looks_good(followed.walk_forward))
    doubts = list(_fresh_accounts(trials, found.leaders)) if betting else []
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
            # The winner's profit was picked in hindsight, so it cannot vouch for its CLV.
            honest = followed.best | {"p_value": followed.walk_forward["p_value"] or 1.0}
            doubts += doubter.of_reference(bets, honest)
            doubts += too_good(followed.walk_forward)
        if winning:
            doubts += [*doubter.in_play, *doubter.old_prices]
    distinct: dict[str, str] = {}
    for doubt in doubts:  # of those that differ only in their figures, the first will do
        distinct.setdefault(re.sub(r"[\d.,e+-]+", "", doubt), doubt)
    return list(distinct.values())


def _fresh_accounts(trials: Trials, leaders: Sequence[int | None]) -> Iterator[str]:
    """Doubts a walk-forward whose leaders differ in an account's terms, as each opens its own."""
    if not any(key.startswith(("accounts", "betting")) for key in trials.grid.keys):
        return
    opened, limited = set(), set()
    for leader in sorted({each for each in leaders if each is not None}):
        table = trials.prepared_variant(leader)[2].offer_table
        for name, account in zip(table.bookmakers, table.accounts, strict=True):
            opened.add((name, account.item()))
            if np.isfinite([account["balance"], account["after_bets"]]).any():
                limited.add(name)
    counts = Counter(name for name, _ in opened)
    if names := sorted(name for name in limited if counts[name] > 1):
        yield (
            f"The walk-forward got a fresh account at {listing(names)} when its leader changed the "
            "balance, restriction or commission. You would not, so fix those terms and sweep again."
        )
