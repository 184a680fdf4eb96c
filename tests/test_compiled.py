import subprocess
import sys

from support import write


def test_a_kernel_is_recompiled_when_one_that_it_imports_changes(tmp_path):
    head = "from overround.compiled import kernel"
    outer = ("from inner import inner", "@kernel", "def outer(): return inner()", "print(outer())")
    write(tmp_path / "outer.py", head, *outer)
    for value in ("1", "2"):
        write(tmp_path / "inner.py", head, "@kernel", f"def inner(): return {value}")
        printed = subprocess.check_output([sys.executable, "-B", "outer.py"], cwd=tmp_path)
        assert printed.decode().strip() == value
