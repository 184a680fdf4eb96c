from overround.replay.contract import rule
from overround.replay.offer import Offer


@rule
def every(offer: Offer) -> bool:
    """Take every offer. A strategy that has a `where` and no `kind` is of this kind."""
    return True


KINDS = {"every": every}
