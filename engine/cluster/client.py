"""The user's end of a cluster: sends tasks, and gives their results in order."""

import logging
import pickle
import time
import warnings
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any

from overround.cluster.payload import pack
from overround.cluster.remote import run_task
from overround.errors import InputError
from overround.workers import Done, Shared, Task

CONNECT_SECONDS = 5
PATIENCE_SECONDS = 60  # with no worker at all, before the work is given up


class Cluster:
    """Dask runs a lost worker's tasks again elsewhere, and no task depends on where it runs."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError(
                "a cluster needs Dask, which comes with the extra `cluster`. "
                'Run pip install distributed, or in Overround\'s folder, pip install ".[cluster]"'
            ) from None
        self._address = address
        for name in ("distributed", "distributed.client"):  # failures are raised instead
            logging.getLogger(name).setLevel(logging.CRITICAL)
        try:
            self._client = distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                f"cannot reach a Dask scheduler at {address!r}: {error}. "
                "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
            ) from None
        weakref.finalize(self, self._client.close)
        self._await_workers(CONNECT_SECONDS)

    def map(
        self, work: Callable[[Shared, Task], Done], shared: Shared, tasks: Sequence[Task]
    ) -> Iterator[Done]:
        from distributed import KilledWorker

        if not tasks:
            return
        payload, packed = pack((work, shared), tasks)
        pending: deque[Any] = deque()
        try:
            with warnings.catch_warnings():
                # As a task, the payload stays with the scheduler: scattered, it dies with a worker.
                warnings.filterwarnings("ignore", "Sending large graph")
                sent = self._client.submit(bytes, pickle.dumps(payload), pure=False)
                pending += self._client.map(run_task, packed, payload=sent, pure=False)
            while pending:
                yield self._result(pending[0])
                pending.popleft()
        except KilledWorker as error:
            raise InputError(
                f"one task killed several workers at {self._address}. They may need more memory."
            ) from error
        except (CancelledError, OSError) as error:
            raise InputError(f"lost the Dask scheduler at {self._address}.") from error
        finally:
            for future in pending:
                future.release()

    def _result(self, future: Any) -> Any:
        while True:
            try:
                return pickle.loads(future.result(timeout=1))
            except TimeoutError:
                self._await_workers(PATIENCE_SECONDS)

    def _await_workers(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not self._client.nthreads():
            if time.monotonic() > deadline:
                raise InputError(
                    f"the Dask scheduler has no workers. Start some: dask worker {self._address}"
                )
            time.sleep(0.2)
