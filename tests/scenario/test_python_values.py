import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

from overround import HOME, InputError, Offer, rule, sweep
from support import SMALL, cli, run, small, write


@rule
def homes(offer: Offer) -> bool:
    return offer.selection == HOME


def test_plug_ins_given_as_objects_are_stored_by_name():
    models = {"m": {"kind": GaussianNB, "retrain": "never"}}
    result = run(small(models=models, strategies={"s": {"kind": homes}}))
    assert set(result.bets["selection"]) == {"home"}
    assert run(result.scenario).summary == result.summary


def test_an_object_of_the_wrong_sort_is_refused():
    with pytest.raises(
        InputError, match=r"strategies\.s\.kind: <GaussianNB\(\), \w+> is not marked"
    ):
        run(small(strategies={"s": GaussianNB()}))


def test_more_repeats_than_could_finish_are_refused():
    with pytest.raises(InputError, match="repeats: should be less than or equal to 1000"):
        run(small(repeats=1_000_000, models={"m": {"kind": "forest"}}))


def test_ranges_and_arrays_are_lists():
    grid = {"strategies.s.seed": range(3), "strategies.s.max_odds": np.linspace(3, 4, 2)}
    assert sweep(small(strategies={"s": {"kind": "random"}}, sweep=grid)).variants.height == 6


def test_a_data_file_in_the_wrong_place_is_told_where_it_goes(tmp_path):
    path = write(tmp_path / "mine.csv", "date,home,away")
    for scenario, data in ((path, None), (small(strategies={"s": {"kind": "random"}}), path)):
        with pytest.raises(InputError, match='source = "file"'):
            run(scenario, data=data)


def test_an_own_scenario_is_found_without_its_suffix(tmp_path):
    write(tmp_path / "demo.toml", "[data]", *(f"{k} = {v!r}" for k, v in SMALL.items()))
    assert "448 matches" in cli("data", "fetch", "demo", cwd=tmp_path).stdout
