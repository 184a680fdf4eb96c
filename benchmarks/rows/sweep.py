import json
from collections.abc import Iterator

import polars as pl

import overround
from benchmarks.harness import Bench, Comparison, Limit, agree
from benchmarks.inputs import peer_table, premier_league, prepare
from overround.runs.sweep.run import sweep

EDGES = [step / 500 for step in range(51)]
STEPS = 1001  # of min_edge, by one fewer of the Kelly fraction


def measure(bench: Bench) -> Iterator[Comparison | Limit]:
    """Both sides bet on the same stored forecasts. Ours is timed as a whole process."""
    scenario = premier_league(bench, {"kind": "dixon-coles"})
    forecasts = overround.run(scenario, data=bench.data).forecasts
    forecasts = forecasts.select(pl.col("date").cast(str), "home", "away", "^p_.*$")
    matches = pl.read_csv(peer_table(bench, prepare(bench, scenario)[1]), infer_schema=False)
    table = bench.scratch / "forecasts.csv"
    matches.join(forecasts, ("date", "home", "away"), maintain_order="left").write_csv(table)
    theirs = bench.peer("sportsbet_sweep", table=table, edges=EDGES)

    scenario["models"] = {"model": {"kind": "file", "path": str(table)}}
    scenario["sweep"] = {"strategies.value.min_edge": EDGES}
    flat = sweep(scenario, data=bench.data).variants
    for ours, bets, profit in zip(flat.to_dicts(), theirs["bets"], theirs["profits"], strict=True):
        agree("bets", ours["bets"], bets, 0)
        agree("profit", ours["profit"], profit, 1e-6)

    steps = 51 if bench.small else STEPS
    scenario["strategies"]["value"]["stake"] = {"kind": "kelly"}
    sweep(scenario, data=bench.data)  # fills numba's cache
    scenario["sweep"] = {
        "strategies.value.min_edge": {"from": 0.0, "to": EDGES[-1], "steps": steps},
        "strategies.value.stake.fraction": {"from": 0.001, "to": 0.05, "steps": steps - 1},
    }
    (bench.scratch / "sweep.json").write_text(json.dumps(scenario))
    seconds, memory = bench.cost("sweep", bench.scratch / "sweep.json")
    kelly = pl.read_parquet(bench.scratch / "run" / "variants.parquet")
    agree("the mean number of bets", kelly["bets"].mean(), flat["bets"].mean(), 10)
    agree("ruined variants", (kelly["final_bankroll"] < 1).sum(), 0, 0)
    work = f"Each of {kelly.height:,} Kelly variants"
    yield Comparison(work, "sports-betting", theirs["seconds"], seconds / kelly.height, 100)
    yield Limit("The memory of that sweep", memory, 2, "GB")
