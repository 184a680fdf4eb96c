"""Charts a scenario's data, with no model and no bet."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from overround.arrays import Ints
from overround.data.load import betting_on, load_data, read_source
from overround.environment import Observer, make_environment
from overround.errors import InputError
from overround.forecast.targets import Question, market_probabilities, outcomes
from overround.report.pages.data import data_page
from overround.report.pages.page import Page
from overround.runs.folder import check_destination
from overround.runs.output import Report, summary_of
from overround.scenario.scenario import ScenarioLike, load
from overround.sports import Sport
from overround.timeline.timeline import Timeline

_home, _away = pl.col("home_goals"), pl.col("away_goals")
_FIGURES = {
    "matches": pl.len(),
    "home": (_home > _away).mean(),
    "draw": (_home == _away).mean(),
    "away": (_home < _away).mean(),
    "goals": (_home + _away).mean(),
    "over": (_home + _away > 2.5).mean(),
    "both_score": (_home * _away > 0).mean(),
    "favourite": pl.col("favourite").mean(),
}


@dataclass(frozen=True, repr=False)
class Exploration(Report):
    """What `explore` returns. It prints as the command's tables.

    Attributes
    ----------
    summary
        The figures, as `--json` prints them.
    defects
        Every price or row that was left out.

    Examples
    --------
    >>> import overround
    >>> def shots_by_result(exploration: overround.Exploration):
    ...     return exploration.charts(statistic="shots")["difference"]
    """

    defects: pl.DataFrame
    page: Page

    def _page(self) -> Page:
        return self.page


def explore(
    scenario: ScenarioLike,
    *,
    data: str | Path | None = None,
    out: str | Path | None = None,
    overrides: Mapping[str, Any] | None = None,
    cache: bool = True,
    csv: bool = False,
    observer: Observer | None = None,
) -> Exploration:
    """Chart a scenario's data, as `backtest data explore` does, and return an `Exploration`.

    Parameters
    ----------
    scenario, data, out, overrides, cache, csv, observer
        As for `run`.

    Examples
    --------
    >>> import overround
    >>> exploration = overround.explore("demo")
    """
    settings, folder = load(scenario, overrides)
    source = read_source(settings.data, folder)
    environment = make_environment(data, cache=cache, observer=observer)
    check_destination(out)
    dataset = load_data(source, environment, settings.seed)
    timeline = Timeline(dataset, betting_on(source, settings.betting))
    if not timeline.played.any():
        raise InputError("the data has no played match to chart.")
    outcome = outcomes(timeline, Question(timeline.sport.market))
    played = _played(timeline, outcome)
    figures = _figures(timeline.sport)
    leagues = played.group_by("league").agg(**figures).sort("league")
    summary = {
        **summary_of("explore", settings.name),
        "data": {
            "sport": timeline.sport.name,
            "matches": played.height,
            "start": str(played["date"].min()),
            "end": str(played["date"].max()),
            "leagues": leagues["league"].to_list(),
            "simulated": dataset.simulated,
        },
        "overall": played.select(**figures).row(0, named=True),
        "leagues": leagues.rows_by_key("league", named=True, unique=True),
        "notes": list(environment.notes),
    }
    page = data_page(summary, timeline, played, outcome)
    result = Exploration(summary, dataset.defects, page, hashes=dataset.hashes)
    if out is not None:
        result.save(out, csv)
    return result


def _figures(sport: Sport) -> dict[str, pl.Expr]:
    """The figures that mean something in this sport."""
    needs = {
        **dict.fromkeys(("home", "away"), sport.has_home),
        **dict.fromkeys(("over", "both_score"), sport.on_goals),
        "draw": sport.has_draws,
    }
    return {key: figure for key, figure in _FIGURES.items() if needs.get(key, True)}


def _played(timeline: Timeline, outcome: Ints) -> pl.DataFrame:
    fair = market_probabilities(timeline, Question(timeline.sport.market), np.arange(len(timeline)))
    right = np.where(np.isnan(fair[:, 0]) | (outcome < 0), np.nan, fair.argmax(axis=1) == outcome)
    return timeline.matches.with_columns(
        outcome=(1 - (_home - _away).sign()).cast(pl.Int64),
        favourite=pl.Series(right, nan_to_null=True),
    ).filter(timeline.played)
