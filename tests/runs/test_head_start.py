"""A first run shares its compiling with other processes."""

import subprocess
import sys

import pytest

import overround
from overround.models.goal_solver import fit_goals
from overround.replay.compile import compile_loop, compile_size
from overround.runs import head_start, precompile
from overround.runs.plan import make_plan
from overround.scenario.scenario import load


def test_the_toys_compile_what_a_real_run_calls():
    flat = make_plan(*load("demo")).strategies["favourite"]
    loop = compile_loop(compile_size(flat.staking, flat.staking_settings).function)
    kernels = fit_goals, loop
    precompile.PARTS["solver"]()
    precompile.PARTS["loop"]()
    before = [len(each.signatures) for each in kernels]
    precompile.PARTS["figures"]()
    overround.run("demo", overrides={"models.form.kind": "poisson", "data.teams": 6}, cache=False)
    assert [len(each.signatures) for each in kernels] == before


@pytest.mark.parametrize(
    ("new", "jobs", "count"), [(True, None, 2), (True, 2, 1), (True, 1, 0), (False, 2, 0)]
)
def test_they_start_only_on_a_first_run_and_end_with_it(monkeypatch, new, jobs, count):
    monkeypatch.setattr(head_start, "CORES", 8)
    started, start = [], subprocess.Popen

    def sleeper(*_, **options):
        started.append(start([sys.executable, "-c", "import time; time.sleep(60)"], **options))
        return started[-1]

    monkeypatch.setattr(head_start, "is_new", lambda _: new)
    monkeypatch.setattr(subprocess, "Popen", sleeper)
    with pytest.raises(KeyboardInterrupt), head_start.head_start(jobs):
        raise KeyboardInterrupt
    assert len(started) == count
    assert all(each.returncode for each in started)
