"""The figures of one strategy."""

from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Any

import numpy as np
import polars as pl

from overround.analysis.bootstrap import bootstrap_ratio
from overround.replay.replay import Replay
from overround.timeline.clock import week_of

_COLUMNS = ("placed_at", "odds", "stake", "profit", "edge", "market_edge", "closing_edge")


def strategy_figures(replays: Sequence[Replay], seed: int) -> dict[str, Any]:
    """Totals are means over the repeats, and ratios are of all their settled bets together."""
    settled = [each.bets.select(_COLUMNS).drop_nulls("profit") for each in replays]
    bets, repeats = pl.concat(settled), len(replays)
    stake, profit = bets["stake"], bets["profit"]
    staked, closed = (
        float(stake.sum()),
        float(stake.filter(bets["closing_edge"].is_not_null()).sum()),
    )

    def expected(edge: str) -> float | None:
        return (
            float((stake * bets[edge]).sum()) / repeats
            if bets[edge].count() or not staked
            else None
        )

    figures = {
        "bets": bets.height if repeats == 1 else bets.height / repeats,
        "hit_rate": _ratio((profit > 0).sum(), bets.height),
        "staked": staked / repeats,
        "profit": float(profit.sum()) / repeats,
        "roi": _ratio(profit.sum(), staked),
        "expected_profit": expected("edge"),
        "market_expected_profit": expected("market_edge"),
        "market_coverage": _ratio(stake.filter(bets["market_edge"].is_not_null()).sum(), staked),
        "clv": _ratio((stake * bets["closing_edge"]).sum(), closed),
        "clv_coverage": _ratio(closed, staked),
        "final_bankroll": fmean(each.played.final_bankroll for each in replays),
        "max_drawdown": fmean(each.played.max_drawdown for each in replays),
        "roi_interval": None,
        "p_value": None,
        "repeats": repeats,
    }
    if staked:
        week = week_of(bets["placed_at"].to_physical().to_numpy() // 10**6)
        luck = bootstrap_ratio(week, profit.to_numpy(), stake.to_numpy(), seed)
        possible = np.clip(luck[:2], -1.0, bets["odds"].to_numpy().max() - 1.0)
        figures |= {"roi_interval": possible.tolist(), "p_value": luck.p_value}
    if repeats > 1:
        profits = [float(each["profit"].sum()) for each in settled]
        rois = [_ratio(each["profit"].sum(), each["stake"].sum()) or 0.0 for each in settled]
        figures |= {"profit_spread": stdev(profits), "roi_spread": stdev(rois)}
    return figures


def _ratio(top: Any, bottom: Any) -> float | None:
    return float(top / bottom) if bottom else None
