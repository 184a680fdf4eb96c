"""Reads dates and times however they are spelled, and refuses to guess between day and month."""

import re
from typing import Literal, NamedTuple, NoReturn

import polars as pl

from overround.data.reading.cells import each_once
from overround.data.reading.clocks import UK, day_ends, in_uk, in_utc, known_in_uk
from overround.data.reading.date_text import split_stamp, split_time
from overround.data.reading.origins import place
from overround.errors import InputError

DateOrder = Literal["day-first", "month-first", "year-first"]

_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ])\d\d:\d\d(:\d\d)?(\.\d+)?(Z|[+-]\d\d:?\d\d)?")
_YEARS = (1850, 2199)
_PIECE = 10**6  # times that are moved to another clock at once, to spare memory


class Calendar(NamedTuple):
    """How to read a file's dates. `setting` is where the user can say so, if anywhere."""

    order: DateOrder | None = None
    zone: str = UK
    setting: str | None = None


def read_dates(rows: pl.DataFrame, column: str, calendar: Calendar) -> pl.Series:
    """The date on the UK's clock, or null where it is blank."""
    return read_stamps(rows, column, calendar)["date"].alias(column)


def read_local_days(rows: pl.DataFrame, column: str, calendar: Calendar) -> pl.Series:
    """The day in the table's own zone."""
    written = _as_written(rows, column, calendar)
    local = _instants(written, calendar.zone).dt.convert_time_zone(calendar.zone)
    return local.dt.date().fill_null(written["date"]).alias(column)


def read_instants(rows: pl.DataFrame, column: str, calendar: Calendar) -> pl.Series:
    """When something became known, on the UK's clock. For a bare date, that is when it ends."""
    return read_known_times(rows, column, calendar)[0]


def read_known_times(
    rows: pl.DataFrame, column: str, calendar: Calendar
) -> tuple[pl.Series, str | None]:
    """As `read_instants`, with the place of the first time that names no zone, if there is one."""
    stamps = rows[column]
    if not stamps.count():
        return stamps.cast(pl.Datetime("us")), None
    if isinstance(stamps.dtype, pl.Datetime) and _are_plain(stamps):
        zoned = stamps.dtype.time_zone is not None
        pieces = (stamps[start : start + _PIECE] for start in range(0, len(stamps), _PIECE))
        found = pl.concat(known_in_uk(p if zoned else in_utc(p, calendar.zone)) for p in pieces)
        zoneless = rows.clear() if zoned else rows
    else:
        written = _as_written(rows.cast({column: pl.String}), column, calendar)
        found = known_in_uk(_instants(written, calendar.zone))
        found = found.fill_null(day_ends(written["date"], calendar.zone))
        zoneless = written.filter(pl.col("at").is_not_null(), pl.col("offset").is_null())
    where = place(*zoneless["file", "line"].row(0)) if zoneless.height else None
    return found.alias(column), where


def typed_stamps(column: pl.Series) -> pl.Series:
    """Parse times quickly if all are Unix numbers or in one ISO form. Any others stay text."""
    if isinstance(column.dtype, pl.Datetime):
        return marked_utc(column.dt.cast_time_unit("us"))
    text = column.cast(pl.String)
    first = text.drop_nulls().first()
    typed = None
    if form := _ISO.fullmatch(str(first)):
        between, seconds, fraction, zone = form.groups()
        clock = f"%H:%M{':%S' if seconds else ''}{'%.f' if fraction else ''}"
        pattern = f"%Y-%m-%d{between}{clock}{'Z' if zone == 'Z' else '%z' if zone else ''}"
        typed = text.str.to_datetime(pattern, time_unit="us", strict=False, cache=False)
        typed = typed.dt.replace_time_zone("UTC") if zone == "Z" else typed
    elif unix := re.fullmatch(r"1\d{9}(\d{3})?(\.\d+)?", str(first)):
        count = column.cast(pl.Float64, strict=False) * (10**3 if unix[1] else 10**6)
        if count.is_between(1e15, 2e15).all():
            typed = count.cast(pl.Int64).cast(pl.Datetime("us", "UTC"))
    return marked_utc(typed if typed is not None and typed.count() == text.count() else text)


def read_stamps(
    rows: pl.DataFrame,
    column: str,
    calendar: Calendar,
    times: pl.Series | None = None,
    as_one: bool = False,
) -> pl.DataFrame:
    """The `date` and `time` on the UK's clock, and whether the time was `unreadable` or `zoned`.

    `rows` have a `file` and a `line`, and are marked `day_first` if their layout is known to be so.
    `times` is a separate column of times, which overrules any in `column`. A file whose times are
    all midnight has none. With `as_one`, that is judged over all the files together.
    """
    rows = _as_written(rows, column, calendar, times, as_one)
    at, offset = pl.col("at"), pl.col("offset")
    if calendar.zone != UK or rows["offset"].count():
        stated = in_uk(at - pl.duration(minutes=offset), "UTC")
        at = pl.coalesce(stated, in_uk(at, calendar.zone), at)
    date = pl.coalesce(at.dt.date(), "date").alias("date")
    return rows.select(date, "unreadable", time=at.dt.time(), zoned=offset.is_not_null())


def marked_utc(column: pl.Series) -> pl.Series:
    """Times under a header such as `date_GMT`, with that zone written out."""
    if not column.name.lower().strip(" )").endswith(("gmt", "utc")):
        return column
    if isinstance(column.dtype, pl.Datetime):
        return column if column.dtype.time_zone else column.dt.replace_time_zone("UTC")
    return column.str.replace(r"(?i)((?:^|[ t])\d\d?(?::\d\d){1,2}(?: ?[ap]m)?)\s*$", "$1 utc")


def _as_written(
    rows: pl.DataFrame,
    column: str,
    calendar: Calendar,
    times: pl.Series | None = None,
    as_one: bool = False,
) -> pl.DataFrame:
    """Each row's `date` and, if it has a time, when it is `at` and any `offset` from UTC."""
    is_marked = rows.schema.get("day_first") == pl.Boolean  # a user's own column would be text
    places = rows.select("file", "line", day_first="day_first" if is_marked else False)
    rows = places.hstack(each_once(rows[column], split_stamp))
    rows = rows.with_columns(date=_dates(rows, calendar), unreadable=False)
    if (wrong := rows.filter(pl.col("date").is_null(), pl.col("written").is_not_null())).height:
        file, line, written = wrong["file", "line", "written"].row(0)
        raise InputError(f"{place(file, line)}: {written!r} is not a date like 2021-08-14.")
    # Programs write a bare date as midnight.
    seconds, offset = pl.col("seconds"), pl.col("offset")
    timed = (seconds > 0).any() if as_one else (seconds > 0).any().over(pl.lit(rows["file"]))
    if rows["seconds"].count():
        rows = rows.with_columns(pl.when(timed).then(seconds))
    if times is not None and times.count():
        own = each_once(times, split_time).with_columns(
            unreadable=pl.col("written").is_not_null() & seconds.is_null(),
            seconds=pl.when(timed).then(seconds),
        )
        rows = rows.with_columns(
            seconds=pl.coalesce(own["seconds"], seconds),
            offset=pl.when(own["seconds"].is_null()).then(offset).otherwise(own["offset"]),
            unreadable=own["unreadable"],
        )
    since_midnight = (seconds * 1e6).round().cast(pl.Duration("us"))
    return rows.with_columns(at=pl.col("date").cast(pl.Datetime("us")) + since_midnight)


def _instants(written: pl.DataFrame, zone: str) -> pl.Series:
    """Each row's time in UTC, or null for a bare date."""
    stated = written.select(pl.col("at") - pl.duration(minutes="offset")).to_series()
    return stated.dt.replace_time_zone("UTC").fill_null(in_utc(written["at"], zone))


def _are_plain(stamps: pl.Series) -> bool:
    """Whether typed times are in a likely year, and are not bare dates written as midnight."""
    years = stamps.gather([stamps.arg_min() or 0, stamps.arg_max() or 0]).dt.year()
    has_times = any((each.dt.time().to_physical() > 0).any() for each in (stamps[:100], stamps))
    return bool(years.is_between(*_YEARS).all()) and has_times


def _dates(rows: pl.DataFrame, calendar: Calendar) -> pl.Series:
    form = pl.col("form").fill_null(calendar.order or _orders(rows, calendar))
    a, b, c = (pl.col(name) for name in "abc")
    year = pl.when(form == "year-first").then(a).otherwise(c)
    year += pl.when(year < 69).then(2000).when(year < 100).then(1900).otherwise(0)
    month = pl.when(form == "month-first").then(a).otherwise(b)
    day = pl.when(form == "year-first").then(c).when(form == "month-first").then(b).otherwise(a)
    parts = rows.select(year=year, month=month, day=day)
    sane = pl.col("year").is_between(*_YEARS) & pl.col("month").is_between(1, 12)
    first = pl.date(pl.when(sane).then("year"), pl.when(sane).then("month"), 1)
    dated = parts.with_columns(date=first + pl.duration(days=pl.col("day") - 1))
    return dated.select(pl.when(pl.col("date").dt.day() == pl.col("day")).then("date")).to_series()


def _orders(rows: pl.DataFrame, calendar: Calendar) -> pl.Expr:
    """The order that each file's own dates show, as one with a day past the twelfth does."""
    a, b = pl.col("a"), pl.col("b")
    unclear = rows.filter(pl.col("form").is_null(), a != b, (a <= 12) | (b <= 12))
    files = unclear.group_by("file", maintain_order=True).agg(
        day=(a > 12).any(),
        month=(b > 12).any(),
        usual=(pl.col("day_first") & pl.col("padded")).all(),
    )
    for name, day, month, usual in files.rows():
        if (day and month) or not (day or month or usual):
            _refuse_order(unclear.filter(file=name), calendar)
    month_first = pl.col("file").is_in(files.filter("month")["file"].implode())
    return pl.when(month_first).then(pl.lit("month-first")).otherwise(pl.lit("day-first"))


def _refuse_order(rows: pl.DataFrame, calendar: Calendar) -> NoReturn:
    """One file's dates show both orders, or neither."""
    day_first, month_first = (rows.filter(pl.col(number) > 12) for number in "ab")
    file, line, written = rows["file", "line", "written"].row(0)
    if day_first.height:
        one, other = (each.row(0, named=True) for each in (day_first, month_first))
        raise InputError(
            f"{file} has the day first on line {one['line']} ({one['written']}) and the month "
            f"first on line {other['line']} ({other['written']}). Write all its dates one way."
        )
    setting = f'Set {calendar.setting} to "day-first" or "month-first", or write'
    raise InputError(
        f"{place(file, line)}: {written!r} is ambiguous, as the day or the month could be first. "
        f"{setting if calendar.setting else 'Write'} dates like 2021-08-14."
    )
