from dataclasses import replace
from typing import Annotated

from pydantic import Field

from overround.replay.contract import rule
from overround.replay.offer import Offer

_PRIME = 2**31 - 1


@rule
def random(offer: Offer, seed: Annotated[int, Field(ge=0, lt=_PRIME)] = 0) -> float:
    """Take one offer at random in each match and market. The same `seed` takes the same ones.

    Parameters
    ----------
    seed
        Decides which offers are taken. The scenario's own seed does not.
    """
    draw = seed
    # A hash of the offer, not a stream of numbers, so that no pick depends on another.
    for part in (offer.match, offer.market, int(4 * offer.line), offer.selection, offer.side, 0):
        draw = (draw * 48271 + part + 1_000_003) % _PRIME
        draw = (draw * draw + (draw >> 11)) % _PRIME
    return float(draw)


KINDS = {"random": replace(random, needs_chances=False)}
