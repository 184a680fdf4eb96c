"""The `[accounts.NAME]` tables."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field, NonNegativeFloat, PlainValidator, PositiveInt, model_validator

from overround.scenario.keys import dotted
from overround.scenario.settings import Settings, is_number


def _amount(value: Any, key: str = "") -> float:
    if not is_number(value) or not 0 <= value < float("inf"):
        raise ValueError(f"{key}should be an amount of 0 or more, not {value!r}.")
    return float(value)


def _limit(value: Any) -> float | dict[str, float]:
    if isinstance(value, Mapping):
        return {key: _amount(each, f"{key} ") for key, each in dotted(value).items()}
    return _amount(value)


Limit = Annotated[float | dict[str, float], PlainValidator(_limit)]


class Restriction(Settings):
    """When a bookmaker cuts an account's limits, judging by the bets that have settled.

    Parameters
    ----------
    after_bets
        The fewest settled bets that it judges by.
    clv_above
        It acts when their mean closing-line value is above this. It needs closing prices.
    profit_above
        It also acts when they have won more than this. With neither test, it acts after
        `after_bets`.
    to
        The share of its limits that is left, for good. 0 closes the account, and any other share
        needs a limit for every bet.

    Examples
    --------
    >>> from overround import Restriction
    >>> closed = Restriction(after_bets=50, clv_above=0.02, to=0)
    """

    after_bets: PositiveInt = 1
    clv_above: float | None = Field(None, gt=-1, lt=1)
    profit_above: float | None = None
    to: float = Field(ge=0, lt=1)


class Account(Settings):
    """What one bookmaker lets you bet. All of it is your own assumption.

    Parameters
    ----------
    max_stake
        The most that it takes at one price, which for a lay is the backer's stake. It may be a
        table by league, by market or by `LEAGUE.MARKET`, with `default` for the rest.
    max_win
        The most that one price may win, before commission. It may be such a table too.
    balance
        The part of the bankroll that is kept there. Its own bets add to it and take from it, and no
        money moves between accounts.
    restrict
        When it cuts the limits, or closes the account.

    Examples
    --------
    >>> from overround import Account
    >>> account = Account(max_stake={"E0": 500, "default": 50}, balance=2000)
    """

    max_stake: Limit | None = None
    max_win: Limit | None = None
    balance: NonNegativeFloat | None = None
    restrict: Restriction | None = None

    @model_validator(mode="after")
    def _has_a_limit_to_cut(self) -> Self:
        limits = (self.max_stake, self.max_win)
        whole = any(isinstance(each, float) or "default" in (each or ()) for each in limits)
        if self.restrict and self.restrict.to and not whole:
            raise ValueError(
                "restrict.to is a share of its limits, so set max_stake or max_win, with a "
                "`default` if it is a table."
            )
        return self
