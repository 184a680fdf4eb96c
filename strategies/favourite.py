from overround.replay.contract import Offer, rule


@rule
def favourite(offer: Offer) -> float:
    """Back the model's likeliest selection or, with no model, the shortest price."""
    return offer.probability if offer.modelled else -offer.odds


KINDS = {"favourite": favourite}
