"""The goals that have no baseline: start-up, the shipped scenarios, and growth."""

import json
import sys
from collections.abc import Iterator

from benchmarks.harness import Bench, Limit, output_of
from benchmarks.inputs import simulated

_COMMAND = (sys.executable, "-m", "overround")


def measure(bench: Bench) -> Iterator[Limit]:
    seconds, _ = bench.time(lambda: output_of(*_COMMAND, "--help"))
    yield Limit("backtest --help", seconds, 0.3, "s")
    if bench.small:
        return

    yield Limit("backtest run epl", _cost(bench, "epl")[0], 30, "s")
    seconds, gigabytes = _cost(bench, "europe")
    yield Limit("backtest run europe", seconds, 30, "s")
    yield Limit("Its peak memory", gigabytes, 3, "GB")

    costs = []
    for countries in (10, 100):
        scenario = simulated(countries) | {
            "models": {"goals": {"kind": "dixon-coles"}, "form": {"kind": "softmax"}},
            "strategies": {"value": {"kind": "value", "model": ["goals", "form"]}},
        }
        path = bench.scratch / "growth.json"
        path.write_text(json.dumps(scenario))
        costs.append(_cost(bench, path, warm=countries == 10))
    for what, less, more in zip(("time", "memory"), *costs, strict=True):
        yield Limit(f"The {what} for 1,520,000 matches, against 152,000", more / less, 12, "×")


def _cost(bench: Bench, scenario: object, warm: bool = True) -> tuple[float, float]:
    if warm:
        bench.cost("run", scenario)
    return bench.cost("run", scenario)
