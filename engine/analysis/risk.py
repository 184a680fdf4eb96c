"""The chances of ruin and of deep drawdowns, over another period as long as the test.

Each path draws its weeks from the record, and each week's results come in their real order. Where
stakes followed the bankroll, a week's results are shares of it, and compound. Otherwise they are
amounts.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from overround.analysis.bootstrap import FEWEST_WEEKS, draw, streams
from overround.analysis.luck import Record
from overround.arrays import Floats, Ints
from overround.compiled import kernel

RUIN = 0.01  # of the starting bankroll: one that is staked in shares never reaches 0
_DEPTHS = range(10, 100, 10)
_PATHS = 1000


def risk_figures(
    repeats: Sequence[Record], bankroll: float, market_roi: float | None, seed: int
) -> dict[str, Any] | None:
    """The chances if the record's ROI is the true one, and if the market's is."""
    parts = [_weeks(each, bankroll) for each in repeats if len(each.week)]
    steps, mean_stake, funds, profit, staked = map(np.concatenate, zip(*parts, strict=True))
    length = len(steps) // len(repeats)
    if length < FEWEST_WEEKS:
        return None
    compounding = bool(np.log(mean_stake / funds).var() < np.log(mean_stake).var())
    scale = funds.repeat(steps) if compounding else bankroll
    profit, staked = profit / scale, staked / scale
    record_roi = profit.sum() / staked.sum()

    def chances(roi: float) -> dict[str, Any]:
        returns = profit + (roi - record_roi) * staked
        lowest, deepest = _paths(returns, steps, compounding, length, streams(seed, _PATHS))
        drawdown = {f"{depth}%": float(np.mean(deepest >= depth / 100)) for depth in _DEPTHS}
        return {"ruin": float(np.mean(lowest <= RUIN)), "drawdown": drawdown}

    return {
        "compounding": compounding,
        "record": chances(record_roi),
        "market": None if market_roi is None else chances(market_roi),
    }


def _weeks(record: Record, bankroll: float) -> tuple[Ints, Floats, Floats, Floats, Floats]:
    """Splits each week into steps, one for each time at which some of its bets settle.

    Returns each week's number of steps, mean stake and opening bankroll, and then each step's
    profit and stakes. Weeks that open with no money are left out.
    """
    waited = record.settled_at - record.settled_at.min()
    key = record.week * (waited.max() + 1) + waited
    order = np.argsort(key, kind="stable")
    starts = np.flatnonzero(np.diff(key[order], prepend=key.min() - 1))
    profit, staked = (np.add.reduceat(x[order], starts) for x in (record.profit, record.stake))
    _, first, steps = np.unique(record.week[order[starts]], return_index=True, return_counts=True)
    mean_stake = np.add.reduceat(staked, first) / np.diff(starts[first], append=len(order))
    funds = (bankroll + profit.cumsum() - profit)[first]
    kept = funds > 1e-9 * bankroll
    kept_steps = kept.repeat(steps)
    return steps[kept], mean_stake[kept], funds[kept], profit[kept_steps], staked[kept_steps]


@kernel
def _paths(
    returns: Floats, steps: Ints, compounding: bool, length: int, states: np.ndarray
) -> tuple[Floats, Floats]:
    """The lowest bankroll of each path, from a start of 1, and its deepest drawdown."""
    # A week's running total is reduced to five values, so that a path need not take every step:
    # its end, its highest, its lowest, and the top and the bottom of its largest fall.
    weeks, place = np.empty((len(steps), 5)), 0
    for week in range(len(steps)):
        total = high = low = top = bottom = 0.0
        for _ in range(steps[week]):
            total += returns[place]
            place += 1
            high, low = max(high, total), min(low, total)
            if high - total > top - bottom:
                top, bottom = high, total
        row = weeks[week]
        row[0], row[1], row[2], row[3], row[4] = total, high, low, top, bottom

    lowest, deepest = np.empty(len(states)), np.empty(len(states))
    for path in range(len(states)):
        funds = peak = least = kept = 1.0
        for _ in range(length):
            week, scale = draw(states, path, len(steps)), funds if compounding else 1.0
            low = funds + scale * weeks[week, 2]
            top, bottom = funds + scale * weeks[week, 3], funds + scale * weeks[week, 4]
            least, kept = min(least, low), min(kept, min(low / peak, bottom / top))
            if least <= 0:
                break
            peak = max(peak, funds + scale * weeks[week, 1])
            funds += scale * weeks[week, 0]
        lowest[path], deepest[path] = least, 1.0 - kept
    return lowest, deepest
