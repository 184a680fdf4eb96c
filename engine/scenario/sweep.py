"""The `[sweep]` table: the keys to vary, and how to search them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, PositiveInt, StrictFloat, StrictInt, model_validator

from overround.errors import InputError, unknown
from overround.scenario.keys import dotted
from overround.scenario.settings import Settings, validate
from overround.scenario.spans import spelled

MOST_VARIANTS = 5_000_000
_SWEPT = ("seed", "repeats", "data", "walk_forward", "betting", "accounts", "models", "strategies")
_EXAMPLE = '"strategies.value.min_edge" = [0, 0.05, 0.1]'


class Search(Settings):
    """How to search the grid. Every other key of the table is one to vary.

    Parameters
    ----------
    samples
        Draw this many variants of each strategy or model, by the scenario's `seed`. By default, the
        whole grid is tried.
    choose
        What ranks the variants. The default is "profit" or, with no strategies, "rps". "clv" has
        far less noise than profit or ROI.
    period
        How often the walk-forward chooses again: a number of weeks, or "season".
    min_count
        The settled bets, or scored forecasts, that a variant needs before it is chosen or tested.
        All the fills of one selection count once.
    """

    samples: PositiveInt | None = None
    choose: Literal["profit", "roi", "clv", "rps", "log_loss", "brier", "accuracy"] | None = None
    period: Annotated[str, spelled(r"season|[1-9]\d{0,3}w", '"1w", "4w" or "season"')] = "4w"
    min_count: PositiveInt = 30


class Range(Settings):
    """A range of values for one key of a sweep.

    Parameters
    ----------
    from
        The first value.
    to
        The last value.
    steps
        How many evenly spaced values to take. Without it, a range of whole numbers gives every one,
        and any other range needs the sweep's `samples`.
    log
        Whether the values are evenly spaced in their logarithms, as 0.01, 0.1 and 1 are.
    """

    start: StrictInt | StrictFloat = Field(alias="from")
    to: StrictInt | StrictFloat
    steps: PositiveInt | None = None
    log: bool = False

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if self.to < self.start:
            raise ValueError(f"from ({self.start}) is above to ({self.to}).")
        if self.log and self.start <= 0:
            raise ValueError("a range with log = true must start above 0.")
        return self

    @property
    def whole(self) -> bool:
        return isinstance(self.start, int) and isinstance(self.to, int)

    @property
    def size(self) -> int | None:
        if self.start == self.to:
            return 1
        return self.steps or (int(self.to - self.start) + 1 if self.whole else None)

    def at(self, places: np.ndarray) -> np.ndarray:
        """The values at these steps or, with no size, at these shares of the way."""
        share = places / max((self.size or 2) - 1, 1)
        if self.log:
            values = self.start * (self.to / self.start) ** share
        else:
            values = self.start + (self.to - self.start) * share
        # Twelve digits, so that 0.15 is the 0.15 that a user would type.
        largest = values if self.log else max(abs(self.start), abs(self.to), 1e-9)
        scale = 10.0 ** (11 - np.floor(np.log10(largest)))
        values = np.round(values * scale) / scale
        integral = self.whole and (not self.steps or np.all(values == np.round(values)))
        return np.asarray(np.round(values).astype(np.int64) if integral else values)


class Axis(NamedTuple):
    key: str
    values: list[Any] | Range

    @property
    def size(self) -> int | None:
        return self.values.size if isinstance(self.values, Range) else len(self.values)

    @property
    def section(self) -> str:
        return self.key.partition(".")[0]

    @property
    def table(self) -> str:
        return ".".join(self.key.split(".")[:2])

    @property
    def numeric(self) -> bool:
        return isinstance(self.values, Range) or all(type(v) in (int, float) for v in self.values)

    @property
    def is_strategy_number(self) -> bool:
        """Whether one compiled loop can run through its values."""
        apart = (self.table, f"{self.table}.bankroll")
        return self.section == "strategies" and self.key not in apart and self.numeric


def read_sweep(table: Mapping[str, Any], folder: Path) -> tuple[Search, list[Axis]]:
    options = {key: value for key, value in table.items() if key in Search.model_fields}
    # TOML reads a dotted key without quotes as tables within tables.
    keys = dotted({key: table[key] for key in table if key not in options}, ("from", "to", "steps"))
    axes = [_axis(key, values, folder) for key, values in keys.items()]
    if not axes:
        raise InputError(f"the scenario has nothing to sweep. Under [sweep], write {_EXAMPLE}.")
    search = validate(Search, options, "sweep", folder)
    for axis in axes:
        if axis.size is None and not search.samples:
            raise InputError(f"sweep: {axis.key} needs `steps`, or the sweep needs `samples`.")
    return search, axes


def _axis(key: str, values: Any, folder: Path) -> Axis:
    if (head := key.partition(".")[0]) not in _SWEPT:
        raise InputError(f"sweep: {unknown('key', head, [*_SWEPT, *Search.model_fields])}")
    if isinstance(values, Mapping) and values:
        return Axis(key, validate(Range, values, f"sweep: {key}", folder))
    if not isinstance(values, list) or not values:
        raise InputError(
            f"sweep: {key} needs a list of one value or more, or a range such as "
            f"{{ from = 0.0, to = 0.2, steps = 5 }}, not {values!r}."
        )
    return Axis(key, list({repr(value): value for value in values}.values()))
