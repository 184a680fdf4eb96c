"""Packs work for another machine, with the source of the user's own modules."""

import io
import pickle
import sys
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import cloudpickle

from overround.cluster.variables import module_variables
from overround.errors import InputError
from overround.markets.catalogue import BUILT_IN, MARKETS, Market
from overround.plugins.fingerprint import source_digest
from overround.plugins.modules import load_file, users_modules, users_sources

_PLUGIN_PREFIX = "overround_plugin_"
_LIBRARIES = (
    *("numpy", "numba", "scipy", "scikit-learn", "lightgbm"),
    *("xgboost", "xgboost-cpu", "tensorflow", "tensorflow-cpu"),
)


class Code(NamedTuple):
    """Paths are text, since the two machines may spell them differently."""

    files: Mapping[str, bytes]
    roots: tuple[str, ...]  # the folders that they are imported from


class Payload(NamedTuple):
    name: str
    versions: Mapping[str, str]
    code: Code
    content: bytes  # can be unpickled once `code` is in place
    variables: bytes  # pairs of a module's globals and the values to put in them
    markets: Mapping[str, Market]  # those beyond the built-in ones, with this machine's codes


def pack(shared: object, tasks: Iterable[object]) -> tuple[Payload, list[bytes]]:
    codes: list[Any] = []
    content = _dumps(shared, codes)
    variables = [(_Named(name, "__dict__"), own) for name, own in module_variables(codes).items()]
    added = {name: each for name, each in MARKETS.items() if name not in BUILT_IN}
    payload = Payload(
        uuid.uuid4().hex, versions(), _users_code(), content, _dumps(variables), added
    )
    return payload, [_dumps(task) for task in tasks]


@cache
def versions() -> dict[str, str]:
    """Of the code that decides a result."""
    found = {"Python": "{}.{}".format(*sys.version_info), "Overround": source_digest()[:12]}
    for library in _LIBRARIES:
        try:
            found[library.removesuffix("-cpu")] = version(library)
        except PackageNotFoundError:
            continue
    return found


def _users_code() -> Code:
    """The loaded modules that are not installed, and those that they may import later."""
    files = users_sources(*(file for file in users_modules().values() if file.suffix == ".py"))
    folders = {folder for file in files for folder in file.parents}
    roots = (Path(root).absolute() for root in sys.path)
    return Code(
        {str(path): source for path, source in files.items()},
        tuple(str(root) for root in roots if root in folders),
    )


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    codes: list[Any]  # the modules, classes and functions that it has met

    def reducer_override(self, value: Any) -> Any:
        """What a module defines goes by name, so that each worker compiles it once."""
        if isinstance(value, type | FunctionType | ModuleType):
            self.codes.append(value)
        if isinstance(value, type | FunctionType) and value.__module__ != "__main__":
            module, name = sys.modules.get(value.__module__), value.__qualname__
            defined = getattr(module, "__dict__", {}).get(name)
            if getattr(defined, "function", None) is value:  # inside a rule or a staking plan
                return getattr, (_Named(value.__module__, name), "function")
            if defined is value and value.__module__.startswith(_PLUGIN_PREFIX):
                return _Named(value.__module__, name).__reduce__()
        return super().reducer_override(value)


@dataclass(frozen=True)
class _Named:
    """Unpickles as the thing that it names."""

    module: str
    name: str

    def __reduce__(self) -> tuple[Any, ...]:
        file = sys.modules[self.module].__file__ if self.module.startswith(_PLUGIN_PREFIX) else None
        return _find, (self.module, file, self.name)


def _find(module: str, file: str | None, name: str) -> Any:
    return getattr(load_file(Path(file)) if file else import_module(module), name)


def _dumps(value: object, codes: list[Any] | None = None) -> bytes:
    buffer = io.BytesIO()
    pickler = _Pickler(buffer)
    pickler.codes = [] if codes is None else codes
    try:
        pickler.dump(value)
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(
            f"a plug-in holds something that cannot be sent to a cluster: {error}. "
            "Make it where it is used, or run on this machine."
        ) from error
    return buffer.getvalue()
