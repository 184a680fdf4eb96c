"""Writes a run folder whole or not at all, and never over files that are not its own."""

import io
import json
import os
import platform
import re
import shutil
import sys
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import polars as pl

from overround import __version__
from overround.errors import InputError, listing
from overround.storage import file_digest

MANIFEST = "manifest.json"
# What a file manager leaves in any folder that it shows.
_LITTER = re.compile(r"\.DS_Store|\._.+|Thumbs\.db|desktop\.ini|\.directory")
_DRAFT = re.compile(r"\.overround-draft-[0-9a-f]{32}")
_ABANDONED = 24 * 3600  # seconds. A run writes its draft in seconds, when its work is done.
_LIBRARIES = ("numpy", "numba", "polars", "scipy", "sklearn", "lightgbm", "xgboost", "tensorflow")


def check_destination(out: str | Path | None) -> None:
    """Refuse anything but a new folder, an empty one, or an earlier run's as it was written."""
    if out is None:
        return
    folder, place = Path(out), Path(out).resolve()
    if os.path.ismount(place) or (os.path.lexists(place) and place.samefile(os.curdir)):
        raise InputError(f"a run cannot take the place of {place}. Name a new folder inside it.")
    above = next(filter(os.path.lexists, place.parents))
    if not (above.is_dir() and os.access(above, os.W_OK | os.X_OK)):
        raise InputError(f"cannot write in {above}. Name another folder for the run with --out.")
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a new folder for the run.")
    try:
        own = {**json.loads((folder / MANIFEST).read_bytes())["files_sha256"]}
        own[MANIFEST] = file_digest(folder / MANIFEST)
    except (OSError, ValueError, KeyError, TypeError):
        own = {}
    paths = sorted(path for path in folder.iterdir() if not _LITTER.fullmatch(path.name))
    if foreign := [p.name for p in paths if p.name not in own or file_digest(p) != own[p.name]]:
        raise InputError(
            f"{folder} holds files that no run wrote, or that were edited since: "
            f"{listing(foreign)}. Name a new folder."
        )


@contextmanager
def run_folder(folder: Path, hashes: Mapping[str, str]) -> Iterator[Path]:
    """Yield a folder to fill, which becomes `folder` only if the block finishes."""
    folder = folder.resolve()
    check_destination(folder)
    _remove_abandoned_drafts(folder.parent)
    mark = uuid.uuid4().hex
    draft = folder.with_name(f".overround-draft-{mark}")
    # In plain sight, since a kill between the two renames leaves the earlier run here.
    earlier = folder.with_name(f"{folder.name}-earlier-{mark[:8]}")
    try:
        draft.mkdir(parents=True)
        yield draft
        write_json(draft / MANIFEST, _manifest(draft, hashes))
        if folder.exists():
            check_destination(folder)  # again, for a file that was saved there meanwhile
            folder.rename(earlier)
        draft.rename(folder)
    except (OSError, pl.exceptions.ComputeError) as error:
        raise InputError(f"cannot write the run to {folder}: {error}") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):  # out of sight first, so that half a run is never left in view
            earlier.rename(draft if folder.exists() else folder)
        shutil.rmtree(draft, ignore_errors=True)


def _remove_abandoned_drafts(parent: Path) -> None:
    """A run that is killed while it writes cannot remove its own draft."""
    with suppress(OSError):  # another run may be at it too
        for draft in parent.iterdir():
            if _DRAFT.fullmatch(draft.name) and not draft.is_symlink():
                changed = max(path.lstat().st_mtime for path in (draft, *draft.iterdir()))
                if time.time() - changed > _ABANDONED:
                    shutil.rmtree(draft, ignore_errors=True)


def write_json(path: Path, values: Mapping[str, Any]) -> None:
    path.write_text(as_json(values) + "\n", encoding="utf-8")


def as_json(values: Mapping[str, Any]) -> str:
    return json.dumps(values, indent=2, allow_nan=False, default=str)


def write_table(path: Path, table: pl.DataFrame, csv: bool) -> None:
    packed = io.BytesIO()  # polars would report a full disk as a malformed file
    table.write_parquet(packed)
    path.with_suffix(".parquet").write_bytes(packed.getbuffer())
    if csv:
        write_csv(path.with_suffix(".csv"), table)


def write_csv(path: Path, table: pl.DataFrame) -> None:
    """A leading apostrophe keeps a spreadsheet from running a name such as `=1+1`."""
    safe = table.with_columns(pl.col(pl.String).str.replace(r"^[=+\-@\t\r]", "'${0}"))
    with path.open("wb") as file:
        safe.write_csv(file, datetime_format="%Y-%m-%d %H:%M:%S", time_format="%H:%M")


def _manifest(folder: Path, hashes: Mapping[str, str]) -> dict[str, Any]:
    loaded = {name: sys.modules[name].__version__ for name in _LIBRARIES if name in sys.modules}
    return {
        "files_sha256": {path.name: file_digest(path) for path in sorted(folder.iterdir())},
        "versions": {"overround": __version__, "python": platform.python_version(), **loaded},
        "data_sha256": dict(hashes),
    }
