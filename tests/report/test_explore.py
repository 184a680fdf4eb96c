import json

import numpy as np
import pytest

from overround import InputError
from overround.runs.explore import explore
from support import EPL, HEADER, SMALL, books_of, cli, match_file, read

ROWS = (
    "E0,09/03/2024,,A,B,3,1,2,4,4,10,4",
    "E0,10/03/2024,,C,D,0,0,1.25,5,10,7,8",
    "E0,16/03/2024,,B,C,0,2,2.5,2.5,5,3,12",
    "E0,17/03/2024,,D,A,1,0,,,,,",
    "E0,23/03/2024,,A,C,,,2,4,4,,",
)


def test_a_small_file_gives_the_figures_worked_out_by_hand(tmp_path):
    page = explore({"data": match_file(tmp_path, *ROWS, header=f"{HEADER},HS,AS")})
    shares = {"home": 0.5, "draw": 0.25, "away": 0.25, "over": 0.25, "both_score": 0.25}
    figures = {"matches": 4, "goals": 1.75, "favourite": pytest.approx(1 / 3), **shares}
    assert page.summary["leagues"] == {"E0": figures}

    charts = page.charts(statistic="shots")
    assert charts["margins"].data[0].x == (0.025,)
    longshots = charts["longshots"].data[0]
    assert dict(zip(longshots.x, longshots.y, strict=True)) == {
        "under 1.3": -1,
        "2 to 2.5": 1,
        "2.5 to 3": -1,
        "4 to 6": 1.5,
        "10 or more": -1,
    }
    for bars, shots in zip(charts["statistic"].data, ([10, 12], [7, 8], [3, 4]), strict=True):
        assert list(bars.x0 + bars.dx * np.flatnonzero(bars.y)) == shots
    matrix = charts["correlation"].data[0]
    pair = matrix.z[matrix.y.index("home goals")][matrix.x.index("home shots")]
    assert pair == pytest.approx(np.corrcoef([3, 0, 0], [10, 7, 3])[0, 1], abs=1e-5)


def test_it_needs_a_result_but_no_prices(tmp_path):
    table = match_file(tmp_path, "19/03/2024,A,B,0,0", header="Date,HomeTeam,AwayTeam,FTHG,FTAG")
    page = explore({"data": table}, out=tmp_path / "out")
    assert set(page.charts()) == {"results", "goals", "statistic", "difference", "correlation"}
    with pytest.raises(InputError, match="no played match"):
        explore({"data": match_file(tmp_path, ROWS[-1][:-2])})


def test_the_premier_leagues_favourites_and_margins(data):
    page = explore({"data": EPL, "betting": {"reference": "bet365"}}, data=data)
    margins = page.charts(market="1x2", prices="early")["margins"].data[0]
    books = books_of(read(EPL, data), bookmaker="pinnacle", market="1x2", timing="early")
    expected = (1 / books["home", "draw", "away"].to_numpy()).sum(axis=1).mean() - 1
    assert margins.x[margins.y.index("pinnacle")] == pytest.approx(expected, abs=1e-4)
    assert page.summary["overall"]["favourite"] == pytest.approx(2108 / 3800, abs=0.005)


def test_the_command_writes_a_page_that_opens(tmp_path, visit):
    out, teams = tmp_path / "out", f"data.teams={SMALL['teams']}"
    done = cli("data", "explore", "demo", "--out", out, "--set", teams)
    assert done.returncode == 0, done.stderr
    matches = json.loads((out / "summary.json").read_bytes())["data"]["matches"]
    assert f"{matches:,} matches" in done.stdout
    page = visit((out / "report.html").read_text(encoding="utf-8"), width=360)
    assert page.locator("figure").count() == 9
