"""The markets and their selections, by name and by the codes that kernels compare."""

from typing import NamedTuple

SELECTIONS = ("home", "draw", "away", "over", "under", "yes", "no")
HOME, DRAW, AWAY, OVER, UNDER, YES, NO = range(len(SELECTIONS))

RESULT, TOTALS, HANDICAP, BOTH_SCORE = range(4)

SIDES = ("back", "lay")
BACK, LAY = range(len(SIDES))


class Market(NamedTuple):
    code: int
    selections: tuple[int, ...]
    has_line: bool = False


# In the order of their codes. A book lists its prices in the order of its market's selections.
MARKETS = {
    "1x2": Market(RESULT, (HOME, DRAW, AWAY)),
    "totals": Market(TOTALS, (OVER, UNDER), has_line=True),
    "handicap": Market(HANDICAP, (HOME, AWAY), has_line=True),
    "btts": Market(BOTH_SCORE, (YES, NO)),
}
