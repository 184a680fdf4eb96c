"""Splits a CSV file into text cells, and reads dates, times and numbers from them."""

import csv
from typing import NamedTuple

import numpy as np
import polars as pl

from overround.arrays import Flags, Floats
from overround.errors import InputError

_STRAY_CELLS = 8  # more filled cells than this past the header mean another set of columns


class Sheet(NamedTuple):
    """Text under its headers, with the file's own number for each row in `lines`."""

    name: str
    cells: pl.DataFrame
    lines: pl.Series


def read_sheet(text: str, name: str) -> Sheet:
    first, *rows = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    headers = [header.strip() for header in next(csv.reader([first]), [])]
    named = {header: index for index, header in reversed(list(enumerate(headers))) if header}
    if not named or not any(rows):
        raise InputError(f"{name} has no header with rows under it.")
    width = max(len(headers), *(row.count(",") + 1 for row in rows))
    try:
        cells = pl.read_csv(
            "\n".join(["," * (width - 1), *rows]).encode(), has_header=False, infer_schema=False
        )[1:]
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{name} is not a CSV file: {str(error).splitlines()[0]}") from None
    columns = cells.get_columns()
    spare = [column for column in columns[max(named.values()) + 1 :] if column.count()]
    if len(spare) > _STRAY_CELLS:
        overflowing = np.flatnonzero(np.sum([c.is_not_null() for c in spare], 0) > _STRAY_CELLS)
        if len(overflowing):
            raise InputError(
                f"{name}, line {overflowing[0] + 2}, has more columns than the header, as when "
                "seasons are pasted together. Its prices would be read from the wrong columns: "
                "keep each season in its own file."
            )
    kept = pl.DataFrame([columns[index].alias(header) for header, index in named.items()])
    return Sheet(name, kept, pl.Series("line", np.arange(2, kept.height + 2, dtype=np.uint32)))


def read_numbers(cells: pl.DataFrame, headers: list[str]) -> tuple[Floats, Flags]:
    """A row of numbers for each header, NaN where blank, and which cells hold something else."""
    text = pl.concat([cells.get_column(header) for header in headers], rechunk=True)
    numbers = text.cast(pl.Float64, strict=False)
    if numbers.null_count() > text.null_count():
        text = text.str.strip_chars().replace("", None)
        numbers = text.cast(pl.Float64, strict=False)
    values = numbers.to_numpy(writable=True)
    unreadable = ~np.isfinite(values) & text.is_not_null().to_numpy()
    values[unreadable] = np.nan
    return values.reshape(len(headers), -1), unreadable.reshape(len(headers), -1)


def parse_date(text: pl.Expr) -> pl.Expr:
    """ISO, or the day first. `%Y` would take 93 for the year 93, so `%y` goes before it."""
    formats = ("%d/%m/%y", "%d/%m/%Y", "%Y-%m-%d")
    return pl.coalesce(text.str.to_date(format, strict=False) for format in formats)


def parse_time(text: pl.Expr) -> pl.Expr:
    return pl.coalesce(text.str.to_time(format, strict=False) for format in ("%H:%M", "%H:%M:%S"))


def team_key(name: pl.Expr) -> pl.Expr:
    """What is left of a name without its case and stray spaces."""
    return name.str.strip_chars().str.replace_all(r"\s+", " ").str.to_lowercase()
