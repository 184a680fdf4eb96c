from pydantic import PositiveFloat

from overround.replay.contract import Offer, staking


@staking
def flat(offer: Offer, bankroll: float, amount: PositiveFloat = 1.0) -> float:
    """Stake the same amount on every bet.

    Parameters
    ----------
    amount
        The stake.
    """
    return amount


KINDS = {"flat": flat}
