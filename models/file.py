"""Forecasts made elsewhere."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from overround.arrays import Floats
from overround.data.books import Books
from overround.data.joins.finding import with_own_matches
from overround.data.reading.cells import respelled, team_key, team_names
from overround.data.reading.layout import Spelling
from overround.environment import Note
from overround.errors import InputError, listing, nearest
from overround.features.contract import Columns
from overround.forecast.contract import Fixtures, Forecast, Past
from overround.forecast.targets import question_of
from overround.markets.catalogue import MARKETS
from overround.markets.distribution import fair_odds
from overround.markets.grid import grid_distribution, result_probabilities, score_grids
from overround.models.forecast_rows import (
    BY_MATCH,
    BY_SELECTION,
    KEYS,
    PROBABILITIES,
    HandicapLine,
    Standing,
    find_standing,
    read_forecasts,
    time_columns,
)
from overround.models.grids import tilt
from overround.models.market import Given
from overround.scenario.settings import UserPath
from overround.timeline.clock import as_datetimes
from overround.timeline.timeline import Timeline

_MOST_NAMED = 8


class ForecastFile(Spelling, Given):
    """Your own forecasts: of the result, of each side's goals, or by market and line.

    Each row has a `date`, `home`, `away` and `known_at`. Then it has `p_home`, `p_draw` and
    `p_away`; or `home_rate` and `away_rate`; or `market`, `line`, `selection` and `probability`.
    It also takes the settings of any table, such as `columns`, `timezone` and `date_order`.

    Parameters
    ----------
    path
        The file of forecasts.
    aliases
        The data's name for each team that this table spells otherwise.
    handicap_line
        Whose line an away handicap's row has: its "own", or the "home" side's.

    Examples
    --------
    >>> from overround import models
    >>> model = models.ForecastFile(path="forecasts.csv")
    """

    path: UserPath | None = None
    aliases: dict[str, str] = {}  # noqa: RUF012
    handicap_line: HandicapLine = None

    def build_inputs(self, timeline: Timeline, note: Note) -> Columns:
        """The numbers for each match, and then any probabilities of the `target` that it has."""
        market, line = question_of(self.target, timeline.sport)
        standing = self._standing(timeline, note)
        own = np.full((len(timeline), len(MARKETS[market].selections)), np.nan)
        if market in standing.books:
            own = timeline.by_match(standing.books[market], line)
            own[np.isnan(own).any(axis=1)] = np.nan
        if market == timeline.sport.market:
            results = standing.by_match[:, : len(PROBABILITIES)]
            if not timeline.sport.has_draws:  # a tie returns the stake
                results = results[:, ::2] / results[:, ::2].sum(axis=1, keepdims=True)
            own = _either(own, results)
        return Columns((*BY_MATCH, *MARKETS[market].names), np.hstack([standing.by_match, own]))

    def build_books(self, timeline: Timeline, note: Note) -> Mapping[str, Books]:
        return self._standing(timeline, note).books

    def forecast(self, past: Past, fixtures: Fixtures, seed: int) -> Forecast:
        results, rates, own = np.split(fixtures.features, [len(PROBABILITIES), len(BY_MATCH)], 1)
        if np.isnan(rates[:, 0]).all():
            return Forecast(own)
        (market, line), grids = question_of(self.target, past.sport), score_grids(*rates.T.copy())
        results = own if market == "1x2" else results
        grids = tilt(grids, results := _either(results, result_probabilities(grids)))
        if market == "1x2":
            return Forecast(results, grids)
        odds = fair_odds(grid_distribution(grids), MARKETS[market], np.full(len(grids), line))
        return Forecast(_either(own, 1 / odds), grids)

    def doubts(self) -> list[str]:
        if time_columns(self._cells()):
            return []
        return [
            f"{self.title} does not say when its forecasts were made, so they may know later "
            "prices or news. Give it a `known_at` column."
        ]

    def _cells(self) -> pl.DataFrame:
        return self.read(KEYS, (*BY_MATCH, *BY_SELECTION))

    def _standing(self, timeline: Timeline, note: Note) -> Standing:
        key = (type(self), self.model_dump_json())
        if key not in timeline.built:
            rows = self._matched(timeline, note)
            timeline.built[key] = find_standing(rows, timeline, self.handicap_line)
        standing: Standing = timeline.built[key]
        return standing

    def _matched(self, timeline: Timeline, note: Note) -> pl.DataFrame:
        cells = self._cells()
        rows = read_forecasts(cells, self.calendar, timeline.sport)
        rows = with_own_matches(
            rows, timeline.data, self.aliases, note, self.handicap_line == "home"
        )
        if (strays := rows.filter(pl.col("match").is_null())).height:
            lost = f"{strays.height:,} forecasts, on lines {listing(strays['line'])}"
            note(f"{self.title}: no match in the data for {lost}.{_strangers(strays, timeline)}")
        if not time_columns(cells):
            note(f"{self.title} has no known_at column, so its forecasts count as made in time.")
        rows, (match, time, _) = rows.drop_nulls("match"), timeline.decisions
        last = as_datetimes(time[np.diff(match, append=-1) != 0])
        in_time = rows["match"].filter(rows["known_at"] <= last.gather(rows["match"]))
        if rows.height and in_time.is_empty():
            raise InputError(
                f"every forecast in {self.title} was made after its match's decision, so "
                "none can be used. If they were made by kick-off, set betting.prices = "
                '"closing". If another column has their time, name it with columns = '
                '{ known_at = "..." }.'
            )
        if late := rows["match"].n_unique() - in_time.n_unique():
            note(f"{self.title}: {late:,} forecasts came after their decision: not used.")
        return rows


def _either(first: Floats, second: Floats) -> Floats:
    return np.where(np.isnan(first), second, first)


def _strangers(strays: pl.DataFrame, timeline: Timeline) -> str:
    """The teams that the data does not know, from the commonest, with their likely spellings."""
    teams, names = team_names(timeline.matches), pl.concat([strays["home"], strays["away"]])
    names = names.filter(~respelled(names, team_key).is_in(respelled(teams, team_key).implode()))
    counts = names.alias("name").value_counts().sort("count", "name", descending=[True, False])
    found = [
        f"{name} ({likely}?)" if (likely := nearest(name, teams)) else name
        for name in counts["name"][:_MOST_NAMED]
    ]
    more = " and others" if counts.height > _MOST_NAMED else ""
    advice = f" It has no team named {', '.join(found)}{more}: pair them with `aliases`."
    return advice if found else ""


KINDS = {"file": ForecastFile}
