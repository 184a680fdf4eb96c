"""What the reference's price at one spread or total says of another line, in a sport of points.

The worth of a point is learnt from how earlier results fell around the reference's own lines.
"""

import numpy as np

from overround.arrays import Floats, Ints
from overround.data.books import Books
from overround.markets.catalogue import Market
from overround.markets.points import BellCurve, at_other_lines, at_own_line

_FEWEST, _MOST = 128, 4096  # results from which a shape is learnt
_FURTHEST = 0.3  # from the reference's line, in spreads, at which the shape is trusted


class PointLines:
    def __init__(
        self, market: Market, fair: Books, scores: Floats, known_at: Ints, highest: int
    ) -> None:
        """`fair` has each match's last probabilities, and `scores` a column a side."""
        self._market, self._highest = market, highest
        evenest = np.lexsort((abs(fair.values[:, 0] - 0.5), fair.moment))
        match, first = np.unique(fair.moment[evenest], return_index=True)
        sign = -1.0 if market.is_handicap else 1.0
        seen, line = scores[match, 0] + sign * scores[match, 1], fair.line[evenest[first]]
        played = np.flatnonzero(~np.isnan(seen))
        played = played[np.argsort(known_at[match[played]], kind="stable")]
        self._seen, self._expected = seen[played], sign * line[played]
        self._known_at = known_at[match[played]]

    def chances(self, time: Ints, quoted: Floats, even: Floats, lines: Floats) -> Floats:
        """Of the five outcomes of home, or over, at `lines`. NaN where nothing can be said."""
        found = at_own_line(np.where(quoted == lines, even, np.nan))
        # The shape is learnt again each time that the results have doubled.
        doublings = np.log2(np.searchsorted(self._known_at, time, side="right").clip(1))
        known = np.where(np.isnan(even), 0, 2 ** doublings.astype(np.int64))
        for count in np.unique(known[known >= _FEWEST]).tolist():
            past, signed = slice(max(0, count - _MOST), count), self._market.is_handicap
            shape = BellCurve.of(self._seen[past], self._expected[past], self._highest, signed)
            rows = (known == count) & (abs(quoted - lines) <= _FURTHEST * shape.spread)
            found[rows] = at_other_lines(shape, self._market, quoted[rows], even[rows], lines[rows])
        return found
