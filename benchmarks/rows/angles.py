import json
from collections.abc import Iterator

import polars as pl

from benchmarks.harness import Bench, Comparison, Limit, agree
from benchmarks.inputs import all_divisions, prepare
from overround.environment import make_environment
from overround.runs.prepared import prepare_run
from overround.runs.sweep.run import sweep

WHERE = (
    "selection = 'away' and team_rest_days <= most and odds >= shortest "
    "and opponent_position <= top"
)
CHECKED = 200  # variants that pandas works out, evenly spread


def scenario_of(bench: Bench, steps: int) -> dict:
    return {
        "data": all_divisions(bench, "2006/07..2023/24"),
        "betting": {"bookmaker": "bet365", "bankroll": 1e6},
        "strategies": {"s": {"where": WHERE, "parameters": {"most": 3, "shortest": 2, "top": 6}}},
        "sweep": {
            "strategies.s.parameters.most": {"from": 2, "to": 11},
            "strategies.s.parameters.shortest": {"from": 1.5, "to": 8.0, "steps": steps},
            "strategies.s.parameters.top": {"from": 1, "to": 20},
        },
    }


def measure(bench: Bench) -> Iterator[Comparison | Limit]:
    """Ours is a whole process. pandas is handed a row a match, with features and profits ready."""
    scenario = scenario_of(bench, 25 if bench.small else 500)
    sweep(scenario_of(bench, 1), data=bench.data)  # fills numba's cache
    (bench.scratch / "sweep.json").write_text(json.dumps(scenario))
    seconds, memory = bench.cost("sweep", bench.scratch / "sweep.json")
    variants = pl.read_parquet(bench.scratch / "run" / "variants.parquet")

    plan, data = prepare(bench, scenario)
    prepared = prepare_run(plan, data, make_environment(bench.data))
    (offers,) = next(prepared.tables(plan.strategies["s"]))
    table = (
        offers.facts.with_columns(profit=offers.settlements["payoff"])
        .filter(offers.has_result, selection="away")
        .select("odds", "profit", rest="team_rest_days", position="opponent_position")
    )
    table.write_csv(bench.scratch / "angle.csv")
    checked = variants.gather_every(variants.height // CHECKED + 1)
    theirs = bench.peer(
        "pandas_query",
        table=bench.scratch / "angle.csv",
        variants=checked.select(list(scenario["sweep"])).rows(),
    )
    for ours, bets, profit in zip(
        checked.to_dicts(), theirs["bets"], theirs["profits"], strict=True
    ):
        agree("bets", ours["bets"], bets, 0)
        agree("profit", ours["profit"], profit, 1e-6)
    work = f"Each of {variants.height:,} angles over {table.height:,} matches"
    yield Comparison(work, "pandas", theirs["seconds"], seconds / variants.height, 10)
    yield Limit("The memory of that sweep", memory, 2, "GB")
