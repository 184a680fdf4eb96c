import json
from collections.abc import Iterator

from benchmarks.harness import Bench, Comparison, agree
from benchmarks.inputs import first_season, premier_league, prepare
from overround.environment import make_environment
from overround.runs.prepared import prepare_run


def measure(bench: Bench) -> Iterator[Comparison]:
    scenario = premier_league(bench, {"kind": "dixon-coles"})
    files = bench.season_files("E0", first_season(bench) - 3, 2024)
    theirs = bench.peer("penaltyblog_walk", files=files, start=scenario["walk_forward"]["start"])

    path = bench.scratch / "scenario.json"
    path.write_text(json.dumps(scenario))
    seconds, summary = bench.time(lambda: bench.backtest("run", path), runs=9)
    model = summary["models"]["model"]
    agree("RPS", model["rps"], theirs["rps"], 0.005)
    agree("refits", model["refits"], theirs["fits"], 0.1 * theirs["fits"])
    agree("bets", summary["strategies"]["value"]["bets"], theirs["bets"], 0.15 * theirs["bets"])
    whole = theirs["process_seconds"]
    yield Comparison("Dixon-Coles backtest, whole process", "penaltyblog", whole, seconds, 8)

    plan, data = prepare(bench, scenario | {"strategies": {}})
    seconds, _ = bench.time(lambda: prepare_run(plan, data, make_environment(cache=False)))
    yield Comparison(
        "Dixon-Coles fits and forecasts", "penaltyblog", theirs["seconds"], seconds, 50
    )
