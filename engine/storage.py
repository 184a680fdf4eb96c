"""Reads text, and writes files whole or not at all."""

import hashlib
import math
import os
import re
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock

from charset_normalizer import CharsetMatch, from_bytes

from overround.errors import InputError

LARGEST = 500 * 10**6  # bytes in a file
CACHE_SIZE = 4 * 10**9  # bytes of forecasts, parsed files and stopped sweeps together
_ENCODINGS = ("utf_8", "utf_16", "cp1252", "cp1251")
_CYRILLIC_WORD = re.compile("[\u0410-\u044f]{4}")  # no Western name has four accents in a row
_CACHED = ("forecasts", "parsed", "sweeps")  # downloads are kept for good
_ROOM: dict[Path, int] = {}  # the bytes that this process may yet write in each cache
_PRUNING = Lock()
_OWN_NAME = re.compile(r"\.?[0-9a-f]{32}\b")


def decode(content: bytes, name: object) -> str:
    """Text in any encoding that spreadsheets and editors save."""
    return str(_reading(content, name))


def encoding_of(content: bytes, name: object) -> str:
    return "utf_8" if content.isascii() else _reading(content, name).encoding


def _reading(content: bytes, name: object) -> CharsetMatch:
    # Judging by looks takes a UTF-8 "−0.25" or "€10" for Windows-1252, so it gets only a glance.
    readings = from_bytes(
        content,
        steps=1,
        chunk_size=16,
        cp_isolation=list(_ENCODINGS),
        threshold=math.inf,
        preemptive_behaviour=False,
    )
    best = min(readings, key=_rank, default=None)
    if best is None:
        raise InputError(
            f"{name} is not text in UTF-8, UTF-16, Windows-1252 or Windows-1251. Save it as "
            "UTF-8 or, if it is a table, set its `encoding`."
        )
    return best


def _rank(reading: CharsetMatch) -> float:
    if reading.encoding == "cp1251" and _CYRILLIC_WORD.search(str(reading)):
        return _ENCODINGS.index("cp1252") - 0.5
    return _ENCODINGS.index(reading.encoding)


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > LARGEST:
            raise InputError(f"{path} is over the limit of {LARGEST // 10**6} MB a file: split it.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from error


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_text(path: Path) -> str:
    return decode(read_bytes(path), path).replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}-{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def keep(path: Path, content: bytes | memoryview) -> None:
    """Cache `content` with its checksum. A full or read-only cache only costs time."""
    if path.parent.name in _CACHED and not _make_room(
        path.parents[1], len(content) + len(_checksum(b""))
    ):
        return
    with suppress(OSError), replacing(path) as draft, draft.open("wb") as file:
        file.writelines([content, _checksum(content)])


def recall(path: Path) -> bytes | None:
    """What `keep` stored, or None if it is absent or damaged."""
    with suppress(OSError, ValueError), path.open("rb") as file:
        content = file.read(path.stat().st_size - len(_checksum(b"")))
        if file.read() == _checksum(content):
            with suppress(OSError):
                os.utime(path)
            return content
    return None


def _make_room(cache: Path, size: int) -> bool:
    """Whether an entry can fit. Listing the cache is slow, so each time frees room for several."""
    if size > CACHE_SIZE:
        return False
    with _PRUNING:
        if _ROOM.get(cache, 0) < size:
            _ROOM[cache] = max(size, CACHE_SIZE // 20)
            prune(cache, _ROOM[cache])
        _ROOM[cache] -= size
    return True


def prune(cache: Path, room: int = 0) -> None:
    """Delete the least recently used entries and drafts, until the cache has `room` bytes free."""
    with suppress(OSError):  # another run may be at it too
        found = (path for name in _CACHED for path in (cache / name).glob("*"))
        entries = [(path.stat(), path) for path in found if _OWN_NAME.match(path.name)]
        size = 0
        for facts, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            if (size := size + facts.st_size) > CACHE_SIZE - room:
                path.unlink()


def _checksum(content: bytes | memoryview) -> bytes:
    return zlib.crc32(content, 1).to_bytes(4)  # from 1, or four zeros would pass
