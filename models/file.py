"""Forecasts made elsewhere."""

import numpy as np
import polars as pl

from overround.data.cells import parse_date, read_numbers, read_sheet, team_key
from overround.environment import Note
from overround.errors import InputError, listing
from overround.features.contract import Columns
from overround.models.market import Given
from overround.scenario.settings import UserPath
from overround.storage import read_text
from overround.timeline.clock import as_datetimes
from overround.timeline.world import World

_KEYS = ("date", "home", "away")
_PROBABILITIES = ("p_home", "p_draw", "p_away")
_ROUNDING = 0.02  # how far from 1 probabilities written to two places can sum


class ForecastFile(Given):
    """A CSV file of date, home, away, p_home, p_draw, p_away and, if you have it, known_at."""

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
        if strays := rows.join(matches, on=_KEYS, how="anti")["line"].sort().to_list():
            note(f"{self.path.name}: no match in the data for lines {listing(strays)}.")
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
        name, cells, lines = read_sheet(read_text(self.path), str(self.path))
        for column in (*_KEYS, *_PROBABILITIES):
            if column not in cells.columns:
                raise InputError(
                    f"{name} has no {column} column. It has {listing(cells.columns, 12)}."
                )
        values, unreadable = read_numbers(cells, list(_PROBABILITIES))
        total = values.sum(axis=0)
        rows = cells.select(
            lines,
            parse_date(pl.col("date").str.strip_chars()),
            team_key(pl.col("home", "away")),
            *(
                pl.Series(n, column / total)
                for n, column in zip(_PROBABILITIES, values, strict=True)
            ),
        )
        faults = {
            "the probabilities must be fractions that sum to 1": pl.Series(
                ~(abs(total - 1) <= _ROUNDING) | (values < 0).any(axis=0)
            ),
            "the date must be like 2021-08-14": rows["date"].is_null(),
        }
        if "known_at" in cells.columns:
            rows = rows.with_columns(known_at=cells.select(_parse_known_at()).to_series())
            faults["known_at must be like 2021-08-13 09:30"] = rows["known_at"].is_null()
        filled = pl.Series((~np.isnan(values) | unreadable).sum(axis=0) > 0)
        for rule, broken in faults.items():
            for line in lines.filter(broken & filled)[:1]:
                raise InputError(f"{name}, line {line}: {rule}.")
        return rows.filter(filled)


def _parse_known_at() -> pl.Expr:
    """A time with an offset moves to the UK's clock. A bare date is known when the day ends."""
    text = pl.col("known_at").str.strip_chars().str.replace("T", " ")
    zoned = text.str.to_datetime("%Y-%m-%d %H:%M:%S%.f%#z", strict=False, time_unit="us")
    return pl.coalesce(
        zoned.dt.convert_time_zone("Europe/London").dt.replace_time_zone(None),
        text.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", strict=False, time_unit="us"),
        text.str.to_datetime("%Y-%m-%d %H:%M", strict=False, time_unit="us"),
        parse_date(text).cast(pl.Datetime("us")).dt.offset_by("1d"),
    )


KINDS = {"file": ForecastFile}
