import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.harness import Bench, Comparison, agree
from benchmarks.inputs import all_divisions
from overround.data.load import load_data, read_source
from overround.data.tables import Dataset
from overround.environment import make_environment


def measure(bench: Bench) -> Iterator[Comparison]:
    source = read_source(all_divisions(bench, "1993..2099"), Path.cwd())
    environment = replace(make_environment(bench.data), cache=bench.scratch / "reading")

    def again() -> Dataset:
        return load_data(source, environment, 0)

    def first() -> Dataset:
        shutil.rmtree(environment.cache, ignore_errors=True)
        return again()

    paths = list(first().hashes)
    theirs = bench.peer("pandas_read", paths=paths)
    for work, when, goal in ((first, "the first time", 2), (again, "again", 20)):
        seconds, data = bench.time(work)
        goals = data.matches["home_goals"].fill_null(data.matches["awarded_home"])
        agree("matches with a score", goals.count(), theirs["played"], 0)
        agree("home goals", goals.sum(), theirs["goals"], 0)
        yield Comparison(
            f"Read {len(paths)} files, {when}", "pandas", theirs["seconds"], seconds, goal
        )
