"""Scores forecasts, beside the market on the same matches."""

from typing import Any

import numpy as np
import polars as pl

from overround.analysis.bootstrap import bootstrap_ratio
from overround.arrays import Floats, Ints
from overround.data.tables import GOAL_NAMES
from overround.forecast.contract import Target
from overround.forecast.targets import market_probabilities, outcomes, question_of
from overround.forecast.walk import Forecasts
from overround.markets.catalogue import MARKETS
from overround.timeline.clock import week_of
from overround.timeline.timeline import Timeline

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


def stored_outcomes(forecasts: pl.DataFrame, market: Target) -> Ints:
    """The place of the winning selection, for each row of a result's table of forecasts."""
    goals = (forecasts[side].to_numpy(writable=True) for side in GOAL_NAMES)
    return question_of(market).outcomes(*goals)


def model_figures(timeline: Timeline, forecasts: Forecasts, seed: int) -> dict[str, Any]:
    """Means over the played matches and the repeats."""
    rows = np.flatnonzero(forecasts.made & timeline.played)
    market = forecasts.question.market
    outcome = outcomes(timeline, forecasts.question)[rows]
    probabilities = forecasts.probabilities[:, rows]
    scores = match_scores(probabilities, outcome)
    fair = market_probabilities(timeline, forecasts.question, rows)
    priced = ~np.isnan(fair[:, 0])
    rival = match_scores(fair[priced], outcome[priced])
    own_rps = scores["rps"].mean(axis=0)[priced]
    gap, interval = own_rps - rival["rps"], None
    if gap.any():  # the market as a model has none
        week = week_of(timeline.clock.kickoff[rows[priced]])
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
        "repeats": len(probabilities),
        "refits": forecasts.refits,
        "importance": dict(forecasts.importance),
        "picked": dict(forecasts.picked),
        "selections": MARKETS[market].names,
        **_confusion(probabilities, outcome),
        **_over_repeats(probabilities, outcome),
        "seconds": forecasts.seconds if len(probabilities) > 1 else None,
    }


def _confusion(probabilities: Floats, outcome: Ints) -> dict[str, Any]:
    """A row for each likeliest selection and a column for each winner, as a mean over repeats."""
    repeats, _, size = probabilities.shape
    cells = probabilities.argmax(axis=-1) * size + outcome
    counts = np.bincount(cells.ravel(), minlength=size**2).reshape(size, size) / repeats

    def right_of(totals: Floats) -> list[float | None]:
        return [float(counts[i, i] / total) if total else None for i, total in enumerate(totals)]

    return {
        "confusion": counts.tolist(),
        "precision": right_of(counts.sum(axis=1)),
        "recall": right_of(counts.sum(axis=0)),
    }


def _over_repeats(probabilities: Floats, outcome: Ints) -> dict[str, float | None]:
    """Bias is the Brier score of the repeats' mean forecast.

    Variance is as Mendes-Neves (2019) estimates it: each probability's standard deviation over the
    repeats, summed over a match's selections.
    """
    bias = _mean(match_scores(probabilities.mean(axis=0), outcome)["brier"])
    if len(probabilities) < 2 or not len(outcome):
        return {"bias": bias, "variance": None, "accuracy_spread": None}
    accuracy = (probabilities.argmax(axis=-1) == outcome).mean(axis=1)
    return {
        "bias": bias,
        "variance": _mean(probabilities.std(axis=0, ddof=1).sum(axis=-1)),
        "accuracy_spread": float(accuracy.std(ddof=1)),
    }


def _mean(values: Floats) -> float | None:
    return float(values.mean()) if values.size else None
