import numpy as np
import pytest

from overround import InputError
from overround.features.attributes import Teams
from overround.features.template import HistoryScore
from support import match_file, run, small, timeline_of


def test_teams_are_categories_and_history_is_wins_less_losses(tmp_path):
    rows = ("E0,02/03/2024,,B,A,1,0", "E0,09/03/2024,,A,B,2,2", "E0,16/03/2024,,B,C,0,0")
    timeline = timeline_of(match_file(tmp_path, *rows))
    (home, away), codes = Teams().build(timeline)
    assert (home.levels, away.levels) == (("B", "A"), ("A", "B", "C"))
    assert codes.tolist() == [[0, 0], [1, 1], [0, 2]]
    np.testing.assert_array_equal(HistoryScore().build(timeline).values[1:], [[-1, 1], [1, np.nan]])


def test_a_match_s_own_result_is_refused():
    features = [{"kind": "attributes", "names": "*_goals"}]
    with pytest.raises(InputError, match="'home_goals' is only known after"):
        run(small(models={"m": {"kind": "softmax", "features": features}}))


@pytest.mark.parametrize("feature", ["formations", "player-attributes"])
@pytest.mark.parametrize("decide", ["early", "kickoff"])
def test_betting_at_early_prices_on_line_ups_is_refused(data, feature, decide):
    scenario = {
        "data": {"source": "european-soccer", "leagues": ["E0"], "seasons": "2014..2015"},
        "walk_forward": {"split": "2015/16"},
        "betting": {"bookmaker": "bet365", "prices": "early", "decide": decide},
        "models": {"m": {"kind": "softmax", "features": feature}},
        "strategies": {"value": {"kind": "value", "model": "m"}},
    }
    with pytest.raises(InputError, match="look-ahead"):
        run(scenario, data=data)


def test_a_column_of_text_serves_in_any_sport():
    def tennis(feature):
        data = {"source": "simulated", "sport": "tennis", "seasons": "2021..2022"}
        models = {"m": {"kind": "softmax", "features": feature, "retrain": "never"}}
        return {"data": data, "walk_forward": {"start": "2022-01-01"}, "models": models}

    with pytest.raises(InputError, match='kind = "attributes", names = "surface"'):
        run(tennis("surface"))
    chances = run(tennis({"kind": "attributes", "names": "surface"})).forecasts["p_home"]
    np.testing.assert_allclose(chances, 0.5)  # on neutral ground, it favours neither player


def test_a_column_that_the_data_lacks_is_not_called_a_feature():
    with pytest.raises(InputError, match="the data lacks it: unknown column 'home_formation'"):
        run(small(models={"m": {"kind": "softmax", "features": "formations"}}))
