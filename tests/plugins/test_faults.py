"""A plug-in's failure is the user's mistake, and the engine's own is not."""

import sys

import pytest

from overround import InputError, Model, Offer, feature, rule, staking
from overround.cli import main
from overround.runs import prepared
from support import run, small


class Quitter(Model):
    def forecast(self, past, fixtures, seed):
        sys.exit(0)


@feature
def quitting_feature(past):
    sys.exit(0)


@rule
def quitting_rule(offer: Offer) -> bool:
    sys.exit(0)


@rule
def compiled_quitter(offer: Offer) -> bool:
    if offer.odds > 2:
        raise SystemExit(0)
    return True


@staking
def quitting_plan(offer, bankroll):
    sys.exit(0)


@pytest.mark.parametrize(
    "tables",
    [
        {"models": {"m": {"kind": Quitter}}},
        {"models": {"m": {"kind": "softmax", "features": [quitting_feature]}}},
        {"strategies": {"s": {"kind": quitting_rule}}},
        {"strategies": {"s": {"kind": compiled_quitter}}},
        {"strategies": {"s": {"kind": "favourite", "stake": {"kind": quitting_plan}}}},
    ],
)
def test_a_plug_in_that_exits_has_failed(tables):
    with pytest.raises(InputError, match=r"it called exit\(0\).*\n.*test_faults\.py, line"):
        run(small(**tables))


def test_a_file_that_exits_when_it_is_loaded_has_failed(tmp_path):
    (tmp_path / "script.py").write_text("import sys\nsys.exit()\n")
    with pytest.raises(InputError, match=r"loading .* failed: it called exit"):
        run(small(models={"m": {"kind": f"{tmp_path}/script.py:Mine"}}))


def broken(*_, **__):
    raise IndexError("out of bounds")


def test_a_fault_in_the_replay_is_not_called_the_user_s(monkeypatch):
    monkeypatch.setattr(prepared, "replay", broken)
    with pytest.raises(IndexError):
        run(small(strategies={"s": {"kind": "favourite"}}))


def test_a_fault_in_a_built_in_model_is_not_called_the_user_s(monkeypatch):
    monkeypatch.setattr("overround.models.softmax.fit_softmax", broken)
    with pytest.raises(IndexError):
        run(small(models={"m": {"kind": "elo"}}))


def test_the_command_says_whose_fault_it_is_in_its_exit_code(monkeypatch, capsys):
    monkeypatch.setattr("overround.cli.make_app", broken)
    monkeypatch.setattr("gc.set_threshold", lambda _: None)
    with pytest.raises(SystemExit, match="3"):
        main()
    assert "IndexError: out of bounds\nThis is a fault in Overround" in capsys.readouterr().err
