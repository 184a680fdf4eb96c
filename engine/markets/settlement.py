"""The one settlement function. Score grids are priced through it too."""

import numpy as np

from overround.arrays import Floats, Ints
from overround.compiled import kernel, step
from overround.markets.catalogue import (
    AWAY,
    BOTH_SCORE,
    DOUBLE_CHANCE,
    DRAW,
    DRAW_NO_BET,
    DRAW_OR_AWAY,
    HANDICAP,
    HOME,
    OVER,
    TOTALS,
    YES,
)


@step
def settle(market: int, selection: int, line: float, home_goals: float, away_goals: float) -> float:
    """The share of the stake that wins (1, 0.5), is returned (0) or loses (-0.5, -1).

    A handicap's `line` is the start given to `selection`.
    """
    lead = home_goals - away_goals if selection == HOME else away_goals - home_goals
    result = HOME if home_goals > away_goals else DRAW if home_goals == away_goals else AWAY
    if market == HANDICAP:
        cover = lead + line
    elif market == DRAW_NO_BET:
        cover = lead
    elif market == DOUBLE_CHANCE:  # its selections leave out away, draw and home in turn
        cover = -1.0 if result == DRAW_OR_AWAY - selection else 1.0
    elif market == TOTALS:
        excess = home_goals + away_goals - line
        cover = excess if selection == OVER else -excess
    elif market == BOTH_SCORE:
        cover = 1.0 if (home_goals > 0 and away_goals > 0) == (selection == YES) else -1.0
    else:
        cover = 1.0 if result == selection else -1.0
    # A quarter line is half a bet on each neighbouring line, so covering by 0.25 wins half.
    return 1.0 if cover >= 0.5 else -1.0 if cover <= -0.5 else 2.0 * cover


@step
def own_line(market: int, selection: int, line: float) -> float:
    """A book's handicap is the home side's, and a bet's is its own side's."""
    return 0.0 - line if market == HANDICAP and selection == AWAY else line


@step
def net_return(share: float, gain: float, risk: float) -> float:
    """Profit on one unit that stands to win `gain` or lose `risk`, of which `share` did."""
    return share * (gain if share > 0 else risk)


@kernel
def winners(market: int, selections: Ints, line: float, home: Floats, away: Floats) -> Ints:
    """For each score, the place among `selections` of one that wins outright; else -1."""
    found = np.full(len(home), -1)
    for match in range(len(home)):
        for place in range(0 if np.isnan(home[match]) else len(selections)):
            if settle(market, selections[place], line, home[match], away[match]) == 1:
                found[match] = place
    return found
