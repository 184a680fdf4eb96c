"""Scores forecasts, beside the market on the same matches."""

from functools import reduce
from itertools import accumulate
from typing import Any

import numpy as np
import polars as pl

from overround.analysis.bootstrap import bootstrap_ratio
from overround.arrays import Floats, Ints
from overround.compiled import kernel
from overround.data.tables import GOAL_NAMES
from overround.forecast.scored import Priced, Scored
from overround.forecast.targets import market_probabilities, outcomes, question_on
from overround.markets.catalogue import MARKETS
from overround.markets.settlement import settle
from overround.timeline.clock import week_of
from overround.timeline.timeline import Timeline

_LEAST_PROBABILITY = 1e-15
_WIDEST_GAP = 35.0  # no two log losses differ by more, given that least probability


def match_scores(probabilities: Floats, outcome: Ints) -> dict[str, Floats]:
    """Each score of each forecast. The last axis of `probabilities` is the selection."""
    chances = _by_selection(probabilities)
    won = [outcome == place for place in range(len(chances))]
    errors = [own - hit for own, hit in zip(chances, won, strict=True)]
    given = reduce(np.add, map(np.multiply, chances, won))
    return {
        "accuracy": (_likeliest(chances) == outcome).astype(float),
        "rps": reduce(np.add, map(np.square, accumulate(errors[:-1]))) / (len(errors) - 1),
        "log_loss": -np.log(np.maximum(given, _LEAST_PROBABILITY)),
        "brier": reduce(np.add, map(np.square, errors)),
    }


def _by_selection(probabilities: Floats) -> Floats:
    """The selections go first, since numpy is slow over a short last axis."""
    return np.ascontiguousarray(np.moveaxis(probabilities, -1, 0))


def _likeliest(chances: Floats) -> Ints:
    """`argmax` over the first axis, but several times as quick."""
    highest = chances.max(axis=0)
    passed_over = accumulate((own < highest for own in chances[:-1]), np.logical_and)
    return np.asarray(sum(passed_over))


def stored_outcomes(forecasts: pl.DataFrame, market: str) -> Ints:
    """The place of the winning selection, for each row of a result's table of forecasts."""
    goals = (forecasts[side].to_numpy(writable=True) for side in GOAL_NAMES)
    return question_on(market).outcomes(*goals)


def model_figures(scored: Scored, seed: int) -> dict[str, Any]:
    """Means over the repeats, and over the matches in which a selection won."""
    timeline, forecasts = scored.timeline, scored.forecasts
    market, outcome = forecasts.question.market, outcomes(timeline, forecasts.question)
    rows = np.flatnonzero(forecasts.made & (outcome >= 0))
    outcome = outcome[rows]
    probabilities = forecasts.probabilities.take(rows, axis=1)
    scores = match_scores(probabilities, outcome)
    fair = market_probabilities(timeline, forecasts.question, rows)
    priced = ~np.isnan(fair[:, 0])
    rival = match_scores(fair.compress(priced, axis=0), outcome[priced])
    own_rps = scores["rps"].mean(axis=0)[priced]
    gap, interval = own_rps - rival["rps"], None
    if gap.any():  # the market as a model has none
        week = week_of(timeline.clock.kickoff[rows[priced]])
        interval = np.clip(bootstrap_ratio(week, gap, np.ones(len(gap)), seed)[:2], -1, 1).tolist()
    markets = {n: _market_figures(timeline, n, each, seed) for n, each in scored.markets.items()}
    if market == timeline.sport.market and market in timeline.betting.markets and len(rows):
        losses = scores["log_loss"].mean(axis=0)
        own = _losses(losses[priced] if len(gap) else losses, rival["log_loss"])
        if gap.any():
            excess = losses[priced] - rival["log_loss"]
            own["log_loss_gap_interval"] = _interval(week, excess, np.ones(len(gap)), seed)
        markets = {market: own} | markets
    return {
        "market": market,
        "forecasts": len(rows),
        **{name: _mean(values) for name, values in scores.items()},
        "priced": len(gap),
        "priced_rps": _mean(own_rps),
        **{f"market_{name}": _mean(values) for name, values in rival.items()},
        "rps_gap": _mean(gap),
        "rps_gap_interval": interval,
        "markets": markets,
        "repeats": len(probabilities),
        "refits": forecasts.refits,
        "importance": dict(forecasts.importance),
        "picked": dict(forecasts.picked),
        "selections": MARKETS[market].names,
        **_confusion(probabilities, outcome),
        **_over_repeats(probabilities, outcome, scores),
        "seconds": forecasts.seconds if len(probabilities) > 1 else None,
    }


def _market_figures(timeline: Timeline, name: str, priced: Priced, seed: int) -> dict[str, Any]:
    """Each book counts by the share of a stake that it settles: a push by 0, a half result by ½."""
    market = MARKETS[name]
    counts = timeline.scores(name)[priced.match]
    won = _shares_won(market.terms, market.line_signs, priced.line, counts) / market.winners
    own, rival = (
        -(won * np.log(np.maximum(each, _LEAST_PROBABILITY))).sum(axis=-1)
        for each in (priced.own, priced.market)
    )
    own, weight = own.mean(axis=0), won.sum(axis=1)
    kept = (weight > 0) & ~np.isnan(own)
    if not (both := kept & ~np.isnan(rival)).any():
        return _losses(own[kept], rival[both], weight[kept])
    own, rival, weight = own[both], rival[both], weight[both]
    figures = _losses(own, rival, weight)
    if (gap := (own - rival).round(9)).any():  # the market as a model has none
        week = week_of(timeline.clock.kickoff[priced.match[both]])
        figures["log_loss_gap_interval"] = _interval(week, gap, weight, seed)
    return figures


def _interval(week: Ints, gap: Floats, weight: Floats, seed: int) -> list[float]:
    bounds = bootstrap_ratio(week, gap, weight, seed)[:2]
    return [float(np.clip(each, -_WIDEST_GAP, _WIDEST_GAP)) for each in bounds]


def _losses(own: Floats, rival: Floats, weight: Floats | None = None) -> dict[str, Any]:
    """`rival` has the market's losses on the same books, or none. Losses come weighted."""
    total = len(own) if weight is None else weight.sum()
    return {
        "forecasts": len(own),
        "log_loss": float(own.sum() / total) if len(own) else None,
        "market_log_loss": float(rival.sum() / total) if len(rival) else None,
        "log_loss_gap": float((own - rival).sum() / total) if len(rival) else None,
        "log_loss_gap_interval": None,
    }


@kernel
def _shares_won(terms: Floats, signs: Floats, lines: Floats, counts: Floats) -> Floats:
    won = np.empty((len(lines), len(signs)))
    for book in range(len(lines)):
        for place in range(len(signs)):
            share = settle(terms[place], signs[place] * lines[book], counts[book])
            won[book, place] = max(share, 0.0)
    return won


def _confusion(probabilities: Floats, outcome: Ints) -> dict[str, Any]:
    """A row for each likeliest selection and a column for each winner, as a mean over repeats."""
    repeats, _, size = probabilities.shape
    cells = _likeliest(_by_selection(probabilities)) * size + outcome
    counts = np.bincount(cells.ravel(), minlength=size**2).reshape(size, size) / repeats

    def right_of(totals: Floats) -> list[float | None]:
        return [float(counts[i, i] / total) if total else None for i, total in enumerate(totals)]

    return {
        "confusion": counts.tolist(),
        "precision": right_of(counts.sum(axis=1)),
        "recall": right_of(counts.sum(axis=0)),
    }


def _over_repeats(
    probabilities: Floats, outcome: Ints, scores: dict[str, Floats]
) -> dict[str, float | None]:
    """Bias is the Brier score of the repeats' mean forecast.

    Variance is as Mendes-Neves (2019) estimates it: each probability's standard deviation over the
    repeats, summed over a match's selections.
    """
    if len(probabilities) < 2 or not len(outcome):
        return {"bias": _mean(scores["brier"]), "variance": None, "accuracy_spread": None}
    return {
        "bias": _mean(match_scores(probabilities.mean(axis=0), outcome)["brier"]),
        "variance": _mean(probabilities.std(axis=0, ddof=1).sum(axis=-1)),
        "accuracy_spread": float(scores["accuracy"].mean(axis=1).std(ddof=1)),
    }


def _mean(values: Floats) -> float | None:
    return float(values.mean()) if values.size else None
