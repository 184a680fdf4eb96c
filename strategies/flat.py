from overround.replay.contract import staking
from overround.replay.offer import Offer
from overround.scenario.betting import Money


@staking
def flat(offer: Offer, bankroll: float, amount: Money = 1.0) -> float:
    """Stake the same amount on every bet.

    Parameters
    ----------
    amount
        The stake.
    """
    return amount


KINDS = {"flat": flat}
