"""Splits delimited text into cells, wherever its header is and whatever separates them."""

import csv
import io
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from overround.arrays import Ints
from overround.compiled import kernel
from overround.data.reading.cells import header_key
from overround.data.reading.headers import LABEL_KEYS
from overround.errors import InputError

MOST_CELLS, MOST_COLUMNS = 100_000_000, 2_000
PASTED = (
    "as when seasons are pasted together. Its prices would be read from the wrong columns: "
    "keep each season under its own header, or in its own file."
)
_SEPARATORS = ",;\t|"
_UNIT = "\x1f"  # stands for the separator once quotes are resolved
_NEWLINE, _SPACE, _DELETE = b"\n \x7f"
_PREAMBLE = 50  # lines that may come before the header
_SURE = 3  # known headers that settle which line is the header
_STRAY_CELLS = 8  # more filled cells than this past the header mean another set of columns


class Section(NamedTuple):
    """The text under one header. `overhang` is 1 for a row that runs past it, -1 if short."""

    file: str
    headers: tuple[str, ...]
    separator: str
    body: bytes
    lines: Ints
    overhang: Ints


class Sheet(NamedTuple):
    """Text under its headers. `places` has each row's `file`, `line` and `overhang`."""

    cells: pl.DataFrame
    places: pl.DataFrame

    @classmethod
    def of(cls, cells: pl.DataFrame, file: str, lines: pl.Series) -> "Sheet":
        """For a format whose rows all fit their header."""
        places = lines.cast(pl.UInt32).to_frame("line")
        return cls(cells, places.with_columns(file=pl.lit(file), overhang=pl.lit(0, pl.Int8)))

    @property
    def file(self) -> str:
        return str(self.places["file"][0])


def split_text(text: str, name: str, expected: Collection[str]) -> list[Section]:
    """A section for each time that a header appears. `expected` headers help to find it."""
    rows = io.IncrementalNewlineDecoder(None, translate=True).decode(text, True).split("\n")
    known = LABEL_KEYS | {header_key(header) for header in expected}
    first, separator = _find_header(rows, known)
    lines: Ints = np.arange(first + 1, len(rows) + 1)
    rows = rows[first:]
    if '"' in text:
        rows, lines = _unquote(rows, separator, first, name)
        separator = _UNIT
    labels = [cell.strip() for cell in rows[0].split(separator) if header_key(cell) in known]
    starts = [0]
    if len(labels) >= _SURE and text.count(mark := max(labels, key=len)) > 1:
        later = (i for i, row in enumerate(rows) if i and mark in row)
        starts += [i for i in later if _score(rows[i].split(separator), known) >= _SURE]
    return [
        _section(rows[start], rows[start + 1 : stop], lines[start + 1 : stop], separator, name)
        for start, stop in pairwise([*starts, len(rows)])
        if any(rows[start + 1 : stop])
    ]


def split_cells(sections: Sequence[Section]) -> Sheet:
    """One sheet of sections that have the same headers and separator."""
    _, headers, separator, *_ = sections[0]
    # A first row of blanks sets the width. With one column, polars would skip empty lines.
    first = f"{separator * max(len(headers) - 1, 1)}\n".encode()
    grid = pl.read_csv(
        b"".join([first, *(each.body for each in sections)]),
        has_header=False,
        separator=separator,
        quote_char=None,
        infer_schema=False,
        truncate_ragged_lines=True,
    ).slice(1)
    named = {header: i for i, header in reversed(list(enumerate(headers))) if header}
    kept, numbered = sorted(named.values()), grid.columns
    cells = grid[[numbered[i] for i in kept]]
    cells.columns = [headers[i] for i in kept]
    owners = np.repeat(np.arange(len(sections)), [len(each.lines) for each in sections])
    places = {
        "line": np.concatenate([each.lines for each in sections]).astype(np.uint32),
        "file": pl.Series([each.file for each in sections]).gather(owners),
        "overhang": np.concatenate([each.overhang for each in sections]),
    }
    return Sheet(cells, pl.DataFrame(places))


def check_size(name: str, height: int, width: int) -> None:
    if width > MOST_COLUMNS or height * width > MOST_CELLS:
        raise InputError(
            f"{name} has {height:,} rows of {width:,} columns. The limit is {MOST_COLUMNS:,} "
            f"columns and {MOST_CELLS:,} cells: split it, or delete what is not needed."
        )


def _score(cells: list[str], known: Collection[str]) -> int:
    return len({key for cell in cells[:MOST_COLUMNS] if (key := header_key(cell[:200])) in known})


def _find_header(rows: list[str], known: Collection[str]) -> tuple[int, str]:
    """The line with the most known headers, else the first of the fullest, and its separator."""
    best, found = (0, 0), (0, ",")
    for index, row in enumerate(rows[:_PREAMBLE]):
        for separator in _SEPARATORS:
            cells = row.split(separator)
            score = _score(cells, known)
            if score >= _SURE:
                return index, separator
            rank = (score, sum(1 for cell in cells if cell.strip()))
            if rank > best:
                best, found = rank, (index, separator)
    return found


def _unquote(rows: list[str], separator: str, first: int, name: str) -> tuple[list[str], Ints]:
    reader = csv.reader(
        (f"{row.rstrip(' ')}\n" for row in rows),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
    )
    starts = [first + 1]

    def records() -> Iterator[str]:
        for cells in reader:
            starts.append(first + reader.line_num + 1)
            yield _UNIT.join(cells).replace("\n", " ")

    try:
        return list(records()), np.array(starts[:-1])
    except csv.Error:
        raise InputError(
            f'{name}, line {starts[-1]}: a quotation mark (") is not closed.'
        ) from None


@kernel
def _count_cells(body: np.ndarray, separator: int, height: int, reach: int) -> tuple[Ints, Ints]:
    """The number of cells on each line, and of those past the first `reach` that are filled."""
    widths, past = np.empty(height, np.int64), np.zeros(height, np.int64)
    row, cells, counted = 0, 1, reach
    for byte in body:
        cells += byte == separator
        if byte == _NEWLINE:
            widths[row], row, cells, counted = cells, row + 1, 1, reach
        elif cells > counted and byte != separator and _SPACE < byte < _DELETE:
            past[row], counted = past[row] + 1, cells
    return widths, past


def _section(header: str, rows: list[str], lines: Ints, separator: str, name: str) -> Section:
    headers = [cell.strip() for cell in header.split(separator)]
    # A blank or repeated header names no column.
    last = next(reversed(dict.fromkeys(filter(None, headers))), headers[0])
    reach = headers.index(last) + 1
    body = "\n".join([*rows, ""]).encode()
    widths, past = _count_cells(np.frombuffer(body, np.uint8), ord(separator), len(rows), reach)
    check_size(name, len(rows), max(len(headers), int(widths.max())))
    unheaded = (past > 0) & (widths > len(headers))
    wrong = unheaded if 2 * unheaded.sum() > np.count_nonzero(widths > 1) else past > _STRAY_CELLS
    if wrong.any() and _score(headers, LABEL_KEYS):
        line = lines[wrong.argmax()]
        raise InputError(f"{name}, line {line}, has more columns than the header, {PASTED}")
    overhang = np.where(past > 0, 1, np.where(widths < reach, -1, 0)).astype(np.int8)
    return Section(name, tuple(headers[:reach]), separator, body, lines, overhang)
