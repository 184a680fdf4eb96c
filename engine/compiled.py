"""Compiles kernels with numba, behind a disk cache that cannot go stale or run damaged code.

numba only notices a change to a kernel's own file. Here a kernel's cache entry is also named after
the kernels, constants and arrays that its module imports, so a change to those recompiles it too.
"""

import pickle
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from functools import cache, partial
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from overround import storage
from overround.plugins.reads import is_users_module, outer_values

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that may allocate. It releases the GIL, so threads run it in parallel."""
    return cast(Function, jit(function))


def step(function: Function) -> Function:
    """Compile a function that allocates no array, to be inlined in a hot loop."""
    return cast(Function, jit(function, allocates=False))


def jit(function: Any, *, allocates: bool = True, keep: bool = True, **names: Any) -> Any:
    """Compile `function` with `names` in place of its globals. `keep` stores the code on disk."""
    stamp = _stamp(rebind(function, **names))
    # Without reference counting, passing tuples of arrays to a step costs nothing.
    options = _OPTIONS | {"_nrt": allocates}

    def make(kind: type[Dispatcher], suffix: str, **more: bool) -> Any:
        copy = rebind(function, **names)
        copy.__qualname__ = f"{function.__name__}_{stamp}{suffix}"
        made: Any = kind(copy, targetoptions=options | more)
        if keep:
            with suppress(RuntimeError):  # numba found no folder to write in
                made._cache = _Cache(copy)
        return made

    compiled = make(_Outer, "")
    compiled.stamp = stamp
    compiled.inner = cache(
        partial(make, _Inner, "_inner", no_cpython_wrapper=True, forceinline=not allocates)
    )
    return compiled


def is_new(compiled: Any) -> bool:
    """Whether its code can be kept, and none has been yet."""
    folder = compiled.stats.cache_path
    return bool(folder) and not any(Path(folder).glob(f"*{compiled.__qualname__}*"))


class _Inner(CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, args: Any, kws: Any) -> Any:
        """numba would compile it again for each constant that it is called with."""
        return super().get_call_template([numba.types.unliteral(each) for each in args], kws)


class _Outer(CPUDispatcher):  # type: ignore[misc]
    """Compiled callers get its `inner` twin, as the code that takes arguments from Python is often
    slower to compile than the function itself.
    """

    inner: Callable[[], _Inner] | None = None

    @property
    def _numba_type_(self) -> Any:
        return numba.types.Dispatcher(self.inner() if self.inner else self)


def rebind(function: Any, **names: Any) -> Any:
    """Copy a function, with `names` in place of its globals: one loop serves every plug-in."""
    scope = {**function.__globals__, **names} if names else function.__globals__
    copy = FunctionType(function.__code__, scope, None, function.__defaults__, function.__closure__)
    copy.__doc__ = function.__doc__
    return copy


class _Cache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: FunctionType) -> None:
        super().__init__(function)
        self._cache_file = _Entries(Path(self.cache_path), self._impl.filename_base)

    def load_overload(self, signature: object, context: object) -> object:
        """Kept code needs only numba's runtime. Its own method first imports the whole compiler."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)


class _Entries(NamedTuple):
    """A checked file for each signature.

    numba's own files have no checksum, fail on a full disk, and are numbered in an index, so that
    two runs at once can file one signature's code under another.
    """

    folder: Path
    name: str

    def save(self, key: object, code: object) -> None:
        storage.keep(self._path(key), dumps((key, code)))

    def load(self, key: object) -> object:
        content = storage.recall(self._path(key))
        stored, code = pickle.loads(content) if content else (None, None)
        return code if stored == key else None

    def _path(self, key: object) -> Path:
        return self.folder / f"{self.name}.{_digest((numba.__version__, key))}.nbc"


def _stamp(function: FunctionType) -> str:
    code = function.__code__
    parts: list[object] = [_file_digest(code.co_filename), function.__name__, code.co_code]
    values = {**function.__globals__, **outer_values(function, _is_editable)}
    for name, value in values.items():
        if not name.startswith("__") and (frozen := as_frozen(value, _stamp_of)) is not None:
            parts.append((name, frozen))
    return _digest((parts, as_frozen(function.__defaults__, _stamp_of)))


def _is_editable(module: ModuleType) -> bool:
    if module is np:  # nearly every kernel reads it, and finding who installed it can be slow
        return False
    return module.__name__.startswith("overround.") or is_users_module(module)


def _stamp_of(value: object) -> object:
    return getattr(value, "stamp", None) if isinstance(value, Dispatcher) else None


def as_frozen(value: Any, other: Callable[[Any], object]) -> object:
    """What numba freezes of a constant, in a form whose `repr` is whole. `other` gives the rest."""
    if isinstance(value, np.ndarray):
        cells = [value[name].tobytes() for name in value.dtype.names or ()] or [value.tobytes()]
        return (
            value.dtype,
            value.shape,
            None if value.dtype.hasobject else [*map(storage.digest, cells)],
        )
    if isinstance(value, tuple):
        return getattr(value, "_fields", None), [as_frozen(each, other) for each in value]
    if isinstance(value, np.generic | np.dtype | int | float | complex | str | bytes | Enum):
        return value
    if isinstance(value, type) and issubclass(value, Enum | tuple):
        return list(value) if issubclass(value, Enum) else getattr(value, "_fields", None)
    return other(value)


def _digest(parts: object) -> str:
    return storage.digest(repr(parts).encode())[:12]


@cache
def _file_digest(filename: str) -> str:
    path = Path(filename)
    return storage.file_digest(path) if path.is_file() else filename
