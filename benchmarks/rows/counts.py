"""Weekly refits of the count models. penaltyblog makes an even sample, and its time is scaled."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Bench, Comparison, agree
from benchmarks.inputs import first_season, premier_league, prepare
from overround.analysis.scores import model_figures
from overround.environment import make_environment
from overround.models.count_forms import fit_bivariate, fit_negative_binomial, independent_grids
from overround.models.goal_terms import Matches
from overround.runs.prepared import prepare_run
from overround.runs.tables import forecast_table

# The likelihoods are compared on counts that need the model's own term. Where its best value is 0,
# penaltyblog cannot reach it: its shared count is at least e^-3, and its dispersion at most 1,000.
_MODELS = {
    "Negative binomial": ({"kind": "negative-binomial", "independent": True}, ["HC", "AC"]),
    "Bivariate Poisson": ({"kind": "bivariate-poisson"}, ["FTHG", "FTAG"]),
}
_CHANCES = ["p_home", "p_draw", "p_away"]


def measure(bench: Bench) -> Iterator[Comparison]:
    for name, (model, counts) in _MODELS.items():
        yield _refits(bench, name, model, counts)


def _refits(bench: Bench, name: str, model: dict, counts: list[str]) -> Comparison:
    scenario, kind = premier_league(bench, model) | {"strategies": {}}, model["kind"]
    timed, plain = 1 if bench.small else 10, bench.season_files("E0", 2012, 2014)
    theirs = bench.peer(
        "penaltyblog_counts",
        kind=kind,
        files=bench.season_files("E0", first_season(bench) - 3, 2024),
        start=scenario["walk_forward"]["start"],
        timed=timed,
        plain=plain,
        counts=counts,
    )

    plan, data = prepare(bench, scenario)
    seconds, run = bench.time(lambda: prepare_run(plan, data, make_environment(cache=False)))
    refits = model_figures(run.scored["model"], 0)["refits"]
    agree("refits", refits, theirs["fits"], 0.1 * theirs["fits"])
    agree("the chances of a result", _gap(forecast_table(run.scored), theirs["forecasts"]), 0, 0.03)
    agree("log-likelihood", _likelihood(plain, counts, kind), theirs["likelihood"], 0.01)
    work = f"{name} refits (penaltyblog: {timed}, scaled)"
    return Comparison(work, "penaltyblog", theirs["seconds"], seconds, 50)


def _gap(ours: pl.DataFrame, forecasts: list[list]) -> float:
    """The mean difference from penaltyblog's forecasts, which have no prior."""
    theirs = pl.DataFrame(forecasts, ["date", "home", *_CHANCES], orient="row")
    keys = theirs.select(pl.col("date").str.to_date(), "home")
    ours = keys.join(ours, ["date", "home"], "left", maintain_order="left")
    return float(abs(ours[_CHANCES].to_numpy() - theirs[_CHANCES].to_numpy()).mean())


def _likelihood(files: list[Path], counts: list[str], kind: str) -> float:
    """That of the plain fit, with no prior and equal weights, which is penaltyblog's model."""
    teams = ["HomeTeam", "AwayTeam"]
    past = pl.concat(pl.read_csv(path, columns=teams + counts) for path in files).drop_nulls()
    home, away = np.unique(past[teams].to_numpy().T, return_inverse=True)[1].reshape(2, -1)
    sides, zeros = past[counts].to_numpy().T.astype(float, order="C"), np.zeros(past.height, int)
    matches = Matches(zeros, zeros, home, away, zeros > 0, *sides, *sides, zeros + 1.0)
    shared = kind == "bivariate-poisson"
    fit = (fit_bivariate if shared else fit_negative_binomial)(
        matches, 0.0, np.ones((len(home), 2))
    )
    rates, term = np.column_stack([fit.home_rate, fit.away_rate]), zeros + fit.rho
    grids = independent_grids(rates, term * (not shared), term * shared, 64)
    chances = grids[np.arange(past.height), *sides.astype(int)] / grids.sum(axis=(1, 2))
    return float(np.log(chances).sum())
