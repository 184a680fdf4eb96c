"""Shortens the first run after an install, which is nearly all compiling.

numba compiles one function at a time in a process. So while the run compiles what it needs first,
two more processes put the slowest of the later kernels in the cache, by calling them on a toy.
"""

import gc
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import permutations

import numpy as np
import polars as pl

from overround.compiled import is_new
from overround.data.load import load_data
from overround.environment import make_environment
from overround.forecast.walk import forecast_all
from overround.replay.ledger import open_ledger
from overround.replay.offers import list_offers
from overround.replay.replay import replay
from overround.runs.plan import make_plan
from overround.scenario.scenario import load
from overround.timeline.timeline import Timeline
from overround.workers import CORES

_PARTS = {
    "models": {"goals": {"kind": "dixon-coles"}},
    "strategies": {
        plan: {"kind": "favourite", "stake": {"kind": plan}} for plan in ("flat", "kelly")
    },
}


@contextmanager
def head_start(jobs: int | None) -> Iterator[None]:
    """The run never waits for them, and compiles whatever they have not."""
    started: list[subprocess.Popen[bytes]] = []
    try:
        if (jobs or CORES) > 1 and is_new(open_ledger):
            quiet = subprocess.DEVNULL
            with suppress(OSError):
                for part in _PARTS:
                    command = [sys.executable, "-P", "-m", __name__, part]
                    started.append(subprocess.Popen(command, stdout=quiet, stderr=quiet))
        yield
    finally:
        for process in started:
            process.kill()
            process.wait()


def compile_part(part: str) -> None:
    games = pl.DataFrame(list(permutations("ABCDEFGH", 2)) * 6, ["home", "away"], orient="row")
    number = pl.int_range(pl.len())
    table = games.with_columns(
        date=(number * 3).cast(pl.Date), home_goals=number % 4, away_goals=number % 3
    )
    scenario = {"data": {"source": "file", "table": table}, "walk_forward": {"start": "1972-09-01"}}
    plan = make_plan(*load(scenario | {part: _PARTS[part]}))
    environment = make_environment(jobs=1, cache=False)
    timeline = Timeline(load_data(plan.source, environment, 0), plan.scenario.betting)
    forecast_all(timeline, plan.models, np.array([len(timeline) - 1]), plan.scenario, environment)
    for strategy in plan.strategies.values():
        replay([list_offers(timeline, np.arange(0))], strategy)


if __name__ == "__main__":
    gc.disable()  # the compiler's objects nearly all stay alive
    compile_part(sys.argv[1])
