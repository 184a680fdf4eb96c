"""python -m benchmarks.wide DATA [SIZE ...]

Times every kind and command once on inputs of each size, to show what is slow or grows too fast.
Kinds run through Python on data that is already read; commands are whole processes. A first use
includes compiling, so name `season` twice.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.harness import Bench, output_of
from benchmarks.inputs import all_divisions, prepare, simulated
from overround.data.tables import Dataset
from overround.environment import environment
from overround.errors import InputError
from overround.features.contract import FEATURES
from overround.forecast.kinds import MODELS
from overround.replay.strategy import RULES, STAKING
from overround.runs.backtest import backtest
from overround.runs.plan import make_plan
from overround.scenario.scenario import load
from overround.timeline.world import World

Work = tuple[str, Callable[[], object]]
# One fit on a fixed number of matches, so that only the forecasting grows with the data.
ONE_FIT = {"retrain": "never", "window": "3000 matches"}
MARKET = {"models": {"m": {"kind": "market"}}}


def sizes(bench: Bench) -> dict[str, dict[str, Any]]:
    real = {"walk_forward": {"start": "2023-07-01"}, "betting": {"bookmaker": "bet365"}}
    league = {"source": "football-data", "leagues": "E0", "seasons": "2022..2023"}
    return {
        "season": real | {"data": league},
        "real": real | {"data": all_divisions(bench, "2005..2024")},
        "simulated": simulated(10),
        "tenfold": simulated(100),
    }


def kinds(scenario: dict[str, Any], data: Dataset) -> Iterator[Work]:
    def run(tables: dict[str, Any]) -> None:
        backtest(make_plan(*load(scenario | tables)), data, environment(cache=False))

    def build(kind: str) -> None:
        plan = make_plan(*load(scenario | {"models": {"m": {"kind": "softmax", "features": kind}}}))
        plan.models["m"].inputs(World(data, plan.scenario.betting), print)

    for kind in FEATURES.kinds():
        yield f"feature {kind}", partial(build, kind)
    for kind in MODELS.kinds():
        yield f"model {kind}", partial(run, {"models": {"m": {"kind": kind, **ONE_FIT}}})
    for kind in RULES.kinds():
        yield (
            f"rule {kind}",
            partial(run, MARKET | {"strategies": {"s": {"kind": kind, "model": "m"}}}),
        )
    for kind in STAKING.kinds():
        strategy = {"kind": "every-value", "model": "m", "stake": {"kind": kind}}
        best = {"betting": {"bookmaker": "best"}, "strategies": {"s": strategy}}
        yield f"stake {kind}", partial(run, MARKET | best)


def commands(bench: Bench, scenario: dict[str, Any]) -> Iterator[Work]:
    path, out = bench.scratch / "scenario.json", ("--out", bench.scratch / "other")
    tables = {
        "models": {"goals": {"kind": "dixon-coles"}},
        "strategies": {
            "value": {"kind": "value", "model": "goals"},
            "short": {"kind": "favourite"},
        },
        "sweep": {"strategies.value.min_edge": {"from": 0, "to": 0.2, "steps": 1000}},
    }
    path.write_text(json.dumps(scenario | tables))
    command, given = (sys.executable, "-m", "overround"), (path, "--data", bench.data)
    yield "backtest run", partial(bench.backtest, "run", path)
    yield "backtest compare", partial(output_of, *command, "compare", bench.scratch / "run", *out)
    yield "backtest sweep", partial(bench.backtest, "sweep", path)
    yield "backtest audit", partial(output_of, *command, "audit", *given)
    yield "backtest data check", partial(output_of, *command, "data", "check", *given)
    yield "backtest data explore", partial(output_of, *command, "data", "explore", *given, *out)


def main(folder: str, *names: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["OVERROUND_CACHE"] = f"{scratch}/cache"
        bench = Bench(Path(folder).absolute(), False, Path(scratch), Path())
        every = sizes(bench)
        for size in names or every:
            began = time.perf_counter()
            data = prepare(bench, every[size])[1]
            print(
                f"{size}: {data.matches.height:,} matches, in {time.perf_counter() - began:.2f} s"
            )
            for label, work in (*kinds(every[size], data), *commands(bench, every[size])):
                began = time.perf_counter()
                try:
                    work()
                    outcome = f"{time.perf_counter() - began:8.2f} s"
                except InputError as error:  # it needs a setting, or other data
                    outcome = f"       - {str(error).splitlines()[0][:50]}"
                print(f"{size:<10}{label:<30}{outcome}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
