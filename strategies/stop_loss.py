from dataclasses import dataclass

from pydantic import NonNegativeFloat, PositiveFloat

from overround.replay.contract import rule
from overround.replay.offer import Bet, NamedOffer
from overround.scenario.spans import DAY


@rule
@dataclass
class StopLoss:
    """Take every edge above `min_edge`, but rest for `days` after falling `limit` from a peak.

    Parameters
    ----------
    min_edge
        The edge that an offer must beat. 0.05 asks for 5%.
    limit
        The amount that it may lose since a peak.
    days
        How long it then rests.
    """

    min_edge: float = 0.0
    limit: PositiveFloat = 20.0
    days: NonNegativeFloat = 28.0

    def __post_init__(self) -> None:
        self.down = self.resume_at = 0.0

    def choose(self, offers: list[NamedOffer], bankroll: float) -> list[NamedOffer]:
        return [
            each for each in offers if each.edge > self.min_edge and each.time >= self.resume_at
        ]

    def settled(self, bet: Bet) -> None:
        self.down = max(self.down - bet.profit, 0.0)
        if self.down >= self.limit:
            self.down, self.resume_at = 0.0, bet.settled_at + self.days * DAY


KINDS = {"stop-loss": StopLoss}
