"""Finds the stakes that maximise the expected logarithm of wealth, over independent matches.

A hundred matches have too many joint outcomes to list, but 1/W is the integral of exp(-tW) over t,
and at each t the expectation is a product over matches. Under fifty values of t give the gradient
with no sampling. They also give the curvature as a small block for each match and a column each,
so each step of the interior-point method takes time in proportion to the number of bets.
"""

import math
from typing import NamedTuple

import numpy as np

from overround.arrays import Floats, Ints
from overround.compiled import kernel, step

# The trapezium rule, after a change of variable that makes both tails vanish fast.
_STEP = 0.4
_U = np.arange(-3.2, 15.0, _STEP)
_T = np.exp(_U - np.exp(-_U)) / 20.0  # which leaves room for a long shot to multiply wealth
_WEIGHT = _STEP * _T * (1.0 + np.exp(-_U))
_NODES = len(_T)
_CASH, _SLOPE = _NODES, _NODES + 1  # the columns after one for each node


class Outcomes(NamedTuple):
    """Each match's ways to end, with a row a way. Bets and ways both lie in order of match."""

    first_bet: Ints  # by match, and one more
    first_way: Ints
    chance: Floats
    held: Floats  # what comes back from the bets that are already open, as a share of wealth
    pays: Floats  # what comes back for each unit risked, in a column for each of the match's bets


@kernel
def maximise_growth(outcomes: Outcomes, share: Floats, free: float) -> None:
    """Fill `share`, with `free` at most in all; NaN if that fails.

    Each share, and the cash after them, has a price that keeps it above 0.
    """
    size = len(share)
    amount, price = np.empty(size + 1), np.empty(size + 1)
    move, change = np.empty(size + 1), np.empty(size + 1)
    for index in range(size + 1):
        amount[index] = free / 2.0 if index == size else free / (2.0 * size)
        price[index] = 0.01 * free / size / amount[index]
    taken = 0.0
    for _ in range(300):
        gap = 0.0
        for index in range(size + 1):
            gap += amount[index] * price[index] / (size + 1)
        for index in range(size):
            share[index] = amount[index]
        aim = max(gap * (0.02 if taken > 0.9 else 0.2), 1e-14)
        columns, blocks = _slopes(outcomes, share, amount[size])
        for index in range(size):
            columns[index, _SLOPE] += aim / amount[index] - aim / amount[size]
            change[index] = price[index] / amount[index] + 1e-7
        change[size] = price[size] / amount[size]
        _newton_step(outcomes.first_bet, columns, blocks, change, move)
        taken, longest = 1.0, 0.0
        for index in range(size + 1):
            change[index] = (aim - price[index] * move[index]) / amount[index] - price[index]
            shrink = max(-move[index] / amount[index], -change[index] / price[index])
            taken, longest = min(taken, 0.995 / max(shrink, 0.995)), max(longest, abs(move[index]))
        if gap < 2e-13 and longest < 3e-8:
            return
        _add(amount, move, taken)
        _add(price, change, taken)
    if not gap < 1e-9:
        share[0] = np.nan


@kernel
def _slopes(outcomes: Outcomes, share: Floats, cash: float) -> tuple[Floats, Floats]:
    """The gradient, and the two parts of minus the Hessian, with a row for each bet."""
    first_bet, first_way, chance, held, pays = outcomes
    # Each way's chance, weighted by exp(-t × its payout), and each bet's mean return under that.
    tilted = np.empty((first_way[len(first_bet) - 1], _NODES))
    mean, scale = np.zeros((len(share), _SLOPE + 1)), np.empty(_NODES)
    for node in range(_NODES):
        scale[node] = _WEIGHT[node] * math.exp(-_T[node] * cash)
    for match in range(len(first_bet) - 1):
        first, width = first_bet[match], first_bet[match + 1] - first_bet[match]
        ways = range(first_way[match], first_way[match + 1])
        for way in ways:
            paid = held[way]
            for bet in range(width):
                paid += share[first + bet] * pays[way, bet]
            for node in range(_NODES):
                tilted[way, node] = chance[way] * math.exp(-min(_T[node] * paid, 200.0))
        for node in range(_NODES):
            total = 0.0
            for way in ways:
                total += tilted[way, node]
            scale[node] = scale[node] * total if scale[node] > 1e-100 else 0.0
            for way in ways:
                tilted[way, node] /= total
                for bet in range(width):
                    mean[first + bet, node] += tilted[way, node] * (pays[way, bet] - 1.0)
    blocks = np.zeros((len(share), pays.shape[1]))
    for match in range(len(first_bet) - 1):
        first, width = first_bet[match], first_bet[match + 1] - first_bet[match]
        for node in range(_NODES):
            weight = scale[node] * _T[node]
            for way in range(first_way[match], first_way[match + 1] if weight > 1e-30 else 0):
                for bet in range(width):
                    gap = (
                        weight * tilted[way, node] * (pays[way, bet] - 1 - mean[first + bet, node])
                    )
                    for other in range(width):
                        other_gap = pays[way, other] - 1 - mean[first + other, node]
                        blocks[first + bet, other] += gap * other_gap
            for bet in range(first, first + width):
                mean[bet, _SLOPE] += scale[node] * mean[bet, node]
                mean[bet, node] *= math.sqrt(weight)
                mean[bet, _CASH] = 1.0
    return mean, blocks


@kernel
def _newton_step(
    first_bet: Ints, columns: Floats, blocks: Floats, barrier: Floats, move: Floats
) -> None:
    """Solve the blocks, then correct for the columns by Woodbury's identity."""
    solved, small = columns.copy(), np.zeros((_SLOPE, _SLOPE + 1))
    for match in range(len(first_bet) - 1):
        first, last = first_bet[match], first_bet[match + 1]
        for bet in range(first, last):
            blocks[bet, bet - first] += barrier[bet]
        _solve(blocks[first:last], solved[first:last])
    for bet in range(len(columns)):
        for column in range(_SLOPE):
            _add(small[column], solved[bet], columns[bet, column])
    correction = np.empty((_SLOPE, 1))
    for column in range(_SLOPE):
        small[column, column] += 1.0 / barrier[-1] if column == _CASH else 1.0
        correction[column, 0] = small[column, _SLOPE]
    _solve(small, correction)
    for bet in range(len(columns)):
        move[bet] = solved[bet, _SLOPE]
        for column in range(_SLOPE):
            move[bet] -= solved[bet, column] * correction[column, 0]
    move[-1] = -correction[_CASH, 0] / barrier[-1]


@step
def _solve(matrix: Floats, right: Floats) -> None:
    """In place, by Gauss-Jordan elimination. The matrix is positive definite."""
    for pivot in range(len(right)):
        for row in range(len(right)):
            if row != pivot:
                ratio = -matrix[row, pivot] / matrix[pivot, pivot]
                _add(matrix[row], matrix[pivot], ratio)
                _add(right[row], right[pivot], ratio)
    for row in range(len(right)):
        for column in range(right.shape[1]):
            right[row, column] /= matrix[row, row]


@step
def _add(target: Floats, source: Floats, times: float) -> None:
    for index in range(len(target)):
        target[index] += times * source[index]
