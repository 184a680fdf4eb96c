"""Each sport's constants, the dates of its sets, and the matches that each is fitted on."""

import datetime as dt
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from overround.constants.search import Constant, Fit, fit_sets
from overround.data.load import load_data, read_source
from overround.data.tables import Dataset
from overround.environment import Environment
from overround.errors import InputError, unknown
from overround.models.fitting import football, football_constants, two_way, two_way_constants

_SEASONS = 10  # behind each set


class Recipe(NamedTuple):
    constants: Mapping[str, Constant]
    dates: tuple[dt.date, ...]
    seasons_before: Callable[[dt.date, Environment], Dataset]
    fit_set: Callable[[Dataset, dt.date, Fit], None]


def fit(environment: Environment, sport: str = "football", until: int | None = None) -> str:
    """The text of a sport's file of dated sets, with those up to the year `until`."""
    if sport not in RECIPES:
        raise InputError(f"--sport: {unknown('sport', sport, RECIPES)}")
    recipe = RECIPES[sport]
    dates = [date for date in recipe.dates if until is None or date.year <= until]
    if recipe.dates and not dates:
        first = recipe.dates[0]
        raise InputError(f"--until {until} leaves nothing to fit: the first set is of {first}.")

    def fit_before(date: dt.date, fit: Fit) -> None:
        environment.observer.say(f"Fitting the set of {date}.")
        recipe.fit_set(recipe.seasons_before(date, environment), date, fit)

    sets = fit_sets(recipe.constants, dates, fit_before)
    return sets.to_toml({name: constant.meaning for name, constant in recipe.constants.items()})


def _two_way(table: dict[str, Any], first_season: int, years: range, month: int) -> Recipe:
    dates = tuple(dt.date(year, month, 1) for year in years)
    seasons_before = partial(_seasons_before, table, first_season)
    return Recipe(two_way_constants.CONSTANTS, dates, seasons_before, two_way.fit_set)


def _seasons_before(
    table: dict[str, Any], first: int, date: dt.date, environment: Environment
) -> Dataset:
    """A path is within the data folder."""
    seasons = f"{max(first, date.year - _SEASONS)}..{date.year - 1}"
    source = read_source(table | {"seasons": seasons}, environment.data or Path())
    return load_data(source, environment, seed=0)


_ATP = {"source": "tennis-data", "leagues": ["ATP"]}
_NBA = {"source": "file", "sport": "basketball", "path": "nba/games.csv"}
RECIPES = {
    "football": Recipe(
        football_constants.CONSTANTS, football.DATES, football.seasons_before, football.fit_set
    ),
    "tennis": _two_way(_ATP, 2001, range(2006, 2025, 3), month=1),
    "american-football": _two_way({"source": "nflverse"}, 2006, range(2009, 2025, 3), month=7),
    "basketball": _two_way(_NBA, 2007, range(2011, 2024, 3), month=7),
    "points": _two_way({}, 0, range(0), month=1),  # it could be any sport, so nothing is fitted
}
