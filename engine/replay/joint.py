"""Kelly stakes for many bets at once. Bets on one match are settled together on each score."""

import numpy as np

from overround.arrays import Floats, Records
from overround.compiled import kernel, step
from overround.markets.catalogue import LAY
from overround.markets.grid import GOALS, score_grids
from overround.markets.growth import Outcomes, maximise_growth
from overround.markets.settlement import net_return, settle

_TYPICAL = (1.5, 1.2, -0.05)  # the goal rates and rho, where no goal model says otherwise
_DUST = 1e-6  # of the bankroll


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
        maximise_growth(_list_outcomes(bets[:count]), share[:count], fixed, free)
        for bet in range(fixed, count):
            if not share[bet] <= _DUST:
                stakes[source[bet - fixed]] = share[bet] * bankroll / bets[bet].risk
    return stakes


@kernel
def _list_outcomes(bets: Records) -> Outcomes:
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
    return Outcomes(first_bet[: matches + 1], first_way, chance, pays)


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
