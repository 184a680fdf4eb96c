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


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--model", "sofmax"], "softmax"), (["--shuffles", "1"], "2 or more")],
)
def test_mistakes_are_named(arguments, message, capsys):
    with pytest.raises(SystemExit, match="2"):
        study.main(arguments)
    assert message in capsys.readouterr().err
