from dataclasses import replace

from overround.replay.contract import NO_BET, rule
from overround.replay.offer import Offer


@rule
def value(offer: Offer, min_edge: float = 0.0) -> float:
    """Take the largest edge in each match and market, if it is above `min_edge`.

    Parameters
    ----------
    min_edge
        The edge that an offer must beat. 0.05 asks for 5%.
    """
    return offer.edge if offer.edge > min_edge else NO_BET


@rule
def every_value(offer: Offer, min_edge: float = 0.0) -> bool:
    """Take every offer whose edge is above `min_edge`.

    Parameters
    ----------
    min_edge
        The edge that an offer must beat. 0.05 asks for 5%.
    """
    return offer.edge > min_edge


KINDS = {
    "value": replace(value, needs_model=True),
    "every-value": replace(every_value, needs_model=True),
}
