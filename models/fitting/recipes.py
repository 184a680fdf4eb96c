"""Each sport's constants, the dates of its sets, and the matches that each is fitted on."""

import calendar
import datetime as dt
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from overround.constants.search import Constant, Fit, fit_sets
from overround.data.load import load_data, read_source
from overround.data.tables import Dataset
from overround.environment import Environment
from overround.errors import InputError, unknown
from overround.models.fitting import football, football_constants, two_way, two_way_constants

_SEASONS = 10  # behind each set


class Recipe(NamedTuple):
    constants: Mapping[str, Constant]
    fit_set: Callable[[Dataset, int, Fit], None]
    dates: tuple[dt.date, ...]
    first_season: int
    data_table: Callable[[dt.date], Mapping[str, object]]  # a path is within the data folder

    def seasons_before(self, date: dt.date, environment: Environment) -> Dataset:
        seasons = f"{max(self.first_season, date.year - _SEASONS)}..{date.year - 1}"
        table = {**self.data_table(date), "seasons": seasons}
        return load_data(read_source(table, environment.data or Path()), environment, seed=0)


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
        just_before = calendar.timegm(date.timetuple()) - 1
        recipe.fit_set(recipe.seasons_before(date, environment), just_before, fit)

    sets = fit_sets(recipe.constants, dates, fit_before)
    return sets.to_toml({name: constant.meaning for name, constant in recipe.constants.items()})


def _every_third_year(first: int, last: int, month: int = 7) -> tuple[dt.date, ...]:
    return tuple(dt.date(year, month, 1) for year in range(first, last + 1, 3))


_FOOTBALL = partial(Recipe, football_constants.CONSTANTS, football.fit_set)
_TWO_WAY = partial(Recipe, two_way_constants.CONSTANTS, two_way.fit_set)
_ATP = {"source": "tennis-data", "leagues": ["ATP"]}
_NFL = {"source": "nflverse"}
_NBA = {"source": "file", "sport": "basketball", "path": "nba/games.csv"}
RECIPES = {
    # Football's files before 2000 have neither shots nor prices.
    "football": _FOOTBALL(_every_third_year(2004, 2025), 2000, football.data_table),
    "tennis": _TWO_WAY(_every_third_year(2006, 2024, month=1), 2001, lambda _: _ATP),
    "american-football": _TWO_WAY(_every_third_year(2009, 2024), 2006, lambda _: _NFL),
    "basketball": _TWO_WAY(_every_third_year(2011, 2023), 2007, lambda _: _NBA),
    "points": _TWO_WAY((), 0, lambda _: {}),  # it could be any sport, so nothing is fitted
}
