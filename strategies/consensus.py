"""The rule of Kaunitz, Zhong and Kreiner."""

from dataclasses import replace

from overround.markets.catalogue import BACK
from overround.replay.contract import rule
from overround.replay.offer import Offer


@rule
def consensus(offer: Offer, alpha: float = 0.05) -> bool:
    """Back every price that beats the market's mean, once `alpha` is off its probability.

    The rule is Kaunitz, Zhong and Kreiner's, and is meant for `bookmaker = "best"`.

    Parameters
    ----------
    alpha
        A price is backed if (1 / mean odds - `alpha`) times its odds is above 1.
    """
    return offer.side == BACK and (1.0 / offer.average - alpha) * offer.odds > 1.0


KINDS = {"consensus": replace(consensus, needs_chances=False, price_test="odds")}
