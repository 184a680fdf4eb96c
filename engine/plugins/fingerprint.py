"""Digests of code, so that nothing cached outlives the code that made it."""

import ast
import hashlib
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any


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
        if "site-packages" not in Path(file).parts:
            _follow(Path(file), seen)
    return hashlib.sha256(repr((installation(), sorted(seen.values()))).encode()).hexdigest()


@cache
def installation() -> str:
    """A digest of Overround's source, and of the versions of Python and all installed packages."""
    digest = hashlib.sha256(sys.version.encode())
    for package in ("overround", "overround.models"):
        for path in sorted(Path(import_module(package).__path__[0]).rglob("*.py")):
            digest.update(path.read_bytes())
    installed = {path.name for folder in sys.path for path in Path(folder).glob("*.dist-info")}
    digest.update(repr(sorted(installed)).encode())
    return digest.hexdigest()


def _follow(path: Path, seen: dict[Path, bytes]) -> None:
    """Add a file and, in turn, the user's own files that it imports."""
    if path in seen or not path.is_file():
        return
    seen[path] = path.read_bytes()
    roots = [Path(root) for root in sys.path if not root.startswith((sys.prefix, sys.base_prefix))]
    for level, name in _imports(seen[path]):
        for root in [path.parents[level - 1]] if level else roots:
            for part in name.split("."):
                root = root / part
                _follow(root / "__init__.py", seen)
                _follow(root.parent / f"{root.name}.py", seen)


def _imports(source: bytes) -> Iterator[tuple[int, str]]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield node.level, ".".join(filter(None, [node.module, alias.name]))
