"""Feature templates: side × function × statistic × window (Mendes-Neves 2019, table 6.2)."""

from itertools import product
from typing import Annotated, Any, Literal

import numpy as np
import polars as pl
from pydantic import BeforeValidator, Field

from overround.errors import InputError
from overround.features import windows
from overround.features.contract import Columns, Feature, by_side, side_by_side
from overround.features.windows import Function
from overround.scenario.settings import OneOrMore
from overround.timeline.timeline import Timeline

# What a loss, a draw and a win each add to these statistics.
_RESULTS = {
    "wins": (0, 0, 1),
    "draws": (0, 1, 0),
    "losses": (1, 0, 0),
    "points": (0, 1, 3),
    "net_wins": (-1, 0, 1),
}
# FiveThirtyEight's forecast from a team's own side: the home team's column, then the away team's.
_CHANCES = {
    "spi_p_win": ("spi_p_home", "spi_p_away"),
    "spi_p_draw": ("spi_p_draw", "spi_p_draw"),
    "spi_p_loss": ("spi_p_away", "spi_p_home"),
}
# The thesis has 32 columns of form and 48 of streaks, and describes 24 of each. The unbeaten
# matches (those with points) and the longest runs are our guess at the rest.
_OF_RESULTS = {
    "count": ("wins", "draws", "losses", "points"),
    "streak": ("wins", "draws", "losses"),
    "longest": ("wins", "draws", "losses"),
}


def _window(value: Any) -> Any:
    if value == "season" or (type(value) is int and 1 <= value <= windows.LONGEST):
        return value
    raise ValueError(f'{value!r} is not a number of matches up to {windows.LONGEST}, or "season".')


Last = OneOrMore[Annotated[int | Literal["season"], BeforeValidator(_window)]]


class Template(Feature):
    """Each function of each statistic, for and against, over each team's last matches.

    Parameters
    ----------
    statistics
        Any in the data. There are also "wins", "draws", "losses", "points", "net_wins" (1, 0 or -1)
        and "at_home", and with the FiveThirtyEight join its forecast, as "spi_p_win", "spi_p_draw"
        and "spi_p_loss".
    functions
        What to work out of each statistic in each window.
    last
        The windows. Each is a number of matches up to 100, or "season" for the last 100 at most of
        this season's.
    lags
        How many of the latest values the function "lags" gives, up to 100.
    difference
        Whether to give home minus away, in place of a column for each side.
    within_season
        Whether lags and numbered windows start again each season.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.Template(statistics=["shots"], last=[5, "season"])
    """

    statistics: OneOrMore[str] = Field(default=("goals",), min_length=1)
    functions: OneOrMore[Function] = Field(default=("mean",), min_length=1)
    last: Last = Field(default=(3, 5, 7, "season"), min_length=1)
    lags: int = Field(default=7, ge=1, le=windows.LONGEST)
    within_season: bool = False
    difference: bool = False

    def build(self, timeline: Timeline) -> Columns:
        names, series = _series(timeline, self.statistics)
        summaries = self._summaries()
        functions, lengths = np.array(list(summaries.values())).T.copy()
        wanted = windows.Summaries(functions, lengths, self.within_season)
        found = windows.summarise(timeline, series, wanted)
        labels = [f"{name}_{summary}" for summary in summaries for name in names]
        return by_side(labels, found.reshape(len(timeline), 2, -1), self.difference)

    def _summaries(self) -> dict[str, tuple[int, int]]:
        """The function and the window behind each column's name."""
        found = {}
        if "lags" in self.functions:
            found = {f"lag_{lag}": (windows.LAG, lag) for lag in range(1, self.lags + 1)}
        for last, function in product(self.last, self.functions):
            if function != "lags":
                window = windows.SEASON if last == "season" else last
                found[f"{function}_{last}"] = windows.CODES[function], window
        return found


class HistoryScore(Template):
    """Painter, Hemmati and Beigi's history score: wins less losses in the season's last five.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.HistoryScore()
    """

    statistics: OneOrMore[str] = Field(default=("net_wins",), min_length=1)
    functions: OneOrMore[Function] = Field(default=("sum",), min_length=1)
    last: Last = Field(default=(5,), min_length=1)
    within_season: bool = True


class XgLags(Template):
    """The thesis's 28 inputs to its networks: xG for and against in each team's last 7 matches.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.XgLags(lags=5)
    """

    statistics: OneOrMore[str] = Field(default=("xg",), min_length=1)
    functions: OneOrMore[Function] = Field(default=("lags",), min_length=1)


class FullSet(Template):
    """The 980 columns of Mendes-Neves's thesis. It needs the FiveThirtyEight join.

    It takes lags, means and medians of `statistics`. It adds the count, streak and longest run of
    wins, draws and losses, and the count of matches with points.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.FullSet(functions="median")
    """

    statistics: OneOrMore[str] = Field(
        default=(
            *("goals", "half_time_goals", "shots", "shots_on_target", "corners"),
            *("yellows", "reds", "xg", "non_shot_xg", "spi", "at_home"),
            # Section 6.2.2 names these, and the count of 980 needs them. Table 6.2 omits them.
            *("fouls", "adjusted_goals", "projected_goals", *_CHANCES),
        ),
        min_length=1,
    )
    functions: OneOrMore[Function] = Field(
        default=("lags", "mean", "median", "count", "streak", "longest"), min_length=1
    )

    def build(self, timeline: Timeline) -> Columns:
        groups: dict[tuple[str, ...], list[Function]] = {}
        for function in self.functions:
            groups.setdefault(_OF_RESULTS.get(function, self.statistics), []).append(function)
        parts = []
        for statistics, functions in groups.items():
            settings = dict(self) | {"statistics": statistics, "functions": functions}
            parts.append(Template.model_validate(settings).build(timeline))
        return side_by_side(parts, len(timeline))


def _series(
    timeline: Timeline, statistics: tuple[str, ...]
) -> tuple[list[str], windows.StatisticSeries]:
    """Each statistic has a column for the home team, then one for the away team."""
    columns = np.empty((2 * len(statistics), len(timeline)))
    sources = {}
    for place, name in enumerate(statistics):
        home, away = 2 * place, 2 * place + 1
        if name in _RESULTS:
            lead = np.sign(np.nan_to_num(timeline.home_goals - timeline.away_goals)).astype(int)
            columns[home], columns[away] = np.take(_RESULTS[name], [1 + lead, 1 - lead])
            sources[name] = home, away
        elif name in _CHANCES:
            if _CHANCES[name][0] not in timeline.matches:
                raise InputError(
                    f'the statistic {name!r} needs a [[data.join]] with source = "fivethirtyeight".'
                )
            columns[home], columns[away] = map(timeline.column, _CHANCES[name])
            sources[name] = home, away
        elif name == "at_home":
            columns[home], columns[away] = ~timeline.neutral, 0.0
            sources[name] = home, away
        else:
            columns[home], columns[away] = timeline.statistic(name)
            sources |= {f"{name}_for": (home, away), f"{name}_against": (away, home)}
    season = timeline.matches["season"].cast(pl.Categorical).to_physical().cast(pl.Int64)
    source = np.array(list(sources.values())).T.copy()
    return list(sources), windows.StatisticSeries(columns, source, season.to_numpy(writable=True))


KINDS = {"template": Template, "history": HistoryScore, "xg-lags": XgLags, "full-set": FullSet}
