"""Where a table comes from: a file, which may be compressed, or a frame given from Python."""

import bz2
import glob
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, Any, NamedTuple

import polars as pl

from overround.errors import InputError
from overround.scenario.frames import Frame
from overround.storage import digest, file_digest

Origin = Path | Frame

DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_A_TABLE = "the table of "


class OpenFile(NamedTuple):
    """A file's unpacked bytes. `suffix` says their format: that of `odds.csv.gz` is `.csv`."""

    name: str
    suffix: str
    stream: IO[bytes]


def expand(patterns: Iterable[Path]) -> list[Path]:
    """The files that these paths, folders and globs name, in order."""
    paths = set()
    for pattern in patterns:
        # The folders that exist are taken as they are, even with brackets in their names.
        with _reading(pattern):
            pattern = pattern / "*.*" if pattern.is_dir() else pattern
            root = next(path for path in (pattern, *pattern.parents) if path.exists())
        rest = str(pattern.relative_to(root))
        found = glob.glob(rest, root_dir=root, recursive=True)  # noqa: PTH207
        if not found and root != pattern:
            raise InputError(f"no file matches {pattern}.")
        # Excel keeps a lock file beside each open workbook.
        paths |= {root / name for name in found if not Path(name).name.startswith("~$")} or {root}
    return sorted(paths)


def name_of(origin: Origin, short: bool = False) -> str:
    """What messages call a file or a frame. Any invalid Unicode in the name is replaced."""
    if isinstance(origin, Frame):
        return f"{_A_TABLE}{origin.rows.height:,} rows"
    return (origin.name if short else str(origin)).encode(errors="replace").decode()


def place(file: str, line: int) -> str:
    """A file's line or a frame's row, both counted from 1."""
    return f"{file}, {'row' if file.startswith(_A_TABLE) else 'line'} {line}"


def places() -> pl.Expr:
    """As `place`, for each row of a table that has a `file` and a `line`."""
    unit = pl.when(pl.col("file").str.starts_with(_A_TABLE)).then(pl.lit("row"))
    return pl.format("{}, {} {}", "file", unit.otherwise(pl.lit("line")), "line")


def digest_of(origin: Origin) -> str:
    with _reading(origin):
        return digest(origin.encode()) if isinstance(origin, Frame) else file_digest(origin)


def size_of(origin: Origin) -> int:
    with _reading(origin):
        if isinstance(origin, Frame):
            return int(origin.rows.estimated_size())
        return origin.stat().st_size


@contextmanager
def open_files(path: Path, content: bytes | None = None) -> Iterator[Iterator[OpenFile]]:
    """Open a file, or each one in a zip archive. `content` is its bytes, if they are at hand."""
    with _reading(path), path.open("rb") if content is None else io.BytesIO(content) as stream:
        yield _unpack(name_of(path), stream)


def _unpack(name: str, stream: IO[bytes]) -> Iterator[OpenFile]:
    path = PurePath(name.lower())
    if path.suffix in _UNPACKERS:
        yield OpenFile(name, PurePath(path.stem).suffix, _UNPACKERS[path.suffix](stream))
    elif path.suffix == ".zip":
        with _unzipping(name):
            archive = zipfile.ZipFile(stream)
        for member in sorted(archive.namelist()):
            inner = PurePath(member)
            if member.endswith("/") or inner.name.startswith("."):  # a Mac adds hidden files
                continue
            with _unzipping(name):
                opened = archive.open(member)
            yield OpenFile(f"{name}/{member}", inner.suffix.lower(), opened)
    else:
        yield OpenFile(name, path.suffix, stream)


@contextmanager
def _unzipping(name: str) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, ValueError) as error:  # a password, a rare method or a damaged index
        raise InputError(f"cannot unpack {name} ({error}). Unpack it first.") from None


@contextmanager
def _reading(origin: Origin) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise InputError(f"cannot read {name_of(origin)}: {cause}.") from None
