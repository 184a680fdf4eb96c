"""A page speaks of its own sport."""

import re

import overround
from support import run

TENNIS = {"source": "simulated", "sport": "tennis", "seasons": "2021..2022", "teams": 8}
FOOTBALL_WORDS = re.compile(r"\b(home|away|draws?|goals|teams?|kick-off)\b", re.IGNORECASE)


def test_tennis_has_no_home_no_draw_and_no_goals(visit):
    result = run(
        {
            "data": TENNIS,
            "walk_forward": {"start": "2022-01-01", "retrain": "never"},
            "betting": {"bookmaker": "soft"},
            "models": {"elo": {"kind": "elo"}},
            "strategies": {"value": {"kind": "value", "model": "elo"}},
        }
    )
    bet = result.bets.sort("stake", "date", "home").row(-1, named=True)
    backed = bet[bet["selection"]]
    page = visit(result.html(), state=f"#search=on {backed}")
    assert set(page.locator("#bet-list td.bet").all_inner_texts()) == {backed}
    explored = overround.explore({"data": TENNIS}, cache=False)
    charts = [figure.to_json() for figure in explored.charts().values()]
    explained = repr(overround.explain(result, f"{bet['home']} v {bet['away']} {bet['date']}"))
    assert f"moneyline {backed}" in explained
    for text in (page.inner_text("body"), repr(result), repr(explored), explained, *charts):
        assert FOOTBALL_WORDS.findall(text) == []
