"""The random generators that a whole process shares: `np.random`'s functions, and `random`'s.

A plug-in that draws from them can only be repeated if it has them to itself, so it runs alone.
"""

# ruff: noqa: NPY002
import pickle
import random
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

import numpy as np

_ALONE = RLock()


def shared_state() -> bytes:
    return pickle.dumps((np.random.get_state(), random.getstate()))


@contextmanager
def shared_seed(seed: int) -> Iterator[None]:
    """Seed both for one thread at a time, and then put them back as they were."""
    with _ALONE:
        numpy_state, python_state = np.random.get_state(), random.getstate()
        np.random.seed(seed % 2**32)
        random.seed(seed)
        try:
            yield
        finally:
            np.random.set_state(numpy_state)
            random.setstate(python_state)
