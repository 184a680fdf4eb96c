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
    start, end
        The first and last days to test.
    window
        How far back models learn from, such as "3y", "500 matches" or "all".
    retrain
        How often they are refitted, such as "1w", "season" or "never".
    split, season_share
        One fit in place of a walk: the share of matches to train on, or a season to hold out and
        the share of it that trains instead.
    training
        "pooled", "per-league" or "leave-one-league-out".
    skip_rounds, require
        The first rounds of a season to leave out, and the statistics that a season must have.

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
    season_share: float = Field(
        default=0.0, ge=0, lt=1
    )  # of the held-out season, that trains instead
    training: Literal["pooled", "per-league", "leave-one-league-out"] = "pooled"
    skip_rounds: NonNegativeInt = 0
    require: OneOrMore[str] = ()  # statistics without which a league's season is left out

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
