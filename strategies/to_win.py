from overround.replay.contract import staking
from overround.replay.offer import Offer
from overround.scenario.betting import Money


@staking
def to_win(offer: Offer, bankroll: float, amount: Money = 1.0) -> float:
    """Stake what it takes to win the same amount on every bet, after commission.

    Parameters
    ----------
    amount
        What each bet is to win.
    """
    return amount / offer.gain


KINDS = {"to-win": to_win}
