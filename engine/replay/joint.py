"""Kelly stakes for many bets at once: those that maximise the expected logarithm of wealth.

Bets on one match are settled together on each score, and matches are independent. A hundred matches
have too many joint outcomes to list, but 1/W is the integral of exp(-tW) over t, and at each t the
expectation is a product over matches. Some forty values of t give the gradient and the curvature
to about ten digits, with no sampling. An interior-point method then climbs to the top.
"""

import math
from typing import NamedTuple

import numpy as np

from overround.arrays import Floats, Ints, Records
from overround.compiled import kernel, step
from overround.markets.catalogue import LAY
from overround.markets.grid import GOALS, score_grids
from overround.markets.settlement import net_return, settle

# The trapezium rule, after a change of variable that makes both tails vanish fast.
_STEP = 0.4
_U = np.arange(-3.2, 12.1, _STEP)
_T = np.exp(_U - np.exp(-_U))
_WEIGHT = _STEP * _T * (1.0 + np.exp(-_U))
_NODES = len(_T)
_TYPICAL = (1.5, 1.2, -0.05)  # the goal rates and rho, where no goal model says otherwise
_DUST = 1e-6  # of the bankroll


class _Outcomes(NamedTuple):
    """Each match's ways to end, with a row a way. Bets and ways both lie in order of match."""

    first_bet: Ints  # by match, and one more
    first_way: Ints
    chance: Floats
    pays: Floats  # what comes back for each unit risked, in a column for each of the match's bets


@kernel
def joint_stakes(offers: Records, held: Records, held_stakes: Floats, bankroll: float) -> Floats:
    """Stakes on `offers`, beside the open bets `held`, that risk no more than `bankroll` in all."""
    bets, share = np.empty(len(held) + len(offers), offers.dtype), np.zeros(len(held) + len(offers))
    stakes, source = np.zeros(len(offers)), np.empty(len(offers), np.int64)
    count, free = 0, 1.0
    for index in range(len(held)):
        risked = held_stakes[index] * held[index].risk / bankroll
        bets[count], share[count], free, count = held[index], risked, free - risked, count + 1
    fixed, start = count, 0
    for index in range(len(offers)):
        if index + 1 == len(offers) or offers[index + 1].match != offers[index].match:
            # A bet with no edge can only be worth having as a hedge.
            worthwhile = False
            for each in range(start, index + 1):
                worthwhile |= offers[each].edge > 0
            for each in range(start, index + 1):
                if worthwhile and not np.isnan(offers[each].edge):
                    bets[count], source[count - fixed], count = offers[each], each, count + 1
            start = index + 1
    if count > fixed and free > _DUST:
        _climb(_list_outcomes(bets[:count]), share[:count], fixed, free)
        for bet in range(fixed, count):
            if share[bet] > _DUST:
                stakes[source[bet - fixed]] = share[bet] * bankroll / bets[bet].risk
    return stakes


@kernel
def _list_outcomes(bets: Records) -> _Outcomes:
    first_bet, first_way = np.zeros(len(bets) + 1, np.int64), np.zeros(len(bets) + 1, np.int64)
    matches = widest = room = 0
    for bet in range(1, len(bets) + 1):
        if bet == len(bets) or bets[bet].match != bets[bet - 1].match:
            width = bet - first_bet[matches]
            widest, room, matches = max(widest, width), room + _most_ways(width), matches + 1
            first_bet[matches] = bet
    chance, pays = np.empty(room + 1), np.empty((room + 1, widest))
    home, away, rho = np.empty(1), np.empty(1), np.empty(1)
    for match in range(matches):
        own, start = bets[first_bet[match] : first_bet[match + 1]], first_way[match]
        home[0], away[0], rho[0] = _TYPICAL
        if own[0].home_rate > 0 and own[0].away_rate > 0:
            home[0], away[0], rho[0] = own[0].home_rate, own[0].away_rate, own[0].rho
        ways = _group_scores(own, score_grids(home, away, rho)[0], chance[start:], pays[start:])
        first_way[match + 1] = start + ways
        _rake(own, chance[start : start + ways], pays[start:])
        for way in range(start, start + ways):
            for bet in range(len(own)):
                pays[way, bet] = 1.0 + net_return(
                    pays[way, bet], own[bet].gain / own[bet].risk, 1.0
                )
    return _Outcomes(first_bet[: matches + 1], first_way, chance, pays)


@step
def _most_ways(bets: int) -> int:
    """No bet has more than three results."""
    return int(3**bets) if bets < 6 else GOALS * GOALS


@step
def _group_scores(bets: Records, grid: Floats, chance: Floats, shares: Floats) -> int:
    """Scores that settle every bet alike are one way to end. Gives how many ways there are."""
    ways = 0
    for home in range(GOALS):
        for away in range(GOALS):
            for index in range(len(bets)):
                bet = bets[index]
                share = settle(bet.market, bet.selection, bet.line, float(home), float(away))
                shares[ways, index] = -share if bet.side == LAY else share
            way = index = 0
            while index < len(bets):
                alike = shares[way, index] == shares[ways, index]
                way, index = (way, index + 1) if alike else (way + 1, 0)
            if way == ways:
                chance[way], ways = 0.0, ways + 1
            chance[way] += max(grid[home, away], 1e-30)
    return ways


@step
def _rake(bets: Records, chance: Floats, shares: Floats) -> None:
    """The grid says how the bets go together. Scale it until each has its own chances."""
    for _ in range(200):
        moved = 0.0
        for index in range(len(bets)):
            bet = bets[index]
            wanted = (bet.win, bet.half_win, bet.push, bet.half_loss, bet.loss)
            for result in range(5):
                share, total = 1.0 - result / 2.0, 0.0
                for way in range(len(chance)):
                    total += chance[way] * (shares[way, index] == share)
                if total > 0 and not np.isnan(wanted[result]):
                    moved = max(moved, abs(wanted[result] - total))
                    for way in range(len(chance)):
                        if shares[way, index] == share:
                            chance[way] *= max(wanted[result], 1e-30) / total
        if moved < 1e-12:
            break


@kernel
def _slopes(
    outcomes: _Outcomes, share: Floats, fixed: int, cash: float, gradient: Floats, bend: Floats
) -> None:
    """Of expected log wealth in the new bets: the gradient, and the lower half of -Hessian."""
    first_bet, first_way, chance, pays = outcomes
    # Each way's chance, weighted by exp(-t × its payout), and each bet's mean return under that.
    tilted = np.empty((first_way[len(first_bet) - 1], _NODES))
    mean, scale = np.zeros((_NODES, len(share))), np.empty(_NODES)
    for node in range(_NODES):
        scale[node] = _WEIGHT[node] * math.exp(-_T[node] * cash)
    for match in range(len(first_bet) - 1):
        first, width = first_bet[match], first_bet[match + 1] - first_bet[match]
        ways = range(first_way[match], first_way[match + 1])
        for way in ways:
            paid = 0.0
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
                    mean[node, first + bet] += tilted[way, node] * (pays[way, bet] - 1.0)
    match = 0
    for bet in range(fixed, len(share)):
        while first_bet[match + 1] <= bet:
            match += 1
        first, row = first_bet[match], bend[bet - fixed]
        for other in range(bet - fixed + 1):
            row[other] = 0.0
        gradient[bet - fixed] = 0.0
        for node in range(_NODES):
            gradient[bet - fixed] += scale[node] * mean[node, bet]
            weight = scale[node] * _T[node] * mean[node, bet]
            _add(row[: first - fixed], mean[node, fixed:], weight)
        for way in range(first_way[match], first_way[match + 1]):
            weight = 0.0
            for node in range(_NODES):
                weight += scale[node] * _T[node] * tilted[way, node]
            for other in range(first, bet + 1):
                both = (pays[way, bet - first] - 1.0) * (pays[way, other - first] - 1.0)
                row[other - fixed] += weight * both


@step
def _add(target: Floats, source: Floats, times: float) -> None:
    for index in range(len(target)):
        target[index] += times * source[index]


@step
def _solve(matrix: Floats, vector: Floats, column: Floats) -> None:
    """In place, by elimination in the lower half of a positive definite matrix."""
    size = len(vector)
    for pivot in range(size):
        matrix[pivot, pivot] = max(matrix[pivot, pivot], 1e-14)
        for row in range(pivot + 1, size):
            column[row] = matrix[row, pivot]
            ratio = matrix[row, pivot] = column[row] / matrix[pivot, pivot]
            _add(matrix[row, pivot + 1 : row + 1], column[pivot + 1 :], -ratio)
            vector[row] -= ratio * vector[pivot]
    for row in range(size):
        vector[row] /= matrix[row, row]
    for row in range(size - 1, 0, -1):
        _add(vector[:row], matrix[row], -vector[row])


@kernel
def _climb(outcomes: _Outcomes, share: Floats, fixed: int, free: float) -> None:
    """Fill `share` past `fixed`. Each share, and the cash, has a price that keeps it above 0."""
    size = len(share) - fixed
    amount, price = np.empty(size + 1), np.empty(size + 1)  # the cash comes last
    move, change, column = np.empty(size + 1), np.empty(size + 1), np.empty(size)
    bend = np.empty((size, size))
    for index in range(size + 1):
        amount[index] = free / 2.0 if index == size else free / (2.0 * size)
        price[index] = 0.01 / size / amount[index] * free
    taken = 0.0
    for _ in range(200):
        gap = 0.0
        for index in range(size + 1):
            gap += amount[index] * price[index] / (size + 1)
        for index in range(size):
            share[fixed + index] = amount[index]
        aim = max(gap * (0.02 if taken > 0.9 else 0.2), 1e-14)
        _slopes(outcomes, share, fixed, amount[size], move, bend)
        for index in range(size):
            move[index] += aim / amount[index] - aim / amount[size]
            bend[index, index] += price[index] / amount[index] + 1e-9
            for other in range(index + 1):
                bend[index, other] += price[size] / amount[size]
        _solve(bend, move[:size], column)
        move[size], taken, longest = 0.0, 1.0, 0.0
        for index in range(size):
            move[size] -= move[index]
        for index in range(size + 1):
            change[index] = (aim - price[index] * move[index]) / amount[index] - price[index]
            shrink = max(-move[index] / amount[index], -change[index] / price[index])
            taken, longest = min(taken, 0.995 / max(shrink, 0.995)), max(longest, abs(move[index]))
        if gap < 2e-13 and longest < 1e-7:
            break
        _add(amount, move, taken)
        _add(price, change, taken)
