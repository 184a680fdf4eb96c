import numpy as np
import pytest

from overround import InputError
from overround.features.elo import Elo
from overround.features.form import Form
from overround.features.rest import Rest
from overround.features.table import Table
from support import match_file, run, small, timeline_of


def columns(feature, timeline):
    names, values = feature.build(timeline)
    return dict(zip(names, values.T.tolist(), strict=True))


def test_form_leaves_out_the_match_itself_and_follows_a_team_up(tmp_path):
    table = match_file(
        tmp_path,
        "E1,06/04/2024,15:00,A,B,1,0",
        "E1,13/04/2024,15:00,A,C,1,2",
        "E1,20/04/2024,15:00,A,D,1,4",
        "E0,17/08/2024,15:00,A,E,9,0",
    )
    form = Form(statistics="goals", last=(2, 5), net=False, difference=False)
    found = columns(form, timeline_of(table))
    assert found["home_goals_for_last_5"] == pytest.approx([np.nan, 1, 1, 1], nan_ok=True)
    assert found["home_goals_against_last_2"][1:] == [0, 1, 3]


def test_one_name_in_two_countries_is_two_clubs(tmp_path):
    table = match_file(tmp_path, "E0,06/04/2024,15:00,A,B,1,0", "D1,13/04/2024,15:00,A,B,1,0")
    assert timeline_of(table).ids.teams == 4


def test_the_table_counts_the_results_known_at_the_decision(tmp_path):
    table = match_file(
        tmp_path,
        "E0,02/03/2024,15:00,A,B,1,0",
        "E0,02/03/2024,15:00,C,D,1,1",
        "E0,09/03/2024,15:00,C,B,3,0",
        "E0,10/03/2024,15:00,A,D,0,0",
    )
    early = columns(Table(), timeline_of(table))
    assert (early["home_position"][3], early["away_position"][3]) == (1, 2)
    assert (early["home_points"][3], early["away_points"][3]) == (3, 1)
    assert columns(Table(), timeline_of(table, decide="kickoff"))["home_position"][3] == 2


def test_elo_moves_by_the_surprise_and_rest_counts_days(tmp_path):
    rows = ("E0,02/03/2024,15:00,A,B,3,0", "E0,06/03/2024,15:00,B,A,0,0")
    timeline = timeline_of(match_file(tmp_path, *rows))
    assert columns(Elo(k=10, home_advantage=0), timeline) == {"elo_difference": [0, -20]}
    assert columns(Rest(), timeline)["home_rest_days"] == [14, 4]


@pytest.mark.parametrize("column", ["home_shots", "away_xg", "home_goals", "true_p_home"])
def test_a_match_s_own_statistic_is_refused_by_name(column):
    with pytest.raises(InputError, match=f"'{column}' is only known after"):
        run(small(models={"m": {"kind": "softmax", "features": ["elo", column]}}))


def test_a_statistic_that_the_data_lacks_is_refused_by_name():
    features = [{"kind": "form", "statistics": ["possession"]}]
    with pytest.raises(InputError, match="'possession'"):
        run(small(models={"m": {"kind": "softmax", "features": features}}))
