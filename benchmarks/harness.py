"""What every benchmark shares: the peers' environment, timing and checks."""

import json
import os
import subprocess
import sys
import time
import venv
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple, TypeVar

HERE = Path(__file__).parent
Answer = TypeVar("Answer")
# Linux's own count: `ru_maxrss` would start from this process's peak.
_WITH_PEAK = """
import atexit, overround.cli
atexit.register(lambda: print(open("/proc/self/status").read()))
overround.cli.main()
"""


class Comparison(NamedTuple):
    work: str
    baseline: str
    theirs: float  # seconds
    ours: float
    goal: float

    def line(self, judge: bool) -> str:
        ratio = self.theirs / self.ours
        short = "  short of the goal" if judge and ratio < self.goal else ""
        times = f"{_duration(self.theirs):>10}{_duration(self.ours):>10}"
        return f"{self.work:<58}{self.baseline:<16}{times}{ratio:>8.2f}×{self.goal:>6g}×{short}"


class Limit(NamedTuple):
    """A figure with no baseline, and the most that it should be."""

    work: str
    ours: float
    most: float
    unit: str

    def line(self, judge: bool) -> str:
        over = "  over the limit" if judge and self.ours > self.most else ""
        ours, most = f"{self.ours:.3g} {self.unit}", f"at most {self.most:g} {self.unit}"
        return f"{self.work:<84}{ours:>10}{most:>16}{over}"


@dataclass(frozen=True)
class Bench:
    data: Path
    small: bool
    scratch: Path
    peers: Path

    def time(self, work: Callable[[], Answer], runs: int = 5) -> tuple[float, Answer]:
        """The median time of `runs` calls after one to warm up, and the last answer."""
        answer, times = work(), []
        for _ in range(1 if self.small else runs):
            del answer
            began = time.perf_counter()
            answer = work()
            times.append(time.perf_counter() - began)
        return median(times), answer

    def peer(self, script: str, **settings: Any) -> dict[str, Any]:
        """Run `peers/SCRIPT.py`, which takes and prints JSON. Adds the whole process's time.

        Of three runs, this is the one with the median time.
        """
        command = [self.peers, HERE / "peers" / f"{script}.py", json.dumps(settings, default=str)]
        runs = []
        for _ in range(1 if self.small else 3):
            began = time.perf_counter()
            answer = json.loads(output_of(*command).splitlines()[-1])
            runs.append(answer | {"process_seconds": time.perf_counter() - began})
        return sorted(runs, key=lambda run: run["process_seconds"])[len(runs) // 2]

    def backtest(self, *arguments: object) -> dict[str, Any]:
        """Run the command in a process of its own, and give its summary."""
        options = ("--data", self.data, "--out", self.scratch / "run", "--no-cache", "--json")
        return json.loads(output_of(sys.executable, "-m", "overround", *arguments, *options))

    def cost(self, *arguments: object) -> tuple[float, float]:
        """The command's seconds, and its peak memory in gigabytes."""
        options = ("--data", self.data, "--out", self.scratch / "run", "--no-cache")
        began = time.perf_counter()
        printed = output_of(sys.executable, "-c", _WITH_PEAK, *arguments, *options)
        return time.perf_counter() - began, int(printed.split("VmHWM:")[1].split()[0]) * 1024 / 1e9

    def season_files(self, league: str, first: int, last: int) -> list[Path]:
        folders = (f"{year % 100:02}{(year + 1) % 100:02}" for year in range(first, last + 1))
        return [self.data / "football-data/mmz4281" / name / f"{league}.csv" for name in folders]


def agree(what: str, ours: float, theirs: float, within: float) -> None:
    """A ratio means nothing unless both sides did the same work."""
    if not abs(ours - theirs) <= within:
        sys.exit(f"The two sides disagree on {what}: ours is {ours}, and theirs {theirs}.")


def output_of(*command: object) -> str:
    # Users' Pythons keep bytecode, so both sides may.
    variables = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=variables)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr}")
    return done.stdout


def peer_python() -> Path:
    """The peers have an environment of their own, made on first use."""
    folder = Path(os.environ.get("OVERROUND_PEERS") or HERE.parent / ".venv-peers")
    python, wanted = folder / "bin" / "python", HERE / "peers" / "requirements.txt"
    installed = folder / wanted.name
    if not installed.exists() or installed.read_text() != wanted.read_text():
        venv.create(folder, with_pip=True)
        output_of(python, "-m", "pip", "install", "--no-compile", "-r", wanted)
        installed.write_text(wanted.read_text())
    return python


def _duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 1e-6:.3g} µs"
