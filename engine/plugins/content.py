"""A digest of any Python object by what it holds, and of a user's code by what it reads.

Equal content gives an equal digest in any process. Installed code counts by its name alone, since
the cache's keys cover the installed versions.
"""

import copyreg
import hashlib
import os
import sys
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel

from overround.plugins.named_files import NamedFiles
from overround.plugins.reads import is_users_module, outer_values


class Content(NamedTuple):
    values: str  # a digest of what is in memory
    files: str  # and of the files that it names, source files among them


def content_of(value: object) -> Content | None:
    """Its digests, or None if some part cannot be read, such as a connection or a huge folder."""
    digester = _Digester()
    try:
        return Content(digester.of(value).hex(), digester.files.digest())
    except Exception:  # a user's object can refuse to be pickled in any way
        return None


class _Digester:
    def __init__(self) -> None:
        self.files = NamedFiles()
        self._environment = dict(os.environ)
        # Each value is kept alive beside its digest, so that no other takes its id.
        self._seen: dict[int, tuple[object, bytes]] = {}

    def of(self, value: Any) -> bytes:
        if value is None or type(value) in (bool, int, float, complex):
            return repr(value).encode()
        if type(value) is bytes:
            return hashlib.sha256(value).digest()
        if type(value) is str:  # it may name a file or an environment variable
            self.files.add_text(value)
            return repr((value, self._environment.get(value))).encode()
        if id(value) not in self._seen:
            self._seen[id(value)] = value, b"itself"
            whole = hashlib.sha256(type(value).__name__.encode())
            for part in self._parts(value):
                whole.update(self.of(part) + b",")
            self._seen[id(value)] = value, whole.digest()
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> Iterator[Any]:
        if type(value) in (list, tuple):
            yield from value
        elif type(value) in (dict, MappingProxyType):
            yield from (part for item in value.items() for part in item)
        elif type(value) in (set, frozenset):
            yield from sorted(map(self.of, value))
        elif type(value) is np.ndarray:
            yield from (str(value.dtype), value.shape, _cells(value))
        elif isinstance(value, Path):
            self.files.add_path(value)
            yield os.fsencode(value)
        elif isinstance(value, BaseModel):
            settings = {name: getattr(value, name) for name in type(value).model_fields}
            if _is_users(type(value).__module__):
                self.files.add_settings(settings.values())
                settings = dict(vars(value))  # with any attribute that it never declared
            yield from (type(value), settings, value.model_extra, value.__pydantic_private__)
        elif hasattr(type(value), "collect_schema") and hasattr(type(value), "collect"):
            yield value.collect()  # a lazy frame is only a plan, and its files can change
        elif code := _code_parts(value):
            self.files.add_source(value)
            yield from code
        else:
            yield from _pickled_parts(value)


def _cells(array: np.ndarray) -> object:
    if array.dtype.names:  # the padding between fields is arbitrary
        return [array[name] for name in array.dtype.names]
    return array.tolist() if array.dtype.hasobject else array.tobytes()


def _code_parts(value: Any) -> tuple[Any, ...]:
    if isinstance(value, ModuleType):
        return (value.__name__.encode(),)
    if isinstance(value, CodeType):
        return value.co_code, value.co_consts, repr((value.co_names, value.co_varnames)).encode()
    if isinstance(value, MethodType):
        return value.__func__, value.__self__
    if isinstance(value, property):
        return (value.fget,)
    if isinstance(value, cached_property):
        return (value.func,)
    if isinstance(value, FunctionType):
        if _is_users(value.__globals__.get("__name__")):
            return value.__code__, value.__defaults__, value.__kwdefaults__, outer_values(value)
        # A library's decorator may have wrapped the user's function.
        wrapped = getattr(value, "__wrapped__", None)
        enclosed = [] if wrapped else [cell.cell_contents for cell in value.__closure__ or ()]
        return _name(value), wrapped, enclosed
    if isinstance(value, type):
        if not _is_users(value.__module__):
            return (_name(value),)
        return value.__qualname__.encode(), value.__bases__, _members(value)
    if (wrapped := getattr(value, "__dict__", {}).get("__wrapped__")) is not None:
        return (wrapped,)  # as numba and functools wrap
    return (value.__func__,) if isinstance(value, staticmethod | classmethod) else ()


def _members(cls: type) -> Mapping[str, Any]:
    """What the class's own body defines, without what Python and libraries add to it."""

    def is_own(name: str, member: object) -> bool:
        if name.startswith(("__", "_abc_")) or name == "model_config":
            return isinstance(member, FunctionType) and _is_users(
                member.__globals__.get("__name__")
            )
        return type(member).__name__ not in ("member_descriptor", "_tuplegetter", "RequestMethod")

    return {name: member for name, member in sorted(vars(cls).items()) if is_own(name, member)}


def _pickled_parts(value: Any) -> Iterator[Any]:
    reduce = copyreg.dispatch_table.get(type(value))
    reduced = reduce(value) if reduce else value.__reduce_ex__(4)
    for part in [reduced] if isinstance(reduced, str) else reduced:
        yield list(part) if isinstance(part, Iterator) else part


def _is_users(module: str | None) -> bool:
    return module not in sys.modules or is_users_module(sys.modules[module])


def _name(code: Any) -> bytes:
    return f"{code.__module__}:{code.__qualname__}".encode()
