import numpy as np
import pytest

from overround import InputError
from support import match_file, run, small, small_league, write

ROWS = [f"E0,{day:02}/03/2024,15:00,A,B,1,0,2,4,4" for day in (2, 9, 16, 23)]


def shifts(folder, *lines):
    path = write(folder / "mine.csv", "date,team,shift,until", *lines)
    models = {"m": {"kind": "market"}, "mine": {"kind": "adjusted", "model": "m", "path": path}}
    result = run({"data": match_file(folder, *ROWS), "models": models})
    forecasts = result.forecasts.filter(model="mine")
    return np.log(forecasts["p_home"] / forecasts["p_away"] / 2).to_list(), result.summary["notes"]


def test_a_shift_covers_the_next_match_or_runs_until_its_date(tmp_path):
    found, _ = shifts(tmp_path, "2024-03-04,a,-0.3,", "2024-03-04,B,0.1,2024-03-16")
    assert found == pytest.approx([0, -0.4, -0.1, 0], abs=1e-9)


def test_one_written_after_the_decision_is_not_applied(tmp_path):
    found, notes = shifts(tmp_path, "2024-03-08,A,1,", "2024-03-15 11:00,A,0.5,")
    assert found == pytest.approx([0, 0, 0.5, 0], abs=1e-9)
    assert "lines 2: written after" in " ".join(notes)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2024-03-04,C,1,", "line 2: unknown team 'C'"),
        ("2024-03-04,A,big,", "line 2: `shift` is 'big'"),
        ("2024-03-04,A,1,2024-03-01", "line 2: `until` is '2024-03-01'"),
    ],
)
def test_bad_rows_are_named(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        shifts(tmp_path, row)


def test_the_shift_reaches_other_markets_through_the_grid(tmp_path):
    team = small_league().matches["home"][-1]
    path = write(tmp_path / "mine.csv", "date,team,shift,until", f"2018-01-01,{team},1,2030-01-01")
    models = {"m": {"kind": "poisson"}, "mine": {"kind": "adjusted", "model": "m", "path": path}}
    always = {"kind": "always", "selection": "home", "model": ["m", "mine"]}
    scenario = small(betting={"markets": "handicap"}, models=models, strategies={"s": always})
    bets = run(scenario).bets.filter(home=team)
    assert (bets.filter(strategy="s-mine")["edge"] > bets.filter(strategy="s-m")["edge"]).all()
    assert bets.height > 10
