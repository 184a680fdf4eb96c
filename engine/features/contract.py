"""What a feature is, and how a scenario names one."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Annotated, Any, ClassVar, NamedTuple, TypeVar

import numpy as np
from pydantic import BeforeValidator, ValidationInfo

from overround.arrays import Floats
from overround.errors import InputError
from overround.plugins.held import why_lost
from overround.plugins.lookup import Family, absolute_kind
from overround.scenario.objects import kind_of
from overround.scenario.settings import AS_ITS_KIND, OneOrMore, Settings, folder_of, inner_table
from overround.timeline.timeline import Timeline

Built = TypeVar("Built")


class Columns(NamedTuple):
    """A row for each match, frozen at its decision time. NaN is a value not known."""

    names: tuple[str, ...]
    values: Floats


class Category(str):
    """The name of a column that holds places in `levels`. Learners one-hot it in each window."""

    levels: tuple[str, ...] = ()

    def __repr__(self) -> str:
        # The forecast cache digests this, and reports are in terms of the levels.
        return f"{self}{self.levels}"


class Feature(Settings):
    named_by: ClassVar[str] = "kind"
    follows_prices: ClassVar[bool] = False  # it can change between one result and the next
    needs_goals: ClassVar[bool] = False  # it is refused in sports that are not scored in goals
    kind: str = ""

    def build(self, timeline: Timeline) -> Columns:
        raise NotImplementedError


def _of_function(function: Callable[..., Any]) -> type[Feature]:
    from overround.features.plugin import feature

    return feature(function)


FEATURES = Family(
    "feature",
    "overround.features",
    lambda found: isinstance(found, type) and issubclass(found, Feature),
    "marked with @feature",
    _of_function,
)


def _read_feature(value: Any, info: ValidationInfo) -> Any:
    """A table of settings, a kind, or else the name of a column in the data."""
    if type(value) is str and not why_lost(value) and ":" not in value and not FEATURES.has(value):
        value = {"kind": "column", "name": value}
    feature = inner_table(FEATURES.find, "kind", value, info)
    named = feature.kind and not why_lost(str(feature.kind))
    kind = absolute_kind(feature.kind, folder_of(info)) if named else kind_of(feature)
    return feature.model_copy(update={"kind": kind})


Features = OneOrMore[Annotated[Feature, BeforeValidator(_read_feature), AS_ITS_KIND]]


def build_features(timeline: Timeline, features: Sequence[Feature]) -> Columns:
    parts = []
    for feature in features:
        if feature.needs_goals and not timeline.sport.on_goals:
            raise InputError(
                f"the feature {feature.kind} is for football, and has no meaning in "
                f"{timeline.sport.name}. Use elo, form, rest or a column of the data."
            )
        key = (type(feature), repr(feature.model_dump(mode="json")))
        if key not in timeline.built:
            timeline.built[key] = feature.build(timeline)
        parts.append(timeline.built[key])
    return side_by_side(parts, len(timeline))


def once(build: Callable[[Timeline], Built]) -> Callable[[Timeline], Built]:
    """Keep what `build` gives with its timeline, for the features that share it."""

    @wraps(build)
    def shared(timeline: Timeline) -> Built:
        if build not in timeline.built:
            timeline.built[build] = build(timeline)
        built: Built = timeline.built[build]
        return built

    return shared


def named(prefix: str, /, **values: Floats) -> Columns:
    return Columns(tuple(prefix + name for name in values), np.stack(list(values.values()), 1))


def side_by_side(parts: Sequence[Columns], height: int) -> Columns:
    if len(parts) == 1:
        return parts[0]
    values = np.hstack([np.empty((height, 0)), *(part.values for part in parts)])
    return Columns(tuple(name for part in parts for name in part.names), values)


def by_side(names: Sequence[str], sides: Floats, difference: bool = False) -> Columns:
    """Columns from values indexed by match, side and name: both sides', or home minus away."""
    if difference:
        return Columns(tuple(f"{name}_difference" for name in names), home_less_away(sides))
    both = tuple(f"{side}_{name}" for side in ("home", "away") for name in names)
    return Columns(both, sides.reshape(len(sides), -1))


def home_less_away(sides: Floats) -> Floats:
    return sides[:, 0] - sides[:, 1]
