import numpy as np
import pytest

from overround.markets.catalogue import MARKETS
from overround.markets.settlement import net_return, settle

SCORES = [(3, 0), (2, 1), (1, 1), (0, 1), (0, 2)]


def profits(market, selection, line):
    """On 100 at 1.90, for each of the scores."""
    terms = MARKETS[market].terms[MARKETS[market].names.index(selection)]
    shares = [settle(terms, float(line), score) for score in np.array(SCORES, float)]
    return [round(100 * net_return(share, 0.9, 1.0), 9) for share in shares]


@pytest.mark.parametrize(
    ("bet", "expected"),
    [
        (("handicap", "home", 0), [90, 90, 0, -100, -100]),
        (("draw-no-bet", "home", 0), [90, 90, 0, -100, -100]),
        (("draw-no-bet", "away", 0), [-100, -100, 0, 90, 90]),
        (("handicap", "home", -0.25), [90, 90, -50, -100, -100]),
        (("handicap", "home", 0.25), [90, 90, 45, -100, -100]),
        (("handicap", "home", -0.75), [90, 45, -100, -100, -100]),
        (("handicap", "home", 0.75), [90, 90, 90, -50, -100]),
        (("handicap", "home", -1), [90, 0, -100, -100, -100]),
        (("handicap", "away", -0.75), [-100, -100, -100, 45, 90]),
        (("totals", "over", 2.25), [90, 90, -50, -100, -50]),
        (("totals", "under", 2.25), [-100, -100, 45, 90, 45]),
        (("totals", "over", 2.75), [45, 45, -100, -100, -100]),
        (("totals", "under", 2.75), [-50, -50, 90, 90, 90]),
        (("totals", "over", 3), [0, 0, -100, -100, -100]),
        (("btts", "yes", 0), [-100, 90, 90, -100, -100]),
        (("btts", "no", 0), [90, -100, -100, 90, 90]),
        (("1x2", "draw", 0), [-100, -100, 90, -100, -100]),
        (("double-chance", "home-or-draw", 0), [90, 90, 90, -100, -100]),
        (("double-chance", "home-or-away", 0), [90, 90, -100, 90, 90]),
        (("double-chance", "draw-or-away", 0), [-100, -100, 90, 90, 90]),
    ],
    ids=str,
)
def test_profit_on_100_at_1_90(bet, expected):
    assert profits(*bet) == expected
