"""Scores forecasts, beside the market on the same matches."""

from typing import Any

import numpy as np

from overround.analysis.bootstrap import bootstrap_ratio
from overround.arrays import Floats, Ints
from overround.forecast.targets import outcomes
from overround.forecast.walk import Forecasts
from overround.timeline.board import book_key
from overround.timeline.clock import week_of
from overround.timeline.world import World

_LEAST_PROBABILITY = 1e-15


def match_scores(probabilities: Floats, outcome: Ints) -> dict[str, Floats]:
    """Each score of each forecast. The last axis of `probabilities` is the selection."""
    happened = np.eye(probabilities.shape[-1])[outcome]
    error = probabilities - happened
    return {
        "accuracy": (probabilities.argmax(axis=-1) == outcome).astype(float),
        "rps": (error.cumsum(axis=-1)[..., :-1] ** 2).mean(axis=-1),
        "log_loss": -np.log(
            np.maximum((probabilities * happened).sum(axis=-1), _LEAST_PROBABILITY)
        ),
        "brier": (error**2).sum(axis=-1),
    }


def model_figures(world: World, forecasts: Forecasts, seed: int) -> dict[str, Any]:
    """Means over the played matches and the repeats."""
    rows = np.flatnonzero(forecasts.made & world.played)
    market, line = forecasts.question
    outcome = outcomes(world, forecasts.question)[rows]
    scores = match_scores(forecasts.probabilities[:, rows], outcome)
    fair = world.board.latest(market).at(book_key(rows, line))
    priced = ~np.isnan(fair[:, 0])
    rival = match_scores(fair[priced], outcome[priced])
    own_rps = scores["rps"].mean(axis=0)[priced]
    gap, interval = own_rps - rival["rps"], None
    if len(gap):
        week = week_of(world.clock.kickoff[rows[priced]])
        interval = np.clip(bootstrap_ratio(week, gap, np.ones(len(gap)), seed)[:2], -1, 1).tolist()
    return {
        "market": market,
        "forecasts": len(rows),
        **{name: _mean(values) for name, values in scores.items()},
        "priced": len(gap),
        "priced_rps": _mean(own_rps),
        **{f"market_{name}": _mean(values) for name, values in rival.items()},
        "rps_gap": _mean(gap),
        "rps_gap_interval": interval,
        "repeats": len(forecasts.probabilities),
        "refits": forecasts.refits,
        "importance": dict(forecasts.importance),
    }


def _mean(values: Floats) -> float | None:
    return float(values.mean()) if values.size else None
