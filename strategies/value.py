from dataclasses import replace

from overround.replay.contract import NO_BET, Offer, rule


@rule
def value(offer: Offer, min_edge: float = 0.0) -> float:
    """Back the largest edge in each match and market, if it is above `min_edge`."""
    return offer.edge if offer.edge > min_edge else NO_BET


KINDS = {"value": replace(value, needs_model=True)}
