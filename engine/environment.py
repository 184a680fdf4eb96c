"""Where and how a run works: everything that is not in the scenario, and changes no result."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_cache_path

from overround.errors import InputError
from overround.workers import Threads, Workers


class Observer:
    """Hears how a run is going. This one stays silent."""

    def say(self, message: str) -> None: ...

    def progress(self, label: str, done: int, total: int) -> None: ...


@dataclass(frozen=True)
class Environment:
    data: Path | None
    cache: Path
    reuse: bool
    workers: Workers
    observer: Observer
    notes: list[str] = field(default_factory=list)

    def note(self, message: str) -> None:
        """Keep a caveat, to be shown and stored with the result."""
        if message not in self.notes:
            self.notes.append(message)


Note = Callable[[str], None]


def environment(
    data: str | Path | None = None,
    jobs: int | None = None,
    cache: bool = True,
    observer: Observer | None = None,
    cluster: str | None = None,
) -> Environment:
    data = data or os.environ.get("OVERROUND_DATA")
    return Environment(
        data=Path(data).expanduser() if data else None,
        cache=Path(os.environ.get("OVERROUND_CACHE") or user_cache_path("overround")),
        reuse=cache,
        workers=_workers(jobs, cluster),
        observer=observer or Observer(),
    )


def _workers(jobs: int | None, cluster: str | None) -> Workers:
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be 1 or more, not {jobs}.")
    if cluster is not None:
        if not cluster.strip():
            raise InputError("the cluster's address is empty. Write it like tcp://HOST:8786.")
        from overround.cluster.client import Cluster

        return Cluster(cluster)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return Threads(jobs or cores or 1)
