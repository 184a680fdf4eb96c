"""Imports a user's code as it stands on disk now, even in a notebook that imported it before."""

import ast
import hashlib
import sys
import threading
from collections.abc import Iterator
from importlib import import_module, invalidate_caches
from importlib.util import cache_from_source, find_spec
from pathlib import Path
from types import ModuleType

from overround.storage import read_text

COPIES: dict[Path, Path] = {}  # on a cluster's worker, its copy of each of the user's files

_LOCK = threading.RLock()
_LOADED: dict[Path, bytes] = {}  # each of the users' files, as it was when last imported
_FOLDERS: list[str] = []  # those that were put on the import path for a plug-in file


def load_file(path: Path) -> ModuleType:
    """Run a file as a module. It may import the modules beside it."""
    original, path = path, COPIES.get(path, path)
    source = read_text(path)
    with _LOCK:
        _search_beside(path)
        sources = _refresh(path)
        digest = hashlib.sha256(repr((original, sorted(sources.values()))).encode()).hexdigest()
        name = f"overround_plugin_{digest[:16]}"
        if name not in sys.modules:
            module = sys.modules[name] = ModuleType(name)
            module.__file__ = str(path)
            try:
                exec(compile(source, path, "exec"), vars(module))
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]


def load_module(name: str) -> ModuleType:
    """Import a module that is installed, or else under the working folder."""
    with _LOCK:
        if str(Path.cwd()) not in sys.path and not find_spec(name.partition(".")[0]):
            sys.path.append(str(Path.cwd()))
        file = getattr(import_module(name), "__file__", None)
        if file and not name.startswith("overround."):
            _refresh(Path(file))
        return import_module(name)


def own_sources(path: Path) -> dict[Path, bytes]:
    """A file and, in turn, the user's own files that it imports. Installed ones are left out."""
    installed = (sys.prefix, sys.base_prefix)
    roots = [Path(root).absolute() for root in sys.path if not root.startswith(installed)]
    found: dict[Path, bytes] = {}
    waiting = [path]
    while waiting:
        file = waiting.pop()
        if file in found or "site-packages" in file.parts or not file.is_file():
            continue
        found[file] = file.read_bytes()
        for level, name in _imports(read_text(file)) if file.suffix == ".py" else ():
            for root in [file.parents[level - 1]] if level else roots:
                for part in name.split("."):
                    root = root / part
                    waiting += [root / "__init__.py", root.parent / f"{root.name}.py"]
    return found


def _imports(source: str) -> Iterator[tuple[int, str]]:
    try:
        nodes = ast.walk(ast.parse(source))
    except SyntaxError:  # importing it will say where
        return
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield node.level, ".".join(filter(None, [node.module, alias.name]))


def _search_beside(path: Path) -> None:
    """Search the file's folder after the installed packages, but before other plug-ins' folders."""
    folder = str(path.parent)
    if folder in _FOLDERS[:1] or (folder in sys.path and folder not in _FOLDERS):
        return
    # Two folders may each have a `helpers.py`.
    _forget({file for file in _LOADED if any(map(file.is_relative_to, _FOLDERS))})
    _FOLDERS[:] = dict.fromkeys([folder, *_FOLDERS])
    sys.path[:] = [root for root in sys.path if root not in _FOLDERS] + _FOLDERS


def _refresh(path: Path) -> dict[Path, bytes]:
    sources = own_sources(path)
    edited = [file for file, text in sources.items() if _LOADED.get(file, text) != text]
    for file in edited:  # bytecode is only dated to the second
        Path(cache_from_source(str(file))).unlink(missing_ok=True)
    if edited:
        _forget(set(sources))
    _LOADED.update(sources)
    return sources


def _forget(files: set[Path]) -> None:
    names = {str(file) for file in files}
    for name, module in list(sys.modules.items()):
        own = not name.startswith(("overround", "__main__"))
        if own and getattr(module, "__dict__", {}).get("__file__") in names:
            del sys.modules[name]
    invalidate_caches()
