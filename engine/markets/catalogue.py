"""The markets and their selections, by name and by the codes that kernels compare."""

from typing import Literal, NamedTuple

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


class Market(NamedTuple):
    code: int
    selections: tuple[int, ...]
    has_line: bool = False
    winners: int = 1  # the selections that win at once: what a fair book's probabilities sum to

    @property
    def names(self) -> list[str]:
        return [SELECTIONS[code] for code in self.selections]


# In the order of their codes. A book lists its prices in the order of its market's selections.
MARKETS = {
    "1x2": Market(RESULT, (HOME, DRAW, AWAY)),
    "totals": Market(TOTALS, (OVER, UNDER), has_line=True),
    "handicap": Market(HANDICAP, (HOME, AWAY), has_line=True),
    "btts": Market(BOTH_SCORE, (YES, NO)),
    "draw-no-bet": Market(DRAW_NO_BET, (HOME, AWAY)),
    "double-chance": Market(DOUBLE_CHANCE, (HOME_OR_DRAW, HOME_OR_AWAY, DRAW_OR_AWAY), winners=2),
}
MarketName = Literal["1x2", "totals", "handicap", "btts", "draw-no-bet", "double-chance"]
SideName = Literal["back", "lay"]
BY_RESULT = ("1x2", "draw-no-bet", "double-chance")  # the markets that the result alone settles
