from dataclasses import replace
from typing import Annotated

from pydantic import Field

from overround.replay.contract import staking
from overround.replay.offer import Offer

# Past twice Kelly a bankroll shrinks even with a true edge, and 25 is a slip for 0.25.
Fraction = Annotated[float, Field(gt=0, le=2)]


@staking
def kelly(offer: Offer, bankroll: float, fraction: Fraction = 0.25) -> float:
    """Stake a fraction of what would grow the bankroll fastest, were this the only bet.

    Parameters
    ----------
    fraction
        The share of the full Kelly stake, which may be 2 at most.
    """
    return bankroll * fraction * offer.kelly


KINDS = {"kelly": replace(kelly, tops_up=True, follows_kelly=True)}
