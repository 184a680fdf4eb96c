"""The figures of a run's strategies."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from operator import call
from statistics import fmean, stdev
from typing import Any

import numpy as np
import polars as pl

from overround.analysis.closing import closing_figures
from overround.analysis.luck import Record, bets_to_confirm, profit_rank, roi_uncertainty
from overround.analysis.risk import risk_figures
from overround.arrays import Floats, Ints
from overround.replay.replay import Replay
from overround.timeline.clock import as_seconds, week_of
from overround.workers import in_threads

_COLUMNS = ("placed_at", "settled_at", "match", "net_odds", "stake", "liability", "profit")
_SELECTION = ("match", "market", "line", "side", "selection")
_EDGES = ("edge", "market_edge", "closing_edge")
_LUCK = ("roi_interval", "p_value", "bets_to_confirm", "luck", "risk")
_CLOSING = ("clv_interval", "clv_p_value", "clv_allowance", "clv_seen")


def strategy_figures(replays: Sequence[Replay], seed: int, threads: int = 1) -> dict[str, Any]:
    """Totals are means over the repeats, and ratios are of all their settled bets together."""
    wanted = {*_COLUMNS, *_EDGES, *_SELECTION, "closing_margin"}
    settled = [each.bets[[n for n in each.bets.columns if n in wanted]] for each in replays]
    settled = [
        each.drop_nulls("profit") if each["profit"].has_nulls() else each for each in settled
    ]
    bets, repeats = pl.concat(settled), len(replays)
    stake, profit = bets["stake"], bets["profit"]
    staked, asked = float(stake.sum()), [each.asked for each in replays if each.asked is not None]
    expected = {edge: float((stake * bets[edge]).sum()) for edge in _EDGES}
    covered = {edge: float(stake.filter(bets[edge].is_not_null()).sum()) for edge in _EDGES}

    def expected_profit(edge: str) -> float | None:
        return expected[edge] / repeats if covered[edge] or not staked else None

    figures: dict[str, Any] = {
        "bets": bets.height if repeats == 1 else bets.height / repeats,
        "distinct_bets": 0,
        "hit_rate": _ratio((profit > 0).sum(), bets.height),
        "asked": fmean(asked) if len(asked) == repeats else None,
        "staked": staked / repeats,
        "profit": float(profit.sum()) / repeats,
        "roi": _ratio(profit.sum(), staked),
        "expected_profit": expected_profit("edge"),
        "market_expected_profit": expected_profit("market_edge"),
        "market_coverage": _ratio(covered["market_edge"], staked),
        "clv": _ratio(expected["closing_edge"], covered["closing_edge"]),
        "clv_coverage": _ratio(covered["closing_edge"], staked),
        "bankroll": fmean(each.bankroll for each in replays),
        "final_bankroll": fmean(each.final_bankroll for each in replays),
        "max_drawdown": fmean(each.max_drawdown for each in replays),
        "repeats": repeats,
        **dict.fromkeys((*_CLOSING, *_LUCK)),
    }
    if staked:
        market_roi = _ratio(expected["market_edge"], covered["market_edge"])
        figures |= _luck(settled, figures["bankroll"], market_roi, seed, threads)
    if repeats > 1:
        profits = [float(each["profit"].sum()) for each in settled]
        rois = [_ratio(each["profit"].sum(), each["stake"].sum()) or 0.0 for each in settled]
        figures |= {"profit_spread": stdev(profits), "roi_spread": stdev(rois)}
    return figures


def _luck(
    settled: Sequence[pl.DataFrame],
    bankroll: float,
    market_roi: float | None,
    seed: int,
    threads: int,
) -> dict[str, Any]:
    bets, repeats = pl.concat(settled), len(settled)
    placed_at, settled_at = (as_seconds(bets[name]) for name in _COLUMNS[:2])
    match, odds, *amounts = (bets[name].to_numpy() for name in _COLUMNS[2:])
    # The repeats are one record at a share of each stake: those on one match count as dependent.
    stake, liability, profit = amounts if repeats == 1 else (each / repeats for each in amounts)
    payout = liability + stake * (odds - 1.0)
    # A match's bets share its luck, so they all count in the week of the first.
    first = np.full(match.max() + 1, placed_at.max())
    np.minimum.at(first, match, placed_at)
    record = Record(week_of(first.take(match)), settled_at, match, stake, liability, payout, profit)
    ends = accumulate((each.height for each in settled), initial=0)
    each_repeat = [record[first:last] for first, last in pairwise(ends)]
    merged, count = record, bets.height
    edges = {"model": bets["edge"].to_numpy(), "market": bets["market_edge"].to_numpy()}
    if (bet := _bet_of_each_fill(bets, match)) is not None:
        merged = record.merged(bet)
        edges = {name: _mean_by(bet, edge, stake) for name, edge in edges.items()}
        parts = np.split(bet, np.cumsum([each.height for each in settled])[:-1])
        count = sum(int(np.count_nonzero(np.bincount(each))) for each in parts)

    def certainty() -> dict[str, Any]:
        low, high, p_value = roi_uncertainty(merged, seed)
        return {
            "distinct_bets": count if repeats == 1 else count / repeats,
            "roi_interval": [low, high],
            "p_value": p_value,
            "bets_to_confirm": bets_to_confirm(merged, count / repeats),
        }

    def chances() -> dict[str, Any]:
        risk = risk_figures(each_repeat, bankroll / repeats, market_roi, seed)
        luck = {name: profit_rank(merged, edge, seed) for name, edge in edges.items()}
        return {"luck": luck, "risk": risk}

    def closing() -> dict[str, Any]:
        return closing_figures(bets, record)

    tasks = certainty, chances, closing
    return {key: value for part in in_threads(call, tasks, threads) for key, value in part.items()}


def _bet_of_each_fill(fills: pl.DataFrame, match: Ints) -> Ints | None:
    """Numbers the bets, so that fills of one selection share a number. None if no two do."""
    shared = np.bincount(match).take(match) > 1
    if not shared.any():
        return None
    keys = fills[[name for name in _SELECTION if name in fills.columns]]
    hashes = keys.hash_rows().alias("key")  # far quicker to compare than the columns
    ordered = np.sort(hashes.to_numpy()[shared])
    if (ordered[1:] != ordered[:-1]).all():
        return None
    numbered = hashes.to_frame().with_row_index()
    first = numbered.select(pl.first("index").over("key"))["index"].to_numpy()
    return np.asarray((np.cumsum(first == np.arange(len(first))) - 1).take(first))


def _mean_by(bet: Ints, values: Floats, stake: Floats) -> Floats:
    """Each bet's mean of `values`, weighted by stake, over those of its fills that have one."""
    total = np.bincount(bet, stake * np.nan_to_num(values))
    staked = np.bincount(bet, stake * ~np.isnan(values))
    return np.asarray(np.divide(total, staked, out=np.full(len(total), np.nan), where=staked > 0))


def _ratio(top: Any, bottom: Any) -> float | None:
    return float(top / bottom) if bottom else None
