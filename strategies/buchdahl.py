"""Joseph Buchdahl's rule: a sharp bookmaker's prices are the best forecast there is."""

from dataclasses import replace

from overround.replay.contract import rule
from overround.replay.offer import Offer


@rule
def buchdahl(offer: Offer, min_edge: float = 0.0) -> bool:
    """Take every price above the margin-free price of the sharp book, `betting.reference`.

    The rule is Joseph Buchdahl's, and is meant for `reference = "pinnacle"`.

    Parameters
    ----------
    min_edge
        The edge that a price must beat. 0.05 asks for 5%.
    """
    return offer.fair_edge > min_edge


KINDS = {"buchdahl": replace(buchdahl, price_test="fair_edge")}
