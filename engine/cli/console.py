"""Results go to stdout; progress and notes go to stderr."""

import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from rich.console import Console, RenderableType

from overround.environment import Observer
from overround.report.terminal.tables import WIDTH, plain
from overround.runs.folder import as_json


class Progress(Observer):
    """Shows work that has gone on long enough to wonder about: in place, or in a log, rarely."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._next = time.monotonic() + (0.5 if self._live else 5.0)

    def say(self, message: str) -> None:
        self._wipe()
        _tell(f"{plain(message)}\n")

    def progress(self, label: str, done: int, total: int) -> None:
        if done == total:
            self._wipe()
        elif time.monotonic() >= self._next:
            self._next = time.monotonic() + (0.1 if self._live else 5.0)
            self._wipe()
            bar = ("━" * (30 * done // total)).ljust(30, "·") if self._live else "..."
            line = f"{plain(label)} {bar} {done:,} of {total:,}"
            _tell(line + ("\r" if self._live else "\n"))

    def _wipe(self) -> None:
        if self._live:
            _tell("\x1b[K")


def _tell(text: str) -> None:
    with suppress(OSError):  # the run goes on when nobody is listening
        print(text, end="", file=sys.stderr, flush=True)


def show(
    summary: Mapping[str, Any], view: RenderableType, json: bool, folder: Path | None = None
) -> None:
    if json:
        print(as_json(summary), file=sys.__stdout__)
    else:
        _console().print(view)
    messages = [f"Note: {note}" for note in summary.get("notes", [])]
    for message in messages + ([f"Saved in {folder}"] if folder else []):
        _console(stderr=True).print(plain(message, "dim"), soft_wrap=True)


def _console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, width=WIDTH, highlight=False)
