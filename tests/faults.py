"""Faults of the machine, brought about on purpose."""

from contextlib import contextmanager

import pytest


@contextmanager
def disk_full_after(size):
    """No file can grow past `size` bytes."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
