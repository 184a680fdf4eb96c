"""The `[betting]` table."""

import re
from collections.abc import Sequence
from numbers import Real
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    PlainValidator,
    PositiveFloat,
    StringConstraints,
    model_validator,
)

from overround.markets.catalogue import MarketName, SideName
from overround.markets.margin import Method
from overround.scenario.settings import OneOrMore, Settings
from overround.scenario.spans import Decide

_EXCHANGE_COMMISSION = 0.05


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _rate(value: Any) -> float:
    if not _is_number(value) or not 0 <= value < 1:
        raise ValueError(f"should be a fraction, such as 0.02 for 2%, not {value!r}.")
    return float(value)


def _rates(value: Any) -> float | dict[str, float]:
    if isinstance(value, dict):
        return {str(name).strip().lower(): _rate(rate) for name, rate in value.items()}
    return _rate(value)


def _cap(value: Any) -> float | str:
    if _is_number(value) and 0 < value < float("inf"):
        return float(value)
    if re.fullmatch(r"\d*\.?\d+ ?%", str(value)) and 0 < float(value[:-1]) <= 100:
        return str(value)
    raise ValueError(
        f'should be an amount above 0, or a share of the bankroll such as "5%", not {value!r}.'
    )


Bookmaker = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]
Rate = Annotated[float, PlainValidator(_rate)]
Cap = Annotated[float | str, PlainValidator(_cap)]


class Betting(Settings):
    """The prices to bet at, their costs, and the limits on stakes."""

    bankroll: PositiveFloat = 1000.0
    bookmaker: OneOrMore[Bookmaker] = ()
    prices: Literal["early", "closing"] = "early"
    decide: Decide | None = None
    markets: OneOrMore[MarketName] = Field(default=("1x2",), min_length=1)
    sides: OneOrMore[SideName] = Field(default=("back",), min_length=1)
    reference: Bookmaker = "auto"
    margin: Method = "power"
    min_book: float = Field(default=0.0, ge=0, le=1.25)
    lay_spread: Rate | None = None
    commission: Annotated[float | dict[str, float], PlainValidator(_rates)] | None = None
    slippage: Rate = 0.0
    min_stake: NonNegativeFloat = 0.0
    max_stake: Cap | None = None
    rounding: NonNegativeFloat = 0.0
    max_match_exposure: Cap | None = None
    max_exposure: Cap | None = None

    @model_validator(mode="after")
    def _leave_room_for_a_bet(self) -> Self:
        for key in ("min_stake", "rounding"):
            if isinstance(self.max_stake, float) and getattr(self, key) > self.max_stake:
                raise ValueError(f"{key} is above max_stake, so no bet could be placed.")
        return self

    @property
    def decision(self) -> str:
        return self.decide or ("early" if self.prices == "early" else "kickoff")

    def commissions(self, bookmakers: Sequence[str]) -> list[float]:
        """What each charges. One figure is for the exchanges or, if none is named so, for all."""
        exchanges = ["exchange" in name for name in bookmakers]
        if isinstance(self.commission, float):
            return [self.commission * (charges or not any(exchanges)) for charges in exchanges]
        stated = self.commission or {}
        return [
            stated.get(name, _EXCHANGE_COMMISSION * charges)
            for name, charges in zip(bookmakers, exchanges, strict=True)
        ]
