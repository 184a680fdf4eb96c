import datetime as dt

import numpy as np
import pytest

from overround.constants.search import Constant, Fit, fit_sets, unexplained
from overround.constants.sets import DatedSets

LISTED = {
    "curve.days": Constant(100.0, "How slowly it fades."),
    "curve.kept": Constant(0.5, "What is left.", "share"),
    "curve.floor": Constant(0.0, "Where it ends.", "signed"),
    "curve.idle": Constant(7.0, "It changes nothing."),
    "other": Constant(3.0, "It is not searched."),
}
DAYS = np.arange(500.0)
DATES = [dt.date(2010, 7, 1), dt.date(2013, 7, 1)]


def fitted(seen, **start):
    def errors(constants):
        curve = constants["curve.kept"] * np.exp(-DAYS / constants["curve.days"])
        return seen - curve - constants["curve.floor"]

    fit = Fit(LISTED, {name: each.default for name, each in LISTED.items()} | start)
    fit.search(errors, len(DAYS), "curve.")
    return fit.values


def test_it_finds_planted_constants_and_leaves_the_rest_at_their_defaults():
    seen = 0.9 * np.exp(-DAYS / 12) - 2 + np.random.default_rng(0).normal(0, 0.002, len(DAYS))
    seen[::7] = np.nan
    planted = {"curve.days": 12, "curve.kept": 0.9, "curve.floor": -2, "curve.idle": 7, "other": 3}
    assert fitted(seen) == pytest.approx(planted, rel=0.02)


def test_with_nothing_to_learn_from_a_constant_stays_as_it_was():
    assert fitted(np.full(len(DAYS), np.nan), **{"curve.days": 40.0})["curve.days"] == 40


def test_a_regression_leaves_what_its_terms_cannot_explain():
    target, term = np.array([1.0, 3.0, np.nan, 9.0]), np.array([1.0, 1.0, 1.0, np.nan])
    assert unexplained(target, term) == pytest.approx([-1, 1, np.nan, np.nan], nan_ok=True)


def test_each_set_starts_from_the_last_and_comes_into_force_on_its_date():
    made = fit_sets(LISTED, DATES, lambda _, fit: fit.keep({"other": 2 * fit.values["other"]}))
    sets = DatedSets.from_toml(made.to_toml({name: each.meaning for name, each in LISTED.items()}))
    times = ["1990-01-01", "2010-06-30T23:59:59", "2010-07-01", "2013-07-01", "2040-01-01"]
    constants = sets.at(np.array(times, "datetime64[s]").astype(int))
    assert constants["other"].tolist() == [3, 3, 6, 12, 12]
