"""The bookmakers of a simulated league."""

import numpy as np
import polars as pl

from overround.arrays import Floats, Ints
from overround.data.tables import AVERAGE, BEST, ODDS, QUOTES
from overround.markets.catalogue import HOME, MARKETS, OVER
from overround.markets.grid import HALF_LOSS, HALF_WIN, LOSS, WIN, chances, result_probabilities

# Each bookmaker's share of the league's `margin` and `noise`.
_BOOKMAKERS = {"sharp": (0.5, 0.5), "soft": (1.0, 1.0), "loose": (1.4, 1.3)}
_NOISE = {"early": 1.0, "closing": 0.5}


def quote_season(
    ids: Ints,
    grids: Floats,
    rates: Floats,
    margin: float,
    noise: float,
    random: np.random.Generator,
) -> pl.DataFrame:
    lines = {
        "1x2": np.zeros(len(ids)),
        "totals": np.full(len(ids), 2.5),
        "handicap": np.round(4 * (rates[1] - rates[0])) / 4 + 0.0,
    }
    margins, noises = np.array(list(_BOOKMAKERS.values())).T[:, :, None, None]
    frames = []
    for market, line in lines.items():
        truth = _break_even(grids, market, line)
        for timing, share in _NOISE.items():
            errors = random.normal(size=(len(_BOOKMAKERS), *truth.shape))
            belief = truth * np.exp(errors * noise * noises * share)
            belief /= belief.sum(axis=2, keepdims=True)
            # Padding the odds against, not the probability, keeps every price above 1.
            spread = 1 - (belief**2).sum(axis=2, keepdims=True)
            odds = 1 + (1 / belief - 1) / (1 + margin * margins / np.maximum(spread, 0.2))
            books = dict(zip(_BOOKMAKERS, odds, strict=True))
            books |= {AVERAGE: odds.mean(axis=0), BEST: odds.max(axis=0)}
            for bookmaker, prices in books.items():
                labels = {"bookmaker": bookmaker, "timing": timing, "market": market}
                columns = {"match": ids, "line": line, **labels, "side": "back", "known_at": None}
                columns |= dict.fromkeys(ODDS, np.nan) | dict(zip(ODDS, prices.T, strict=False))
                frames.append(pl.DataFrame({name: columns[name] for name in QUOTES}).cast(QUOTES))
    return pl.concat(frames)


def _break_even(grids: Floats, market: str, line: Floats) -> Floats:
    """One over the fair price of each selection."""
    if market == "1x2":
        return result_probabilities(grids)
    found = chances(grids, MARKETS[market].code, OVER if market == "totals" else HOME, line)
    won, lost = found[:, WIN] + found[:, HALF_WIN] / 2, found[:, LOSS] + found[:, HALF_LOSS] / 2
    return np.stack([won, lost], axis=1) / (won + lost)[:, None]
