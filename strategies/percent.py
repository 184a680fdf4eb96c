from typing import Annotated

from pydantic import Field

from overround.replay.contract import staking
from overround.replay.offer import Offer

Percent = Annotated[float, Field(gt=0, le=100)]


@staking
def percent(offer: Offer, bankroll: float, percent: Percent = 1.0) -> float:
    """Risk a percentage of the bankroll.

    Parameters
    ----------
    percent
        The percentage. 1 is a hundredth of the bankroll.
    """
    return bankroll * percent / 100.0 / offer.risk


KINDS = {"percent": percent}
