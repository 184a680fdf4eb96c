"""Results go to stdout; progress and notes go to stderr."""

import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from overround.environment import Observer
from overround.report.figures import printable
from overround.runs.folder import as_json

if TYPE_CHECKING:
    from rich.console import RenderableType


class Progress(Observer):
    """Shows the progress of slow work: as a bar in a terminal, or else as a line every 5 s."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._next = time.monotonic() + (0.5 if self._live else 5.0)

    def say(self, message: str) -> None:
        self._wipe()
        _tell(f"{printable(message)}\n")

    def progress(self, label: str, done: int, total: int) -> None:
        if done == total:
            self._wipe()
        elif time.monotonic() >= self._next:
            self._next = time.monotonic() + (0.1 if self._live else 5.0)
            self._wipe()
            bar = ("━" * (30 * done // total)).ljust(30, "·") if self._live else "..."
            line = f"{printable(label)} {bar} {done:,} of {total:,}"
            _tell(line + ("\r" if self._live else "\n"))

    def _wipe(self) -> None:
        if self._live:
            _tell("\x1b[K")


def _tell(text: str) -> None:
    with suppress(OSError):  # the run goes on when nobody is listening
        print(text, end="", file=sys.stderr, flush=True)


def show(
    summary: Mapping[str, Any], view: "RenderableType", json: bool, folder: Path | None = None
) -> None:
    """Print the summary as JSON, or else the view. Then list the notes and the folder."""
    if json:
        print(as_json(summary), file=sys.__stdout__)
    else:
        from rich.console import Console

        from overround.report.terminal.text import WIDTH

        Console(width=WIDTH, highlight=False).print(view)
    messages = [f"Note: {note}" for note in summary.get("notes", [])]
    if folder:
        messages.append(f"Saved in {folder}")
    for message in messages:
        typer.secho(printable(message), err=True, dim=True)
