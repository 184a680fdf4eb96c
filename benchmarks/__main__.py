"""python -m benchmarks [--small [--record]] [NAME ...]"""

import argparse
import json
import os
import pkgutil
import tempfile
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from benchmarks import rows
from benchmarks.harness import Bench, Comparison, Limit, peer_python

RECORDED = Path(__file__).with_name("small_ratios.json")
FALL = 0.6  # small inputs are timed once, so a lesser fall is noise


def main() -> None:
    names = [module.name for module in pkgutil.iter_modules(rows.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(names))
    parser.add_argument("--small", action="store_true", help="check the answers on small inputs")
    parser.add_argument("--record", action="store_true", help="keep the small ratios")
    parser.add_argument("--data", type=Path, default=os.environ.get("OVERROUND_DATA"))
    arguments = parser.parse_args()
    if arguments.data is None:
        parser.error("name a folder of real data with --data or OVERROUND_DATA")
    if arguments.record and not arguments.small:
        parser.error("--record is for --small. The full figures stand in docs/speed.md")

    recorded = json.loads(RECORDED.read_text())
    print(f"{'Work':<58}{'Baseline':<16}{'Its time':>10}{'Ours':>10}{'Ratio':>9}{'Goal':>7}")
    for name in arguments.names or names:
        ratios: list[float] = []
        for row in _measure(name, arguments.data.absolute(), arguments.small):
            line = row.line(judge=not arguments.small)
            if arguments.small and isinstance(row, Comparison):
                before = recorded.get(name, [])[len(ratios) :]
                ratios.append(float(f"{row.theirs / row.ours:.2g}"))
                if before and ratios[-1] < FALL * before[0]:
                    line += f"  FELL from {before[0]:g}×"
            print(line, flush=True)
        recorded[name] = ratios
    if arguments.record:
        lines = (f'  "{name}": {ratios}' for name, ratios in sorted(recorded.items()) if ratios)
        RECORDED.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def _measure(name: str, data: Path, small: bool) -> Iterator[Comparison | Limit]:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["OVERROUND_CACHE"] = str(Path(scratch) / "cache")
        bench = Bench(data, small, Path(scratch), peer_python())
        yield from import_module(f"{rows.__name__}.{name}").measure(bench)


if __name__ == "__main__":
    main()
