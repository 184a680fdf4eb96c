"""The bettor's own judgement, applied after any model."""

from typing import ClassVar

import numpy as np
import polars as pl

from overround.data.reading.cells import read_numbers, team_key
from overround.data.reading.dates import read_dates, read_instants
from overround.data.reading.layout import Spelling
from overround.data.reading.sheets import read_table
from overround.environment import Note
from overround.errors import InputError, listing, unknown
from overround.features.contract import Columns
from overround.forecast.contract import Fixtures, Forecast, Model, Past
from overround.markets.grid import GOALS
from overround.scenario.settings import UserPath
from overround.timeline.clock import as_datetimes
from overround.timeline.world import World

_LARGEST_SHIFT = 5.0
_RESULT = 1 - np.sign(np.subtract.outer(np.arange(GOALS), np.arange(GOALS)))  # of each score


class Adjusted(Spelling, Model):
    """Another model's forecasts, shifted by a file of date, team, shift and, optionally, until."""

    learns: ClassVar[bool] = False

    model: str
    path: UserPath

    @property
    def bases(self) -> tuple[str, ...]:
        return (self.model,)

    def inputs(self, world: World, note: Note) -> Columns:
        rows, clock = self._read(world), world.clock
        times = {"kickoff": as_datetimes(clock.kickoff), "decided": as_datetimes(clock.decided_at)}
        sides = pl.concat(
            world.matches.select("match", "date", team=team_key(pl.col(side)), sign=sign, **times)
            for side, sign in (("home", 1), ("away", -1))
        )
        covered = rows.join(sides, on="team").filter(pl.col("date") >= pl.col("first"))
        is_next = pl.col("kickoff") == pl.col("kickoff").min().over("line")
        covered = covered.filter((pl.col("date") <= pl.col("until")).fill_null(is_next))
        in_time = pl.col("known_at") <= pl.col("decided")
        if late := covered.filter(~in_time)["line"].unique().sort().to_list():
            note(
                f"{self.path.name}, lines {listing(late)}: written after a match was decided, so "
                "not applied to it. A date with no time counts from the end of that day."
            )
        applied = covered.filter(in_time).sort("match", "shift", "sign")
        shifts = (applied["shift"] * applied["sign"]).to_numpy()
        total = np.bincount(applied["match"].to_numpy().astype(int), shifts, len(world))
        return Columns(("shift",), total.astype(float)[:, None])

    def forecast(self, past: Past, fixtures: Fixtures, seed: int) -> Forecast:
        probabilities, grids = fixtures.bases[self.model]
        if probabilities.shape[1] != 3:
            raise InputError(f"{self.model} does not forecast the result, so cannot be adjusted.")
        weights = np.exp(fixtures.features * [0.5, 0.0, -0.5])
        weights /= (weights * probabilities).sum(axis=1, keepdims=True)
        return Forecast(
            weights * probabilities, None if grids is None else grids * weights[:, _RESULT]
        )

    def _read(self, world: World) -> pl.DataFrame:
        sheet = read_table(self.path, ("date", "team", "shift"), self.columns)
        (shift,), _ = read_numbers(sheet.cells, ["shift"])
        ends = "until" in sheet.cells.columns
        rows = sheet.cells.select(
            sheet.lines,
            team_key(pl.col("team")),
            written="team",
            shift=pl.Series(shift),
            first=read_dates(sheet, "date", self.calendar),
            known_at=read_instants(sheet, "date", self.calendar),
            until=read_dates(sheet, "until", self.calendar) if ends else pl.lit(None, pl.Date),
        )
        faults = {
            f"the shift must be a number within ±{_LARGEST_SHIFT:g}": ~(
                abs(shift) <= _LARGEST_SHIFT
            ),
            "the date is missing": pl.col("first").is_null(),
            "`until` is before the date": pl.col("until") < pl.col("first"),
        }
        for fault, broken in faults.items():
            for line in rows.filter(broken)["line"][:1]:
                raise InputError(f"{sheet.name}, line {line}: {fault}.")
        teams = pl.concat([world.matches["home"], world.matches["away"]]).unique()
        keys = teams.to_frame().select(team_key(pl.first())).to_series().implode()
        strangers = rows.filter(~pl.col("team").is_in(keys).fill_null(False))
        for line, team in strangers["line", "written"][:1].rows():
            raise InputError(f"{sheet.name}, line {line}: {unknown('team', team, teams)}")
        return rows


KINDS = {"adjusted": Adjusted}
