from pydantic import PositiveFloat

from overround.replay.contract import Offer, staking


@staking
def kelly(offer: Offer, bankroll: float, fraction: PositiveFloat = 0.25) -> float:
    """Stake a fraction of what would grow the bankroll fastest, were this the only bet."""
    return bankroll * fraction * offer.kelly


KINDS = {"kelly": kelly}
