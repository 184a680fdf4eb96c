"""python -m benchmarks [--small] [NAME ...]"""

import argparse
import os
import pkgutil
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks import rows
from benchmarks.harness import Bench, peer_python


def main() -> None:
    names = [module.name for module in pkgutil.iter_modules(rows.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(names))
    parser.add_argument("--small", action="store_true", help="check the answers on small inputs")
    parser.add_argument("--data", type=Path, default=os.environ.get("OVERROUND_DATA"))
    arguments = parser.parse_args()
    if arguments.data is None:
        parser.error("name a folder of real data with --data or OVERROUND_DATA")
    print(f"{'Work':<48}{'Baseline':<16}{'Its time':>10}{'Ours':>10}{'Ratio':>9}{'Goal':>7}")
    for name in arguments.names or names:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["OVERROUND_CACHE"] = str(Path(scratch) / "cache")
            bench = Bench(arguments.data.absolute(), arguments.small, Path(scratch), peer_python())
            for comparison in import_module(f"{rows.__name__}.{name}").measure(bench):
                print(comparison.line(judge=not arguments.small), flush=True)


if __name__ == "__main__":
    main()
