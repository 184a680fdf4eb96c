"""Writes a run folder whole or not at all, and never over files that are not its own."""

import hashlib
import json
import platform
import shutil
import sys
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from overround import __version__
from overround.errors import InputError, listing

MANIFEST = "manifest.json"
_LIBRARIES = ("numpy", "numba", "polars", "scipy", "sklearn", "lightgbm", "xgboost", "tensorflow")


def check_destination(folder: Path) -> None:
    """Refuse anything but a new folder, an empty one, or an earlier run's as it was written."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a new folder for the run.")
    try:
        own = {**json.loads((folder / MANIFEST).read_bytes())["files_sha256"]}
        own[MANIFEST] = _digest(folder / MANIFEST)
    except (OSError, ValueError, KeyError, TypeError):
        own = {}
    paths = sorted(folder.iterdir())
    if foreign := [p.name for p in paths if p.name not in own or _digest(p) != own[p.name]]:
        raise InputError(
            f"{folder} holds files that no run wrote, or that were edited since: "
            f"{listing(foreign)}. Name a new folder."
        )


@contextmanager
def run_folder(folder: Path, hashes: Mapping[str, str]) -> Iterator[Path]:
    """Yield a folder to fill, which becomes `folder` only if the block finishes."""
    folder = folder.resolve()
    check_destination(folder)
    draft = folder.with_name(f".{folder.name}-{uuid.uuid4().hex[:8]}")
    earlier = draft.with_name(f"{draft.name}-earlier")
    try:
        draft.mkdir(parents=True)
        yield draft
        write_json(draft / MANIFEST, _manifest(draft, hashes))
        if folder.exists():
            folder.rename(earlier)
        draft.rename(folder)
    except (OSError, pl.exceptions.ComputeError) as error:
        raise InputError(f"cannot write the run to {folder}: {error}") from error
    finally:
        if earlier.exists() and not folder.exists():
            earlier.rename(folder)
        shutil.rmtree(draft, ignore_errors=True)
        shutil.rmtree(earlier, ignore_errors=True)


def write_json(path: Path, values: Mapping[str, Any]) -> None:
    path.write_text(as_json(values) + "\n", encoding="utf-8")


def as_json(values: Mapping[str, Any]) -> str:
    return json.dumps(values, indent=2, allow_nan=False, default=str)


def write_table(path: Path, table: pl.DataFrame, csv: bool) -> None:
    table.write_parquet(path.with_suffix(".parquet"))
    if csv:
        write_csv(path.with_suffix(".csv"), table)


def write_csv(path: Path, table: pl.DataFrame) -> None:
    """A leading apostrophe keeps a spreadsheet from running a name such as `=1+1`."""
    safe = table.with_columns(pl.col(pl.String).str.replace(r"^[=+\-@\t\r]", "'${0}"))
    safe.write_csv(path, datetime_format="%Y-%m-%d %H:%M:%S", time_format="%H:%M")


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _manifest(folder: Path, hashes: Mapping[str, str]) -> dict[str, Any]:
    loaded = {name: sys.modules[name].__version__ for name in _LIBRARIES if name in sys.modules}
    return {
        "files_sha256": {path.name: _digest(path) for path in sorted(folder.iterdir())},
        "versions": {"overround": __version__, "python": platform.python_version(), **loaded},
        "data_sha256": dict(hashes),
    }
