import json
import os
import signal
import subprocess
import sys
import time

import pytest

from overround import InputError
from support import cli, run, small, write


def test_the_demo_says_that_it_is_simulated_and_fits_100_columns(tmp_path):
    done = cli("run", "demo", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "Simulated" in done.stdout
    assert "…" not in done.stdout
    assert max(map(len, done.stdout.splitlines())) <= 100
    assert len(list(tmp_path.glob("runs/demo-*/summary.json"))) == 1


def test_json_is_the_stored_summary_and_nothing_else(tmp_path):
    done = cli("run", "demo", "--json", "--out", tmp_path, "--set", "name=Mine", "--set", "seed=2")
    summary = json.loads(done.stdout)
    assert summary == json.loads((tmp_path / "summary.json").read_bytes())
    assert summary["name"] == "Mine"


def test_a_run_that_prints_json_imports_no_other_command_and_no_terminal_table(tmp_path):
    arguments = *TINY, "strategies={s={kind='favourite'}}", "--json"
    script = "import atexit, sys, overround.cli as c; atexit.register(lambda: print(*sys.modules))"
    command = [sys.executable, "-c", f"{script}; c.main()", *arguments]
    loaded = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()[-1].split()
    assert "overround.report.pages.run" in loaded
    unused = {
        "rich",
        "plotly.graph_objects",
        "overround.cli.commands.sweep",
        "overround.runs.audit",
    }
    assert unused.isdisjoint(loaded)


def test_a_mistake_exits_2_with_no_traceback(tmp_path):
    done = cli("run", write(tmp_path / "bad.toml", "[data"), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("Error: ")
    assert "line 1" in done.stderr


SLOW = """
import pathlib, time, overround
class Slow(overround.Model):
    def forecast(self, past, fixtures, seed):
        pathlib.Path("started").touch()
        time.sleep(30)
"""


def test_ctrl_c_stops_a_refit_and_leaves_nothing_behind(tmp_path, cache):
    kind = f"models={{slow={{kind='{write(tmp_path / 'slow.py', SLOW)}:Slow'}}}}"
    command = [sys.executable, "-m", "overround", "run", "demo", "--set", kind]
    with subprocess.Popen(
        [*command, "--set", "strategies={}"],
        cwd=tmp_path,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not (tmp_path / "started").exists():
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == 130
    assert not (tmp_path / "runs").exists()
    assert not list(cache.rglob("*.npz"))


# As a rule that loops does, it stays in compiled code without the GIL.
SPINNING = """
import ctypes, pathlib, overround
@overround.rule
class Spin:
    def choose(self, offers, bankroll):
        lock = ctypes.create_string_buffer(128)
        libc = ctypes.CDLL(None)
        libc.pthread_mutex_init(lock, None)
        libc.pthread_mutex_lock(lock)
        pathlib.Path("started").touch()
        libc.pthread_mutex_lock(lock)
"""
TINY = ("run", "demo", "--set", "models={}", "--set", "data.teams=4", "--set")


def test_ctrl_c_stops_code_that_never_returns_to_python(tmp_path):
    kind = f"strategies={{spin={{kind='{write(tmp_path / 'spin.py', SPINNING)}:Spin'}}}}"
    with subprocess.Popen(
        [sys.executable, "-m", "overround", *TINY, kind],
        cwd=tmp_path,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not (tmp_path / "started").exists():
            time.sleep(0.05)
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(20) == 130
        finally:
            process.kill()


def test_a_run_is_saved_with_stderr_closed(tmp_path):
    command = [sys.executable, "-m", "overround", *TINY, "strategies={s={kind='favourite'}}"]
    subprocess.run(command, cwd=tmp_path, preexec_fn=lambda: os.close(2), check=True)
    assert list(tmp_path.glob("runs/*/summary.json"))


@pytest.mark.parametrize("amount", [1e308, 1e-320])
@pytest.mark.parametrize(
    "key", ["betting.bankroll", "strategies.s.bankroll", "strategies.s.stake.amount"]
)
def test_money_that_would_overflow_is_refused(key, amount):
    with pytest.raises(InputError, match="should be from"):
        run(small(strategies={"s": {"kind": "favourite"}}), overrides={key: amount})
