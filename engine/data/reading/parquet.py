"""Reads Parquet in a process of its own, as a damaged file can make polars panic or abort.

That process runs this file as a script, and serves every file of the run.
"""

import atexit
import io
import pickle
import subprocess
import sys
import threading
from contextlib import suppress

import polars as pl

Table = tuple[int, int, pl.DataFrame | None]

_turn = threading.Lock()
_readers: list[subprocess.Popen[bytes]] = []  # one, once it is needed


def read_parquet(content: bytes, most_cells: int) -> Table | None:
    """Its height, its width and, within the limit, its cells as text. None if it is damaged."""
    with _turn:
        if not _readers:
            command = [sys.executable, "-P", __file__]
            _readers.append(
                subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                )
            )
        asking, answering = _readers[0].stdin, _readers[0].stdout
        assert asking
        assert answering
        table: Table | None = None
        try:
            with suppress(EOFError, OSError, pickle.UnpicklingError):
                pickle.dump((content, most_cells), asking)
                asking.flush()
                table = pickle.load(answering)
        finally:
            if table is None:
                _stop()
        return table


@atexit.register
def _stop() -> None:
    while _readers:
        with suppress(OSError), _readers.pop() as reader:
            reader.kill()


def _as_text(content: bytes, most_cells: int) -> Table:
    table = pl.scan_parquet(io.BytesIO(content))
    height, width = table.select(pl.len()).collect().item(), len(table.collect_schema())
    if height * width > most_cells:
        return height, width, None
    simple = pl.selectors.all() - pl.selectors.nested() - pl.selectors.binary()
    return height, width, table.select((simple - pl.selectors.duration()).cast(pl.String)).collect()


if __name__ == "__main__":
    while True:  # any error ends the process, and so does the end of its input
        pickle.dump(_as_text(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.flush()
