"""Whether one strategy's ROI is really above another's, or one model's RPS below."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from overround.analysis.bootstrap import bootstrap_ratio
from overround.analysis.scores import match_scores, stored_outcomes
from overround.analysis.verdict import holm
from overround.arrays import Floats, Ints
from overround.forecast.contract import Target
from overround.markets.catalogue import MARKETS
from overround.scenario.spans import DAY
from overround.timeline.clock import week_of

_MATCH = ["date", "home", "away"]


def roi_differences(bets: Mapping[str, pl.DataFrame], seed: int) -> list[dict[str, Any]]:
    """Every pair, the higher ROI first. The p-values allow for there being several pairs.

    Both strategies are resampled by the same weeks, so luck that they share cancels.
    """
    weeks = {name: _weeks(each) for name, each in bets.items() if each.height}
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
        {"first": first, "second": second, "roi_difference": roi[first] - roi[second]}
        | _difference(roi[first] - roi[second], pull[first] - pull[second], seed)
        for first, second in combinations(sorted(roi, key=lambda name: -roi[name]), 2)
    ]
    return _corrected(pairs)


def rps_differences(
    models: Mapping[str, tuple[Target, pl.DataFrame]], seed: int
) -> list[dict[str, Any]]:
    """Every pair of one market, the better first, on the played matches that both forecast."""
    scores = {name: _rps(*each) for name, each in models.items()}
    pairs = []
    for first, second in combinations(models, 2):
        if models[first][0] != models[second][0]:
            continue
        both = scores[first].join(scores[second], _MATCH, maintain_order="left")
        if both.height:
            ranked = zip((first, second), both["rps", "rps_right"].to_numpy().T, strict=True)
            (first, own), (second, other) = sorted(ranked, key=lambda each: each[1].mean())
            gap, week = float((other - own).mean()), np.unique(_weeks(both), return_inverse=True)[1]
            pull = np.bincount(week, (other - own - gap) / both.height).astype(float)
            means = {"matches": both.height, "rps": float(own.mean()), "rps_lead": gap}
            pairs.append({"first": first, "second": second} | means | _difference(gap, pull, seed))
    return _corrected(pairs)


def _rps(market: Target, forecasts: pl.DataFrame) -> pl.DataFrame:
    """The RPS of each match, as a mean over the repeats."""
    played = forecasts.filter(stored_outcomes(forecasts, market) >= 0)
    probabilities = played.select(f"p_{name}" for name in MARKETS[market].names).to_numpy()
    rps = match_scores(probabilities, stored_outcomes(played, market))["rps"]
    return played.select(*_MATCH, rps=rps).group_by(_MATCH, maintain_order=True).mean()


def _weeks(rows: pl.DataFrame) -> Ints:
    return week_of(rows["date"].to_physical().to_numpy().astype(np.int64) * DAY)


def _corrected(pairs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    adjusted = holm({index: pair["p_value"] for index, pair in enumerate(pairs)})
    return [pair | {"p_value": adjusted[index]} for index, pair in enumerate(pairs)]


def _difference(gap: float, pull: Floats, seed: int) -> dict[str, Any]:
    share = np.full(len(pull), 1 / len(pull))
    low, high, p_value = bootstrap_ratio(np.arange(len(pull)), gap * share + pull, share, seed)
    interval = [low, high] if np.isfinite(low + high) else None
    if abs(gap) + abs(pull).sum() < 1e-12:  # the same bets or forecasts
        interval = [0.0, 0.0]
    return {"interval": interval, "p_value": min(1.0, 2 * p_value)}
