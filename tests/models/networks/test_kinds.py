"""Networks as a scenario uses them. Most tests share one small shape, which compiles once."""

import json
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

from overround import InputError
from overround.forecast.kinds import read_model
from overround.models.design import Sample
from overround.models.learner import Learned
from overround.models.networks import KINDS, AdaBoostNetworks, BaggedNetworks, Network, graph
from support import alter_future, cli, run, run_on, small, small_league, with_swapped

QUICK = {"features": ["elo"], "layers": [4], "epochs": 12, "batch_size": 32, "retrain": "season"}
RETURN = {"loss": "return"}


def scenario(kind="network", betting=None, **settings):
    members = {} if kind == "network" else {"members": 3}
    return small(models={"m": {"kind": kind} | QUICK | members | settings}, betting=betting or {})


def sample_of(train, outcome, new):
    return Sample(train, outcome, np.eye(3)[outcome], new)


def with_prices_reversed(dataset, which):
    return with_swapped(dataset, "home", "away", which)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_learns(kind):
    random = np.random.default_rng(0)
    train, new = random.normal(size=(2, 600, 6))
    outcome, truth = ((x[:, :3] + x[:, 3:]).argmax(axis=1) for x in (train, new))
    settings = scenario(kind)["models"]["m"]
    learned = read_model(settings, "m", None).learn(sample_of(train, outcome, new), 0)
    assert (learned.probabilities.argmax(axis=1) == truth).mean() > 0.65


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_repeats_itself_at_any_jobs(kind):
    settings = scenario(kind, patience=3) | {"repeats": 2}
    result = run(settings, jobs=1)
    assert result.forecasts.equals(run(settings, jobs=3).forecasts)
    assert not result.forecasts.equals(run(settings | {"seed": 1}).forecasts)


def test_windows_of_any_length_share_one_compiled_graph(monkeypatch):
    traces, original = [], graph._train_epoch
    monkeypatch.setattr(graph, "_train_epoch", lambda *given: traces.append(1) or original(*given))
    result = run(scenario("ncl-networks", window="all", retrain="4w", epochs=1), jobs=2)
    run(scenario("ncl-networks", epochs=1, learning_rate=0.1, **{"lambda": 0.5}))
    assert result.summary["models"]["m"]["refits"] > 5
    assert len(traces) == 1


def test_the_hold_out_is_the_latest_matches_and_is_not_trained_on():
    features = np.random.default_rng(0).normal(size=(100, 2))
    outcome = (features[:, 0] > 0).astype(int)

    def learned(flipped, holdout=0.25):
        # After one epoch, the hold-out has had nothing to choose between.
        labels = np.where(np.arange(100) == flipped, 2, outcome)
        model = Network(**QUICK | {"epochs": 1, "patience": 1, "holdout": holdout})
        return model.learn(sample_of(features, labels, features), 0).probabilities

    assert np.array_equal(learned(75), learned(None))
    assert np.array_equal(learned(99), learned(None))
    assert not np.array_equal(learned(74), learned(None))
    assert not np.array_equal(learned(99, holdout=0), learned(None, holdout=0))


def test_bagged_members_draw_their_own_shares_without_replacement():
    model = BaggedNetworks(members=5, sample_ratio=0.25, feature_ratio=0.5)
    for drawn, size in zip(model._draw(200, 28, np.random.default_rng(0)), (50, 14), strict=True):
        sets = {frozenset(member) for member in drawn}
        assert [len(each) for each in sets] == [size] * 5


@pytest.mark.parametrize(
    ("ensemble", "against"), [("current", (0.6, 0.25, 0.15)), ("initial", 1 / 3)]
)
def test_only_a_fixed_ensemble_moves_the_forecast_from_the_true_shares(ensemble, against):
    """Against a mean m, the least loss is at (p - lambda m) / (1 - lambda)."""
    shares, blank = np.array([0.6, 0.25, 0.15]), np.zeros((320, 1))
    outcome = np.repeat(np.arange(3), (320 * shares).astype(int))
    # With no inputs and no biases yet, these members all start at a third each.
    settings = {"activation": "tanh", "epochs": 60, "learning_rate": 0.005, "lambda": 0.3}
    table = scenario("ncl-networks", ensemble=ensemble, **settings)["models"]["m"]
    learned = read_model(table, "m", None).learn(sample_of(blank, outcome, blank[:1]), 0)
    expected = (shares - 0.3 * np.array(against)) / 0.7
    assert learned.probabilities[0] == pytest.approx(expected, abs=0.02)


def test_adaboost_stresses_mistakes_and_weighs_votes_as_samme_does(monkeypatch):
    outcome, given = np.array([0, 0, 0, 1]), []
    answers = [np.tile([0.6, 0.3, 0.1], (4, 1)), np.tile([0.1, 0.7, 0.2], (4, 1))]

    def fit(self, sample, emphasis, random):
        given.append(emphasis.copy())
        return lambda new: answers[len(given) - 1]

    monkeypatch.setattr(AdaBoostNetworks, "_fit", fit)
    sample = sample_of(np.zeros((4, 1)), outcome, np.zeros((4, 1)))
    learned = AdaBoostNetworks(members=2).learn(sample, 0)
    # The errors are 1/4 and then 1/3, so the votes are log 6 and log 4.
    assert given[1] == pytest.approx(np.array([1, 1, 1, 6]) * 4 / 9)
    assert learned.probabilities == pytest.approx(np.average(answers, 0, np.log([6, 4])))


def test_under_a_stack_the_return_loss_still_gets_prices():
    network = {"kind": "network", "layers": [4], "epochs": 12, "batch_size": 32} | RETURN
    stack = {"kind": "stack", "models": "poisson", "learner": network, "retrain": "never"}
    leagues = small_league(), with_prices_reversed(small_league(), True)
    first, second = (run_on(each, small(models={"m": stack})).forecasts for each in leagues)
    assert not first["p_home"].equals(second["p_home"])


def test_the_return_loss_earns_more_on_the_matches_that_it_trained_on():
    random = np.random.default_rng(0)
    features, outcome = random.normal(size=(300, 8)), random.integers(0, 3, 300)
    odds, target = random.uniform(2, 4, (300, 3)), np.eye(3)[outcome]

    def profit(**settings):
        model = Network(**QUICK | {"epochs": 60} | settings)
        model._odds = odds
        found = model.learn(sample_of(features, outcome, features), 0)
        edges = found.probabilities * odds - 1
        chosen = (edges == edges.max(axis=1, keepdims=True)) & (edges > 0)
        return (odds * target - 1)[chosen].sum()

    assert profit(loss="return", return_weight=1) > profit() + 20


@pytest.mark.parametrize(
    ("betting", "seen", "unseen"),
    [
        ({"prices": "early"}, "early", "closing"),
        ({"prices": "closing"}, "closing", "early"),
        ({"prices": "closing", "decide": "early"}, "early", "closing"),
    ],
)
def test_the_return_loss_sees_past_prices_that_the_decision_could(betting, seen, unseen):
    dataset, settings = small_league(), scenario(betting=betting, retrain="never", **RETURN)
    tested = dataset.matches.filter(pl.col("date") >= pl.date(2020, 7, 1))["match"].to_list()

    def moves(which):
        changed = run_on(with_prices_reversed(dataset, which), settings)
        return not changed.forecasts["p_home"].equals(run_on(dataset, settings).forecasts["p_home"])

    assert moves(pl.col("timing") == seen)
    assert not moves(pl.col("timing") == unseen)
    assert not moves(pl.col("bookmaker") != "soft")
    assert not moves(pl.col("match").is_in(tested))  # so a match's prices are not its features


def test_a_forward_search_keeps_each_match_with_its_prices(monkeypatch):
    tables = []

    def learn(self, sample, seed):
        tables.append(self._table(sample, np.ones(len(sample.train))))
        return Learned(np.full((len(sample.new), 3), 1 / 3))

    monkeypatch.setattr(Network, "learn", learn)
    run(scenario(retrain="never", select=[{"kind": "forward", "count": 1}], **RETURN))
    trial, whole = tables[0].payoff, tables[-1].payoff
    assert 0 < len(trial) < len(whole)
    assert np.array_equal(trial, whole[: len(trial)])


def test_later_results_change_no_earlier_forecast():
    dataset, settings = small_league(), scenario(retrain="8w", patience=2, **RETURN)
    true, altered = (
        run_on(each, settings).forecasts.select("date", "p_home")
        for each in (dataset, alter_future(dataset, "2021-01-20"))
    )
    earlier = pl.col("date") < pl.date(2021, 1, 20)
    assert true.filter(earlier).equals(altered.filter(earlier))
    assert not true.equals(altered)


def test_other_markets_and_a_window_of_three_matches():
    result = run(scenario("bagged-networks", target="totals", window="3 matches", patience=1))
    assert result.summary["models"]["m"]["forecasts"] == result.summary["data"]["tested"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"activation": ["relu", "tanh"]}, "2 activations do not fit layers"),
        ({"activation": "rleu"}, "'relu'"),
        ({"kind": "ncl-networks", "lamda": 0.2}, "Did you mean 'lambda'"),
        ({"kind": "bagged-networks", "members": 10**6}, "fewer members"),
        ({"betting": {"bookmaker": []}, **RETURN}, "set betting.bookmaker"),
        ({"target": "btts", **RETURN}, "gave no early btts prices"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        run(scenario(**settings))


def test_without_tensorflow_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorflow", None)
    with pytest.raises(InputError, match=r'models\.m: .*pip install "\.\[neural\]"'):
        run(scenario())


def test_reading_a_networks_settings_does_not_import_tensorflow():
    program = (
        "import sys; from overround.forecast.kinds import MODELS, read_model; MODELS.kinds();"
        "read_model({'kind': 'network'}, 'm', None); print('tensorflow' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


def test_tensorflow_says_nothing_to_the_user(tmp_path, monkeypatch):
    for name in ("TF_CPP_MIN_LOG_LEVEL", "TF_ENABLE_ONEDNN_OPTS"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "scenario.json").write_text(json.dumps(scenario()))
    done = cli("run", "scenario.json", "--json", "--out", "run", cwd=tmp_path)
    assert [line for line in done.stderr.splitlines() if not line.startswith("Fitting m")] == [
        "Saved in run"
    ]
    assert json.loads(done.stdout)["models"]["m"]["forecasts"] > 0
