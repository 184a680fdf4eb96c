"""Whether a live record has fallen short of its backtest, however often anyone looks.

A sceptic starts with 1 and, match by match, bets that the record will earn less than was promised.
If the promise holds, no such bet is in the sceptic's favour, so by Ville's inequality the chance of
ever holding 20 is at most 1 in 20. That wealth is an e-process, and one over its peak is a p-value
that holds at all times together.
"""

from typing import Any

import numpy as np
import polars as pl

from overround.analysis import Figures
from overround.analysis.verdict import LEVEL
from overround.arrays import Floats

# The sceptic splits the money over bets of these sizes, for each standard deviation of a match.
_BOLDNESS = np.array([[0.02], [0.04], [0.08], [0.16], [0.32]])
_MOST_RISKED = 0.9  # of the sceptic's wealth, on one match
_CLV_SPREAD = 0.1  # only a scale for the bets: the test holds whatever the true one is
_CLV_CAP = 0.5  # a sceptic cannot bet against what has no bound


def evidence(
    stake: Floats, gain: Floats, best: Floats, variance: Floats, promised: float
) -> Floats:
    """The sceptic's wealth after each match, where `gain` was made and `best` could have been.

    All but `gain` are known beforehand. Its bets follow the stakes, as a return on them does.
    """
    spread = np.sqrt(np.cumsum(variance) / np.arange(1, len(stake) + 1))
    exposure = np.maximum(best - promised * stake, 1e-12 * stake)
    size = np.minimum(_BOLDNESS / spread, _MOST_RISKED / exposure)
    growth = np.log1p(size * (promised * stake - np.minimum(gain, best)))
    wealth: Floats = np.exp(np.minimum(np.cumsum(growth, axis=1), 500.0)).mean(axis=0)
    return wealth


def check_promise(live: pl.DataFrame, backtest: pl.DataFrame, figures: Figures) -> dict[str, Any]:
    """The `live` bets against the low ends of the backtest's intervals for ROI and CLV."""
    stake, edge = pl.col("stake"), pl.col("closing_edge")
    live, found = live.drop_nulls("profit"), {}
    if figures["risk"] is not None:  # else it had too few weeks to promise anything
        most = stake * (pl.col("net_odds") - 1)
        spread = (most * pl.col("liability")).sqrt()
        found["roi"] = _check(live, pl.col("profit"), most, spread, figures["roi_interval"][0])
    if figures["clv_interval"]:
        # The live CLV is capped, so the promise loses what the cap would take from the backtest.
        closed = backtest.drop_nulls("closing_edge")
        capped = closed.select((stake * (edge - _CLV_CAP).clip(0)).sum() / stake.sum()).item()
        amounts = stake * edge.clip(upper_bound=_CLV_CAP), stake * _CLV_CAP, stake * _CLV_SPREAD
        low = figures["clv_interval"][0] - capped
        found["clv"] = _check(live.drop_nulls("closing_edge"), *amounts, low)
    tests: dict[str, Any] = dict.fromkeys(("roi", "clv"))
    for name, (promised, wealth, days) in found.items():
        p_values = np.minimum(len(found) / np.maximum.accumulate(np.maximum(wealth, 1.0)), 1.0)
        failed = days.filter(p_values <= LEVEL)
        tests[name] = {
            "promised": promised,
            "matches": len(wealth),
            "p_value": float(p_values.min(initial=1.0)),
            "short_since": str(failed[0]) if len(failed) else None,
        }
    tried = [each for each in tests.values() if each and each["matches"]]
    short = any(each["short_since"] for each in tried)
    return {"status": "short" if short else "within" if tried else "untested", **tests}


def _check(
    bets: pl.DataFrame, gain: pl.Expr, best: pl.Expr, spread: pl.Expr, promised: float
) -> tuple[float, Floats, pl.Series]:
    """Bets on one match share their luck, so they are one step. Matches go in order of result."""
    matches = (
        bets.group_by("match")
        .agg(
            pl.max("settled_at"),
            pl.sum("stake"),
            gain=gain.sum(),
            best=best.sum(),
            variance=spread.sum() ** 2,
        )
        .sort("settled_at", "match")
    )
    stake, gained, most, variance = matches["stake", "gain", "best", "variance"].to_numpy().T
    wealth = evidence(stake, gained, most, variance, promised)
    return promised, wealth, matches["settled_at"].dt.date()
