from dataclasses import replace

from overround.markets.catalogue import BACK
from overround.replay.contract import NO_BET, Selection, rule
from overround.replay.offer import Offer


@rule
def always(offer: Offer, selection: Selection, line: float | None = None) -> float:
    """Take one selection in every match: at `line`, or else at the line nearest to evens.

    Parameters
    ----------
    selection
        Such as "home", "draw" or "over". It is backed, unless `sides` is "lay" alone.
    line
        The line to take it at.
    """
    if offer.selection != selection:
        return NO_BET
    if line is not None and offer.line != line:
        return NO_BET
    from_evens = abs(1.0 / offer.odds - 0.5)
    return -from_evens if offer.side == BACK else -from_evens - 1.0  # shown both sides, it backs


KINDS = {"always": replace(always, needs_chances=False)}
