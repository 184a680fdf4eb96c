"""A worker's end of a cluster: puts the user's files in place, then runs a task."""

import importlib
import os
import pickle
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cloudpickle
from threadpoolctl import threadpool_limits

from overround.cluster.payload import Code, Payload, versions
from overround.errors import InputError
from overround.markets.catalogue import MARKETS
from overround.plugins.faults import plugin_errors
from overround.plugins.modules import COPIES


class _Bench:
    """One user's code at a time, so that a module is never an older edit or another user's."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._busy = 0
        self._code: Code | None = None
        self._folder: TemporaryDirectory[str] | None = None
        self._opened: tuple[str, Any] = ("", None)

    @contextmanager
    def holding(self, payload: Payload) -> Iterator[Any]:
        with self._changed:
            self._changed.wait_for(lambda: payload.code == self._code or not self._busy)
            if payload.code != self._code:
                self._install(payload.code)
            self._busy += 1
        try:
            with self._changed:
                if self._opened[0] != payload.name:
                    with plugin_errors("loading the work on the cluster"):
                        for scope, variables in pickle.loads(payload.variables):
                            scope.update(variables)
                        self._opened = payload.name, pickle.loads(payload.content)
                    MARKETS.adopt(payload.markets)
                content = self._opened[1]
            yield content
        except InputError as error:
            assert self._folder is not None
            raise InputError(str(error).replace(self._folder.name, "")) from None
        finally:
            with self._changed:
                self._busy -= 1
                self._changed.notify_all()

    def _install(self, code: Code) -> None:
        self._remove()
        self._folder = TemporaryDirectory(prefix="overround-")
        home = Path(self._folder.name)
        for file, source in code.files.items():
            copy = COPIES[Path(file)] = _under(home, file)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(source)
        sys.path[:0] = [str(_under(home, root)) for root in code.roots]
        importlib.invalidate_caches()
        self._code = code

    def _remove(self) -> None:
        self._code, self._opened = None, ("", None)
        COPIES.clear()
        if self._folder is None:
            return
        home = self._folder.name
        for name, module in list(sys.modules.items()):
            known = getattr(module, "__dict__", {})
            if home in f"{known.get('__file__')}{known.get('__path__')}":
                del sys.modules[name]
        sys.path[:] = [root for root in sys.path if not root.startswith(home)]
        self._folder.cleanup()


_BENCH = _Bench()


def run_task(task: bytes, payload: bytes) -> bytes:
    opened: Payload = pickle.loads(payload)
    _check(opened.versions)
    # One inner thread, as in local work: in the libraries yet to be loaded, then in the rest.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    with _BENCH.holding(opened) as (work, shared):
        threadpool_limits(1)
        return bytes(cloudpickle.dumps(work(shared, pickle.loads(task))))


def _check(wanted: Mapping[str, str]) -> None:
    for name, own in versions().items():
        if wanted.get(name, own) != own:
            raise InputError(
                f"a worker has {name} {own}, and this machine {wanted[name]}, so their results "
                "could differ. Install the same versions on both."
            )


def _under(home: Path, path: str) -> Path:
    """The same place below `home`, and never outside it."""
    return home / os.path.normpath(f"/{path.replace(':', '')}".replace("\\", "/")).lstrip("/\\")
