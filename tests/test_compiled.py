import subprocess
import sys
from types import ModuleType

import numba
import numpy as np
import pytest
from faults import disk_full_after

from overround.compiled import is_new, jit, kernel
from support import write


def test_a_kernel_is_recompiled_when_one_that_it_imports_changes(tmp_path):
    head = "from overround.compiled import kernel"
    outer = ("from inner import inner", "@kernel", "def outer(): return inner()", "print(outer())")
    write(tmp_path / "outer.py", head, *outer)
    for value in ("1", "2"):
        write(tmp_path / "inner.py", head, "@kernel", f"def inner(): return {value}")
        printed = subprocess.check_output([sys.executable, "-B", "outer.py"], cwd=tmp_path)
        assert printed.decode().strip() == value


def doubled(number):
    return 2 * number


@pytest.fixture
def kept(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return lambda: [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.mark.parametrize("damage", [lambda old: old[:40], lambda old: old.replace(b"ELF", b"elf")])
def test_damaged_code_is_compiled_again_and_never_run(kept, damage):
    kernel(doubled)(1)
    for path in kept():
        path.write_bytes(damage(path.read_bytes()))
    for hits in (0, 1):
        again = kernel(doubled)
        assert again(4) == 8
        assert len(again.stats.cache_hits) == hits


def test_code_that_was_kept_for_other_types_is_never_run(kept):
    """As when two runs compile at once."""
    for number in (1, 1.5):
        kernel(doubled)(number)
    one, other = (path for path in kept() if path.suffix == ".nbc")
    one.write_bytes(other.read_bytes())
    assert [kernel(doubled)(number) for number in (1, 1.5)] == [2, 3]


def test_a_full_disk_only_costs_time(kept):
    with disk_full_after(100):
        assert kernel(doubled)(4) == 8
    assert not kept()


def test_so_does_having_no_folder_to_write_in(monkeypatch):
    monkeypatch.setattr(numba.core.caching.CacheImpl, "_locator_classes", [])
    assert kernel(doubled)(4) == 8


TABLE, constants = (), ModuleType("constants")


def looks_up(place):
    return TABLE[place] + constants.EXTRA


@pytest.mark.parametrize("table", [tuple, np.array, lambda values: (np.array(values),) * 2])
def test_a_kernel_s_stamp_follows_its_tuples_and_arrays(table):
    one, same, other = (
        jit(looks_up, TABLE=table([0.0] * 999 + [middle] + [0.0] * 999)).stamp
        for middle in (1.0, 1.0, 1 + 1e-12)
    )
    assert one == same != other


def test_a_kernel_s_stamp_follows_what_it_reads_of_a_module(monkeypatch):
    before = kernel(looks_up).stamp
    monkeypatch.setattr(constants, "EXTRA", (1, 2), raising=False)
    assert kernel(looks_up).stamp != before


def test_a_kernel_is_new_until_its_code_is_kept(kept):
    assert is_new(kernel(doubled))
    kernel(doubled)(1)
    assert not is_new(kernel(doubled))
