"""Tells apart the meetings of two sides that play on days in a row, or twice in a day.

A date is not enough, since an evening in America is the next day on the UK's clock.
"""

import datetime as dt

import polars as pl

from overround.data.joins.pairing import DAYS_OFF, link
from overround.data.reading.clocks import UK, day_ends
from overround.data.reading.dates import Calendar, read_stamps
from overround.data.tables import KICKOFF, SIDE_NAMES
from overround.errors import InputError
from overround.sports import Sport

# How far apart two tables can put one start, and how far if a day's zone may not have been given.
_HALF_A_DAY, _IN_ANY_ZONE = dt.timedelta(hours=12), dt.timedelta(hours=17)
DOUBLEHEADER = dt.timedelta(hours=3)  # the least time between the starts of its two games
_DAWN = dt.time(6)

_ours, _theirs = pl.col("start_ours").struct, pl.col("start").struct
_apart = (_ours["at"] - _theirs["at"]).abs()
_timed = _ours["timed"] & _theirs["timed"]
_no_zone = ~(_ours["zoned"] & _theirs["zoned"])
_near = _apart <= pl.when(_no_zone).then(_IN_ANY_ZONE).otherwise(_HALF_A_DAY)


def starts(rows: pl.DataFrame, zone_stated: bool = False) -> pl.Series:
    """Each row's `start`: its kick-off, or else the middle of its day in its own zone."""
    if "start" in rows and rows.schema["start"] == pl.Struct:
        return rows["start"]
    timed = pl.col("time").is_not_null()
    midday = pl.col("result_at") - dt.timedelta(hours=12) if "result_at" in rows else KICKOFF
    at = pl.when(timed).then(KICKOFF).otherwise(midday)
    zoned = timed | (at != KICKOFF) | zone_stated
    return rows.select(start=pl.struct(at=at, timed=timed, zoned=zoned)).to_series()


def read_starts(cells: pl.DataFrame, calendar: Calendar) -> pl.Series:
    """As `starts`, for a user's bets or forecasts, from their `date` and any `time`."""
    stamps = read_stamps(cells, "date", calendar, cells.get_column("time", default=None))
    stamps = stamps.with_columns(result_at=day_ends(stamps["date"], calendar.zone))
    return starts(stamps, calendar.zone != UK)


def find_twins(theirs: pl.DataFrame, ours: pl.DataFrame, sport: Sport) -> pl.DataFrame:
    """The rows of two tables of matches that are one match, side by side."""
    theirs, ours = (each.with_columns(start=starts(each)) for each in (theirs, ours))
    pairs = theirs.join(ours, on=SIDE_NAMES, suffix="_ours")
    if not sport.has_series:
        return pairs.filter(
            (pl.col("date") - pl.col("date_ours")).dt.total_days().abs() <= DAYS_OFF
        )
    # The second game of a doubleheader is no twin of the first.
    pairs = pairs.filter(~_timed | (_apart < DOUBLEHEADER))
    return _nearest(pairs, "match")


def find_meetings(theirs: pl.DataFrame, ours: pl.DataFrame, fixed: pl.DataFrame) -> pl.DataFrame:
    """As `link` does, but each of `theirs` has a `start`, and joins the match nearest to it.

    A row that is a day or two out joins its only match, unless the data may yet get a later one.
    """
    ours = ours.with_columns(starts(ours))
    # Names are paired by their days, on which a night game belongs with the evening before.
    day = pl.col("date") - pl.duration(days=_at_night("start").cast(pl.Int8))
    links = link(theirs.with_columns(day), ours.with_columns(day), fixed, every=True)
    ours = ours.select("match", start_ours="start")
    pairs = links.hstack(theirs[links["row"]]).join(ours, on="match")
    _refuse_doubts(pairs.filter(_near).filter(pl.len().over("row") > 1))
    found, last = _nearest(pairs, "row"), ours.select(_ours["at"].max()).item()
    lone = pairs.filter(pl.len().over("row") == 1, _theirs["at"] <= last)
    lone = lone.join(found, on="match", how="anti")
    return pl.concat([found, lone]).select("row", "match")


def _at_night(column: str) -> pl.Expr:
    start = pl.col(column).struct
    return start["timed"] & (start["at"].dt.time() < _DAWN)


def _nearest(pairs: pl.DataFrame, row: str) -> pl.DataFrame:
    """Of `pairs` with a `start` and a `start_ours`, each `row`'s nearest, if it is near enough."""
    near = pairs.filter(_near).filter(_apart == _apart.min().over(row))
    return near.filter(pl.len().over(row) == 1)


def _refuse_doubts(pairs: pl.DataFrame) -> None:
    """Refuse a row that could be either match. `pairs` are of the rows that are near two."""
    on_one_day = (~_timed & (_apart <= _HALF_A_DAY)).sum().over("row") > 1
    doubt = on_one_day | (_no_zone & (_at_night("start") | _at_night("start_ours")))
    if (found := pairs.filter(doubt).sort("row")).height:
        home, away, date = found["home", "away", "date"].row(0)
        raise InputError(
            f"{home} v {away} on {date} could be either of two matches between them. Give both "
            "tables a `time`, or say where the days of the one without are, as in "
            'timezone = "America/New_York".'
        )
