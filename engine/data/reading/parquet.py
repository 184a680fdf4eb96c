"""Turns polars' failure on a damaged Parquet file into one plain message."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from tempfile import TemporaryFile
from threading import Lock

import polars as pl

from overround.errors import InputError

_STDERR, _STDERR_LOCK = 2, Lock()


@contextmanager
def parquet_errors(name: str) -> Iterator[None]:
    try:
        with _stderr_held() if sys.__stderr__ else nullcontext():
            yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise InputError(f"{name} is damaged, or is not a Parquet file. Save it again.") from None


@contextmanager
def _stderr_held() -> Iterator[None]:
    """Rust prints a panic straight to stderr, so that is passed on only if the block succeeds."""
    with _STDERR_LOCK, TemporaryFile() as held, os.fdopen(os.dup(_STDERR), "wb") as real:
        os.dup2(held.fileno(), _STDERR)
        try:
            yield
        finally:
            os.dup2(real.fileno(), _STDERR)
        held.seek(0)
        real.write(held.read())
