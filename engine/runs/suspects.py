"""Finds the feature or forecast of each model that is likeliest to know what the market cannot."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import PurePath
from typing import NamedTuple, get_args

import numpy as np

from overround.analysis.yardstick import Yardstick
from overround.features.contract import Category, Columns, Feature, build_features
from overround.forecast.contract import Model, Target
from overround.forecast.targets import Question, question_of
from overround.forecast.tuning import Tuned
from overround.forecast.walk import Forecasts
from overround.markets.catalogue import MARKETS
from overround.runs.plan import Plan
from overround.runs.prepared import PreparedRun

BELIEVABLE = 0.005  # of log loss a match
# Each is for all of an audit's columns of that sort together. Every new setting gives forecasts
# another try at being lucky, so theirs is stricter.
LEVELS = {"feature": 0.01, "forecast": 0.001}
FORESEEABLE = 0.5  # of the variance of the move to the close
_LEAST_PROBABILITY = 1e-3


class Suspect(NamedTuple):
    """A column, and what it knows of results beyond the market's prices."""

    what: str  # "feature" or "forecast"
    plugin: str
    column: str
    matches: int
    gain: float
    p_value: float
    foresight: float

    @property
    def fault(self) -> str | None:
        """Why it is too good to believe, if it is."""
        if self.gain > BELIEVABLE and self.p_value < LEVELS[self.what]:
            return (
                f"would save the market {self.gain:.3f} of log loss a match "
                f"(p = {self.p_value:.1g})"
            )
        if self.foresight > FORESEEABLE:
            return f"foretells {self.foresight:.0%} of the prices' move from decision to close"
        return None


def chief_suspects(
    plan: Plan, prepared: PreparedRun, with_features: bool = True
) -> dict[str, Suspect | None]:
    """Each model's column that is least likely to be luck, allowing for how many were tried."""
    timeline = prepared.timeline
    yardstick = cache(lambda question: Yardstick(timeline, question))
    asked: dict[str, dict[tuple[Question, str], Feature]] = {}
    for name, model in plan.models.items():
        question, own = prepared.forecasts[name].question, features_of(model)
        asked[name] = {(question, f.model_dump_json()): f for f in own} if with_features else {}
    features = {key: feature for own in asked.values() for key, feature in own.items()}
    tested = {
        key: _test(yardstick(key[0]), build_features(timeline, [each]), each.kind, len(features))
        for key, each in features.items()
    }
    found = {}
    for name, forecasts in prepared.forecasts.items():
        kind, market = plan.scenario.models[name]["kind"], yardstick(forecasts.question)
        suspects = [suspect for key in asked[name] for suspect in tested[key]]
        # A feature that is too good is named before the forecasts, as it is their likely cause.
        if not any(suspect.fault for suspect in suspects):
            suspects += _test(market, _log_odds(forecasts), kind, len(plan.models), "forecast")
            suspects += _other_suspects(prepared, name, yardstick, kind, len(plan.models))
        found[name] = min(suspects, key=lambda s: (not s.fault, s.p_value, -s.gain), default=None)
    return found


def _other_suspects(
    prepared: PreparedRun,
    name: str,
    yardstick: Callable[[Question], Yardstick],
    kind: str,
    shares: int,
) -> Iterator[Suspect]:
    """Tests the markets that a file states beside its target, and forecasts that came late."""
    first, scored = prepared.forecasts[name], prepared.scored[name].forecasts
    for question in dict.fromkeys(
        question_of(each, prepared.timeline.sport) for each in get_args(Target)
    ):
        if question != first.question and question.market in first.books:
            stated = prepared.timeline.by_match(first.books[question.market], question.line)
            columns = _log_odds(replace(first, question=question, probabilities=stated[None]))
            yield from _test(yardstick(question), columns, kind, shares, "forecast")
    if (scored.made & ~first.made).any():
        # These may rightly know how prices have moved since the first decision.
        late = _test(yardstick(first.question), _log_odds(scored), kind, shares, "forecast")
        yield from (suspect._replace(foresight=0.0) for suspect in late)


def _test(
    market: Yardstick, columns: Columns, kind: str, shares: int, what: str = "feature"
) -> list[Suspect]:
    """Tests one of `shares` sets of columns, and corrects the p-values for all of them.

    Each set gets an equal part of the false alarms, so a large set cannot hide a small one's leak.
    """
    tested = [
        (name, each)
        for name, values in zip(columns.names, columns.values.T, strict=True)
        if not isinstance(name, Category) and (each := market.advantage(values))
    ]
    suspects = (Suspect(what, kind_name(kind), name, *each) for name, each in tested)
    tries = len(tested) * shares
    return [each._replace(p_value=min(1.0, each.p_value * tries)) for each in suspects]


def _log_odds(forecasts: Forecasts) -> Columns:
    """The log odds of each selection against the last one."""
    *names, last = MARKETS[forecasts.question.market].names
    logs = np.log(np.maximum(forecasts.probabilities[0], _LEAST_PROBABILITY))
    return Columns(tuple(f"p_{name} / p_{last}" for name in names), logs[:, :-1] - logs[:, -1:])


def kind_name(kind: str) -> str:
    """A plug-in's kind without its folders."""
    return PurePath(kind).name


def features_of(model: Model) -> list[Feature]:
    """Each feature once. A tuned model has those of all its candidates."""
    models = model.candidates if isinstance(model, Tuned) else [model]
    every = (feature for each in models for feature in each.features)
    return list({feature.model_dump_json(): feature for feature in every}.values())
