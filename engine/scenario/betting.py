"""The `[betting]` table."""

import re
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    PlainValidator,
    PositiveFloat,
    StringConstraints,
    ValidationInfo,
    model_validator,
)

from overround.errors import InputError
from overround.markets.catalogue import CHOICES, MARKETS, SideName
from overround.markets.margin import Method
from overround.plugins.faults import plugin_errors
from overround.plugins.modules import load_file
from overround.scenario.settings import OneOrMore, Settings, UserPath, folder_of, is_number
from overround.scenario.spans import Decide, Delay, seconds

# Beyond these, the squares of a run's profits could overflow or vanish.
LEAST_MONEY, MOST_MONEY = 1e-9, 1e18


def _money(amount: float) -> float:
    if not LEAST_MONEY <= amount <= MOST_MONEY:
        raise ValueError(f"should be from {LEAST_MONEY:g} to {MOST_MONEY:g}, not {amount:g}.")
    return amount


def _rate(value: Any) -> float:
    if not is_number(value) or not 0 <= value < 1:
        raise ValueError(f"should be a fraction, such as 0.02 for 2%, not {value!r}.")
    return float(value)


def _rates(value: Any) -> float | dict[str, float]:
    if isinstance(value, dict):
        return {str(name).strip().lower(): _rate(rate) for name, rate in value.items()}
    return _rate(value)


def _cap(value: Any) -> float | str:
    if is_number(value) and 0 < value < float("inf"):
        return float(value)
    if re.fullmatch(r"\d*\.?\d+ ?%", str(value)) and 0 < float(value[:-1]) <= 100:
        return str(value)
    raise ValueError(
        f'should be an amount above 0, or a share of the bankroll such as "5%", not {value!r}.'
    )


def _market(value: Any) -> str:
    value = "handicap" if value == "spread" else value
    if not isinstance(value, str) or value not in MARKETS:
        close = get_close_matches(str(value), MARKETS, 1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        raise ValueError(f"there is no market {value!r}.{hint} Choose from: {CHOICES}.")
    MARKETS[value]  # one on a new statistic gets its code now
    return value


def _lead(when: str) -> float:
    """The most seconds before kick-off at which such a decision is made."""
    if when in ("early", "updates"):
        return float("inf")
    return 0 if when == "kickoff" else seconds(when)


def _load_markets(path: Path, info: ValidationInfo) -> Path:
    with plugin_errors(f"loading {path.name}"):
        load_file(path, folder_of(info))
    return path


Money = Annotated[PositiveFloat, AfterValidator(_money)]
MarketName = Annotated[str, PlainValidator(_market)]
Bookmaker = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]
Rate = Annotated[float, PlainValidator(_rate)]
Cap = Annotated[float | str, PlainValidator(_cap)]


def check_bankroll(bankroll: float | None) -> None:
    """For one that is given as an option, in place of the scenario's."""
    if bankroll is not None and not LEAST_MONEY <= bankroll <= MOST_MONEY:
        raise InputError(f"--bankroll must be above 0 and at most {MOST_MONEY:g}, not {bankroll}.")


class Betting(Settings):
    """The prices to bet at, their costs, and the limits on stakes.

    Parameters
    ----------
    bankroll
        What each strategy starts with.
    bookmaker
        Where to bet: a name, "average", "best", or a list to take the best price among. It may be
        left out if the data has only one.
    prices
        Which prices to bet at, where they have no times. The default is "early". Leave it out with
        several decisions.
    decide
        When bets are decided: "early", "kickoff", a lead such as "2h", a list of those, or
        "updates" for every change of price. By default, it follows `prices`.
    delay
        An order meets the prices that stand this much later, such as "30s". It needs timed quotes.
    markets
        The markets to bet on, such as "1x2", "totals" or "handicap". The default is the sport's
        own on who wins: "1x2" in football, and else "moneyline".
    sides
        Whether to back, to lay, or both.
    retirement
        What becomes of a bet on the winner when a player retires. It is "void", or stands once
        "one-set" is complete, or always "stands". A walkover is always void.
    own_markets
        Python files that call `add_market`.
    reference
        The bookmaker whose prices, with the margin removed, stand for the true probabilities.
        "auto" is the first that there is of Pinnacle, the average, and the bookmaker bet with.
    margin
        How the reference's margin is removed.
    min_book
        A book to back is left out if its implied probabilities, after shopping, sum to less than
        this. At the best prices, 0.95 drops those most likely to be stale.
    lay_spread
        Where the data has no lay price, one is assumed this far above the price to back, such as
        0.02 for 2%.
    commission
        The share of net winnings that an exchange keeps, or a table of shares by bookmaker. The
        default is 0.05 at an exchange, and nothing elsewhere.
    slippage
        The share of the odds above 1 that is lost: 0.1 backs 3.0 at 2.8, and lays it at 3.2.
        Strategies see the slipped price.
    min_stake
        A smaller stake than this is no bet.
    max_stake
        The largest stake: an amount, or a share of the bankroll such as "5%".
    rounding
        Stakes are rounded down to a multiple of this.
    max_match_exposure
        The most at risk on one match, over all its decisions: an amount or a share.
    max_exposure
        The most at risk at once, open bets included: an amount or a share.
    capacity
        Multiples of the stakes at which to show what the accounts would have paid, such as `[1, 10,
        100]`.

    Examples
    --------
    >>> from overround import Betting
    >>> betting = Betting(bookmaker="bet365", markets=["1x2", "totals"], max_stake="2%")
    """

    bankroll: Money = 1000.0
    bookmaker: OneOrMore[Bookmaker] = ()
    prices: Literal["early", "closing"] | None = None
    decide: OneOrMore[Decide] = Field(default=(), max_length=100)
    delay: Delay | None = None
    retirement: Literal["void", "one-set", "stands"] = "void"
    own_markets: OneOrMore[Annotated[UserPath, AfterValidator(_load_markets)]] = ()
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
    capacity: OneOrMore[PositiveFloat] = Field(default=(), max_length=100)

    @model_validator(mode="after")
    def _leave_room_for_a_bet(self) -> Self:
        for key in ("min_stake", "rounding"):
            if isinstance(self.max_stake, float) and getattr(self, key) > self.max_stake:
                raise ValueError(f"{key} is above max_stake, so no bet could be placed.")
        return self

    @model_validator(mode="after")
    def _decide_in_order(self) -> Self:
        if "updates" in self.decide and len(self.decide) > 1:
            raise ValueError('decide = "updates" takes in every time, so it stands alone.')
        if any(sooner <= later for sooner, later in pairwise(map(_lead, self.decide))):
            raise ValueError(
                f"decide = {list(self.decide)} is out of order. List each time once, from the "
                'earliest on, like ["early", "2h", "kickoff"].'
            )
        if _lead(self.decisions[-1]) < self.delay_seconds:
            raise ValueError(
                f"with a delay of {self.delay}, an order decided at {self.decisions[-1]} would "
                'come after kick-off. Decide sooner, as with decide = "5min".'
            )
        if self.decides_again and self.prices:
            raise ValueError(
                "each of several decisions bets at the prices of its time. Leave `prices` out."
            )
        return self

    @property
    def decisions(self) -> tuple[str, ...]:
        return self.decide or (("kickoff",) if self.prices == "closing" else ("early",))

    @property
    def decides_again(self) -> bool:
        """Whether a match may have several decisions."""
        return len(self.decide) > 1 or self.decide == ("updates",)

    @property
    def delay_seconds(self) -> int:
        return seconds(self.delay) if self.delay else 0

    def timing_at(self, when: str) -> Literal["early", "closing"]:
        """Which untimed prices one of its decisions looks at."""
        if self.decides_again:
            return "closing" if when == "kickoff" else "early"
        return self.prices or "early"
