from collections.abc import Iterator

from benchmarks.harness import Bench, Comparison, agree
from benchmarks.inputs import peer_table, premier_league, prepare
from overround.environment import make_environment
from overround.runs.backtest import backtest


def measure(bench: Bench) -> Iterator[Comparison]:
    scenario = premier_league(bench, {"kind": "softmax", "features": ["form"], "C": 0.01})
    plan, data = prepare(bench, scenario)
    start = scenario["walk_forward"]["start"]
    theirs = bench.peer("backtestbuddy_softmax", table=peer_table(bench, data), start=start)
    seconds, result = bench.time(lambda: backtest(plan, data, make_environment(cache=False)))
    agree("RPS", result.summary["models"]["model"]["rps"], theirs["rps"], 0.001)
    agree("bets", result.bets.height, theirs["bets"], 0.05 * theirs["bets"])
    work = "Softmax on form, features to bets"
    yield Comparison(work, "backtestbuddy", theirs["seconds"], seconds, 5)
