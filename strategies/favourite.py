from dataclasses import replace

from overround.markets.catalogue import BACK
from overround.replay.contract import rule
from overround.replay.offer import Offer


@rule
def favourite(offer: Offer) -> float:
    """Take the model's likeliest selection or, with no model, the shortest price."""
    if not offer.modelled:
        return -offer.odds
    return offer.probability if offer.side == BACK else offer.loss + offer.half_loss


KINDS = {"favourite": replace(favourite, needs_chances=False)}
