"""What a model is trained towards, and the market on which it is scored."""

from typing import NamedTuple

import numpy as np

from overround.arrays import Floats, Ints
from overround.forecast.contract import ON_GOALS_TARGETS, Target
from overround.markets.catalogue import MARKETS
from overround.markets.settlement import winners
from overround.sports import Sport
from overround.timeline.timeline import Timeline


class Question(NamedTuple):
    """A market at a line where exactly one selection wins."""

    market: str
    line: float = 0.0

    def outcomes(self, home_goals: Floats, away_goals: Floats) -> Ints:
        """The place of the winning selection at each score; -1 with no result, or no winner."""
        scores = np.stack([home_goals, away_goals], axis=1)
        return winners(MARKETS[self.market], self.line, scores)


def question_of(target: Target, sport: Sport) -> Question:
    """Any target on the result stands for the sport's own market on who wins."""
    return question_on(target if target in ON_GOALS_TARGETS else sport.market)


def question_on(market: str) -> Question:
    return Question(market, 2.5 if market == "totals" else 0.0)


def outcomes(timeline: Timeline, question: Question) -> Ints:
    if (key := (outcomes, question)) not in timeline.built:
        timeline.built[key] = question.outcomes(timeline.home_goals, timeline.away_goals)
    return np.array(timeline.built[key])


def market_probabilities(timeline: Timeline, question: Question, rows: Ints) -> Floats:
    """The closing ones, else the early ones, else NaN. For scoring, not deciding."""
    return timeline.prices.latest(question.market).at(rows, question.line)


def training_targets(timeline: Timeline, target: Target, outcome: Ints) -> Floats:
    """A match with no closing prices is trained towards its result, which has the same mean."""
    market = question_of(target, timeline.sport).market
    results = np.eye(len(MARKETS[market].selections)).take(outcome, axis=0)
    results[outcome < 0] = 1 / results.shape[1]  # a tie is half a win for each side
    if target != "closing":
        return results
    closing = timeline.by_match(timeline.prices.fair(market, "closing"))
    return np.where(np.isnan(closing), results, closing)
