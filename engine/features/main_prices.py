"""The Poisson scoring rates that a match's main prices imply, as its decision sees them."""

import numpy as np

from overround.arrays import Floats
from overround.data.books import rows_or
from overround.errors import InputError
from overround.features.contract import Columns
from overround.features.supremacy import USUAL_TOTAL, supremacy_of
from overround.markets.catalogue import MARKETS
from overround.markets.distribution import fair_odds, line_distribution
from overround.markets.grid import result_probabilities, score_grids
from overround.timeline.timeline import Timeline

_NAMES = ("home_rate", "away_rate", "home", "draw", "away", "over")
_BATCH = 2_000  # matches whose score grids fit in the processor's cache


def main_prices(timeline: Timeline) -> Columns:
    """The two rates, the chances of the results, and that of over 2.5 from any totals line."""
    results = timeline.by_match(timeline.prices.known("1x2"))
    if np.isnan(results).all():
        raise InputError(
            "the data has no 1x2 prices that are known at the decision. "
            'For closing prices, set betting.prices = "closing".'
        )
    totals, usual = timeline.prices.known("totals"), np.full(len(timeline), USUAL_TOTAL)
    found = totals.find(np.arange(len(timeline)), USUAL_TOTAL, nearest=True)
    lines, even = rows_or(totals.line, found, 0.0), rows_or(totals.values, found, np.nan)[:, 0]
    goals = line_distribution("totals", lines, even, usual)
    over = 1 / fair_odds(goals, MARKETS["totals"], usual)[:, 0]
    total = np.einsum("mc,c->m", goals.weights, goals.scores[:, 0])
    batches = (slice(first, first + _BATCH) for first in range(0, len(timeline), _BATCH))
    rates = np.concatenate([_rates(results[rows], total[rows]) for rows in batches])
    return Columns(
        tuple(f"main_{name}" for name in _NAMES), np.column_stack([rates, results, over])
    )


def _rates(results: Floats, total: Floats) -> Floats:
    """With no price on the total, it is a usual one, and higher in an uneven match."""
    wanted = missing = supremacy_of(results)
    total, lead = np.where(np.isnan(total), 2.55 + 0.2 * wanted**2, total), np.zeros(len(total))
    for _ in range(4):
        lead = np.clip(lead + 0.66 * np.sqrt(total) * missing, -0.95 * total, 0.95 * total)
        home, away = (total + lead) / 2, (total - lead) / 2
        missing = wanted - supremacy_of(result_probabilities(score_grids(home, away, 0 * home)))
    return np.column_stack([home, away])
