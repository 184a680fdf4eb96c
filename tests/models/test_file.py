import polars as pl
import pytest

from overround import InputError
from support import match_file, run, run_on, small, small_league, write

HEADER = "date,home,away,p_home,p_draw,p_away"


def score(folder, *lines):
    table = match_file(folder, "E0,09/03/2024,15:00,A,B,1,0", "E0,10/03/2024,15:00,C,D,1,0")
    model = {"kind": "file", "path": write(folder / "forecasts.csv", *lines)}
    return run({"data": table, "models": {"m": model}})


def test_without_known_at_it_is_taken_at_its_word_and_the_run_says_so(tmp_path):
    result = score(tmp_path, HEADER, "2024-03-09,a ,B,.5,.3,.2", "2024-03-10,Cc,Dd,.5,.3,.2")
    assert result.forecasts["home", "p_home"].rows() == [("A", 0.5)]
    notes = " ".join(result.summary["notes"])
    assert "no known_at" in notes
    assert "lines 3. It has no team named Cc (C?), Dd (D?): pair them" in notes


def test_other_spellings_are_paired_by_schedule(tmp_path):
    matches = small_league().matches
    truth = {f"p_{side}": f"true_p_{side}" for side in ("home", "draw", "away")}
    matches.select("date", pl.col("home", "away") + " FC", **truth).write_csv(tmp_path / "f.csv")
    models = {"m": {"kind": "file", "path": tmp_path / "f.csv"}}
    result = run_on(small_league(), small(models=models))
    found = result.forecasts.join(matches, on=("date", "home", "away"))
    assert found.height == matches.height / 2
    assert found["p_home"].to_list() == pytest.approx(found["true_p_home"].to_list())
    assert "read Ashbury FC as Ashbury" in " ".join(result.summary["notes"])


def test_the_last_forecast_known_by_the_decision_counts(tmp_path):
    result = score(
        tmp_path,
        HEADER + ",known_at",
        "2024-03-09,A,B,.4,.4,.2,2024-03-01",
        "2024-03-09,A,B,.5,.3,.2,2024-03-08T12:00:00Z",
        "2024-03-09,A,B,.9,.05,.05,2024-03-08 12:01",
        "2024-03-10,C,D,.5,.3,.2,2024-03-08",
    )
    assert result.forecasts["home", "p_home"].rows() == [("A", 0.5)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2024-03-10,C,D,.5,.3,.4", "line 3.*sum to 1"),
        ("2024-03-09,A,B,.4,.4,.2", "line 2 and .*line 3"),
        ("2024-03-10,C,D,.5,x,.4", "line 3: `p_draw` is 'x'"),
    ],
)
def test_bad_rows_are_named(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        score(tmp_path, HEADER, "2024-03-09,A,B,.5,.3,.2", row)
