"""The rule of Kaunitz, Zhong and Kreiner."""

from overround.markets.catalogue import BACK
from overround.replay.contract import Offer, rule


@rule
def consensus(offer: Offer, alpha: float = 0.05) -> bool:
    """Back every price that beats the market's mean, once `alpha` is off its probability."""
    return offer.side == BACK and (1.0 / offer.average - alpha) * offer.odds > 1.0


KINDS = {"consensus": consensus}
