"""What an offer is worth under some probabilities: its chances, its edge and its Kelly stake."""

import math
from typing import Any

import numpy as np

from overround.arrays import Floats, Ints, Records
from overround.compiled import kernel, step
from overround.markets.catalogue import LAY
from overround.markets.distribution import Chances, MarketChances, chances_of


@step
def offer_chances(offer: Any, view: MarketChances, row: int, place: int) -> Chances:
    """A layer wins what the backer loses."""
    a, b, push, c, d = chances_of(view, row, place, np.float64(offer.line))
    return (d, c, push, b, a) if offer.side == LAY else (a, b, push, c, d)


@step
def set_price(offer: Any, odds: float, commission: float) -> float:
    """Gives what a win pays on one unit before commission."""
    gross, offer.risk = (1.0, odds - 1.0) if offer.side == LAY else (odds - 1.0, 1.0)
    offer.odds, offer.gain = odds, gross * (1.0 - commission)
    return gross


@step
def edge_of(offer: Any, chances: Chances) -> float:
    """Arranged so that a plain bet's edge is exactly probability × odds − 1."""
    win, half_win, push, half_loss, _ = chances
    in_play = 1.0 - push - (half_win + half_loss) / 2
    return float((win + half_win / 2) * (offer.gain + offer.risk) - offer.risk * in_play)


@step
def appraise(offer: Any, chances: Chances) -> None:
    win, half_win, _, half_loss, loss = chances
    offer.win, offer.half_win, offer.push, offer.half_loss, offer.loss = chances
    offer.probability, offer.edge, offer.kelly = win + half_win, edge_of(offer, chances), 0.0
    if offer.edge > 0:
        # No line has both half results, so growth peaks at the root of a quadratic.
        pays, half = offer.gain / offer.risk, half_win + half_loss
        part = pays / 2 if half_win > 0 else -0.5 if half_loss > 0 else 0.0
        a = -pays * part * (win + half + loss)
        b = win * pays * (part - 1.0) + half * part * (pays - 1.0) - loss * (pays + part)
        c = offer.edge / offer.risk
        offer.kelly = (
            min(2.0 * c / (math.sqrt(max(b * b - 4.0 * a * c, 0.0)) - b), 1.0) / offer.risk
        )


@kernel
def apply_forecasts(
    offers: Records,
    rows: Ints,
    market: int,
    places: Ints,
    line: float,
    view: MarketChances,
    rates: Floats,
) -> None:
    """Appraise a market's offers, each by its row. Only those at `line`, unless it is NaN."""
    for index in range(len(offers)):
        offer, row = offers[index], rows[index]
        if offer.market == market:
            a, b, c, d, e = offer_chances(offer, view, row, places[offer.selection])
            known = 1.0 if np.isnan(line) or offer.line == line else np.nan
            appraise(offer, (a * known, b * known, c * known, d * known, e * known))
            offer.home_rate, offer.away_rate = rates[row, 0], rates[row, 1]
            offer.rho, offer.modelled = rates[row, 2], True


@kernel
def apply_probabilities(offers: Records, probabilities: Floats) -> None:
    """Appraise by each offer's own chance of winning. The market's stand in for the rest."""
    for index in range(len(offers)):
        offer, won = offers[index], probabilities[index]
        if not np.isnan(won):
            known = not np.isnan(offer.push)
            half_win = min(offer.half_win, won) if known else 0.0
            push = min(offer.push, 1.0 - won) if known else 0.0
            half_loss = min(offer.half_loss, 1.0 - won) if known else 0.0
            appraise(offer, (won - half_win, half_win, push, half_loss, 1 - won - push - half_loss))
            offer.modelled = True


def worst_odds(offers: Records, min_edge: float = 0.0) -> Floats:
    """The price at which each edge falls to `min_edge`: the lowest to back, the highest to lay."""
    won, lost = offers["win"] + offers["half_win"] / 2, offers["loss"] + offers["half_loss"] / 2
    paid = won * offers["gain"]
    with np.errstate(divide="ignore", invalid="ignore"):
        back, lay = (offers["odds"] - 1) * (min_edge + lost) / paid, (paid - min_edge) / lost
    worst: Floats = 1 + np.where(offers["side"] == LAY, lay, back)
    return worst
