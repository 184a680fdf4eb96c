"""Opens a user's table, be it delimited text, an Excel workbook or Parquet."""

import glob
import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import polars as pl

from overround.data.reading.cells import clean, header_key, respelled
from overround.data.reading.dates import marked_utc
from overround.data.reading.delimited import (
    Section,
    Sheet,
    check_size,
    split_cells,
    split_text,
)
from overround.data.reading.headers import LABEL_KEYS, name_columns, require
from overround.data.reading.selections import side_columns
from overround.errors import InputError
from overround.storage import LARGEST, decode, read_bytes

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_TOTAL = r"(?i)^((grand |sub ?)?totals?|sum|summe):?$"  # on a row with no date, sums up the others
_SPARE = {"file": "file_column", "line": "handicap"}  # these two names say where a row is


def expand(patterns: Iterable[Path]) -> list[Path]:
    """The files that these paths and globs name, in order."""
    paths = set()
    for pattern in patterns:
        # The folders that exist are taken as they are, even with brackets in their names.
        try:
            root = next(path for path in (pattern, *pattern.parents) if path.exists())
        except OSError as error:
            raise InputError(f"cannot read {pattern}: {error.strerror}.") from None
        rest = str(pattern.relative_to(root))
        found = glob.glob(rest, root_dir=root, recursive=True)  # noqa: PTH207
        if not found and root != pattern:
            raise InputError(f"no file matches {pattern}.")
        # Excel keeps a lock file beside each open workbook.
        paths |= {root / name for name in found if not Path(name).name.startswith("~$")} or {root}
    return sorted(paths)


def read_table(
    paths: Sequence[Path],
    required: Sequence[str],
    columns: Mapping[str, str] | None,
    optional: Sequence[str] = (),
) -> pl.DataFrame:
    """The filled rows as tidy text, under our names for the headers, with their `file` and `line`.

    `columns` settles the names, where the user has such a setting. An `optional` column that is
    absent is blank.
    """
    parts, expected = [], [*required, *(columns or {}).values()]
    for path in paths:
        for sheet in read_sheets(path, read_bytes(path), expected):
            headers = sheet.cells.columns
            names = name_columns(headers, columns or {}, sheet.file, [*required, *optional])
            require(required, names, headers, sheet.file, settable=columns is not None)
            text = pl.DataFrame(
                respelled(marked_utc(sheet.cells[header]), clean).alias(_SPARE.get(name, name))
                for name, header in names.items()
            )
            filled = text.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
            parts.append(text.hstack(sheet.places["line", "file"]).filter(filled))
    rows = pl.concat(parts, how="diagonal")
    if "date" in rows and not (dated := rows["date"].str.contains(r"\d").fill_null(False)).all():
        total = pl.any_horizontal(pl.col(pl.String).str.contains(_TOTAL)).fill_null(False)
        rows = rows.filter(~total | dated)
    if rows.is_empty():
        raise _no_rows(paths[0])
    if "selection" in rows and "side" not in rows:
        rows = rows.rename(dict.fromkeys(side_columns(rows.drop("file", "line"))[:1], "side"))
    return rows.with_columns(pl.lit(None, pl.String).alias(n) for n in optional if n not in rows)


def read_sheets(path: Path, content: bytes, expected: Collection[str]) -> list[Sheet]:
    """Every run of rows under a header."""
    if path.suffix.lower() in (".parquet", ".pq"):
        return [_parquet(content, path)]
    return [split_cells([each]) for each in read_sections(path, content, expected)]


def read_sections(path: Path, content: bytes, expected: Collection[str]) -> list[Section]:
    """Those of a text file or, of a workbook, of the sheets with the most known headers."""
    if path.suffix.lower() in _WORKBOOKS:
        sheets = _worksheets(content, _label(path))
        sections = [each for name, text in sheets for each in split_text(text, name, expected)]
        known = LABEL_KEYS | set(map(header_key, expected))
        scores = [len(known & set(map(header_key, each.headers))) for each in sections]
        enough = min(3, max(scores, default=0))
        sections = [each for each, score in zip(sections, scores, strict=True) if score >= enough]
    else:
        sections = split_text(decode(content, path), _label(path), expected)
    sections = [each for each in sections if any(each.headers)]
    if not sections:
        raise _no_rows(path)
    return sections


def _label(path: Path) -> str:
    """A file's name need not be valid Unicode."""
    return str(path).encode(errors="replace").decode()


def _no_rows(path: Path) -> InputError:
    return InputError(f"{path} has no header with rows under it.")


def _parquet(content: bytes, path: Path) -> Sheet:
    name = _label(path)
    try:
        table = pl.scan_parquet(io.BytesIO(content))
        check_size(name, table.select(pl.len()).collect().item(), len(table.collect_schema()))
        simple = pl.selectors.all() - pl.selectors.nested() - pl.selectors.binary()
        cells = table.select((simple - pl.selectors.duration()).cast(pl.String)).collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise InputError(f"{name} is damaged, or is not a Parquet file. Save it again.") from None
    if cells.is_empty():
        raise _no_rows(path)
    return Sheet.of(cells, name, pl.int_range(1, cells.height + 1, eager=True))


def _worksheets(content: bytes, name: str) -> Iterator[tuple[str, str]]:
    """Each visible sheet as delimited text, so that one reader serves both."""
    import fastexcel

    try:
        _check_workbook(content, name)
        book = fastexcel.read_excel(content)
        for title in book.sheet_names:
            sheet = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
            if sheet.visible == "visible" and sheet.height:
                cells = sheet.to_polars().select(pl.all().str.replace_all(r'[\t\r\n"]', " "))
                text = cells.write_csv(include_header=False, separator="\t", quote_style="never")
                yield f"{name}, sheet {title}", text
    except (fastexcel.FastExcelError, *_DAMAGED_ZIP) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{name} is not an Excel workbook ({cause}). Save it again.") from None


def _check_workbook(content: bytes, name: str) -> None:
    """A small workbook can unpack to a vast one, or have one stray cell a million rows down."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > LARGEST:
            raise InputError(f"{name} unpacks to over the limit of {LARGEST // 10**6} MB.")
        for part in archive.namelist():
            with archive.open(part) as file:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', file.read(4096))
            if corner:
                width = sum((c - 64) * 26**i for i, c in enumerate(reversed(corner[1])))
                check_size(name, int(corner[2]), width)
