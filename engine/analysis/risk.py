"""The chances of ruin and of deep drawdowns, over another period as long as the test.

Each path draws its weeks from the record. Where stakes followed the bankroll, a week's result is a
share of it, and compounds; else it is an amount.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from overround.analysis.bootstrap import FEWEST_WEEKS, draw, streams
from overround.analysis.luck import Record
from overround.arrays import Floats
from overround.compiled import kernel

RUIN = 0.01  # of the starting bankroll: one that is staked in shares never reaches 0
_DEPTHS = range(10, 100, 10)
_PATHS = 1000


def risk_figures(
    repeats: Sequence[Record], bankroll: float, market_roi: float | None, seed: int
) -> dict[str, Any] | None:
    """If the record's ROI is the true one, and if the market's is."""
    weeks = [_weeks(each, bankroll) for each in repeats if len(each.week)]
    profit, staked, mean_stake, funds = np.concatenate(weeks, axis=1)
    length = len(profit) // len(repeats)
    if length < FEWEST_WEEKS:
        return None
    compounding = bool(np.log(mean_stake / funds).var() < np.log(mean_stake).var())
    profit, staked = (each / (funds if compounding else bankroll) for each in (profit, staked))

    def chances(roi: float) -> dict[str, Any]:
        returns = profit + (roi - profit.sum() / staked.sum()) * staked
        lowest, deepest = _paths(returns, compounding, length, streams(seed, _PATHS))
        drawdown = {f"{depth}%": float(np.mean(deepest >= depth / 100)) for depth in _DEPTHS}
        return {"ruin": float(np.mean(lowest <= RUIN)), "drawdown": drawdown}

    return {
        "compounding": compounding,
        "record": chances(profit.sum() / staked.sum()),
        "market": None if market_roi is None else chances(market_roi),
    }


def _weeks(record: Record, bankroll: float) -> Floats:
    """A column for each week with bets: its profit, stakes, mean stake and opening bankroll."""
    week = record.week - record.week.min()
    bets, profit, staked = (np.bincount(week, each) for each in (None, record.profit, record.stake))
    funds = bankroll + profit.cumsum() - profit
    rows = np.stack([profit, staked, staked / np.maximum(bets, 1), funds])
    return rows.compress((bets > 0) & (funds > 1e-9 * bankroll), axis=1)


@kernel
def _paths(
    returns: Floats, compounding: bool, weeks: int, states: np.ndarray
) -> tuple[Floats, Floats]:
    """The lowest bankroll of each path, from a start of 1, and its deepest drawdown."""
    lowest, deepest = np.empty(len(states)), np.empty(len(states))
    for path in range(len(states)):
        funds = peak = low = kept = 1.0
        for _ in range(weeks):
            funds += returns[draw(states, path, len(returns))] * (funds if compounding else 1.0)
            peak, low = max(peak, funds), min(low, funds)
            kept = min(kept, funds / peak)
        lowest[path], deepest[path] = low, 1.0 - kept
    return lowest, deepest
