"""Opens a user's table, be it delimited text, an Excel workbook or Parquet."""

import glob
import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from overround.data.reading.cells import Sheet, clean, header_key, respelled
from overround.data.reading.dates import marked_utc
from overround.data.reading.delimited import Section, check_size, split_text
from overround.data.reading.headers import LABEL_KEYS, name_columns, require
from overround.errors import InputError
from overround.storage import LARGEST, decode, read_bytes

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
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
    path: Path, required: Sequence[str] = (), columns: Mapping[str, str] | None = None
) -> Sheet:
    """The filled rows as tidy text, under our names for the headers. `columns` settles those."""
    rows = read_tables([path], required, columns)
    return Sheet(str(path), rows.drop("file", "line"), rows["line"])


def read_tables(
    paths: Sequence[Path], required: Sequence[str], columns: Mapping[str, str] | None
) -> pl.DataFrame:
    """The same for many files, with each row's `file` and `line` as columns."""
    parts, expected = [], [*required, *(columns or {}).values()]
    for path in paths:
        for (file, cells, lines), _ in read_sections(path, read_bytes(path), expected):
            names = name_columns(cells.columns, columns or {}, file, required)
            require(required, names, cells.columns, file, settable=columns is not None)
            text = pl.DataFrame(
                respelled(marked_utc(cells[header]), clean).alias(_SPARE.get(name, name))
                for name, header in names.items()
            )
            filled = text.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
            parts.append(text.with_columns(lines, file=pl.lit(file)).filter(filled))
    rows = pl.concat(parts, how="diagonal")
    if rows.is_empty():
        raise InputError(f"{paths[0]} has no header with rows under it.")
    return rows


def read_sections(path: Path, content: bytes, expected: Collection[str]) -> list[Section]:
    """Every run of rows under a header. Of a workbook, the sheets with the most known headers."""
    suffix = path.suffix.lower()
    label = str(path).encode(errors="replace").decode()  # a name need not be valid Unicode
    if suffix in (".parquet", ".pq"):
        sections = [_parquet(content, label)]
    elif suffix in _WORKBOOKS:
        sheets = _worksheets(content, label)
        sections = [each for name, text in sheets for each in split_text(text, name, expected)]
        known = LABEL_KEYS | set(map(header_key, expected))
        scores = [len(known & set(map(header_key, s.sheet.cells.columns))) for s in sections]
        enough = min(3, max(scores, default=0))
        sections = [each for each, score in zip(sections, scores, strict=True) if score >= enough]
    else:
        sections = split_text(decode(content, path), label, expected)
    sections = [each for each in sections if each.sheet.cells.height]
    if not sections:
        raise InputError(f"{path} has no header with rows under it.")
    return sections


def _parquet(content: bytes, name: str) -> Section:
    try:
        table = pl.scan_parquet(io.BytesIO(content))
        schema = table.collect_schema()
        check_size(name, table.select(pl.len()).collect().item(), len(schema))
        simple = pl.selectors.all() - pl.selectors.nested() - pl.selectors.binary()
        cells = table.select((simple - pl.selectors.duration()).cast(pl.String)).collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{name} is not a Parquet file: {str(error).splitlines()[0]}") from None
    lines = pl.Series("line", np.arange(1, cells.height + 1, dtype=np.uint32))
    return Section(Sheet(name, cells, lines), np.zeros(cells.height, np.int8))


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
