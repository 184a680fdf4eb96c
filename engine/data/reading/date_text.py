"""Splits the text of a date or a time into its numbers, however it is spelled."""

import polars as pl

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


def split_time(rows: pl.LazyFrame) -> pl.LazyFrame:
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


def split_stamp(rows: pl.LazyFrame) -> pl.LazyFrame:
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
