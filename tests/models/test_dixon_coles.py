from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.stats import poisson

from overround import InputError
from overround.models.goal_solver import fit_goals
from overround.models.goal_terms import Matches
from support import EPL, match_file, read, run, run_on, small, small_league, write


def season(data, name):
    return read({**EPL, "seasons": name}, data).matches


@pytest.mark.parametrize(
    ("name", "low_scores", "likelihood", "home", "rho"),
    [
        ("2017/18", False, -1052.33768, 0.28883, 0),
        ("2017/18", True, -1050.80075, 0.29445, -0.12852),
        ("2011/12", False, -1088.99104, 0.26801, 0),
        ("2011/12", True, -1087.35926, 0.27282, -0.13365),
    ],
)
def test_one_season_with_no_prior(data, name, low_scores, likelihood, home, rho):
    rows = season(data, name)
    hosts, guests = (
        rows[side].rank("dense").cast(pl.Int64).to_numpy() for side in ("home", "away")
    )
    x, y = rows["home_goals"].to_numpy(), rows["away_goals"].to_numpy()
    zeros = np.zeros(380, int)
    arrays = (zeros, zeros, hosts, guests, zeros > 0, x, y, x, y, np.ones(380))
    lam, mu, r, converged = fit_goals(Matches(*map(np.array, arrays)), 0.0, low_scores)
    cells = [(x == i) & (y == j) for i in (0, 1) for j in (0, 1)]
    tau = np.select(cells, [1 - lam * mu * r, 1 + lam * r, 1 + mu * r, 1 - r], 1)
    assert converged
    total = (poisson.logpmf(x, lam) + poisson.logpmf(y, mu) + np.log(tau)).sum()
    assert total == pytest.approx(likelihood, abs=1e-5)
    assert (np.log(lam / mu).mean(), r) == pytest.approx((home, rho), abs=1e-5)


def test_arsenal_against_southampton(data, tmp_path):
    fixture = write(
        tmp_path / "next.csv", "Div,Date,Home,Away", "E0,01/06/2018,Arsenal,Southampton"
    )
    paths = [data / "football-data/mmz4281/1718/E0.csv", fixture]
    forecasts = run(
        {
            "data": {"source": "file", "path": paths},
            "walk_forward": {"start": "2018-06-01"},
            "models": {"m": {"kind": "dixon-coles", "prior": 0, "decay": 0}},
        }
    ).forecasts
    home, draw, away = forecasts["p_home", "p_draw", "p_away"].row(0)
    # The reference fits a grid that stops at ten goals, which Arsenal's rate of 2.44 can pass.
    home -= poisson.sf(10, 2.44)
    assert (home, draw, away) == pytest.approx((0.7095, 0.1861, 0.1044), abs=5e-5)


@pytest.mark.parametrize("leagues", [["E0"], ["E0", "E1"]])
def test_promoted_teams_get_sensible_forecasts(data, leagues):
    scenario = {
        "data": {**EPL, "leagues": leagues, "seasons": "2016/17..2020/21"},
        "walk_forward": {"start": "2020-09-01"},
        "models": {"m": {"kind": "dixon-coles"}},
    }
    forecasts = run(scenario, data=data).forecasts.filter(league="E0")
    assert forecasts.height == 380
    assert 0.4 < forecasts.filter(home="Leeds", away="Fulham")["p_home"].item() < 0.65
    assert forecasts.filter(home="Liverpool", away="Leeds")["p_home"].item() > 0.6


def test_a_window_of_one_goalless_match_still_fits(tmp_path):
    table = match_file(tmp_path, "E0,02/03/2024,,A,B,0,0", "E0,09/03/2024,,C,A,,")
    scenario = {"data": table, "walk_forward": {"start": "2024-03-05"}}
    forecasts = run(scenario | {"models": {"m": {"kind": "dixon-coles"}}}).forecasts
    assert all(0.1 < p < 0.6 for p in forecasts["p_home", "p_draw", "p_away"].row(0))


def test_a_later_promotion_does_not_lift_a_new_team(tmp_path):
    """One fit forecasts two seasons, and the second's schedule says how the first ended."""

    def first_forecast(next_division):
        table = match_file(
            tmp_path,
            *("E0,05/03/2022,,A,B,2,1", "E1,05/03/2022,,C,D,1,1", "E1,03/09/2022,,New,C,1,0"),
            f"{next_division},02/09/2023,,New,D,0,0",
        )
        plan = {"start": "2022-07-01", "retrain": "never"}
        scenario = {"data": table, "walk_forward": plan, "models": {"m": {"kind": "dixon-coles"}}}
        return run(scenario).forecasts["p_home"][0]

    assert first_forecast("E0") == first_forecast("E1")


def with_xg(home_xg, away_xg):
    league = small_league()
    return replace(league, matches=league.matches.with_columns(home_xg=home_xg, away_xg=away_xg))


def home_chances(league, fit_on):
    model = {"kind": "dixon-coles", "fit_on": fit_on, "retrain": "season"}
    return run_on(league, small(models={"m": model})).forecasts["p_home"].to_numpy()


def test_xg_is_scaled_to_goals_and_goals_fill_its_gaps():
    doubled = pl.when(pl.col("match") % 3 > 0).then(2 * pl.col("home_goals"))
    league = with_xg(doubled, 2 * pl.col("away_goals"))
    assert home_chances(league, "xg") == pytest.approx(home_chances(league, "goals"), abs=1e-6)


def test_a_mix_lies_between_goals_and_xg():
    league = with_xg(pl.lit(0.5), pl.lit(2.0))
    goals, mix, xg = (home_chances(league, on) for on in ("goals", {"goals": 1, "xg": 1}, "xg"))
    assert goals.mean() > mix.mean() + 0.05 > xg.mean() + 0.1


def test_fitting_on_a_statistic_that_the_data_lacks_is_refused():
    with pytest.raises(InputError, match=r"unknown statistic 'xgs'.*mean 'xg'"):
        home_chances(small_league(), "xgs")
