import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=20,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A library's idle threads spin by default, which takes the core that another worker needs.
os.environ.update(OMP_WAIT_POLICY="passive", OPENBLAS_THREAD_TIMEOUT="4")

REAL_DATA = os.environ.get("OVERROUND_DATA")


def pytest_collection():
    """Imports and numba make millions of objects that last, which each full collection walks."""
    gc.set_threshold(100_000)


@pytest.fixture(scope="session")
def data():
    if not REAL_DATA:
        reason = "set OVERROUND_DATA to a folder of real data (see docs/data.md)"
        (pytest.fail if os.environ.get("OVERROUND_NO_SKIPS") else pytest.skip)(reason)
    return Path(REAL_DATA).absolute()


@pytest.fixture(scope="session", autouse=True)
def no_user_state(tmp_path_factory):
    """No test reads the user's cache, and with an empty data folder none can download."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OVERROUND_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("OVERROUND_DATA", str(tmp_path_factory.mktemp("no-data")))
        yield


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache for this test alone."""
    monkeypatch.setenv("OVERROUND_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"
