"""Reads text, and writes files whole or not at all."""

import hashlib
import math
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from charset_normalizer import from_bytes

from overround.errors import InputError

LARGEST = 500 * 10**6  # bytes in a file
_ENCODINGS = ("utf_8", "utf_16", "cp1252")


def decode(content: bytes, name: object) -> str:
    """Text in any encoding that spreadsheets and editors save."""
    # Judging by looks takes a UTF-8 "−0.25" or "€10" for Windows-1252, so it gets only a glance.
    readings = from_bytes(
        content,
        steps=1,
        chunk_size=16,
        cp_isolation=list(_ENCODINGS),
        threshold=math.inf,
        preemptive_behaviour=False,
    )
    text = min(readings, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    if text is None:
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252.")
    return str(text)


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
    with suppress(OSError), replacing(path) as draft, draft.open("wb") as file:
        file.writelines([content, _checksum(content)])


def recall(path: Path) -> bytes | None:
    """What `keep` stored, or None if it is absent or damaged."""
    with suppress(OSError, ValueError), path.open("rb") as file:
        content = file.read(path.stat().st_size - len(_checksum(b"")))
        if file.read() == _checksum(content):
            return content
    return None


def _checksum(content: bytes | memoryview) -> bytes:
    return zlib.crc32(content, 1).to_bytes(4)  # from 1, or four zeros would pass
