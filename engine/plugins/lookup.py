"""Turns a `kind` into the object that it names."""

import inspect
import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import overround
from overround.errors import InputError, unknown
from overround.plugins.faults import plugin_errors
from overround.plugins.held import Held, why_lost
from overround.plugins.modules import load_file, load_module


@dataclass(frozen=True)
class Family:
    """One sort of plug-in. Its package's name is also its group of entry points."""

    noun: str
    package: str
    accepts: Callable[[Any], bool]
    expected: str
    mark: Callable[[Any], Any] | None = None  # makes one of an object that lacks its decorator

    def find(self, kind: object, where: str, folder: Path) -> Any:
        """The object that `kind` names or holds. An instance is accepted wherever its class is."""
        if kind is None:
            raise InputError(f"{where} is missing. Choose from: {', '.join(self.kinds())}.")
        found = kind.value if isinstance(kind, Held) else self._look_up(str(kind), where, folder)
        unmarked = inspect.isfunction(found) or hasattr(found, "choose")
        if self.mark and isinstance(kind, Held) and unmarked:
            with plugin_errors(f"{where}: {kind}"):
                found = self.mark(found)
        if not self.accepts(found) and not self.accepts(type(found)):
            raise InputError(f"{where}: {kind} is not {self.expected}.")
        return found

    def kinds(self) -> list[str]:
        return sorted({*(name for name, _ in self._built_in("")), *self._entry_points().names})

    def has(self, kind: str) -> bool:
        """Whether there is such a kind. A built-in one is found without searching every package."""
        built_in = any(name == kind for name, _ in self._built_in(kind))
        return built_in or kind in self._entry_points().names

    def _look_up(self, name: str, where: str, folder: Path) -> Any:
        if lost := why_lost(name):
            raise InputError(f"{where}: {lost}")
        if name.endswith(".py"):
            raise InputError(f'{where}: name what to use in the file, as in "{name}:NAME".')
        found = self._load(name, where, folder) if ":" in name else self._named(name)
        if found is None:
            raise InputError(f"{where}: {unknown(self.noun, name, self.kinds())}")
        return found

    def _load(self, kind: str, where: str, folder: Path) -> Any:
        home, _, name = kind.rpartition(":")
        with plugin_errors(f"{where}: loading {home}"):
            is_file = home.endswith(".py")
            module = load_file(folder / home, folder) if is_file else load_module(home, folder)
        if not hasattr(module, name):
            fit = [each for each, found in vars(module).items() if self.accepts(found)]
            names = [each for each in fit if each not in dir(overround)]
            raise InputError(f"{where}: in {home}, {unknown(self.noun, name, names)}")
        return getattr(module, name)

    def _named(self, kind: str) -> Any:
        for name, found in self._built_in(kind):
            if name == kind:
                return found
        for entry in self._entry_points().select(name=kind):
            with plugin_errors(f"the {self.noun} {kind!r}"):
                return entry.load()
        return None

    def _built_in(self, wanted: str) -> Iterator[tuple[str, Any]]:
        """Every built-in kind, from the module named like `wanted` first."""
        modules = [info.name for info in pkgutil.iter_modules(import_module(self.package).__path__)]
        for name in sorted(modules, key=lambda name: name != wanted.replace("-", "_")):
            kinds = getattr(import_module(f"{self.package}.{name}"), "KINDS", {})
            yield from ((kind, found) for kind, found in kinds.items() if self.accepts(found))

    def _entry_points(self) -> Any:
        from importlib.metadata import entry_points

        return entry_points(group=self.package)


def absolute_kind(kind: str, folder: Path) -> str:
    """The same kind, spelled so that it is found from any folder."""
    home, _, name = kind.rpartition(":")
    return f"{folder / home}:{name}" if home.endswith(".py") else kind
