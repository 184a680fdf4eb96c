"""Where and how a run works: everything that is not in the scenario, and changes no result."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_cache_path

from overround.errors import InputError
from overround.scenario.settings import at_home
from overround.storage import prune
from overround.workers import CORES, Threads, Workers


class Observer:
    """Hears how a run is going. This one stays silent, so pass a subclass as `observer`.

    Examples
    --------
    >>> import overround
    >>> class Loud(overround.Observer):
    ...     def progress(self, label, done, total):
    ...         print(f"{label}: {done} of {total}")
    """

    def say(self, message: str) -> None:
        """Hear a message, such as that a file is being downloaded."""

    def progress(self, label: str, done: int, total: int) -> None:
        """Hear that `done` of the `total` steps of some work are finished."""


@dataclass(frozen=True)
class Environment:
    data: Path | None
    cache: Path
    reuse: bool
    threads: int
    workers: Workers
    observer: Observer
    notes: list[str] = field(default_factory=list)

    def note(self, message: str) -> None:
        """Keep a caveat, to be shown and stored with the result."""
        if message not in self.notes:
            self.notes.append(message)


Note = Callable[[str], None]


def make_environment(
    data: str | Path | None = None,
    jobs: int | None = None,
    cache: bool = True,
    observer: Observer | None = None,
    cluster: str | None = None,
) -> Environment:
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be 1 or more, not {jobs}.")
    if data is not None and (not isinstance(data, str | Path) or Path(data).is_file()):
        raise InputError(
            "--data names a folder of publishers' files. For a file of your own, write "
            'source = "file" and its path under the scenario\'s [data].'
        )
    data = data or os.environ.get("OVERROUND_DATA")
    folder = Path(os.environ.get("OVERROUND_CACHE") or user_cache_path("overround"))
    if cache:
        prune(folder)
    return Environment(
        data=at_home(data) if data else None,
        cache=folder,
        reuse=cache,
        threads=jobs or CORES,
        workers=Threads(jobs or CORES) if cluster is None else _cluster(cluster),
        observer=observer or Observer(),
    )


def _cluster(address: str) -> Workers:
    if not address.strip():
        raise InputError("the cluster's address is empty. Write it like tcp://HOST:8786.")
    from overround.cluster.client import Cluster

    return Cluster(address)
