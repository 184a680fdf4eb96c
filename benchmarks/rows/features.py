import sys
import tracemalloc
from collections.abc import Iterator

import numpy as np
import polars as pl

from benchmarks.harness import Bench, Comparison, agree
from benchmarks.inputs import all_divisions, prepare
from overround.arrays import Floats
from overround.features.contract import Columns
from overround.features.template import Template
from overround.scenario.betting import Betting
from overround.timeline.timeline import Timeline

STATISTICS = ("goals", "half_time_goals", "shots", "shots_on_target", "corners")
LAGS, LAST = 7, (3, 5, 7)
SIDES = ("home", "away")


def measure(bench: Bench) -> Iterator[Comparison]:
    _, data = prepare(bench, {"data": all_divisions(bench, "1993..2024")})
    functions = ("lags", "mean", "median")
    template = Template(statistics=STATISTICS, functions=functions, last=LAST, lags=LAGS)

    # Every side starts from matches in order of time, with their teams numbered.
    timeline = Timeline(data, Betting(decide="kickoff"))

    def build() -> Columns:
        return template.build(timeline)

    seconds, (names, values) = bench.time(build, runs=9)
    ours = {
        name: _checksum(each[timeline.played]) for name, each in zip(names, values.T, strict=True)
    }
    size = values.nbytes
    del values
    tracemalloc.start()
    build()
    memory = tracemalloc.get_traced_memory()[1] / size
    tracemalloc.stop()
    if memory > 1.5:
        sys.exit(f"The features took {memory:.2f} times the memory of their output.")

    columns = [f"{side}_{name}" for side in SIDES for name in STATISTICS]
    matches = data.matches.select(*columns, home=timeline.ids.home, away=timeline.ids.away)
    matches = matches.filter(timeline.played)
    matches.write_csv(table := bench.scratch / "statistics.csv")
    pandas = bench.peer("pandas_features", table=table, statistics=STATISTICS, lags=LAGS, last=LAST)
    polars_seconds, frame = bench.time(lambda: _with_polars(matches), runs=3)
    for name, total in ours.items():
        # Plain shifts also count a match whose result is not yet known.
        agree(name, total, pandas["sums"][name], 1e-3 * total)
        agree(name, total, _checksum(frame[name].to_numpy()), 1e-3 * total)
    work = f"{len(names)} features, in {memory:.2f}× their memory"
    yield Comparison(work, "pandas", pandas["seconds"], seconds, 20)
    yield Comparison(work, "polars", polars_seconds, seconds, 5)


def _checksum(column: Floats) -> float:
    return float(np.nansum(column * (np.arange(len(column)) % 7)))


def _with_polars(matches: pl.DataFrame) -> pl.DataFrame:
    rows = pl.concat(
        matches.lazy().select(
            match=pl.int_range(pl.len()),
            side=pl.lit(own),
            team=own,
            **{f"{name}_for": f"{own}_{name}" for name in STATISTICS},
            **{f"{name}_against": f"{other}_{name}" for name in STATISTICS},
        )
        for own, other in (SIDES, SIDES[::-1])
    ).sort("match")
    values = pl.col("^.*_(for|against)$")
    summaries = {f"lag_{lag}": values.shift(lag) for lag in range(1, LAGS + 1)}
    for last in LAST:
        summaries[f"mean_{last}"] = values.shift().rolling_mean(last, min_samples=1)
        summaries[f"median_{last}"] = values.shift().rolling_median(last, min_samples=1)
    by_team = (e.over("team").name.suffix(f"_{name}") for name, e in summaries.items())
    both = rows.select("side", *by_team).collect()
    return pl.DataFrame(
        column.alias(f"{side}_{column.name}")
        for side in SIDES
        for column in both.filter(side=side).drop("side")
    )
