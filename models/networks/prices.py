"""The prices that the betting-return loss trains on."""

import numpy as np

from overround.errors import InputError
from overround.features.contract import Columns
from overround.forecast.contract import Target
from overround.forecast.targets import question_of
from overround.timeline.prices import Timing
from overround.timeline.timeline import Timeline


def known_prices(timeline: Timeline, target: Target) -> Columns:
    """The best odds among the bookmakers bet with, as each match's own decision saw them."""
    prices, (market, line) = timeline.prices, question_of(target, timeline.sport)
    if not prices.bookmakers:
        raise InputError(
            'loss = "return" needs prices, so set betting.bookmaker. '
            f"The data has: {', '.join(prices.quoted) or 'none'}."
        )
    timing: Timing = timeline.betting.timing_at("kickoff") if timeline.at_kickoff else "early"
    odds = np.fmax.reduce(
        [timeline.by_match(prices.books(name, market, timing), line) for name in prices.bookmakers]
    )
    if np.isnan(odds).all():
        raise InputError(
            f'loss = "return" needs prices, but {" and ".join(prices.bookmakers)} gave no {timing} '
            f"{market} prices that are known at the decision. Change betting.bookmaker or "
            "betting.prices."
        )
    return Columns(tuple(f"odds_{place + 1}" for place in range(odds.shape[1])), odds)
