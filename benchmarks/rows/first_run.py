"""The very first run of the demo, which is nearly all compiling, against release 0.1.0's."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from unittest.mock import patch

from benchmarks.harness import HERE, Bench, Comparison, agree, output_of

_RELEASE = "5a7f04e"


def measure(bench: Bench) -> Iterator[Comparison]:
    """The release comes from this clone's history, and runs on the same libraries."""
    if bench.small:
        return
    archive, package = bench.scratch / "release.zip", bench.scratch / "release" / "overround"
    output_of("git", "-C", HERE.parent, "archive", "-o", archive, _RELEASE)
    shutil.unpack_archive(archive, package.parent)
    (package.parent / "engine").rename(package)
    for name in ("models", "strategies", "scenarios"):
        (package.parent / name).rename(package / name)

    def first_run(*flags: str, **variables: str) -> float:
        options = ("--out", bench.scratch / "run", "--no-cache", "--json")
        variables["NUMBA_CACHE_DIR"] = tempfile.mkdtemp(dir=bench.scratch)
        with patch.dict(os.environ, variables):
            printed = output_of(sys.executable, *flags, "-m", "overround", "run", "demo", *options)
        return float(json.loads(printed)["strategies"]["favourite"]["profit"])

    # Without `site`, no editable install can stand in for the release.
    path = os.pathsep.join([str(package.parent), *sys.path])
    theirs, profit = bench.time(lambda: first_run("-S", "-P", PYTHONPATH=path), runs=1)
    ours, same = bench.time(first_run, runs=1)
    agree("the favourite's profit", same, profit, 1e-6)
    yield Comparison("The very first run of the demo", "release 0.1.0", theirs, ours, 2)
