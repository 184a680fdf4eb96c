import runpy
from types import SimpleNamespace

import numpy as np
import pytest

from manual import ROOT
from support import run

study = SimpleNamespace(**runpy.run_path(str(ROOT / "studies" / "shuffled_split.py")))


def test_a_shuffle_keeps_the_matches_and_the_sizes_but_not_the_order():
    ordered = study.Split(np.arange(30), np.arange(30, 40))
    train, test = study.shuffle(ordered, np.random.default_rng(0))
    assert (len(train), sorted([*train, *test])) == (30, list(range(40)))
    assert train.max() > test.min()


def test_in_order_it_scores_what_the_engine_does(data, capsys):
    scenario = "sweeps/start-round"  # the paper's split, with a quick model
    study.main(["--scenario", scenario, "--shuffles", "2", "--data", str(data)])
    ordered, shuffled = capsys.readouterr().out.splitlines()
    accuracy = run(scenario, data=data).summary["models"]["softmax"]["accuracy"]
    assert f"{accuracy:.1%} of the test matches" in ordered
    assert shuffled.startswith("Over 2 shuffles")


def test_four_seasons_split_as_the_authors_search_with_players_did(data):
    _, split = study.prepare("sweeps/start-round", "softmax", None, study.FOUR_SEASONS, str(data))
    assert (len(split.train), len(split.test)) == (1140, 380)


def test_the_logged_picks_are_our_features_and_the_only_ones_read(data):
    name = "papers/forward-selection"
    job, split = study.prepare(name, "svc", None, {}, str(data))
    theirs = study.logged(name, "svc")
    past, fixtures = job.inputs.past(split.train, 0), job.inputs.fixtures(split.test, 0)
    lacking = set(theirs.picks) - set(study.design_of(past, fixtures, scale=False).names)
    assert len(theirs.picks) == 30
    assert all("formation" in pick for pick in lacking)  # a copy may have only three lines
    before = theirs.forecast(past, fixtures, 0).probabilities
    for feature, matters in (("home_points", False), ("away_position", True)):
        fixtures.features[:, past.feature_names.index(feature)] = 1
        assert (theirs.forecast(past, fixtures, 0).probabilities != before).any() == matters


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--model", "sofmax"], "softmax"),
        (["--shuffles", "1"], "2 or more"),
        (["--model", "two-layer-svm", "--logged"], "logged no search"),
    ],
)
def test_mistakes_are_named(arguments, message, capsys):
    with pytest.raises(SystemExit, match="2"):
        study.main(arguments)
    assert message in capsys.readouterr().err
