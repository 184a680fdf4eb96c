"""Reads dates and times however they are spelled, and refuses to guess between day and month."""

from typing import Literal, NamedTuple

import polars as pl

from overround.data.reading.cells import each_once
from overround.data.reading.origins import place
from overround.errors import InputError

UK = "Europe/London"  # the clock that all data is kept on
DateOrder = Literal["day-first", "month-first", "year-first"]

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = (
    r"(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d(?:\.\d+)?))? ?(?:(?<half>[ap])\.?m\.?)? ?"
    r"(?<zone>z|utc|gmt|bst)? ?(?:(?<sign>[+-])(?<hours>\d\d?):?(?<minutes>\d\d)?)?"
)
_STAMP = rf"^(?<day>.*?)(?:(?:^|t|,? (?:- |at )?){_CLOCK})?$"
_WEEKDAY = r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|\bof\b"
_THREE = r"^(?<a>\d{1,4}|[a-z]{3,9})[ ./,-]+(?<b>\d\d?|[a-z]{3,9})[ ./,-]+(?<c>\d{1,4})$"
_SPREADSHEET_EPOCH = 25_569  # the serial number of 1970-01-01
_DAY = 86_400


class Calendar(NamedTuple):
    """How to read a file's dates. `setting` is where the user can say so, if anywhere."""

    order: DateOrder | None = None
    zone: str = UK
    setting: str | None = None


def read_dates(rows: pl.DataFrame, column: str, calendar: Calendar) -> pl.Series:
    """Null where blank. A time of day is dropped."""
    return read_stamps(rows, column, calendar)["date"].alias(column)


def read_instants(rows: pl.DataFrame, column: str, calendar: Calendar) -> pl.Series:
    """When something became known, on the UK's clock. For a bare date, that is when it ends."""
    stamps = read_stamps(rows, column, calendar)
    day_over = (pl.col("date") + pl.duration(days=1)).cast(pl.Datetime("us"))
    if calendar.zone != UK:  # a day in the Americas ends hours after the UK's
        day_over = pl.coalesce(in_uk(day_over, calendar.zone), day_over)
    at = pl.col("date").dt.combine(pl.col("time"), "us")
    return stamps.select(pl.coalesce(at, day_over).alias(column)).to_series()


def read_stamps(
    rows: pl.DataFrame, column: str, calendar: Calendar, times: pl.Series | None = None
) -> pl.DataFrame:
    """The `date` and `time` on the UK's clock, and whether the time was `unreadable`.

    `rows` have a `file` and a `line`, and may mark `day_first` those in a layout that is known to
    be so. `times` is a separate column of times, which overrules any in `column`.
    """
    places = rows.select("file", "line", day_first=rows.get_column("day_first", default=False))
    rows = places.hstack(each_once(rows[column], _split_stamp))
    rows = rows.with_columns(date=_dates(rows, calendar), unreadable=False)
    for file, line, written in _first(rows, pl.col("date").is_null()):
        raise InputError(f"{place(file, line)}: {written!r} is not a date like 2021-08-14.")
    # Programs write a bare date as midnight.
    seconds, offset = pl.col("seconds"), pl.col("offset")
    if rows["seconds"].count():
        rows = rows.with_columns(pl.when((seconds > 0).any().over("file")).then(seconds))
    if times is not None and times.count():
        own = each_once(times, _split_time).with_columns(
            unreadable=pl.col("written").is_not_null() & seconds.is_null(),
            seconds=pl.when((seconds > 0).any().over(pl.lit(rows["file"]))).then(seconds),
        )
        rows = rows.with_columns(
            seconds=pl.coalesce(own["seconds"], seconds),
            offset=pl.when(own["seconds"].is_null()).then(offset).otherwise(own["offset"]),
            unreadable=own["unreadable"],
        )
    at = pl.col("date").cast(pl.Datetime("us")) + (seconds * 1e6).round().cast(pl.Duration("us"))
    if calendar.zone != UK or rows["offset"].count():
        stated = in_uk(at - pl.duration(minutes=offset), "UTC")
        at = pl.coalesce(stated, in_uk(at, calendar.zone), at)
    return rows.select(pl.coalesce(at.dt.date(), "date"), "unreadable", time=at.dt.time())


def in_uk(at: pl.Expr, zone: str) -> pl.Expr:
    """Null for a time that the zone's clocks skipped."""
    local = at.dt.replace_time_zone(zone, ambiguous="latest", non_existent="null")
    return local.dt.convert_time_zone(UK).dt.replace_time_zone(None)


def marked_utc(column: pl.Series) -> pl.Series:
    """Times under a header such as `date_GMT`, with that zone written out."""
    if not column.name.lower().strip(" )").endswith(("gmt", "utc")):
        return column
    return column.str.replace(r"(?i)((?:^|[ t])\d\d?(?::\d\d){1,2}(?: ?[ap]m)?)\s*$", "$1 utc")


def _first(rows: pl.DataFrame, condition: pl.Expr) -> list[tuple[str, int, str]]:
    found = rows.filter(condition, pl.col("written").is_not_null())
    return found["file", "line", "written"][:1].rows()


def _with_clock(rows: pl.LazyFrame, text: pl.Expr) -> pl.LazyFrame:
    """Adds the text of the `day`, the `seconds` into it and the `offset` from UTC in minutes."""
    hour, minute, second, hours, minutes = (
        pl.col(name).cast(pl.Float64, strict=False)
        for name in ("hour", "minute", "second", "hours", "minutes")
    )
    half, zone = pl.col("half"), pl.col("zone")
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    seconds = hour * 3600 + minute * 60 + second.fill_null(0)
    shift = (hours * 60 + minutes.fill_null(0)) * pl.when(sign="-").then(-1).otherwise(1)
    valid = (seconds < _DAY) & (minute < 60)
    return (
        rows.with_columns(parts=text.str.extract_groups(_STAMP))
        .unnest("parts")
        .select(
            "raw",
            "written",
            day=pl.when(valid.fill_null(True)).then("day"),
            seconds=pl.when(valid).then(seconds),
            offset=pl.coalesce(shift, 60 * (zone == "bst")).cast(pl.Int64),
        )
    )


def _split_time(rows: pl.LazyFrame) -> pl.LazyFrame:
    written = pl.col("written")
    text = (
        written.str.to_lowercase()
        .str.replace(r" \(.*\)$", "")  # the reader's own time, after the venue's
        .str.replace(r"^(\d\d?)[.h]?([0-5]\d)(\D*)$", "$1:$2$3")
        .str.replace(r"^(\d\d?)( ?[ap]m)$", "$1:00$2")
    )
    # Spreadsheets store a time as a fraction of the day.
    of_day = written.str.replace(",", ".").cast(pl.Float64, strict=False)
    return _with_clock(rows, text).select(
        "raw",
        "offset",
        written=pl.when(written.str.contains(r"\w")).then(written),
        seconds=pl.when(of_day.is_between(0, 1, "none"))
        .then((of_day * _DAY).round() % _DAY)
        .otherwise("seconds"),
    )


def _split_stamp(rows: pl.LazyFrame) -> pl.LazyFrame:
    """The date's three numbers `a`, `b` and `c`, in the order that their `form` says."""
    written = pl.col("written")
    number = written.str.replace(",", ".").cast(pl.Float64, strict=False)
    is_serial = number.is_between(20_000, 80_000)
    since_1970 = (
        pl.when(is_serial)
        .then(((number - _SPREADSHEET_EPOCH) * _DAY).round() * 1000)
        .when(number.is_between(1e8, 1e10))
        .then(number * 1000)
        .when(number.is_between(1e11, 1e13))
        .then(number)
    )
    counted = since_1970.cast(pl.Int64, strict=False).cast(pl.Datetime("ms")).dt.to_string()
    counted += pl.when(is_serial).then(pl.lit("")).otherwise(pl.lit("z"))
    day = (
        pl.col("day")
        .str.replace_all(_WEEKDAY, "")
        .str.replace(r"(\d)(?:st|nd|rd|th)\b", "$1")
        .str.strip_chars(" ,.")
        .str.replace(r"^(\d{4})(\d\d)(\d\d)$", "$1-$2-$3")
        .str.replace(r"^(\d\d?)([a-z]{3})(\d+)$", "$1 $2 $3")
    )
    a, b, c = (pl.col(name) for name in "abc")
    months = {name: index for index, name in enumerate(_MONTHS, 1)}
    return (
        _with_clock(rows, pl.coalesce(counted, written).str.to_lowercase())
        .with_columns(day=day.str.extract_groups(_THREE))
        .unnest("day")
        .with_columns(
            *(
                part.cast(pl.Int32, strict=False).fill_null(
                    part.str.head(3).replace_strict(months, default=None, return_dtype=pl.Int32)
                )
                for part in (a, b, c)
            ),
            form=pl.when(a.str.contains(r"^\d{4}$"))
            .then(pl.lit("year-first"))
            .when(a.str.contains("^[a-z]"))
            .then(pl.lit("month-first"))
            .when(b.str.contains("^[a-z]"))
            .then(pl.lit("day-first")),
            padded=written.str.contains(r"^\d\d/\d\d/"),
        )
    )


def _dates(rows: pl.DataFrame, calendar: Calendar) -> pl.Series:
    form = pl.col("form").fill_null(calendar.order or _orders(rows, calendar))
    a, b, c = (pl.col(name) for name in "abc")
    year = pl.when(form == "year-first").then(a).otherwise(c)
    year += pl.when(year < 69).then(2000).when(year < 100).then(1900).otherwise(0)
    month = pl.when(form == "month-first").then(a).otherwise(b)
    day = pl.when(form == "year-first").then(c).when(form == "month-first").then(b).otherwise(a)
    parts = rows.select(year=year, month=month, day=day)
    sane = pl.col("year").is_between(1850, 2199) & pl.col("month").is_between(1, 12)
    first = pl.date(pl.when(sane).then("year"), pl.when(sane).then("month"), 1)
    dated = parts.with_columns(date=first + pl.duration(days=pl.col("day") - 1))
    return dated.select(pl.when(pl.col("date").dt.day() == pl.col("day")).then("date")).to_series()


def _orders(rows: pl.DataFrame, calendar: Calendar) -> pl.Expr:
    """The order that each file's own dates show, as one with a day past the twelfth does."""
    a, b = pl.col("a"), pl.col("b")
    open_ = rows.filter(pl.col("form").is_null(), a != b, (a <= 12) | (b <= 12))
    files = open_.group_by("file", maintain_order=True).agg(
        day=(a > 12).any(),
        month=(b > 12).any(),
        usual=(pl.col("day_first") & pl.col("padded")).all(),
    )
    for name, day, month, usual in files.rows():
        own = pl.col("file") == name
        if day and month:
            (_, line, one), (_, other_line, other) = (
                _first(open_, own & (n > 12))[0] for n in (a, b)
            )
            raise InputError(
                f"{name} has the day first on line {line} ({one}) and the month first on line "
                f"{other_line} ({other}). Write all its dates one way."
            )
        if not (day or month or usual):
            _, line, written = _first(open_, own)[0]
            setting = f'Set {calendar.setting} to "day-first" or "month-first", or write'
            raise InputError(
                f"{place(name, line)}: {written!r} is ambiguous, as the day or the month could be "
                f"first. {setting if calendar.setting else 'Write'} dates like 2021-08-14."
            )
    month_first = pl.col("file").is_in(files.filter("month")["file"].implode())
    return pl.when(month_first).then(pl.lit("month-first")).otherwise(pl.lit("day-first"))
