"""Takes the bookmaker's margin out of a book of prices.

Each method bends the implied probabilities by one parameter, which is solved so that they sum to 1.
"""

import math
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from overround.arrays import Floats
from overround.compiled import kernel, step
from overround.errors import InputError, unknown

Method = Literal["multiplicative", "additive", "power", "shin", "odds-ratio"]
_MULTIPLICATIVE, _ADDITIVE, _POWER, _SHIN, _ODDS_RATIO = range(5)


def remove_margin(odds: ArrayLike, method: Method = "power") -> Floats:
    """Turn a book of prices into probabilities that sum to 1.

    Parameters
    ----------
    odds
        The decimal odds of every selection, or a row of them for each book. A NaN voids its book.
    method
        Where the margin is taken to lie, as for `betting.margin`.

    Examples
    --------
    >>> import overround
    >>> overround.remove_margin([2.0, 3.5, 4.0], "multiplicative").round(3)
    array([0.483, 0.276, 0.241])
    """
    if method not in get_args(Method):
        raise InputError(unknown("method", method, get_args(Method)))
    books = np.ascontiguousarray(odds, dtype=np.float64)
    if (books < 1).any():
        raise InputError(f"decimal odds are 1 or more, not {np.nanmin(books):g}.")
    implied = 1.0 / books.reshape(-1, books.shape[-1])
    terms = np.log(implied) if method == "power" else implied
    return _solve(implied, terms, get_args(Method).index(method)).reshape(books.shape)


def between_sides(back: Floats, lay: Floats) -> Floats:
    """Probabilities between an exchange's two prices, each the same way along in logarithms.

    So the margin comes out where the spread is wide, which is where nobody trades.
    """
    most = -np.log(back)
    spread, along = np.maximum(np.log(lay) + most, 0.0), np.zeros((len(back), 1))
    for _ in range(12):  # Newton's method, on a sum that is convex in `along`
        fair = np.exp(most - along * spread)
        slope = np.maximum((fair * spread).sum(axis=1, keepdims=True), 1e-12)
        along = np.clip(along + (fair.sum(axis=1, keepdims=True) - 1) / slope, 0.0, 1.0)
    return np.asarray(fair / fair.sum(axis=1, keepdims=True))


@step
def _bend(method: int, term: float, total: float, x: float) -> tuple[float, float]:
    """A probability under parameter `x`, and its slope. All fall, and are convex, in `x`."""
    if method == _POWER:
        p = math.exp(term * (1.0 + x))
        return p, p * term
    if method == _ADDITIVE:
        return (0.0, 0.0) if term <= x else (term - x, -1.0)
    if method == _ODDS_RATIO:
        p = term / (1.0 + x * (1.0 - term))
        return p, -p * p * (1.0 - term) / term
    if method == _SHIN:
        share = term * term / total
        root = math.sqrt(x * x + 4.0 * (1.0 - x) * share)
        p = 2.0 * share / (root + x)
        return p, -p * (1.0 - p) / root
    return term / total, 0.0


@kernel
def _solve(implied: Floats, terms: Floats, method: int) -> Floats:
    books, width = terms.shape
    fair, slopes = np.empty((books, width)), np.empty(width)
    for book in range(books):
        total = first = second = third = 0.0
        for i in range(width):
            p, term = implied[book, i], terms[book, i]
            total, first = total + p, first + p * term
            second, third = second + p * term**2, third + p * term**3
        x, mass, move = 0.0, 1.0, 0.0
        if method == _POWER:
            # Inverting the series of the sum's logarithm spares all but one round of exponentials.
            mean = first / total
            spread = second / total - mean**2
            skew = third / total - 3.0 * mean * spread - mean**3
            x, a, b = -math.log(total) / mean, spread / (2.0 * mean), skew / (6.0 * mean)
            x = max(x * (1.0 - a * x + (2.0 * a * a - b) * x * x), -0.5) if abs(x) < 0.5 else 0.0
        for _ in range(100):
            mass, slope = 0.0, 0.0
            for i in range(width):
                fair[book, i], slopes[i] = _bend(method, terms[book, i], total, x)
                mass += fair[book, i]
                slope += slopes[i]
            move = (1.0 - mass) / slope if slope < 0 else 0.0
            if not abs(move) > 1e-5:
                break
            # Books under 1 need a negative parameter, which must stay above -1.
            x = max(x + move, (x - 1.0) / 2.0)
        # The last Newton step is so short that the tangent serves.
        mass = 0.0
        for i in range(width):
            fair[book, i] += move * slopes[i]
            if fair[book, i] < 0:
                fair[book, i] = 0.0
            mass += fair[book, i]
        for i in range(width):
            fair[book, i] /= mass
    return fair
