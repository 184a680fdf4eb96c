"""The files that a plug-in may read, as far as its settings and its code name them."""

import dis
import glob
import os
import sys
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from overround.plugins.modules import file_of, users_sources
from overround.plugins.reads import is_users_module
from overround.storage import LARGEST, digest, file_digest

_MOST_FILES = 10_000


class NamedFiles:
    def __init__(self) -> None:
        self._files: set[Path] = set()
        self._sources: set[Path] = set()

    def add_text(self, text: str) -> None:
        if os.path.isfile(text):  # noqa: PTH113 (`Path.is_file` fails on a name that is too long)
            self._files.add(Path(text))

    def add_path(self, path: Path) -> None:
        """Add a file, every file under a folder, or every file that fits a pattern."""
        if os.path.isdir(path):  # noqa: PTH112
            found = map(str, path.rglob("*"))
        else:
            self.add_text(str(path))
            found = map(str, glob.iglob(str(path), recursive=True))  # noqa: PTH207
        names = list(islice(found, _MOST_FILES + 1))
        if len(names) > _MOST_FILES:
            raise OverflowError(f"{path} holds too many files to read at every run")
        for name in names:
            if "__pycache__" not in name:
                self.add_text(name)

    def add_settings(self, values: Iterable[Any]) -> None:
        """Add the files that settings name. One that is text may still be a folder or a pattern."""
        for value in values:
            if isinstance(value, list | tuple | dict):
                self.add_settings(value.values() if isinstance(value, dict) else value)
            elif isinstance(value, str) and value and "\0" not in value:
                self.add_path(Path(value))

    def add_source(self, code: Any) -> None:
        """Add the user's source files behind it, which it can reach by `import` or `getattr`."""
        if isinstance(code, CodeType):
            names = (op.argval for op in dis.get_instructions(code) if op.opname == "IMPORT_NAME")
            self._sources.update(filter(None, (file_of(name, sys.path) for name in names)))
            return
        home = getattr(code, "__module__", "")
        module = code if isinstance(code, ModuleType) else sys.modules.get(home)
        # A script also holds its scenario, whose strategies are no input to a model.
        if module and module.__name__ != "__main__" and is_users_module(module):
            self._sources.update(map(Path, filter(None, [vars(module).get("__file__")])))

    def digest(self) -> str:
        if sum(file.stat().st_size for file in self._files) > LARGEST:
            raise OverflowError("the files are too large to read at every run")
        sources = {text for file in self._sources for text in users_sources(file).values()}
        files = [(file, file_digest(file)) for file in sorted(self._files)]
        return digest(repr((files, sorted(sources))).encode())
