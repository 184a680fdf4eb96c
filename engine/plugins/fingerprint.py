"""Digests of code, so that nothing cached outlives the code that made it."""

import hashlib
import sys
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from overround.plugins.content import content_of
from overround.storage import digest


def code_digest(objects: Iterable[Any]) -> str | None:
    """Covers Overround, every installed version, and `objects` with all that they read.

    None where some of that cannot be read, such as a connection: then nothing may be cached.
    """
    content = content_of(list(objects))
    return digest(repr((installation(), content)).encode()) if content else None


@cache
def installation() -> str:
    """A digest of Overround's source, and of the versions of Python and all installed packages."""
    installed = {path.name for folder in sys.path for path in Path(folder).glob("*.dist-info")}
    described = (source_digest(), sys.version, sorted(installed))
    return digest(repr(described).encode())


@cache
def source_digest() -> str:
    whole = hashlib.sha256()
    for package in ("overround", "overround.models", "overround.strategies"):
        home = Path(import_module(package).__path__[0])
        for path in sorted([*home.rglob("*.py"), *home.glob("constants/*.toml")]):
            whole.update(path.read_bytes())
    return whole.hexdigest()
