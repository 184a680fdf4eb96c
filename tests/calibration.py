"""How often the luck figures are right, on simulated leagues whose true probabilities are known.

python tests/calibration.py [SEEDS]
"""

import sys

import numpy as np
import polars as pl

from overround.data.load import load_data, read_source
from overround.environment import make_environment
from overround.runs.sweep.run import sweep
from support import run_on

LEAGUE = {"source": "simulated", "divisions": 1, "teams": 20, "seasons": "2017/18..2021/22"}
VALUE = {"kind": "value", "model": "goals"}
GRID = {
    "strategies.value.min_edge": {"from": 0.0, "to": 0.24, "steps": 13},
    "strategies.value.min_odds": [1.01, 1.3, 1.6, 2],
    "strategies.value.max_odds": [2.5, 3.5, 5, 10, 50],
    "period": "season",
}
STRATEGIES = {
    "favourite": {"kind": "favourite"},
    "short favourites": {"kind": "favourite", "max_odds": 1.4},
    "longshots": VALUE | {"min_odds": 5},
    "Kelly": VALUE | {"stake": {"kind": "kelly", "fraction": 0.05}},
    "two markets": {"kind": "always", "selection": "home", "markets": ["1x2", "handicap"]},
}


def league(seed, planted):
    """Fair prices or, with `planted` noise, ones that a sharper bookmaker's view can beat."""
    return {
        "seed": seed,
        "data": LEAGUE | {"margin": 0, "noise": planted},
        "walk_forward": {"start": "2018-07-01", "retrain": "season"},
        "betting": {"bookmaker": "loose", "reference": "sharp", "bankroll": 10_000},
        "models": {"goals": {"kind": "market" if planted else "dixon-coles"}},
    }


def one_run(seed, planted=0.0):
    scenario = league(seed, planted)
    scenario["betting"]["markets"] = ["1x2"] if planted else ["1x2", "handicap"]
    strategies = {"value": VALUE} if planted else STRATEGIES
    scenario["strategies"] = {n: {"markets": ["1x2"]} | each for n, each in strategies.items()}
    data = load_data(read_source(scenario["data"], None), make_environment(), seed)
    result = run_on(data, scenario)
    truth = true_roi(result.bets, data) if planted else 0.0
    found = {"the true ROI, mean": truth}
    figures = {name: each for name, each in result.summary["strategies"].items() if each["bets"]}
    for name, each in figures.items():
        low, high = each["roi_interval"]
        found[f"{name}: interval covers"] = low <= truth <= high
        found[f"{name}: p <= 0.05"] = each["p_value"] <= 0.05
        if not planted:
            rank = each["luck"]["market"]["percentile"]
            found[f"{name}: in the middle 90% of simulations"] = 0.05 < rank < 0.95
    found["any: corrected p <= 0.05"] = min(f["p_value_adjusted"] for f in figures.values()) <= 0.05
    return found


def one_sweep(seed, planted=0.0):
    scenario = league(seed, planted) | {"strategies": {"value": VALUE}, "sweep": GRID}
    summary = sweep(scenario, cache=False, jobs=1).summary
    walk = summary["walk_forward"]
    found = {
        "sweep: the winner's own p <= 0.05": summary["best"]["p_value"] <= 0.05,
        **{f"sweep: p <= {level}": summary["p_value"] <= level for level in (0.05, 0.1, 0.5)},
        "sweep: overfitting, mean": summary["overfit_probability"],
        "sweep: walk-forward p <= 0.05": walk["p_value"] <= 0.05,
    }
    low, high = walk["roi_interval"]
    return found if planted else found | {"sweep: walk-forward interval covers": low <= 0 <= high}


def true_roi(bets, data):
    truth = data.matches.select("true_p_home", "true_p_draw", "true_p_away").to_numpy()
    selection = bets["selection"].replace_strict({"home": 0, "draw": 1, "away": 2})
    chance = truth[bets["match"].to_numpy(), selection.to_numpy()]
    return np.average(chance * bets["odds"].to_numpy() - 1, weights=bets["stake"].to_numpy())


def rates(trial, seeds, planted=0.0):
    return pl.DataFrame([trial(seed, planted) for seed in range(seeds)]).mean().row(0, named=True)


if __name__ == "__main__":
    most = int(sys.argv[1]) if len(sys.argv) > 1 else 400
    for planted, seeds in ((0.0, most), (0.1, most // 2)):
        print("With a planted edge" if planted else "With fair prices", f"({seeds} seeds)")
        for trial in (one_run, one_sweep):
            for name, rate in rates(trial, seeds, planted).items():
                print(f"  {name:<55}{rate:>7.1%}", flush=True)
