"""Compiles the kernels that a run needs last, by calling them on toys. `head_start` runs it."""

import gc
import sys
from itertools import permutations
from pathlib import Path

import numpy as np
import polars as pl

from overround.data.load import load_data
from overround.environment import make_environment
from overround.forecast.kinds import MODELS
from overround.replay.offers import list_offers
from overround.replay.orders import Orders
from overround.replay.play import play
from overround.runs.backtest import run
from overround.runs.plan import make_plan
from overround.scenario.scenario import load
from overround.timeline.timeline import Timeline

_FLAT = {"flat": {"kind": "favourite"}}


def _solver() -> None:
    MODELS.find("dixon-coles", "", Path.cwd()).compile_solver()


def _loop() -> None:
    """The toy has no prices, since the run itself starts with the kernels for those."""
    games = pl.DataFrame(list(permutations("ABCD", 2)), ["home", "away"], orient="row")
    table = games.with_columns(
        date=pl.int_range(pl.len()).cast(pl.Date), home_goals=1, away_goals=0
    )
    plan = make_plan(*load({"data": {"source": "file", "table": table}, "strategies": _FLAT}))
    data = load_data(plan.source, make_environment(jobs=1, cache=False), 0)
    offers = list_offers(Timeline(data, plan.scenario.betting), np.arange(0))
    play([Orders(offers, np.arange(0), plan.strategies["flat"])], 1.0)


def _figures() -> None:
    toy = {"data.teams": 4, "models": {}, "strategies": _FLAT}
    run("demo", overrides=toy, jobs=1, cache=False)


PARTS = {
    "solver": _solver,
    "loop": _loop,
    "figures": _figures,
}

if __name__ == "__main__":
    gc.disable()  # the compiler's objects nearly all stay alive
    for part in sys.argv[1:]:
        PARTS[part]()
