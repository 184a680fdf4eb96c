"""Five strategies as one portfolio over six limited accounts, against the five alone with none."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.harness import Bench, Comparison, agree
from benchmarks.inputs import all_divisions, prepare
from overround.environment import make_environment
from overround.runs.backtest import backtest
from overround.runs.plan import make_plan
from overround.scenario.scenario import load

BOOKMAKERS = ["bet365", "betvictor", "bwin", "interwetten", "pinnacle", "william-hill"]
STAKE = {"amount": 50}
MEMBERS = {
    "sharp": {"kind": "buchdahl", "min_edge": 0.02, "stake": {"kind": "kelly", "fraction": 1e-4}},
    "consensus": {"kind": "consensus", "alpha": 0.02, "stake": STAKE},
    "favourite": {"kind": "favourite", "stake": STAKE},
    "draws": {"kind": "always", "selection": "draw", "min_odds": 3.6, "stake": STAKE},
    "outsiders": {"kind": "always", "selection": "away", "min_odds": 4, "stake": STAKE},
}
ACCOUNT = {
    "max_stake": 40,
    "max_win": 150,
    "balance": 2e6,
    "restrict": {"after_bets": 500, "clv_above": 0.0, "to": 0.25},
}


def measure(bench: Bench) -> Iterator[Comparison]:
    """Both sides are timed from the loaded data to the figures."""
    scenario = {
        "data": all_divisions(bench, "2012/13..2023/24"),
        "betting": {"bookmaker": BOOKMAKERS, "bankroll": 1.2e7},
        "strategies": MEMBERS,
    }
    plain, data = prepare(bench, scenario)
    portfolio = {"kind": "portfolio", "strategies": dict.fromkeys(MEMBERS, 1)}
    scenario |= {"strategies": MEMBERS | {"all": portfolio}}

    def together(accounts: dict[str, object]) -> tuple[float, dict[str, object]]:
        plan = make_plan(*load(scenario | {"accounts": accounts}))
        plan = replace(plan, strategies={"all": plan.strategies["all"]})
        seconds, result = bench.time(lambda: backtest(plan, data, make_environment(cache=False)))
        return seconds, result.summary["strategies"]["all"]

    alone, result = bench.time(lambda: backtest(plain, data, make_environment(cache=False)))
    _, unlimited = together({})
    for name in ("consensus", "favourite", "draws", "outsiders"):
        own = unlimited["members"][name]["profit"]
        agree(f"{name}'s profit", own, result.summary["strategies"][name]["profit"], 1e-4)
    seconds, limited = together(dict.fromkeys(BOOKMAKERS, ACCOUNT))
    work = f"A portfolio over six accounts, {limited['bets']:,} fills"
    yield Comparison(work, "the five alone", alone, seconds, 0.5)
