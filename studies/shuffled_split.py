"""Painter, Hemmati and Beigi's test of shuffled against ordered matches.

A shuffled split trains on matches that were played after those that it is tested on, so it says
nothing of what a bettor could have done. That is why this script is no part of the package. It
scores forecasts and places no bets.
"""

import argparse
import tomllib
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC, LinearSVC
from threadpoolctl import threadpool_limits

from overround import InputError
from overround.arrays import Ints
from overround.data.load import load_data
from overround.environment import make_environment
from overround.errors import unknown
from overround.forecast.ask import ask
from overround.forecast.contract import Fixtures, Forecast, Model, Past
from overround.forecast.folds import period_rows
from overround.forecast.refit import Job
from overround.forecast.work import plan_work
from overround.models.design import design_of
from overround.runs.plan import make_plan
from overround.scenario.scenario import load
from overround.timeline.timeline import Timeline

# With the defaults that scikit-learn had in 2016.
ESTIMATORS = {
    "softmax": LogisticRegression(solver="sag", random_state=0),
    "svc": SVC(gamma="auto"),
    "linear-svc": LinearSVC(dual=True, random_state=0),
}
FOUR_SEASONS = {"data.seasons": "2011/12..2014/15"}


class Logged(Model):
    """The authors' own estimator, on the unscaled features that their search picked."""

    estimator: str
    picks: tuple[str, ...]

    def forecast(self, past: Past, fixtures: Fixtures, seed: int) -> Forecast:
        design = design_of(past, fixtures, scale=False)
        sample = design.keep(np.flatnonzero(np.isin(design.names, self.picks))).sample
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fitted = clone(ESTIMATORS[self.estimator]).fit(sample.train, sample.outcome)
        return Forecast(np.eye(3)[fitted.predict(sample.new)])


def logged(scenario: str, model: str) -> Logged:
    searches = tomllib.loads(Path(__file__).with_name("logged_picks.toml").read_text("utf-8"))
    if model not in searches.get(scenario, {}):
        raise InputError(f"the authors logged no search for {model} in {scenario}.")
    return Logged(estimator=model, picks=searches[scenario][model])


class Split(NamedTuple):
    train: Ints
    test: Ints


def prepare(
    name: str, model: str, picks: int | None, overrides: dict[str, Any], data: str | None
) -> tuple[Job, Split]:
    """A scenario's model with its features, and the scenario's own split by date."""
    scenario, folder = load(name, overrides)
    if model not in scenario.models:
        raise InputError(unknown("model", model, scenario.models))
    if picks is not None:
        search = [{"kind": "forward", "count": picks, "score": "accuracy"}] if picks else []
        scenario, folder = load(name, overrides | {f"models.{model}.select": search})
    plan, environment = make_plan(scenario, folder), make_environment(data, jobs=1)
    timeline = Timeline(load_data(plan.source, environment, scenario.seed), scenario.betting)
    test = period_rows(timeline, scenario.walk_forward)
    work = plan_work(timeline, {model: plan.models[model]}, test, scenario, environment)
    return work[model].job, Split(np.arange(test[0]), test)


def shuffle(split: Split, random: np.random.Generator) -> Split:
    """The same matches and the same sizes, with no regard to dates."""
    return Split(*np.split(random.permutation(np.concatenate(split)), [len(split.train)]))


def accuracies(job: Job, split: Split) -> tuple[float, float]:
    """Percentages of the training and the test matches. Any search is run afresh."""
    rows, inputs = np.concatenate(split), job.inputs
    forecast = ask(job.model, inputs.past(split.train, 0), inputs.fixtures(rows, 0), seed=0)
    right = 100.0 * (np.argmax(forecast.probabilities, axis=1) == inputs.outcome[rows])
    return right[: len(split.train)].mean(), right[len(split.train) :].mean()


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenario", default="papers/forward-selection")
    parser.add_argument("--model", default="softmax")
    features = parser.add_mutually_exclusive_group()
    features.add_argument("--picks", type=int, help="features to search for; 0 uses them all")
    features.add_argument("--logged", action="store_true", help="the authors' picks and estimator")
    parser.add_argument("--four-seasons", action="store_true", help="1,140 matches, and then 380")
    parser.add_argument("--shuffles", type=int, default=20)
    parser.add_argument("--data", help="as for backtest run")
    options = parser.parse_args(arguments)
    if options.shuffles < 2:
        parser.error("--shuffles must be 2 or more.")
    try:
        theirs = logged(options.scenario, options.model) if options.logged else None
        seasons = FOUR_SEASONS if options.four_seasons else {}
        job, ordered = prepare(
            options.scenario, options.model, options.picks, seasons, options.data
        )
    except InputError as error:
        parser.error(str(error))
    job, random = job._replace(model=theirs or job.model), np.random.default_rng(0)
    with threadpool_limits(1):
        train, test = accuracies(job, ordered)
        print(f"In order: {train:.1f}% of the training matches, {test:.1f}% of the test matches.")
        found = [accuracies(job, shuffle(ordered, random)) for _ in range(options.shuffles)]
    trains, tests = np.transpose(found)
    print(
        f"Over {options.shuffles:,} shuffles: {trains.mean():.1f}% of the training matches, "
        f"{tests.mean():.1f}% ± {tests.std(ddof=1):.1f} of the test matches "
        f"(from {tests.min():.1f}% to {tests.max():.1f}%)."
    )


if __name__ == "__main__":
    main()
