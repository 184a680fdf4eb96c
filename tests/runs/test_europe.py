import runpy
from pathlib import Path

import pytest

TABLE = Path(__file__).parents[2] / "benchmarks/europe.py"


def test_the_europe_scenario_gives_the_documented_table(data):
    scores, bets = runpy.run_path(str(TABLE))["measure"](data)
    for leagues, model, matches, close, most in (
        ("top five", "performance-ratings", 10_705, 0.19516, 0.1995),
        ("top five", "market-ratings", 10_705, 0.19516, 0.19701),
        ("Serie A", "market-ratings", 2_279, 0.18939, 0.1912),
        ("all", "closing-line", 37_641, 0.20363, 0.20455),
    ):
        row = scores.filter(leagues=leagues, model=model).row(0, named=True)
        assert (row["matches"], row["close"]) == pytest.approx((matches, close), abs=1e-5)
        assert close < row["rps"] < most  # to beat the close would be a sign of a leak
    worth = dict(bets["strategy", "worth"].rows())
    assert worth["closing-line"] > 3 * worth["buchdahl"] > 180
    assert bets["conclusion"].to_list() == ["edge", "edge"]
