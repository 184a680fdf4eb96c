"""What a model is trained towards, and the market on which it is scored."""

from typing import NamedTuple

import numpy as np

from overround.arrays import Floats, Ints
from overround.forecast.contract import Target
from overround.markets.catalogue import MARKETS
from overround.markets.settlement import winners
from overround.timeline.timeline import Timeline


class Question(NamedTuple):
    """A market at a line where exactly one selection wins."""

    market: str
    line: float = 0.0

    def outcomes(self, home_goals: Floats, away_goals: Floats) -> Ints:
        """The place of the winning selection at each score; -1 with no result."""
        scores = np.stack([home_goals, away_goals], axis=1)
        return winners(MARKETS[self.market], self.line, scores)


def question_of(target: Target) -> Question:
    return Question("1x2" if target == "closing" else target, 2.5 if target == "totals" else 0.0)


def outcomes(timeline: Timeline, question: Question) -> Ints:
    return question.outcomes(timeline.home_goals, timeline.away_goals)


def market_probabilities(timeline: Timeline, question: Question, rows: Ints) -> Floats:
    """The closing ones, else the early ones, else NaN. For scoring, not deciding."""
    return timeline.prices.latest(question.market).at(rows, question.line)


def training_targets(timeline: Timeline, target: Target, outcome: Ints) -> Floats:
    """A match with no closing prices is trained towards its result, which has the same mean."""
    results = np.eye(len(MARKETS[question_of(target).market].selections))[outcome]
    if target != "closing":
        return results
    closing = timeline.by_match(timeline.prices.fair("1x2", "closing"))
    return np.where(np.isnan(closing), results, closing)
