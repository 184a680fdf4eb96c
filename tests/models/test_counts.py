import numpy as np
import polars as pl
import pytest
from scipy.optimize import minimize
from scipy.stats import betabinom, nbinom, poisson

import overround
from overround.errors import InputError
from overround.markets.catalogue import MARKETS
from overround.markets.grid import score_grids
from overround.markets.scores import by_class, classes_of
from overround.models.count_forms import fit_bivariate, fit_negative_binomial, split_grids
from overround.models.goal_terms import Matches
from support import SMALL, alter_future, read, run, run_on, small

SIDE = ["half-time-1x2", "half-time-full-time", "correct-score", "corners-1x2", "corners-totals"]


def log_likelihood(form, x, y, lam, mu, term):
    if form is fit_negative_binomial:
        size = 1 / max(term, 1e-7)
        return sum(nbinom.logpmf(n, size, size / (size + m)).sum() for n, m in ((x, lam), (y, mu)))
    k = np.arange(25)[:, None]
    return np.log(
        (poisson.pmf(k, term) * poisson.pmf(x - k, lam) * poisson.pmf(y - k, mu) + 1e-200).sum(0)
    ).sum()


@pytest.mark.parametrize("form", [fit_negative_binomial, fit_bivariate])
@pytest.mark.parametrize("planted", [True, False])
def test_each_form_finds_the_greatest_likelihood(form, planted):
    random, count = np.random.default_rng(1), 120
    home = random.integers(0, 3, count)
    away = (home + random.integers(1, 3, count)) % 3
    if planted:  # counts that are spread out, and move together
        x, y = random.poisson(random.gamma(4, 1, count) * np.array([[1.2], [0.8]])) * 1.0
    else:
        x = random.binomial(6, 0.5, count) * 1.0
        y = 6 - x
    zeros = np.zeros(count, int)
    matches = Matches(zeros, zeros, home, away, zeros > 0, x, y, x, y, zeros + 1.0)
    fit = form(matches, 0.0, np.ones((count, 2)))

    def loss(t):
        lam, mu = np.exp(t[6] + t[home] - t[3 + away]), np.exp(t[away] - t[3 + home])
        return -log_likelihood(form, x, y, lam, mu, t[7])

    best = minimize(loss, [1, 1, 1, 0, 0, 0, 0, 0.1], bounds=[(-1, 1.5)] * 7 + [(1e-5, 3)])
    assert fit.converged
    assert (fit.rho > 0.05) if planted else (fit.rho == 0)
    ours = log_likelihood(form, x, y, fit.home_rate, fit.away_rate, fit.rho)
    assert ours == pytest.approx(-best.fun, abs=0.01)


def test_a_split_grid_is_a_negative_binomial_total_and_a_beta_binomial_share():
    (grid,) = split_grids(np.array([[6.0, 4.0]]), 0.02, 0.1, 64)
    x, y = np.indices(grid.shape)
    expected = nbinom.pmf(x + y, 50, 50 / 60) * betabinom.pmf(x, x + y, 6, 4)
    assert grid / grid.sum() == pytest.approx(expected, abs=1e-12)
    assert (expected * (x - 6) * (y - 4)).sum() < -1


def test_the_first_half_of_poisson_goals_is_poisson():
    market, grids = MARKETS["half-time-totals"], score_grids(*np.array([[1.6], [1.1], [0.0]]))
    goals = classes_of(market).scores.sum(axis=1)
    assert by_class(grids, market, 0.4)[0] == pytest.approx(poisson.pmf(goals, 1.08), abs=1e-8)


def scenario(model, **tables):
    walk = {"start": "2020-07-01", "retrain": "season"}
    betting = {"markets": SIDE, "reference": "sharp"}
    return small(models={"m": model}, betting=betting, walk_forward=walk, **tables)


@pytest.mark.parametrize(
    ("model", "gap"),
    [
        ({"kind": "implied"}, 0.04),
        ({"kind": "negative-binomial", "prices": True}, 0.04),
        ({"kind": "negative-binomial"}, 0.08),
        ({"kind": "bivariate-poisson"}, 0.08),
        ({"kind": "market-ratings"}, 0.04),
    ],
)
def test_side_markets_are_priced_nearly_as_well_as_the_market_and_never_from_the_future(model, gap):
    data = read(SMALL | {"markets": SIDE})
    result = run_on(data, scenario(model))
    figures = result.summary["models"]["m"]["markets"]
    assert set(figures) == set(SIDE)
    assert max(each["log_loss_gap"] for each in figures.values()) < gap
    other = run_on(alter_future(data, "2021-10-01"), scenario(model)).market_forecasts
    early = pl.col("decided_at") < pl.datetime(2021, 10, 1)
    own, other = (each.filter(early)["probability"] for each in (result.market_forecasts, other))
    assert own.equals(other)


def test_implied_keeps_the_references_main_prices():
    betting = {"markets": ["1x2", "totals"], "bookmaker": "sharp"}
    strategies = {"s": {"where": "odds > 1", "model": "m"}}
    bets = run(
        small(
            models={"m": {"kind": "implied"}},
            betting=betting | {"reference": "sharp"},
            strategies=strategies,
        )
    ).bets
    assert (bets["probability"] - bets["market_probability"]).abs().max() < 1e-6


def test_a_model_that_cannot_price_corners_says_which_could():
    strategies = {"s": {"kind": "value", "model": "m"}}
    with pytest.raises(InputError, match=r"cannot price corners-1x2.*implied, negative-binomial"):
        run(scenario({"kind": "dixon-coles"}, strategies=strategies))


class Corners(overround.Model):
    def forecast(self, past, fixtures, seed):
        home, away = poisson.pmf(np.arange(30), np.nanmean(past.bet_on["corners"], axis=0)[:, None])
        grids = np.tile(np.outer(home, away), (len(fixtures), 1, 1))
        return overround.Forecast(np.full((len(fixtures), 3), 1 / 3), counts={"corners": grids})


def test_a_plug_in_prices_corners():
    figures = run(scenario(Corners())).summary["models"]["m"]["markets"]
    assert set(figures) == {"corners-1x2", "corners-totals"}
    assert 0 < figures["corners-totals"]["log_loss"] < 0.75


def test_a_profit_on_side_prices_with_no_times_is_in_doubt():
    prices = {f"half_time_{side}_odds": 2.8 for side in ("home", "draw", "away")}
    goals = {
        f"{side}_{name}": 0 for side in ("home", "away") for name in ("goals", "half_time_goals")
    }
    table = pl.DataFrame({"date": "2024-03-02", "home": "A", "away": "B", **prices, **goals})
    tables = {"data": {"source": "file", "table": table}, "betting": {"markets": "half-time-1x2"}}
    result = run(tables | {"strategies": {"s": {"where": "selection = 'draw'"}}})
    assert "may not be from one moment" in " ".join(result.summary["strategies"]["s"]["doubts"])
