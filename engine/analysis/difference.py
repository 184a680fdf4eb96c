"""Whether one strategy's ROI is really above another's."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from overround.analysis.bootstrap import bootstrap_ratio
from overround.analysis.verdict import holm
from overround.arrays import Floats
from overround.timeline.clock import week_of


def roi_differences(bets: Mapping[str, pl.DataFrame], seed: int) -> list[dict[str, Any]]:
    """Every pair, the higher ROI first. The p-values allow for there being several pairs.

    Both strategies are resampled by the same weeks, so luck that they share cancels.
    """
    weeks = {
        name: week_of(each["date"].cast(pl.Datetime("ms")).to_physical().to_numpy() // 1000)
        for name, each in bets.items()
        if each.height
    }
    if len(weeks) < 2:
        return []
    every = np.unique(np.concatenate(list(weeks.values())))
    roi, pull = {}, {}
    for name, week in weeks.items():
        profit, stake = bets[name]["profit"].to_numpy(), bets[name]["stake"].to_numpy()
        roi[name] = float(profit.sum() / stake.sum())
        # How far each week moves this ROI.
        shares = (profit - roi[name] * stake) / stake.sum()
        pull[name] = np.bincount(np.searchsorted(every, week), shares, len(every)).astype(float)
    pairs: list[dict[str, Any]] = [
        {"first": first, "second": second}
        | _difference(roi[first] - roi[second], pull[first] - pull[second], seed)
        for first, second in combinations(sorted(roi, key=lambda name: -roi[name]), 2)
    ]
    adjusted = holm({str(index): pair["p_value"] for index, pair in enumerate(pairs)})
    return [pair | {"p_value": adjusted[str(index)]} for index, pair in enumerate(pairs)]


def _difference(gap: float, pull: Floats, seed: int) -> dict[str, Any]:
    share = np.full(len(pull), 1 / len(pull))
    low, high, p_value = bootstrap_ratio(np.arange(len(pull)), gap * share + pull, share, seed)
    interval = [low, high] if np.isfinite(low + high) else None
    if abs(gap) + abs(pull).sum() < 1e-12:  # the same bets
        interval = [0.0, 0.0]
    return {"roi_difference": gap, "interval": interval, "p_value": min(1.0, 2 * p_value)}
