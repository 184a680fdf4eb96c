"""python -m benchmarks.wide [--data DIR] [--size NAME]... [--only PATTERN] [--python]

Each work is timed through Python and as a whole process, with the caches of data and forecasts off.
Through Python, a kind's time leaves out reading the data, and is the quicker of two runs.
"""

import argparse
import json
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

import overround
from benchmarks.harness import Bench, output_of
from benchmarks.inputs import prepare
from benchmarks.wide.files import Files, write_files
from benchmarks.wide.works import Tables, Work, sizes, works
from overround.data.coverage import coverage
from overround.data.load import load_data
from overround.data.tables import Dataset
from overround.environment import make_environment
from overround.runs.backtest import backtest
from overround.runs.plan import make_plan
from overround.scenario.scenario import load


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.wide")
    parser.add_argument("--data", type=Path, default=os.environ.get("OVERROUND_DATA"))
    parser.add_argument("--size", action="append", help="season, real, simulated or tenfold")
    parser.add_argument("--only", default="", metavar="PATTERN", help="the works that fit it")
    parser.add_argument("--python", action="store_true", help="leave out the whole processes")
    asked = parser.parse_args()
    if asked.data is None:
        parser.error("name a folder of real data with --data or OVERROUND_DATA")
    print(f"{'Size':<11}{'Work':<30}{'Python':>10}{'Process':>10}")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["OVERROUND_CACHE"] = f"{scratch}/cache"
        bench = Bench(asked.data.absolute(), False, Path(scratch), Path())
        every = sizes(bench)
        for size in asked.size or every:
            base = every[size]
            data = _read(bench, json.dumps(base["data"]))
            files = write_files(data, base["betting"]["bookmaker"], bench.scratch)
            for work in (each for each in works(base, files) if re.search(asked.only, each.label)):
                scenario = base | work.tables
                call = _python(bench, work, scenario, files)
                times = [min(_seconds(call) for _ in range(1 if work.reads else 2))]
                if not asked.python:
                    times.append(_seconds(_process(bench, work, scenario, files)))
                figures = "".join(f"{each:8.2f} s" for each in times)
                print(f"{size:<11}{work.label:<30}{figures}", flush=True)


def _seconds(call: Callable[[], object]) -> float:
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


@lru_cache(2)
def _read(bench: Bench, table: str) -> Dataset:
    return prepare(bench, {"data": json.loads(table)})[1]


def _python(bench: Bench, work: Work, scenario: Tables, files: Files) -> Callable[[], object]:
    plan = make_plan(*load(scenario))
    if not work.reads:
        data = _read(bench, json.dumps(scenario["data"]))
        return partial(backtest, plan, data, make_environment(cache=False))
    given = partial(partial, scenario=scenario, data=bench.data)
    stored = bench.scratch / "stored"
    if work.command in ("compare", "explain"):
        overround.run(scenario, data=bench.data, out=stored)
    return {
        "run": given(overround.run, cache=False),
        "compare": partial(overround.compare, stored),
        "explain": partial(
            overround.explain, stored, files.last_match, data=bench.data, cache=False
        ),
        "track": partial(overround.track, scenario, files.bets, data=bench.data, cache=False),
        "sweep": given(overround.sweep, cache=False),
        "audit": given(overround.audit),
        "picks": given(overround.picks, fixtures=files.fixtures, as_of=files.last_day, cache=False),
        "data check": lambda: coverage(
            load_data(plan.source, make_environment(bench.data, cache=False), 0)
        ),
        "data explore": given(overround.explore, cache=False),
    }[work.command]


def _process(bench: Bench, work: Work, scenario: Tables, files: Files) -> Callable[[], object]:
    path, out = bench.scratch / "scenario.json", ("--out", bench.scratch / "run")
    path.write_text(json.dumps(scenario))
    given = (path, "--data", bench.data)
    fresh = (*given, "--no-cache", *out)
    arguments = {
        "compare": (bench.scratch / "stored", *out),
        "explain": (bench.scratch / "stored", files.last_match, "--data", bench.data, "--no-cache"),
        "track": (path, files.bets, *fresh[1:]),
        "audit": given,
        "picks": (*fresh, "--fixtures", files.fixtures, "--as-of", files.last_day),
        "data check": (*given, "--no-cache"),
    }.get(work.command, fresh)
    return partial(output_of, sys.executable, "-m", "overround", *work.command.split(), *arguments)


if __name__ == "__main__":
    main()
