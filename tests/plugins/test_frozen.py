"""A compiled rule follows the values that it reads, however it reaches them."""

from types import ModuleType

import numba
import pytest

from overround import Offer, rule
from support import run, small

config = ModuleType("config")
config.SHORTEST = SHORTEST = 2.0


@rule
def from_a_module(offer: Offer) -> bool:
    return offer.odds >= config.SHORTEST


@rule
def from_a_nested_function(offer: Offer) -> bool:
    def is_long(odds):
        return odds >= SHORTEST

    return is_long(offer.odds)


@numba.njit
def is_long_enough(odds):
    return odds >= SHORTEST


@rule
def from_a_compiled_helper(offer: Offer) -> bool:
    return is_long_enough(offer.odds)


@pytest.mark.parametrize("kind", [from_a_module, from_a_nested_function, from_a_compiled_helper])
def test_a_value_changed_in_the_same_process_is_used(kind, monkeypatch):
    scenario = small(strategies={"s": {"kind": kind}})
    before = run(scenario)
    assert 2 <= before.bets["odds"].min() < 4
    assert not any("runs as Python" in note for note in before.summary["notes"])
    monkeypatch.setattr(config, "SHORTEST", 4.0)
    monkeypatch.setitem(globals(), "SHORTEST", 4.0)
    assert run(scenario).bets["odds"].min() >= 4
