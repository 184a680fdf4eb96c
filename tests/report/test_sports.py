"""A page speaks of its own sport."""

import re

import polars as pl
import pytest

import overround
from overround.report.words import column_name
from overround.sports import BASKETBALL
from support import run

TENNIS = {"source": "simulated", "sport": "tennis", "seasons": "2021..2022", "teams": 8}
FOOTBALL_WORDS = re.compile(
    r"\b(draws?|teams?|kick-off)\b(?!-\s)|(?<![a-z])(home|away|goals)(?![a-z])", re.IGNORECASE
)


def test_tennis_has_no_home_no_draw_and_no_goals(visit):
    result = run(
        {
            "data": TENNIS,
            "walk_forward": {"start": "2022-01-01", "retrain": "never"},
            "betting": {"bookmaker": "soft"},
            "models": {"elo": {"kind": "elo"}, "m": {"kind": "softmax", "features": ["streaks"]}},
            "strategies": {"value": {"kind": "value", "model": "elo"}, "f": {"kind": "favourite"}},
        }
    )
    bet = result.bets.sort("stake", "date", "home").row(-1, named=True)
    backed = bet[bet["selection"]]
    page = visit(result.html(), state=f"#search=on {backed}", drawn=False)
    assert set(page.locator("#bet-list td.bet").all_inner_texts()) == {backed}
    explored = overround.explore({"data": TENNIS}, cache=False)
    charts = [figure.to_json() for figure in explored.charts().values()]
    charts.append(result.charts(model="m")["importance"].to_json())
    assert "first_player_last_sets_for" in charts[-1]
    explained = repr(overround.explain(result, f"{bet['home']} v {bet['away']} {bet['date']}"))
    assert f"moneyline {backed}" in explained
    for text in (page.inner_text("body"), repr(result), repr(explored), explained, *charts):
        assert FOOTBALL_WORDS.findall(text) == []


def test_only_the_score_is_renamed_in_a_column():
    names = [column_name(name, BASKETBALL) for name in ("home_net_goals", "home_field_goals")]
    assert names == ["home_net_points", "home_field_goals"]


def test_a_tie_on_the_moneyline_is_in_no_chart_of_forecasts():
    scores = {"home_score": [20, 17, 3], "away_score": [10, 17, 9]}
    sides = {"date": ["2024-09-08", "2024-09-15", "2024-09-22"], "home": "A", "away": "B"}
    table = pl.DataFrame(sides | scores | {"home_odds": 1.5, "away_odds": 2.7})
    data = {"source": "file", "sport": "american-football", "table": table}
    charts = run({"data": data, "models": {"m": {"kind": "market"}}}).charts()
    assert sum(map(sum, charts["confusion"].data[0].z)) == 2
    explored = overround.explore({"data": data}, cache=False)
    assert explored.summary["overall"]["home"] == pytest.approx(1 / 3)
    assert [bars.name for bars in explored.charts()["difference"].data][1] == "Tie"
