"""Keeps a home advantage that a model has learnt off neutral ground.

Such a match is forecast twice, once with each side listed first, and gets the mean of the two.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from overround.arrays import Floats
from overround.features.contract import Category
from overround.forecast.contract import Base, Fixtures, Forecast, Past

Rows = TypeVar("Rows", Past, Fixtures)

_SIDE = re.compile(r"(?<![^_])(home|away)(?![^_])")
# Columns that are the home side's value less the away side's: any difference, and the ratings' own.
_SIGNED = re.compile(
    r".*_difference|lead|lead_cubed|form|stature|stakes|early_(lead|crowd_lead|moves|gap.*)"
    r"|priced_(lead|lead_cubed|lead_by_width|form|reset|surprise|luck)"
)


def either_way_round(
    forecast: Callable[[Past, Fixtures], Forecast], past: Past, fixtures: Fixtures
) -> Forecast:
    """`forecast` gets the venue as one more feature, and need know nothing else of it."""
    count, twice = len(fixtures), np.flatnonzero(fixtures.neutral)
    if not len(twice) and not past.neutral.any():
        return forecast(past, fixtures)
    both = fixtures.take(np.concatenate([np.arange(count), twice]))
    sided = not past.sport.has_draws or past.target.shape[1] == 3  # totals have no sides
    _turn_round(both, slice(count, None), sided)
    made = forecast(_venue_as_feature(past), _venue_as_feature(both))
    chances = np.array(made.probabilities)
    chances[twice] = (chances.take(twice, axis=0) + _turned(chances[count:], sided)) / 2
    return replace(made, probabilities=chances[:count])


def turned_features(names: tuple[str, ...], values: Floats) -> Floats:
    """The same matches with the sides swapped. A column that is neither side's stays as it is."""
    places = defaultdict(list)  # two features may have one name
    for place, name in enumerate(names):
        places[name].append(place)
    turned = values.copy()
    for name, own in places.items():
        opposite = _SIDE.sub(lambda side: "away" if side[0] == "home" else "home", name, count=1)
        if _SIGNED.fullmatch(name):
            turned[:, own] *= -1
        elif opposite != name:
            for place, other in zip(own, places.get(opposite, ()), strict=False):
                turned[:, place] = _recoded(values[:, other], names[other], names[place])
    return turned


def _turn_round(fixtures: Fixtures, rows: slice, sided: bool) -> None:
    home = fixtures.home[rows].copy()
    fixtures.home[rows], fixtures.away[rows] = fixtures.away[rows], home
    fixtures.features[rows] = turned_features(fixtures.feature_names, fixtures.features[rows])
    for base in fixtures.bases.values():
        base.probabilities[rows] = _turned(base.probabilities[rows], sided)


def _turned(chances: Floats, sided: bool) -> Floats:
    return chances[:, ::-1] if sided else chances


def _recoded(values: Floats, source: str, target: str) -> Floats:
    if not (isinstance(source, Category) and isinstance(target, Category)):
        return values
    codes = {level: code for code, level in enumerate(target.levels)}
    table = np.array([*(codes.get(level, np.nan) for level in source.levels), np.nan])
    return np.asarray(table[np.nan_to_num(values, nan=-1).astype(int)])


def _venue_as_feature(rows: Rows) -> Rows:
    return replace(
        rows,
        features=np.column_stack([rows.features, rows.neutral]),
        feature_names=(*rows.feature_names, "neutral"),
        neutral=np.zeros_like(rows.neutral),
        bases={name: Base(base.probabilities, None) for name, base in rows.bases.items()},
    )
