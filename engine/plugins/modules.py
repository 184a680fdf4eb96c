"""Imports a user's code as it stands on disk now, even in a notebook that imported it before."""

import ast
import re
import sys
import threading
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib import import_module, invalidate_caches
from importlib.machinery import ModuleSpec
from importlib.util import cache_from_source
from itertools import takewhile
from pathlib import Path
from types import ModuleType

from overround.storage import digest, read_text

COPIES: dict[Path, Path] = {}  # on a cluster's worker, its copy of each of the user's files

_STANDARD_LIBRARY = Path(ast.__file__).parent
_LOCK = threading.RLock()
_LOADED: dict[Path, bytes] = {}  # each of the users' files, as it was when last imported
_FOLDERS: list[str] = []  # those that were put on the import path for a plug-in, latest first


def load_file(path: Path, *folders: Path) -> ModuleType:
    """Run a file as a module. It may import from its package, beside it, and under `folders`."""
    original, path = path, COPIES.get(path, path)
    source = read_text(path)
    packages = list(takewhile(lambda folder: (folder / "__init__.py").is_file(), path.parents))
    with _LOCK:
        _search([path.parents[len(packages)], path.parent, *folders])
        sources = _refresh(path)
        version = digest(repr((original, sorted(sources.values()))).encode())
        name = f"overround_plugin_{version[:16]}"
        if name not in sys.modules:
            module = sys.modules[name] = ModuleType(name)
            module.__file__ = str(path)
            if packages:  # for its relative imports
                parts = [package.name for package in reversed(packages)]
                module.__spec__ = ModuleSpec(".".join([*parts, path.stem]), None)
            try:
                exec(compile(source, path, "exec"), vars(module))
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]


def load_module(name: str, folder: Path) -> ModuleType:
    """Import a module that is installed, or else under `folder` or the working folder."""
    with _LOCK:
        _search(root for root in (folder, Path.cwd()) if file_of(name, [str(root)]))
        file = getattr(import_module(name), "__file__", None)
        if file and not name.startswith("overround."):
            _refresh(Path(file))
        return import_module(name)


def is_users_file(path: Path) -> bool:
    """Whether it is the user's, and not Python's or an installed package's.

    `sys.prefix` would not tell: a project may lie under it, as /usr/src/app does.
    """
    installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    if installed or path.is_relative_to(_STANDARD_LIBRARY):
        return False
    return not any(each.name in _installed_in(each.parent) for each in (path, *path.parents))


@cache
def _installed_in(folder: Path) -> frozenset[str]:
    """What pip put in a folder, as `pip install --target` does."""
    records = (record.read_text("utf-8") for record in folder.glob("*.dist-info/RECORD"))
    return frozenset(name for text in records for name in re.findall(r"(?m)^[^/,\n]+", text))


def users_sources(*paths: Path) -> dict[Path, bytes]:
    """These files and, in turn, those that they import. Installed ones are left out."""
    roots = [root for root in (Path(each).absolute() for each in sys.path) if is_users_file(root)]

    @cache
    def roots_with(top: str) -> list[Path]:
        return [root for root in roots if (root / top).is_dir() or (root / f"{top}.py").is_file()]

    found: dict[Path, bytes] = {}
    waiting = list(paths)
    while waiting:
        file = waiting.pop()
        if file in found or not file.is_file() or not is_users_file(file):
            continue
        found[file] = file.read_bytes()
        if file.suffix != ".py":
            continue
        for level, name in _imports(read_text(file)):
            parts = name.split(".")
            starts = [file.parents[level - 1]] if level else roots_with(parts[0])
            for root in starts:
                waiting += _files_along(root, parts, bool(level))
    return found


def _files_along(folder: Path, parts: list[str], relative: bool) -> Iterator[Path]:
    """The files that importing a dotted name from this folder may run."""
    if relative:
        yield folder / "__init__.py"
    for part in parts:
        yield folder / f"{part}.py"
        if not (folder := folder / part).is_dir():
            return
        yield folder / "__init__.py"


@lru_cache(4096)
def _imports(source: str) -> list[tuple[int, str]]:
    """Each name that it imports, after the count of dots before it."""
    try:
        nodes = ast.walk(ast.parse(source))
    except SyntaxError:  # importing it will say where
        return []
    found: list[tuple[int, str]] = []
    for node in nodes:
        if isinstance(node, ast.Import):
            found += [(0, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            stem = f"{node.module}." if node.module else ""
            found += [(node.level, stem + alias.name) for alias in node.names]
    return found


def _search(folders: Iterable[Path]) -> None:
    """Search these folders after the installed packages, but before other plug-ins' folders."""
    earlier = tuple(_FOLDERS)
    others = [root for root in sys.path if root not in earlier]
    wanted = [name for folder in folders if (name := str(folder.absolute())) not in others]
    _FOLDERS[:] = dict.fromkeys([*wanted, *earlier])
    sys.path[:] = others + _FOLDERS
    if tuple(_FOLDERS) == earlier:
        return
    # Two folders may each have a `helpers.py`, or a package `models`.
    own = {name: file for name, file in _imported().items() if str(file).startswith(earlier)}
    hidden = {
        name.partition(".")[0]
        for name, file in own.items()
        if file_of(name, earlier) == file != file_of(name, _FOLDERS)
    }
    _forget({file for name, file in own.items() if name.partition(".")[0] in hidden})


def file_of(name: str, folders: Iterable[str]) -> Path | None:
    stem = name.replace(".", "/")
    files = (Path(folder, stem + end) for folder in folders for end in ("/__init__.py", ".py"))
    return next(filter(Path.is_file, files), None)


def users_modules() -> dict[str, Path]:
    """The files of the user's modules that are loaded, by name, with those run as plug-ins."""
    return {
        name: path
        for name, module in list(sys.modules.items())
        if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str)
        and (path := _users_path(file))
        and name.partition(".")[0] not in ("overround", "__main__")
    }


@cache
def _users_path(file: str) -> Path | None:
    """The path, if the file is the user's. It is cached, as libraries load thousands of modules."""
    return path if is_users_file(path := Path(file)) else None


def _imported() -> dict[str, Path]:
    return {
        name: file for name, file in users_modules().items() if not name.startswith("overround")
    }


def _refresh(path: Path) -> dict[Path, bytes]:
    """The user's files that this one needs. If any was edited, all are imported afresh."""
    sources = users_sources(path)
    edited = [file for file, text in sources.items() if _LOADED.get(file, text) != text]
    for file in edited:  # bytecode is only dated to the second
        Path(cache_from_source(str(file))).unlink(missing_ok=True)
    if edited:
        _forget(set(sources))
    _LOADED.update(sources)
    return sources


def _forget(files: set[Path]) -> None:
    for name, file in _imported().items():
        if file in files:
            del sys.modules[name]
    invalidate_caches()
