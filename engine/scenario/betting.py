"""The `[betting]` table."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, StringConstraints

from overround.markets.margin import Method
from overround.scenario.settings import OneOrMore, Settings
from overround.scenario.spans import Decide

Bookmaker = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]


class Betting(Settings):
    bankroll: PositiveFloat = 1000.0
    bookmaker: OneOrMore[Bookmaker] = ()
    prices: Literal["early", "closing"] = "early"
    decide: Decide | None = None
    markets: OneOrMore[Literal["1x2"]] = Field(("1x2",), min_length=1)
    reference: Bookmaker = "auto"
    margin: Method = "power"
    min_stake: NonNegativeFloat = 0.0
    max_stake: PositiveFloat | None = None
    rounding: NonNegativeFloat = 0.0

    @property
    def decision(self) -> str:
        return self.decide or ("early" if self.prices == "early" else "kickoff")
