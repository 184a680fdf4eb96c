from dataclasses import replace
from typing import Annotated

from pydantic import Field

from overround.arrays import Floats
from overround.replay.contract import staking
from overround.replay.joint import joint_stakes
from overround.replay.offer import Slate


@staking
def joint_kelly(slate: Slate, fraction: Annotated[float, Field(gt=0, le=1)] = 0.25) -> Floats:
    """Stake a fraction of what would grow the bankroll fastest, all new and open bets together.

    Parameters
    ----------
    fraction
        The share of the stakes that maximise the expected logarithm of the bankroll.
    """
    return joint_stakes(
        slate.offers, slate.open_offers, slate.open_stakes, slate.bankroll * fraction
    )


KINDS = {"joint-kelly": replace(joint_kelly, follows_kelly=True)}
