"""How often the luck figures are right, on simulated leagues whose true probabilities are known.

python tests/calibration.py [SEEDS] [conclusions]
"""

import sys
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import numpy as np
import polars as pl

from overround.analysis.verdict import judge
from overround.data.load import load_data, read_source
from overround.environment import make_environment
from overround.markets.margin import Method
from overround.runs.sweep.run import sweep
from support import read, run_on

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


# How the reference really lays on its margin `m`, which no run is told.
SHAPES = (
    lambda p, m: p * (1 + m),
    lambda p, m: p + m / 3,
    lambda p, m: p + m * p * np.log(p) / (p * np.log(p)).sum(axis=1, keepdims=True),
)
METHODS = get_args(Method)
MARGINS = (0.0, 0.025, 0.05, 0.08)
PLAIN = {
    "favourites": {"kind": "favourite"},
    "short favourites": {"kind": "favourite", "max_odds": 1.6},
    "draws": {"kind": "always", "selection": "draw"},
    "longshots": {"kind": "always", "selection": "away", "min_odds": 5},
    "value": {"kind": "buchdahl", "min_edge": 0.02},
    "at random": {"kind": "random"},
}
PLANTED, SIDES = 0.03, {"home": 0, "away": 2}


def true_chances(seed, matches=1900):
    divisions = -(-matches // 3040)  # each of which has that many matches in these seasons
    league = LEAGUE | {"seed": seed, "seasons": "2014/15..2021/22", "divisions": divisions}
    truth = read(league).matches[:matches]
    return truth, truth.select("true_p_home", "true_p_draw", "true_p_away").to_numpy()


def priced_league(seed, margin, planted=None, matches=1900, lasting=False, noise=0.0):
    """Bet365's prices are exactly fair, unless one side has a `planted` edge or they have `noise`.

    Pinnacle's err, by less at the close. If its errors are `lasting`, those of the close were
    already in its early prices.
    """
    truth, chances = true_chances(seed, matches)
    random, odds = np.random.default_rng(seed), {"B365": 1 / chances}
    if planted:
        own = chances[:, [SIDES[planted]]]
        odds["B365"] *= (1 - own) / (1.03 - own / (1 + PLANTED))  # the others carry the margin
        odds["B365"][:, [SIDES[planted]]] = (1 + PLANTED) / own
    early, late = random.normal(0, 0.04, (2, *chances.shape))
    if noise:
        view = chances * np.exp(random.normal(0, noise, chances.shape))
        odds["B365"] = np.maximum(view.sum(axis=1, keepdims=True) / view / 1.05, 1.01)
    for name, error in (("PS", early + late if lasting else 1.4 * early), ("PSC", late)):
        view = chances * np.exp(error)
        view /= view.sum(axis=1, keepdims=True)
        odds[name] = np.maximum(1 / SHAPES[seed % len(SHAPES)](view, margin), 1.01)
    columns = {n + side: each[:, i] for n, each in odds.items() for i, side in enumerate("HDA")}
    with TemporaryDirectory() as folder:
        path = Path(folder, "league.csv")
        facts = "date", "time", "home", "away", "home_goals", "away_goals"
        truth.select(facts, **columns).write_csv(path)
        return read({"source": "file", "path": str(path)})


def judged(data, seed, method, strategies, doubted=True):
    """Each strategy as if it were the only one tried, so that no correction helps."""
    betting = {"bookmaker": "bet365", "reference": "pinnacle", "margin": method, "bankroll": 1e5}
    result = run_on(
        data, {"seed": seed, "data": LEAGUE, "betting": betting, "strategies": strategies}
    )
    figures = result.summary["strategies"]
    doubts = {name: each["doubts"] if doubted else [] for name, each in figures.items()}
    return {name: judge({name: each}, doubts)[name] for name, each in figures.items()}


def no_edge(seed, _=0.0, methods=METHODS):
    """Fair prices are the hardest case: any margin on them makes a false edge rarer."""
    data, found = priced_league(seed, MARGINS[seed % len(MARGINS)]), {}
    for method in methods:
        figures = judged(data, seed, method, PLAIN, doubted=False)
        called = {name: each["conclusion"] == "edge" for name, each in figures.items()}
        found[f"{method}: called edge"] = np.mean(list(called.values()))
        found |= {f"{method}, {name}": each for name, each in called.items()}
    return found


def planted_edge(seed, _=0.0):
    """With a tenth of the bets at which a test of profit finds the edge four times in five."""
    found = {}
    for name in SIDES:
        for margin in (0.025, 0.05):
            data = priced_league(seed, margin, name, profit_needs(name) // 10)
            figures = judged(data, seed, "power", {"s": {"kind": "always", "selection": name}})["s"]
            label = f"{figures['bets']:,} {name}, a close with {margin:.1%}"
            found[f"{label}: edge"] = figures["conclusion"] == "edge"
        found[f"{figures['bets']:,} {name}: by profit alone"] = figures["p_value"] <= 0.05
    return found


def lasting_errors(seed, _=0.0):
    """The reference is still wrong at the close. The bookmaker is right, or else it errs more."""
    found = {}
    for matches, (label, noise) in product((1900, 9000), (("no edge", 0.0), ("an edge", 0.1))):
        data = priced_league(seed, 0.025, matches=matches, lasting=True, noise=noise)
        figures = judged(data, seed, "power", {"value": PLAIN["value"]})["value"]
        for word in ("edge", "doubtful"):
            found[f"{matches:,} matches, {label}: called {word}"] = figures["conclusion"] == word
    return found


@cache
def profit_needs(name):
    chances = true_chances(0)[1]
    odds = (1 + PLANTED) / chances[:, SIDES[name]]
    variance = (1 + PLANTED) * (odds.mean() - 1 - PLANTED)
    return int((1.645 + 0.842) ** 2 * variance / PLANTED**2)


def true_roi(bets, data):
    truth = data.matches.select("true_p_home", "true_p_draw", "true_p_away").to_numpy()
    selection = bets["selection"].replace_strict({"home": 0, "draw": 1, "away": 2})
    chance = truth[bets["match"].to_numpy(), selection.to_numpy()]
    return np.average(chance * bets["odds"].to_numpy() - 1, weights=bets["stake"].to_numpy())


def rates(trial, seeds, planted=0.0):
    return pl.DataFrame([trial(seed, planted) for seed in range(seeds)]).mean().row(0, named=True)


def show(found):
    for name, rate in found.items():
        print(f"  {name:<55}{rate:>7.1%}", flush=True)


if __name__ == "__main__":
    most = int(sys.argv[1]) if len(sys.argv) > 1 else 400
    for title, trial in (
        ("With no edge", no_edge),
        ("With an edge of 3%", planted_edge),
        ("With a reference whose errors last", lasting_errors),
    ):
        print(f"Conclusions. {title} ({most} seeds)")
        show(rates(trial, most))
    for planted, seeds in () if "conclusions" in sys.argv else ((0.0, most), (0.1, most // 2)):
        print("With a planted edge" if planted else "With fair prices", f"({seeds} seeds)")
        for trial in (one_run, one_sweep):
            show(rates(trial, seeds, planted))
