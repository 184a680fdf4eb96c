"""The prices that the betting-return loss trains on."""

import numpy as np

from overround.errors import InputError
from overround.features.contract import Columns
from overround.forecast.contract import Target
from overround.forecast.targets import question_of
from overround.timeline.standing import Timing
from overround.timeline.world import World


def known_prices(world: World, target: Target) -> Columns:
    """The best odds among the bookmakers bet with, as each match's own decision saw them."""
    board, (market, line) = world.board, question_of(target)
    if not board.bookmakers:
        raise InputError(
            'loss = "return" needs prices, so set betting.bookmaker. '
            f"The data has: {', '.join(board.quoted) or 'none'}."
        )
    timing: Timing = world.betting.prices if world.at_kickoff else "early"
    odds = np.fmax.reduce(
        [world.by_match(board.prices(name, market, timing), line) for name in board.bookmakers]
    )
    if np.isnan(odds).all():
        raise InputError(
            f'loss = "return" needs prices, but {" and ".join(board.bookmakers)} gave no {timing} '
            f"{market} prices that are known at the decision. Change betting.bookmaker or "
            "betting.prices."
        )
    return Columns(tuple(f"odds_{place + 1}" for place in range(odds.shape[1])), odds)
