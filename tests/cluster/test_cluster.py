"""A real scheduler and two workers, none of which can read the user's files.

The local result comes first, so that the workers find its kernels compiled.
"""

import os
import socket
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from overround import InputError, above, add_market
from overround.cluster import client, payload
from overround.environment import Observer, make_environment
from overround.runs.audit.run import audit_plan
from overround.runs.backtest import backtest
from overround.runs.plan import make_plan
from overround.runs.sweep.run import sweep
from overround.scenario.scenario import load
from support import small, small_league, write

PLUGINS = """
import numpy as np
from sklearn.naive_bayes import GaussianNB
from overround import History, Model, Offer, feature, rule

@feature
def recent(past: History) -> float:
    return float(past.points[-1])

class Bayes(GaussianNB):
    pass

class Noisy(Model):
    fails: bool = False

    def forecast(self, past, fixtures, seed):
        from own_tools.priors import EXTRA  # not imported until it runs

        assert not self.fails
        counts = np.bincount(past.outcome, minlength=3) + EXTRA
        return np.tile(np.random.default_rng(seed).dirichlet(counts), (len(fixtures.home), 1))

@rule
def long(offer: Offer, shortest: float = 3.0) -> bool:
    return offer.odds >= shortest and offer.edge > 0
"""

OBJECTS = """
import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from overround import Model, Offer, rule

def tables(size):
    class Local(Model):
        home: float

        def inputs(self, schedule, note):
            self._draw = size / 10

        def forecast(self, past, fixtures, seed):
            return np.tile([self.home, self._draw, 0.7 - self.home], (len(fixtures), 1))

    @rule
    def long(offer: Offer, most: float = 9.0) -> bool:
        return size <= offer.odds <= most

    pipeline = make_pipeline(FunctionTransformer(lambda x: x * size), RandomForestClassifier(size))
    models = {"own": Local(home=0.4), "pipeline": {"kind": pipeline, "retrain": "season"}}
    return {"models": models, "strategies": {"s": {"kind": long, "model": "own"}}}
"""


@dataclass
class Nodes:
    hidden: Path
    home: Path
    processes: list = field(default_factory=list)

    def start(self, *scheduler):
        command = [sys.executable, Path(__file__).with_name("node.py"), self.hidden, *scheduler]
        variables = os.environ | {"TMPDIR": str(self.home)}
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        self.processes.append(subprocess.Popen(command, cwd=self.home, env=variables, **options))
        address = self.processes[-1].stdout.readline().strip()
        assert address.startswith("tcp://127.0.0.1:")
        return address


@pytest.fixture(scope="module")
def nodes(tmp_path_factory):
    started = Nodes(tmp_path_factory.mktemp("user"), tmp_path_factory.mktemp("elsewhere"))
    yield started
    for process in started.processes:
        with process:
            process.kill()


@pytest.fixture(scope="module")
def address(nodes):
    found = nodes.start()
    nodes.start(found)
    nodes.start(found)
    return found


def plan_of(folder, extra=1, **settings):
    write(folder / "own_tools" / "priors.py", f"EXTRA = {extra}")
    plugins = write(folder / "plugins.py", PLUGINS)
    models = {
        "noisy": {"kind": f"{plugins}:Noisy", **settings},
        "bayes": {"kind": f"{plugins}:Bayes", "features": ["elo", f"{plugins}:recent"]},
        "tuned": {"kind": "softmax", "tune": {"C": [0.001, 1]}},
    }
    models = {name: model | {"retrain": "8w"} for name, model in models.items()}
    strategies = {"value": {"kind": "value", "model": list(models)}}
    return make_plan(*load(small(models=models, strategies=strategies, repeats=2)))


def run_at(plan, cluster=None, observer=None):
    environment = make_environment(jobs=1, cache=False, observer=observer, cluster=cluster)
    result = backtest(plan, small_league(), environment)
    return result.forecasts.rows(), result.bets.rows()


def test_a_cluster_gives_the_local_result_and_sees_an_edit(nodes, address):
    results = []
    for extra in (1, 500):
        plan = plan_of(nodes.hidden, extra)
        results.append(run_at(plan))
        assert run_at(plan, address) == results[-1]
    assert results[0] != results[1]


def test_a_sweep_of_a_users_rule_gives_the_local_result(nodes, address):
    plan = plan_of(nodes.hidden)
    own = {"kind": f"{nodes.hidden / 'plugins.py'}:long", "model": "noisy", "markets": "1x2"}
    grid = {
        "strategies.own.shortest": {"from": 1.5, "to": 5, "steps": 1500},
        "models.noisy.window": ["1y", "2y"],
    }
    models = {"noisy": plan.scenario.models["noisy"]}
    scenario = small(models=models, strategies={"own": own}, sweep=grid)
    near, far = sweep(scenario, jobs=1, cache=False), sweep(scenario, cluster=address, cache=False)
    assert far.variants.equals(near.variants)
    assert far.variants["profit"].n_unique() > 50
    for key in ("best", "walk_forward", "p_value", "overfit_probability"):
        assert far.summary[key] == near.summary[key]


def test_a_class_from_a_notebook_travels_by_value(nodes, address, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    cell = {"__name__": "__main__"}
    exec(PLUGINS.replace("from own_tools.priors import EXTRA", "EXTRA = 2"), cell)
    monkeypatch.setattr(sys.modules["__main__"], "Noisy", cell["Noisy"], raising=False)
    plan = make_plan(*load(small(models={"m": {"kind": "__main__:Noisy", "retrain": "8w"}})))
    assert run_at(plan, address) == run_at(plan)
    assert audit_plan(plan, small_league(), make_environment(cluster=address)).passed


def test_instances_pipelines_and_closures_travel_too(address):
    cell = {"__name__": "__main__"}
    exec(OBJECTS, cell)
    scenario = small(**cell["tables"](3), sweep={"strategies.s.most": [5, 9]})
    plan = make_plan(*load(scenario))
    assert run_at(plan, address) == run_at(plan)
    near, far = (sweep(scenario, cluster=each, cache=False).variants for each in (None, address))
    assert far.equals(near)
    assert far["bets"].n_unique() == 2


def test_a_variable_changed_here_is_changed_on_the_workers(nodes, address, monkeypatch):
    write(nodes.hidden / "own_config.py", "HOME = 0.5")
    path = write(
        nodes.hidden / "configured.py",
        "import numpy as np, overround, own_config",
        "class Mine(overround.Model):",
        "    def forecast(self, past, fixtures, seed):",
        "        return np.tile([own_config.HOME, 0, 1 - own_config.HOME], (len(fixtures), 1))",
    )
    plan = make_plan(*load(small(models={"m": {"kind": f"{path}:Mine", "retrain": "never"}})))
    before = run_at(plan, address)
    monkeypatch.setattr("own_config.HOME", 0.25)
    assert run_at(plan, address) == run_at(plan) != before


def test_markets_added_here_are_known_on_the_workers(address):
    many = above(0, 1, by=5.5)
    add_market("many-away-corners", {"yes": many, "no": ~many}, "corners")
    scenario = small(
        betting={"markets": ["many-away-corners", "corners-totals"]},
        models={"m": {"kind": "negative-binomial", "retrain": "season"}},
        strategies={"s": {"kind": "value", "model": "m", "where": "market = 'many-away-corners'"}},
        sweep={"strategies.s.min_edge": [0, 0.1]},
    )
    near, far = (sweep(scenario, cluster=each, cache=False).variants for each in (None, address))
    assert far.equals(near)
    assert far["profit"].n_unique() == 2


def test_a_failure_on_a_worker_names_the_users_own_file_and_line(nodes, address):
    with pytest.raises(InputError) as error:
        run_at(plan_of(nodes.hidden, fails=True), address)
    assert f"\n  {nodes.hidden / 'plugins.py'}, line 19: assert not self.fails" in str(error.value)


def test_a_worker_with_other_versions_is_refused(nodes, address, monkeypatch):
    other = payload.versions() | {"numpy": "1.0"}
    monkeypatch.setattr(payload, "versions", lambda: other)
    with pytest.raises(InputError, match=r"a worker has numpy 2\..*this machine 1\.0"):
        run_at(plan_of(nodes.hidden), address)


def test_a_worker_killed_midway_changes_nothing(nodes, address):
    worker = nodes.processes[1]

    class Killer(Observer):
        def progress(self, label, done, total):
            if done < total:
                worker.kill()

    plan = plan_of(nodes.hidden)
    assert run_at(plan, address, Killer()) == run_at(plan)
    assert worker.wait(5)


def test_an_empty_or_lost_scheduler_is_an_error(nodes, monkeypatch):
    monkeypatch.setattr(client, "CONNECT_SECONDS", 2)
    address = nodes.start()
    scheduler = nodes.processes[-1]
    with pytest.raises(InputError, match="has no workers"):
        make_environment(cluster=address)
    nodes.start(address)
    done = make_environment(cluster=address).workers.map(pow, 2, range(500))
    assert next(done) == 1
    scheduler.kill()
    with pytest.raises(InputError, match="lost the Dask scheduler"):
        list(done)


def test_an_unreachable_cluster_fails(monkeypatch):
    with pytest.raises(InputError, match="address is empty"):
        make_environment(cluster="")
    monkeypatch.setattr(client, "CONNECT_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"tcp://127.0.0.1:{server.getsockname()[1]}"
    with pytest.raises(InputError, match=f"cannot reach a Dask scheduler at '{address}'"):
        make_environment(cluster=address)
