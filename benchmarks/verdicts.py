"""How conclusions held up: `python -m benchmarks.verdicts`, with OVERROUND_DATA set.

Plain strategies are judged on 2012/13 to 2018/19, each alone, in each country and at each
bookmaker. The table in docs/luck.md is of how they did in the six seasons after.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from overround.analysis.verdict import judge
from overround.data.load import load_data
from overround.environment import make_environment
from overround.runs.backtest import backtest
from overround.runs.plan import make_plan
from overround.scenario.scenario import load

COUNTRIES = {
    "England": ["E0", "E1", "E2", "E3", "EC"],
    "Scotland": ["SC0", "SC1", "SC2", "SC3"],
    "Germany": ["D1", "D2"],
    "Italy": ["I1", "I2"],
    "Spain": ["SP1", "SP2"],
    "France": ["F1", "F2"],
    "Portugal and Greece": ["P1", "G1"],
}
BOOKMAKERS = ("bet365", "betvictor", "bwin", "interwetten", "pinnacle", "william-hill")
PERIODS = {"before": "2012/13..2018/19", "after": "2019/20..2024/25"}
STRATEGIES = {
    **{f"buchdahl {edge}": {"kind": "buchdahl", "min_edge": edge} for edge in (0, 0.02, 0.05)},
    "consensus": {"kind": "consensus", "alpha": 0.03},
    "favourite": {"kind": "favourite"},
    "short favourite": {"kind": "favourite", "max_odds": 1.5},
    **{side: {"kind": "always", "selection": side} for side in ("home", "draw", "away")},
}
_KEPT = ("bets", "profit", "clv", "p_value", "conclusion")


def _judged(seasons: str, data: Path | None) -> Iterator[dict[str, Any]]:
    for country, leagues in COUNTRIES.items():
        source, dataset = {"source": "football-data", "leagues": leagues, "seasons": seasons}, None
        for bookmaker in BOOKMAKERS:
            betting = {"bookmaker": bookmaker, "bankroll": 1e6}
            plan = make_plan(*load({"data": source, "betting": betting, "strategies": STRATEGIES}))
            environment = make_environment(data)
            dataset = dataset or load_data(plan.source, environment, 0)
            for name, each in backtest(plan, dataset, environment).summary["strategies"].items():
                alone = judge({name: each}, {name: each["doubts"]})[name]
                yield {"case": f"{country}, {bookmaker}, {name}"} | {k: alone[k] for k in _KEPT}


def measure(data: Path | None = None) -> pl.DataFrame:
    """By the first period's conclusion, and then for those that passed on profit alone."""
    before, after = (pl.DataFrame(list(_judged(each, data))) for each in PERIODS.values())
    both = before.join(after, "case", suffix="_after").filter(pl.col("bets") > 0)
    by_profit = both.filter(pl.col("p_value") <= 0.05).with_columns(conclusion=pl.lit("by profit"))
    bets, clv = pl.col("bets_after"), pl.col("clv_after")
    return (
        pl.concat([both.sort("conclusion"), by_profit])
        .group_by("conclusion", maintain_order=True)
        .agg(
            strategies=pl.len(),
            roi_before=pl.sum("profit") / pl.sum("bets"),
            bets=bets.sum(),
            roi=pl.sum("profit_after") / bets.sum(),
            clv=(clv * bets).sum() / bets.filter(clv.is_not_null()).sum(),
            profited=(pl.col("profit_after") > 0).sum(),
            beat_close=(clv > 0).sum(),
            no_edge=(pl.col("conclusion_after") == "no-edge").sum(),
        )
    )


if __name__ == "__main__":
    with pl.Config(float_precision=4, tbl_cols=-1, tbl_hide_dataframe_shape=True):
        print(measure())
