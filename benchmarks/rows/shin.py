from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Bench, Comparison, agree
from benchmarks.inputs import all_divisions, prepare, result_prices
from overround.markets.margin import remove_margin


def measure(bench: Bench) -> Iterator[Comparison]:
    _, data = prepare(bench, {"data": all_divisions(bench, "2020/21..2021/22")})
    quotes = result_prices(data, "bet365", "early", ["1", "X", "2"])
    books = quotes.drop("match").head(1_000 if bench.small else 10_000).to_numpy(order="c")
    paths = {name: bench.scratch / f"{name}.npy" for name in ("books", "answer")}
    np.save(paths["books"], books)
    theirs = bench.peer("penaltyblog_shin", **paths)
    seconds, fair = bench.time(lambda: remove_margin(books, "shin"), runs=25)
    agree("the widest gap", float(abs(fair - np.load(paths["answer"])).max()), 0, 1e-6)
    work = f"Shin margin removal, {len(books):,} books"
    yield Comparison(work, "penaltyblog", theirs["seconds"], seconds, 200)
