"""Shortens the first run after an install, which is nearly all compiling.

numba compiles one function at a time in a process. So while the run compiles what it needs first,
the spare cores put the later kernels in the cache. They start before the run's slower imports.
"""

import gc
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from overround.compiled import is_new
from overround.replay.holdings import clear
from overround.workers import CORES

# By the number of spare cores, the parts of `precompile` that each takes.
_SHARES: tuple[list[list[str]], ...] = (
    [],
    [["solver", "loop", "figures"]],
    [["solver"], ["loop", "figures"]],
)


@contextmanager
def head_start(jobs: int | None) -> Iterator[None]:
    """The run never waits for the other processes, and compiles whatever they have not."""
    spare = min(jobs or CORES, CORES, len(_SHARES)) - 1
    started, quiet = [], subprocess.DEVNULL
    try:
        with suppress(OSError):
            for parts in _SHARES[spare] if is_new(clear) else []:
                command = [sys.executable, "-P", "-m", "overround.runs.precompile", *parts]
                started.append(subprocess.Popen(command, stdout=quiet, stderr=quiet))
        if started:
            gc.disable()  # the compiler's objects nearly all stay alive
        yield
    finally:
        gc.enable()
        for process in started:
            process.kill()
            process.wait()
