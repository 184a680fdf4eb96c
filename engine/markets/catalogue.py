"""The markets as data: each is a statistic, and what its selections need of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from overround.arrays import Flags, Floats, Ints

RESULTS = ("home", "draw", "away")
SELECTIONS = (
    *RESULTS,
    "over",
    "under",
    "yes",
    "no",
    "home-or-draw",
    "home-or-away",
    "draw-or-away",
)
HOME, DRAW, AWAY, OVER, UNDER, YES, NO = range(7)
HOME_OR_DRAW, HOME_OR_AWAY, DRAW_OR_AWAY = range(7, len(SELECTIONS))

RESULT, TOTALS, HANDICAP, BOTH_SCORE, DRAW_NO_BET, DOUBLE_CHANCE = range(6)

SIDES = ("back", "lay")
BACK, LAY = range(len(SIDES))


class Margin(NamedTuple):
    """By how much a bet is ahead: a weighted sum of the score and its line, plus a constant.

    The score is the home and then the away count of each of the market's statistics.
    """

    score: tuple[float, ...]
    line: float = 0.0
    constant: float = 0.0


class Need(NamedTuple):
    """A selection wins if all its margins are above 0, and is returned if the least is 0."""

    margins: tuple[Margin, ...]
    opposite: bool = False  # it wins just where that loses
    mirrored: bool = False  # its own line is the book's with the other sign

    def __invert__(self) -> "Need":
        return self._replace(opposite=not self.opposite)

    def __and__(self, other: "Need") -> "Need":
        return Need(self.margins + other.margins)


def above(*score: float, line: float = 0.0, by: float = 0.0) -> Need:
    """The weighted score, with `line` times the bet's line, must be above `by`."""
    return Need((Margin(score, line, -by),))


@dataclass(frozen=True, eq=False)
class Market:
    """A book lists its prices in the order of `needs`, whose keys are selections' codes."""

    code: int
    needs: Mapping[int, Need]
    statistics: tuple[str, ...] = ("goals",)
    winners: int = 1  # the selections that win at once: what a fair book's probabilities sum to

    @property
    def selections(self) -> tuple[int, ...]:
        return tuple(self.needs)

    @property
    def names(self) -> list[str]:
        return [SELECTIONS[code] for code in self.needs]

    @property
    def has_line(self) -> bool:
        return any(margin.line for need in self.needs.values() for margin in need.margins)

    def can_push(self, lines: Floats) -> Flags:
        """At each of these lines, whether some score returns the whole stake."""
        ahead = lines[:, None] * self.terms[..., 1].ravel() + self.terms[..., 2].ravel()
        return np.asarray((ahead % 1 == 0).any(axis=1))

    @cached_property
    def places(self) -> Ints:
        """By a selection's code, its place in a book."""
        places = np.full(len(SELECTIONS), -1)
        places[list(self.needs)] = np.arange(len(self.needs))
        return places

    @cached_property
    def line_signs(self) -> Floats:
        """By place, what turns a book's line into the selection's own."""
        return np.array([-1.0 if need.mirrored else 1.0 for need in self.needs.values()])

    @cached_property
    def terms(self) -> Floats:
        """The needs as `settle` reads them: by place and margin, a sign and then the weights."""
        most = max(len(need.margins) for need in self.needs.values())
        return np.array(
            [
                [
                    (-1 if need.opposite else 1, each.line, each.constant, *each.score)
                    for each in (need.margins * most)[:most]
                ]
                for need in self.needs.values()
            ],
            float,
        )


_HOME_WIN, _AWAY_WIN = above(1, -1, by=0.5), above(-1, 1, by=0.5)
_DRAW = above(1, -1, by=-0.5) & above(-1, 1, by=-0.5)
_OVER, _BOTH = above(1, 1, line=-1), above(1, 0, by=0.5) & above(0, 1, by=0.5)
_HANDICAPS = {HOME: above(1, -1, line=1), AWAY: above(-1, 1, line=1)._replace(mirrored=True)}

# In the order of their codes.
MARKETS = {
    "1x2": Market(RESULT, {HOME: _HOME_WIN, DRAW: _DRAW, AWAY: _AWAY_WIN}),
    "totals": Market(TOTALS, {OVER: _OVER, UNDER: ~_OVER}),
    "handicap": Market(HANDICAP, _HANDICAPS),
    "btts": Market(BOTH_SCORE, {YES: _BOTH, NO: ~_BOTH}),
    "draw-no-bet": Market(DRAW_NO_BET, {HOME: above(1, -1), AWAY: above(-1, 1)}),
    "double-chance": Market(
        DOUBLE_CHANCE,
        {HOME_OR_DRAW: ~_AWAY_WIN, HOME_OR_AWAY: ~_DRAW, DRAW_OR_AWAY: ~_HOME_WIN},
        winners=2,
    ),
}
MarketName = Literal["1x2", "totals", "handicap", "btts", "draw-no-bet", "double-chance"]
SideName = Literal["back", "lay"]
BY_RESULT = ("1x2", "draw-no-bet", "double-chance")  # the markets that the result alone settles
