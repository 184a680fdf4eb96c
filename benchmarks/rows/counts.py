import datetime as dt
from collections.abc import Iterator

import numpy as np
import polars as pl

from benchmarks.harness import Bench, Comparison, agree
from benchmarks.inputs import first_season, premier_league, prepare
from overround.analysis.scores import model_figures
from overround.environment import make_environment
from overround.models.count_forms import fit_bivariate, fit_negative_binomial, independent_grids
from overround.models.goal_terms import Matches
from overround.runs.prepared import prepare_run

_MODELS = {
    "Negative binomial": {"kind": "negative-binomial", "independent": True},
    "Bivariate Poisson": {"kind": "bivariate-poisson"},
}


def measure(bench: Bench) -> Iterator[Comparison]:
    for name, model in _MODELS.items():
        yield _refits(bench, name, model)


def _refits(bench: Bench, name: str, model: dict) -> Comparison:
    scenario, kind = premier_league(bench, model) | {"strategies": {}}, model["kind"]
    files = bench.season_files("E0", first_season(bench) - 3, 2024)
    start = scenario["walk_forward"]["start"]
    theirs = bench.peer("penaltyblog_counts", kind=kind, files=files, start=start)

    plan, data = prepare(bench, scenario)
    seconds, run = bench.time(lambda: prepare_run(plan, data, make_environment(cache=False)))
    figures = model_figures(run.scored["model"], 0)
    agree("RPS", figures["rps"], theirs["rps"], 0.005)
    agree("refits", figures["refits"], theirs["fits"], 0.1 * theirs["fits"])
    past = data.matches.filter(pl.col("date") < dt.date.fromisoformat(start))
    # Its shared count has a floor above 0, so where the best is 0 our fit is a little likelier.
    gain = 1.5 if kind == "bivariate-poisson" else 0.0
    agree("log-likelihood", _likelihood(past, kind) - gain, theirs["likelihood"], 0.5 + gain)
    return Comparison(f"{name} fits and forecasts", "penaltyblog", theirs["seconds"], seconds, 50)


def _likelihood(past: pl.DataFrame, kind: str) -> float:
    """That of the plain fit, with no prior and equal weights, which is penaltyblog's model."""
    home, away = np.unique(past["home", "away"].to_numpy().T, return_inverse=True)[1].reshape(2, -1)
    goals, zeros = past["home_goals", "away_goals"].to_numpy().T.copy(), np.zeros(past.height, int)
    matches = Matches(zeros, zeros, home, away, zeros > 0, *goals, *goals, zeros + 1.0)
    shared = kind == "bivariate-poisson"
    fit = (fit_bivariate if shared else fit_negative_binomial)(
        matches, 0.0, np.ones((len(home), 2))
    )
    rates, term = np.column_stack([fit.home_rate, fit.away_rate]), zeros + fit.rho
    grids = independent_grids(rates, term * (not shared), term * shared, 24)
    chances = grids[np.arange(past.height), *goals.astype(int)] / grids.sum(axis=(1, 2))
    return float(np.log(chances).sum())
