"""The table in docs/against-the-market.md: `python -m benchmarks.europe`, with OVERROUND_DATA set.

It runs scenarios/europe.toml, and scores each model on the matches that have early prices and
Pinnacle closing prices.
"""

from pathlib import Path

import numpy as np
import polars as pl

from overround.analysis.bootstrap import bootstrap_ratio
from overround.analysis.scores import match_scores, stored_outcomes
from overround.data.load import load_data
from overround.environment import make_environment
from overround.markets.catalogue import RESULTS
from overround.runs.backtest import backtest
from overround.runs.plan import make_plan
from overround.scenario.scenario import load

GROUPS = {"top five": ["E0", "D1", "I1", "SP1", "F1"], "Serie A": ["I1"], "all": None}
_FIGURES = ("bets", "clv", "clv_interval", "roi", "roi_interval", "conclusion")
_MATCH = ["league", "date", "home", "away"]


def measure(data: Path | None = None) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The scores by group of leagues and model, and each strategy's bets."""
    plan, environment = make_plan(*load("europe")), make_environment(data, cache=False)
    dataset = load_data(plan.source, environment, 0)
    result = backtest(plan, dataset, environment)
    closed = dataset.quotes.filter(bookmaker="pinnacle", timing="closing", market="1x2")["match"]
    scored = result.forecasts.join(dataset.matches[closed].select(_MATCH), on=_MATCH, how="semi")
    scored = scored.filter(pl.len().over(_MATCH) == len(plan.models))
    scores = [
        {"leagues": group, "model": model}
        | _scores(rows.filter(pl.col("league").is_in(leagues)) if leagues else rows)
        for group, leagues in GROUPS.items()
        for (model,), rows in scored.drop_nulls("home_goals").group_by("model", maintain_order=True)
    ]
    bets = [
        {"strategy": name} | {key: figures[key] for key in _FIGURES}
        for name, figures in result.summary["strategies"].items()
    ]
    return pl.DataFrame(scores), pl.DataFrame(bets).with_columns(
        worth=pl.col("bets") * pl.col("clv")
    )


def _scores(rows: pl.DataFrame) -> dict[str, float]:
    outcome = stored_outcomes(rows, "1x2")
    own, close = (
        match_scores(rows[[f"{who}_{name}" for name in RESULTS]].to_numpy(), outcome)["rps"]
        for who in ("p", "market")
    )
    week = rows["date"].dt.truncate("1w").to_physical().to_numpy() // 7
    low, high = bootstrap_ratio(week, own - close, np.ones(len(own)), 0)[:2]
    return {
        "matches": len(own),
        "rps": own.mean(),
        "close": close.mean(),
        "gap_from": low,
        "gap_to": high,
    }


if __name__ == "__main__":
    with pl.Config(float_precision=5, tbl_rows=-1, tbl_cols=-1, tbl_hide_dataframe_shape=True):
        print(*measure(), sep="\n")
