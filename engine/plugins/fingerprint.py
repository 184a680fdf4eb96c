"""Digests of code, so that nothing cached outlives the code that made it."""

import hashlib
import sys
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from overround.plugins.modules import own_sources


def code_digest(objects: Iterable[Any]) -> str | None:
    """Covers Overround, every installed version, and the files behind `objects`.

    None where an object has no source file, as in a notebook: then nothing may be cached.
    """
    seen: dict[Path, bytes] = {}
    for each in objects:
        if each.__module__.startswith("overround."):
            continue
        file = getattr(sys.modules.get(each.__module__), "__file__", None)
        if file is None or each.__module__ == "__main__" or "<locals>" in each.__qualname__:
            return None
        seen |= own_sources(Path(file))
    return hashlib.sha256(repr((installation(), sorted(seen.values()))).encode()).hexdigest()


@cache
def installation() -> str:
    """A digest of Overround's source, and of the versions of Python and all installed packages."""
    installed = {path.name for folder in sys.path for path in Path(folder).glob("*.dist-info")}
    described = (source_digest(), sys.version, sorted(installed))
    return hashlib.sha256(repr(described).encode()).hexdigest()


@cache
def source_digest() -> str:
    digest = hashlib.sha256()
    for package in ("overround", "overround.models", "overround.strategies"):
        for path in sorted(Path(import_module(package).__path__[0]).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()
