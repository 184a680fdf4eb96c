"""The bookmakers of a simulated league."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import polars as pl

from overround.arrays import Floats
from overround.data.quotes import stamp_quotes
from overround.data.sources.simulated_counts import true_books
from overround.data.tables import AVERAGE, BEST, QUOTES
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
_SERIES = list(product(sorted(_QUOTERS), ("1x2", "totals", "handicap")))


def blank_books(matches: int) -> list[Floats]:
    """For each series, room for the lines and the prices, by match, timing and selection."""
    widths = [len(MARKETS[market].selections) for _, market in _SERIES]
    return [np.empty((2, matches, len(_NOISE), width)) for width in widths]


def draw_errors(matches: int, random: np.random.Generator) -> list[Floats]:
    """For each round of quotes, by bookmaker, match and selection."""
    widths = (len(MARKETS[market].selections) for market, _ in _ROUNDS)
    return [random.standard_normal((len(_BOOKMAKERS), matches, width)) for width in widths]


def price(
    books: list[Floats], rates: Floats, errors: list[Floats], margin: float, noise: float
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
    for (market, timing), error in zip(_ROUNDS, errors, strict=True):
        quoted = _quote(truth[market], error, margin, noise, timing)
        for bookmaker, prices in zip(_QUOTERS, quoted, strict=True):
            own = books[_SERIES.index((bookmaker, market))][:, :, list(_NOISE).index(timing)]
            own[0], own[1] = lines[market][:, None], prices.T
    return truth["1x2"]


def _quote(truth: Floats, error: Floats, margin: float, noise: float, timing: str) -> list[Floats]:
    """The prices of each of the `_QUOTERS`, with a row for each selection as `truth` has."""
    margins, noises = np.array(list(_BOOKMAKERS.values())).T[:, :, None]
    error = np.ascontiguousarray(np.moveaxis(error, 2, 0))
    view = truth[:, None] * np.exp(error * noise * noises * _NOISE[timing])
    view /= view.sum(axis=0)
    # Padding the odds against, not the probability, keeps every price above 1.
    spread = 1 - (view**2).sum(axis=0)
    odds = 1 + (1 / view - 1) / (1 + margin * margins / np.maximum(spread, 0.2))
    return [*odds.swapaxes(0, 1), odds.mean(axis=1), odds.max(axis=1)]


def side_quotes(
    market: str,
    matches: pl.DataFrame,
    rates: Floats,
    margin: float,
    noise: float,
    random: np.random.Generator,
) -> pl.DataFrame:
    """The quotes on one more market, which have their own errors."""
    batches = np.array_split(rates, -(-matches.height // 2_000), axis=1)
    lines, truth = map(
        np.concatenate, zip(*(true_books(market, each) for each in batches), strict=True)
    )
    return quotes_around(truth, lines, market, matches, margin, noise, random)


def quotes_around(
    truth: Floats,
    lines: Floats,
    market: str,
    matches: pl.DataFrame,
    margin: float,
    noise: float,
    random: np.random.Generator,
) -> pl.DataFrame:
    """Every bookmaker's quotes on a market, whose selections break even at the chances `truth`."""
    books = np.empty((len(_QUOTERS), 2, len(lines), len(_NOISE), truth.shape[1]))
    books[:, 0] = lines[:, None, None]
    for place, timing in enumerate(_NOISE):
        error = random.standard_normal((len(_BOOKMAKERS), *truth.shape))
        quoted = np.array(_quote(truth.T, error, margin, noise, timing))
        books[:, 1, :, place] = quoted.swapaxes(1, 2)
    return as_quotes(list(books), matches, [(name, market) for name in _QUOTERS])


def as_quotes(
    books: list[Floats], matches: pl.DataFrame, series: Sequence[tuple[str, str]] = tuple(_SERIES)
) -> pl.DataFrame:
    labels: list[tuple[str, ...]] = []
    label, match = [], []
    for (bookmaker, market), (_, odds) in zip(series, books, strict=True):
        own = [
            (bookmaker, market, "back", *each) for each in product(_NOISE, MARKETS[market].names)
        ]
        label.append(np.tile(np.arange(len(own), dtype=np.uint32) + len(labels), len(odds)))
        match.append(np.arange(len(odds), dtype=np.uint32).repeat(len(own)))
        labels += own
    names = ("bookmaker", "market", "side", "timing", "selection")
    table = pl.DataFrame(labels, {name: QUOTES[name] for name in names}, orient="row")
    quotes = table[pl.Series(np.concatenate(label))].with_columns(
        match=np.concatenate(match),
        line=np.concatenate([line.ravel() for line, _ in books], dtype=np.float32),
        odds=np.concatenate([odds.ravel() for _, odds in books]),
    )
    return stamp_quotes(quotes.match_to_schema(QUOTES, missing_columns="insert"), matches)


def _break_even(grids: Floats, market: str, line: Floats) -> Floats:
    """One over the fair price of each selection, a row for each."""
    if market == "1x2":
        return result_probabilities(grids).T
    first = 1 / fair_odds(grid_distribution(grids), MARKETS[market], line)[:, 0]
    return np.stack([first, 1 - first])
