"""The bettor's own judgement, applied after any model."""

from typing import ClassVar, Literal

import numpy as np
import polars as pl

from overround.data.joins.finding import find_teams
from overround.data.reading.cells import read_numbers, respelled, team_key, team_names
from overround.data.reading.dates import read_dates, read_instants
from overround.data.reading.layout import Spelling
from overround.data.reading.origins import place
from overround.data.reading.refusals import refuse_cell
from overround.environment import Note
from overround.errors import InputError, listing, unknown
from overround.features.contract import Columns
from overround.forecast.contract import Fixtures, Forecast, Model, Past
from overround.models.grids import tilt
from overround.scenario.settings import UserPath
from overround.timeline.clock import as_datetimes
from overround.timeline.timeline import Timeline

_LARGEST_SHIFT = 5.0


class Adjusted(Spelling, Model):
    """Another model's forecasts, shifted by a file of date, team, shift and, optionally, until.

    It also takes the settings of any table, such as `columns`, `timezone` and `date_order`.

    Parameters
    ----------
    model
        A name in the scenario, or else a kind.
    path
        The file of shifts.
    aliases
        The data's name for each team that this table spells otherwise.

    Examples
    --------
    >>> from overround import models
    >>> model = models.Adjusted(model="dixon-coles", path="shifts.csv")
    """

    needs_goals: ClassVar[bool] = True
    learns: ClassVar[bool] = False
    follows_prices: ClassVar[bool] = True

    model: str
    path: UserPath | None = None
    aliases: dict[str, str] = {}  # noqa: RUF012

    @property
    def bases(self) -> tuple[str, ...]:
        return (self.model,)

    def build_inputs(self, timeline: Timeline, note: Note) -> Columns:
        rows, clock = self._read(timeline, note), timeline.clock
        times = {"kickoff": as_datetimes(clock.kickoff), "decided": as_datetimes(clock.decided_at)}
        sides = pl.concat(
            timeline.matches.select(
                "date",
                match=pl.int_range(pl.len()),
                team=respelled(timeline.matches[side], team_key),
                sign=sign,
                **times,
            )
            for side, sign in (("home", 1), ("away", -1))
        )
        covered = _in_reach(rows, sides)
        is_next = pl.col("kickoff") == pl.col("kickoff").min().over("line")
        covered = covered.filter(pl.col("until").is_not_null() | is_next)
        in_time = pl.col("known_at") <= pl.col("decided")
        if late := covered.filter(~in_time)["line"].unique().sort().to_list():
            note(
                f"{self.title}, lines {listing(late)}: written after a match was decided, so "
                "not applied to it. A date with no time counts from the end of that day."
            )
        applied = covered.filter(in_time).sort("match", "shift", "sign")
        shifts = (applied["shift"] * applied["sign"]).to_numpy()
        total = np.bincount(applied["match"].to_numpy().astype(int), shifts, len(timeline))
        return Columns(("shift",), total.astype(float)[:, None])

    def forecast(self, past: Past, fixtures: Fixtures, seed: int) -> Forecast:
        probabilities, grids = fixtures.bases[self.model]
        if probabilities.shape[1] != 3:
            raise InputError(f"{self.model} does not forecast the result, so cannot be adjusted.")
        shifted = probabilities * np.exp(fixtures.features * [0.5, 0.0, -0.5])
        shifted /= shifted.sum(axis=1, keepdims=True)
        return Forecast(shifted, None if grids is None else tilt(grids.copy(), shifted))

    def _read(self, timeline: Timeline, note: Note) -> pl.DataFrame:
        rows = self.read(("date", "team", "shift"), ("until",))
        (shift,), _ = read_numbers(rows, ["shift"])
        rule = f"It must be a number within ±{_LARGEST_SHIFT:g}."
        refuse_cell(rows, "shift", ~(abs(shift) <= _LARGEST_SHIFT), rule)
        for column in ("date", "team"):
            refuse_cell(rows, column, rows[column].is_null(), "Every shift needs one.")
        first, until = (read_dates(rows, column, self.calendar) for column in ("date", "until"))
        refuse_cell(rows, "until", until < first, "It must not be before the date.")
        team = find_teams(rows.with_columns(first), timeline.data.matches, self.aliases, note)
        if team.has_nulls():
            file, line, name = rows.filter(team.is_null())["file", "line", "team"].row(0)
            teams = team_names(timeline.matches)
            raise InputError(f"{place(file, line)}: {unknown('team', name, teams)}")
        known_at = read_instants(rows, "date", self.calendar)
        return rows.select(
            "line", until, team=team, shift=pl.Series(shift), first=first, known_at=known_at
        )


def _in_reach(rows: pl.DataFrame, sides: pl.DataFrame) -> pl.DataFrame:
    """Each shift beside its team's matches up to `until`, or else those of its next match day."""
    sides = sides.sort("team", "date").with_row_index("place")

    def nearest(day: str, way: Literal["forward", "backward"]) -> pl.Series:
        asked = rows.select("team", date=day).with_row_index().sort("date")
        found = asked.join_asof(sides, on="date", by="team", strategy=way, check_sortedness=False)
        return found.sort("index")["place"]

    first = nearest("first", "forward")
    rows = rows.with_columns(last=pl.col("until").fill_null(sides["date"].gather(first)))
    places = pl.int_ranges(first, nearest("last", "backward") + 1)
    rows = rows.with_columns(place=places).explode("place").drop_nulls("place")
    return rows.hstack(sides.drop("team", "place")[rows["place"]])


KINDS = {"adjusted": Adjusted}
