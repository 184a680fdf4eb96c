"""The bookmakers of a simulated league."""

from itertools import product

import numpy as np
import polars as pl

from overround.arrays import Floats
from overround.data.tables import AVERAGE, BEST, ODDS, QUOTES
from overround.markets.catalogue import MARKETS
from overround.markets.distribution import fair_odds
from overround.markets.grid import (
    grid_distribution,
    result_probabilities,
    score_grids,
)

# Each bookmaker's share of the league's `margin` and `noise`.
_BOOKMAKERS = {"sharp": (0.5, 0.5), "soft": (1.0, 1.0), "loose": (1.4, 1.3)}
_NOISE = {"early": 1.0, "closing": 0.5}
_ROUNDS = list(product(("1x2", "totals", "handicap"), _NOISE))  # in each, every bookmaker quotes
_QUOTERS = (*_BOOKMAKERS, AVERAGE, BEST)
_BOOKS = pl.DataFrame(
    [(bookmaker, timing, market, "back") for market, timing in _ROUNDS for bookmaker in _QUOTERS],
    {name: QUOTES[name] for name in ("bookmaker", "timing", "market", "side")},
    orient="row",
)
_NUMBERS = ("line", *ODDS)


def blank_books(matches: int) -> Floats:
    """Room for the line and the three prices of each match's books."""
    return np.empty((len(_NUMBERS), matches, _BOOKS.height))


def draw_errors(matches: int, random: np.random.Generator) -> list[Floats]:
    """For each round of quotes, by bookmaker, match and selection."""
    widths = (len(MARKETS[market].selections) for market, _ in _ROUNDS)
    return [random.standard_normal((len(_BOOKMAKERS), matches, width)) for width in widths]


def price(
    books: Floats, rates: Floats, errors: list[Floats], margin: float, noise: float
) -> Floats:
    """Fill `books`, and give the true probabilities of the results, a row for each."""
    count = rates.shape[1]
    grids = score_grids(rates[0].copy(), rates[1].copy(), np.zeros(count))
    lines = {
        "1x2": np.zeros(count),
        "totals": np.full(count, 2.5),
        "handicap": np.round(4 * (rates[1] - rates[0])) / 4 + 0.0,
    }
    truth = {market: _break_even(grids, market, line) for market, line in lines.items()}
    margins, noises = np.array(list(_BOOKMAKERS.values())).T[:, :, None]
    found = np.full((len(_NUMBERS), len(_ROUNDS), len(_QUOTERS), count), np.nan)
    for number, ((market, timing), error) in enumerate(zip(_ROUNDS, errors, strict=True)):
        error = np.ascontiguousarray(np.moveaxis(error, 2, 0))
        view = truth[market][:, None] * np.exp(error * noise * noises * _NOISE[timing])
        view /= view.sum(axis=0)
        # Padding the odds against, not the probability, keeps every price above 1.
        spread = 1 - (view**2).sum(axis=0)
        odds = 1 + (1 / view - 1) / (1 + margin * margins / np.maximum(spread, 0.2))
        found[0, number] = lines[market]
        quoted = found[1 : 1 + len(odds), number]
        quoted[:, :-2], quoted[:, -2], quoted[:, -1] = odds, odds.mean(axis=1), odds.max(axis=1)
    books[:] = found.reshape(len(_NUMBERS), -1, count).swapaxes(1, 2)
    return truth["1x2"]


def as_quotes(books: Floats) -> pl.DataFrame:
    _, matches, each = books.shape
    quotes = _BOOKS[pl.Series(np.tile(np.arange(each, dtype=np.uint32), matches))].hstack(
        [
            pl.Series("match", np.arange(matches, dtype=np.uint32).repeat(each)),
            *map(pl.Series, _NUMBERS, books.reshape(len(_NUMBERS), -1)),
        ]
    )
    return quotes.match_to_schema(QUOTES, missing_columns="insert")


def _break_even(grids: Floats, market: str, line: Floats) -> Floats:
    """One over the fair price of each selection, a row for each."""
    if market == "1x2":
        return result_probabilities(grids).T
    code, selections, *_ = MARKETS[market]
    first = 1 / fair_odds(grid_distribution(grids), code, np.array(selections[:1]), line)[:, 0]
    return np.stack([first, 1 - first])
