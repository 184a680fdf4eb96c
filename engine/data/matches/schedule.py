"""Checks a user's dates against the rest of the schedule, and says when their days end.

A match that is dated too early teaches a model its result too soon.
"""

import polars as pl

from overround.data.matches.faults import add_fault
from overround.data.reading.clocks import UK, day_ends
from overround.data.tables import KICKOFF
from overround.sports import Sport

_EARLY, _LATE = 300, 450  # days from the middle of a season. Play-offs have been 420 days after it.
_YEAR, _MONTH = 330, 20  # the least that a wrong year, and a wrong month, move a date in its order
_NEAR = 60  # days between the rows around a date, if they are of one stretch of play
_SURE = 12.0  # the log of how much likelier the swapped dates must be

_date = pl.col("date")
_day = _date.cast(pl.Int32)


def check_dates(rows: pl.DataFrame) -> pl.DataFrame:
    """Give a fault to each date that looks swapped or mistyped. `rows` are in the files' order."""
    days = rows.select("date", "season", table=pl.struct("file", "league").hash())
    swapped = pl.format(
        "day and month look swapped in part of this file: {} fits the other dates better as {}. A "
        "spreadsheet does that to days up to the twelfth, which date_order cannot undo. Export "
        "the file again, with dates like 2021-08-14.",
        _date,
        _swapped(),
    )
    rows = add_fault(rows, pl.lit(_half_swapped(days)), swapped)
    outside = pl.format(
        "{} is far outside the rest of its season. Mend the date or the season.", _date
    )
    return add_fault(rows, pl.lit(_out_of_season(days)), outside)


def stamp_results(rows: pl.DataFrame, zone: str, sport: Sport) -> pl.DataFrame:
    """With no time, a result is known when the day ends in the table's own zone.

    The same goes for a kick-off at midnight, which many files write for a time that they lack. In
    Football-Data.co.uk's layouts, midnight is a real time.
    """
    local = KICKOFF
    if zone != UK:
        local = local.dt.replace_time_zone(UK, ambiguous="latest", non_existent="null")
        local = local.dt.convert_time_zone(zone).dt.replace_time_zone(None)
    midnight = (local.dt.time() == pl.time(0)) & ~pl.col("day_first")
    day = pl.when(pl.col("time").is_null()).then(_date).when(midnight).then(local.dt.date())
    end = day_ends(rows.select(day).to_series(), zone)
    latest = pl.max_horizontal(end, KICKOFF + sport.lasts)
    return rows.with_columns(result_at=pl.when(end.is_not_null()).then(latest))


def _out_of_season(days: pl.DataFrame) -> pl.Series:
    """The dates that are far from the rest of their season, or a year from the rows around them."""
    season = ("table", "season")
    offset = _day - _day.median().over(season)
    first_year = pl.col("season").str.extract(r"^(\d{4}) ?[-–/] ?\d").cast(pl.Int32)
    far = ~offset.is_between(-_EARLY, _LATE) | (_date < pl.date(first_year, 5, 1)).fill_null(False)
    labelled = pl.col("season").is_not_null()
    # Where many are that far, the label is of something longer, such as a qualifying campaign.
    strays = labelled & pl.col("far") & (pl.col("far").mean().over(season) <= 0.25)

    before, after = (_day.shift(rows).over("table") for rows in (3, -3))
    ordered = (_day.diff().sign().replace(0, None).mean().abs() > 0.8).over("table")
    jumps = ordered & ((before - after).abs() <= _NEAR) & ((_day - before).abs() >= _YEAR)
    jumps &= ~labelled | (pl.col("offset").abs() > _EARLY / 2)
    return days.with_columns(far=far, offset=offset).select(strays | jumps).to_series()


def _swapped() -> pl.Expr:
    """The date with day and month changed over, where that makes another."""
    day, month = _date.dt.day(), _date.dt.month()
    return pl.date(_date.dt.year(), pl.when(day <= 12, day != month).then(day), month)


def _half_swapped(days: pl.DataFrame) -> pl.Series:
    """The dates that could be swapped, in each year of a league where the swapped ones fit better.

    They fit by putting the rows in order, or by falling in the months and on the days of the week
    of the dates that can be read only one way.
    """
    days = days.with_columns(other=_swapped(), year=_date.dt.year())
    year, other = ("table", "year"), pl.col("other")
    clear = other.is_null()

    def turns(date: pl.Expr) -> pl.Expr:
        step = date.cast(pl.Int32).diff()
        return pl.min_horizontal((step >= _MONTH).sum(), (step <= -_MONTH).sum())

    written, mended = turns(_date), turns(pl.coalesce(other, _date))
    by_order = days.group_by(year).agg(
        in_order=(written >= 3) & (4 * mended <= written) & (clear.mean() > 1 / 3)
    )
    distinct = days.unique(("table", "date"))
    gain = pl.lit(0.0)
    for name, part in (("weekday", "%a"), ("month", "%b")):
        seen = distinct.filter(clear).group_by(*year, part=_date.dt.to_string(part)).len()
        for column, sign in (("other", 1), ("date", -1)):
            counts = seen.rename({"len": f"{column}_{name}"})
            distinct = distinct.with_columns(part=pl.col(column).dt.to_string(part))
            distinct = distinct.join(counts, on=(*year, "part"), how="left")
            gain += sign * (pl.col(f"{column}_{name}").fill_null(0) + 1).log()
    by_fit = distinct.filter(~clear).group_by(year).agg(fits=gain.sum() > _SURE)
    verdicts = by_order.join(by_fit, on=year)
    days = days.join(verdicts, on=year, how="left", maintain_order="left")
    return days.select(~clear & (pl.col("in_order") | pl.col("fits"))).to_series()
