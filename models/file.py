"""Forecasts made elsewhere."""

import numpy as np
import polars as pl

from overround.data.reading.cells import Sheet, read_numbers, team_key
from overround.data.reading.dates import read_dates, read_instants
from overround.data.reading.layout import Spelling
from overround.data.reading.sheets import read_table
from overround.environment import Note
from overround.errors import InputError, listing, nearest
from overround.features.contract import Columns
from overround.models.market import Given
from overround.scenario.settings import UserPath
from overround.timeline.clock import as_datetimes
from overround.timeline.world import World

_KEYS = ("date", "home", "away")
_PROBABILITIES = ("p_home", "p_draw", "p_away")
_MOST_NAMED = 8
_ROUNDING = 0.02  # how far from 1 probabilities written to two places can sum


class ForecastFile(Spelling, Given):
    """A table of date, home, away, p_home, p_draw, p_away and, if you have it, known_at."""

    path: UserPath

    def inputs(self, world: World, note: Note) -> Columns:
        rows = self._read()
        matches = world.matches.select(
            "match",
            "date",
            team_key(pl.col("home", "away")),
            decided_at=as_datetimes(world.clock.decided_at),
        )
        joined = rows.join(matches, on=_KEYS)
        if (strays := rows.join(matches, on=_KEYS, how="anti").sort("line")).height:
            lost = f"{strays.height:,} forecasts, on lines {listing(strays['line'])}"
            note(f"{self.path.name}: no match in the data for {lost}.{_strangers(strays, world)}")
        if "known_at" in rows.columns:
            late = joined["match"].n_unique()
            joined = joined.filter(pl.col("known_at") <= pl.col("decided_at"))
            if late := late - joined["match"].n_unique():
                note(f"{self.path.name}: {late:,} forecasts came after their decision: not used.")
            joined = joined.filter(pl.col("known_at") == pl.col("known_at").max().over("match"))
        else:
            note(f"{self.path.name} has no known_at column, so it is trusted not to look ahead.")
        distinct = joined.unique(["match", *_PROBABILITIES]).sort("match", "line")
        if clash := distinct.filter(pl.col("match").is_duplicated())["line"].to_list():
            raise InputError(f"{self.path}: lines {clash[0]} and {clash[1]} differ on one match.")
        values = np.full((len(world), 3), np.nan)
        values[distinct["match"].to_numpy()] = distinct.select(_PROBABILITIES).to_numpy()
        return Columns(_PROBABILITIES, values)

    def _read(self) -> pl.DataFrame:
        sheet = read_table(self.path, (*_KEYS, *_PROBABILITIES), self.columns)
        name, cells, lines = sheet
        values, unreadable = read_numbers(cells, list(_PROBABILITIES))
        filled = pl.Series((~np.isnan(values) | unreadable).sum(axis=0) > 0)
        filled &= cells["home"].is_not_null() | cells["away"].is_not_null()
        sheet, values = Sheet(name, cells.filter(filled), lines.filter(filled)), values[:, filled]
        total = values.sum(axis=0)
        whole = np.where(total > 2, 100.0, 1.0)  # percentages, with or without their sign
        rows = sheet.cells.select(
            sheet.lines,
            read_dates(sheet, "date", self.calendar),
            team_key(pl.col("home", "away")),
            written=pl.concat_list("home", "away"),
        )
        faults = {
            "the probabilities must be fractions that sum to 1": pl.Series(
                ~(abs(total / whole - 1) <= _ROUNDING) | (values < 0).any(axis=0)
            ),
            "the date is missing": rows["date"].is_null(),
        }
        if "known_at" in cells:
            rows = rows.with_columns(read_instants(sheet, "known_at", self.calendar))
            faults["known_at must be like 2021-08-13 09:30"] = rows["known_at"].is_null()
        for rule, broken in faults.items():
            for line in sheet.lines.filter(broken)[:1]:
                raise InputError(f"{name}, line {line}: {rule}.")
        return rows.hstack(pl.DataFrame(dict(zip(_PROBABILITIES, values / total, strict=True))))


def _strangers(strays: pl.DataFrame, world: World) -> str:
    """The teams that the data does not know, from the commonest, with their likely spellings."""
    teams = pl.concat([world.matches["home"], world.matches["away"]]).unique()
    known = teams.to_frame().select(team_key(pl.first())).to_series().implode()
    names = strays.select(pl.col("written").explode()).filter(~team_key(pl.first()).is_in(known))
    counts = names.group_by("written").len().sort("len", "written", descending=[True, False])
    found = [
        f"{name} ({likely}?)" if (likely := nearest(name, teams)) else name
        for name in counts["written"][:_MOST_NAMED]
    ]
    more = " and others" * (counts.height > _MOST_NAMED)
    return f" It has no team named {', '.join(found)}{more}." if found else ""


KINDS = {"file": ForecastFile}
