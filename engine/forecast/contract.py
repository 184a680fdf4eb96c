"""What a model is given, and what it gives back."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from overround.arrays import Floats, Ints
from overround.environment import Note
from overround.features.contract import Columns, Features, build_features
from overround.scenario.settings import Settings
from overround.scenario.spans import Retrain, Window
from overround.timeline.world import World


@dataclass(frozen=True, slots=True)
class Forecast:
    """Either `probabilities` of the model's market, or score `grids`. NaN declines a match."""

    probabilities: Floats | None = None
    grids: Floats | None = None
    importance: Mapping[str, float] = field(default_factory=dict)  # of the features that it used
    picked: tuple[str, ...] = ()  # the features that its selection kept
    chosen: str = ""  # the settings that tuning chose


class Base(NamedTuple):
    """Another model's forecasts, each made at its own match's decision. NaN where it made none."""

    probabilities: Floats
    grids: Floats | None  # of fixtures alone, where that model gives them and they are needed


@dataclass(frozen=True, slots=True)
class Fixtures:
    """Matches as their decisions see them. Every array is a copy, with a row for each match."""

    league: Ints
    country: Ints
    tier: Ints
    home: Ints
    away: Ints
    days: Floats  # from the refit to kick-off, so negative in the past
    features: Floats
    feature_names: tuple[str, ...]
    bases: Mapping[str, Base] = field(default_factory=dict, kw_only=True)

    def take(self, rows: Ints) -> Self:
        """Copies of some of the rows."""

        def cut(value: Any) -> Any:
            if isinstance(value, Mapping):
                return {name: cut(each) for name, each in value.items()}
            if isinstance(value, Base):
                return Base(*map(cut, value))
            return value.take(rows, axis=0) if isinstance(value, np.ndarray) else value

        return type(self)(**{each.name: cut(getattr(self, each.name)) for each in fields(self)})


@dataclass(frozen=True, slots=True)
class Past(Fixtures):
    """The training window, in the order that its results became known."""

    home_goals: Floats
    away_goals: Floats
    outcome: Ints  # the place of the winning selection in the model's market
    target: Floats  # a probability for each selection: the outcome's 1 and 0s, or the close
    statistics: Mapping[str, Floats]  # those that the model asks for, with a column a side


Target = Literal["1x2", "closing", "totals", "btts"]


class Model(Settings):
    """Settings, and a way to forecast from them. It keeps no state: each refit starts afresh."""

    learns: ClassVar[bool] = True
    reads_grids: ClassVar[bool] = False  # it needs its bases' grids, whatever the markets
    fitted_until: ClassVar[dt.date | None] = None  # the end of the data behind its constants
    libraries: ClassVar[tuple[str, ...]] = ()  # imported before the refits start

    window: Window | None = None
    retrain: Retrain | None = None
    features: Features = ()
    target: Target = "1x2"

    def forecast(self, past: Past, fixtures: Fixtures, seed: int) -> Forecast | Floats:
        """Learn from `past`, and forecast each of `fixtures` from its own row alone."""
        raise NotImplementedError

    @property
    def is_random(self) -> bool:
        """Whether the seed matters, and so whether `repeats` does."""
        return self.learns

    @property
    def past_statistics(self) -> tuple[str, ...]:
        return ()

    @property
    def bases(self) -> tuple[str, ...]:
        """The models whose forecasts it reads: names in the scenario, or else kinds."""
        return ()

    def inputs(self, world: World, note: Note) -> Columns:
        return build_features(world, self.features)

    def code(self) -> list[object]:
        """The classes whose source decides the forecasts."""
        return [type(self)]
