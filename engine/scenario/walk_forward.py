"""The `[walk_forward]` table."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, model_validator

from overround.scenario.settings import OneOrMore, Settings
from overround.scenario.spans import Date, Retrain, Window, season_year


def _split(value: Any) -> float | str:
    if isinstance(value, float) and 0 < value < 1:
        return value
    try:
        season_year(value)
    except ValueError:
        raise ValueError(
            f"{value!r} is neither the share of matches to train on, such as 0.7, "
            'nor a season to hold out, such as "2018/19".'
        ) from None
    return str(value)


class WalkForward(Settings):
    """The matches to test, and the window from which models learn.

    Parameters
    ----------
    start
        The first day to test. Earlier matches only train, so a model that learns needs a `start` or
        a `split`.
    end
        The last day to test. By default, the test runs to the end of the data.
    window
        How far back each refit learns from: days, weeks or years of 365 days, such as "3y"; a
        count, such as "1140 matches"; or "all".
    retrain
        How often models are refitted: days or weeks, such as "1d" or "4w"; "season"; or "never".
        "1w" refits at the first decision of each Monday-to-Sunday week.
    split
        One fit in place of a walk. A share such as 0.7 trains on the first 70% of the matches up to
        `end`, and never cuts a day in two. A season such as "2018/19" is held out, and all before
        it trains. `window` is then "all" and `retrain` is "never", unless you set them.
    season_share
        The share of the held-out season that trains instead, counted from its start.
    training
        "pooled" fits one model to all leagues. With "per-league" each league learns from its own
        matches, and with "leave-one-league-out" from the others'.
    skip_rounds
        Leaves a match out until both teams have played this many in that league's season.
    require
        Leaves out each league's season that has no value of these statistics, such as "xg".

    Examples
    --------
    >>> from overround import WalkForward
    >>> walk_forward = WalkForward(start="2020-07-01", window="2y", retrain="4w")
    """

    start: Date | None = None
    end: Date | None = None
    window: Window = "3y"
    retrain: Retrain = "1w"
    split: Annotated[float | str, BeforeValidator(_split)] | None = None
    season_share: float = Field(default=0.0, ge=0, lt=1)
    training: Literal["pooled", "per-league", "leave-one-league-out"] = "pooled"
    skip_rounds: NonNegativeInt = 0
    require: OneOrMore[str] = ()

    @model_validator(mode="before")
    @classmethod
    def _a_split_fits_once(cls, values: Any) -> Any:
        if isinstance(values, Mapping) and values.get("split") is not None:
            return {"window": "all", "retrain": "never", **values}
        return values

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.start and self.end and self.end < self.start:
            raise ValueError(f"end ({self.end}) is before start ({self.start}).")
        if self.season_share and not isinstance(self.split, str):
            raise ValueError('season_share needs a held-out season, such as split = "2018/19".')
        return self
