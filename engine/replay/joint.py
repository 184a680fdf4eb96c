"""Kelly stakes for many bets at once. Bets on one match are settled together on each score."""

import numpy as np

from overround.arrays import Floats, Ints, Records
from overround.compiled import kernel, step
from overround.markets.catalogue import LAY, MARKETS, SELECTIONS
from overround.markets.grid import GOALS, SCORES, score_grids
from overround.markets.growth import Outcomes, maximise_growth
from overround.markets.settlement import net_return, settle

_TYPICAL = (1.5, 1.2, -0.05)  # the goal rates and rho, where no goal model says otherwise
_DUST = 1e-6  # of the bankroll


def _all_terms() -> Floats:
    """`Market.terms`, by the codes of a market and a selection."""
    most = max(market.terms.shape[1] for market in MARKETS.values())
    table = np.zeros((len(MARKETS), len(SELECTIONS), most, 3 + SCORES.shape[1]))
    for market in MARKETS.values():
        table[market.code, list(market.selections)] = market.terms.take(range(most), 1, mode="wrap")
    return table


_TERMS = _all_terms()


@kernel
def joint_stakes(offers: Records, held: Records, held_stakes: Floats, bankroll: float) -> Floats:
    """Stakes on `offers`, beside the open bets `held`, that risk no more than `bankroll` in all."""
    room = len(held) + len(offers)
    # By match, its open bets and then its new ones. `source` is -1 for an open one.
    bets, source, share = np.empty(room, offers.dtype), np.empty(room, np.int64), np.zeros(room)
    matches, free = np.empty(room, np.int64), 1.0
    for index in range(room):
        matches[index] = held[index].match if index < len(held) else offers[index - len(held)].match
    order, count, start = _by_match(matches), 0, 0
    while start < room:
        stop, worthwhile = start, False
        while stop < room and matches[order[stop]] == matches[order[start]]:
            # A bet with no edge can only be worth having as a hedge.
            worthwhile |= order[stop] < len(held) or offers[order[stop] - len(held)].edge > 0
            stop += 1
        for index in order[start:stop]:
            if index < len(held):
                share[count] = held_stakes[index] * held[index].risk / bankroll
                bets[count], source[count], free = held[index], -1, free - share[count]
                count += 1
            elif worthwhile and not np.isnan(offers[index - len(held)].edge):
                bets[count], source[count] = offers[index - len(held)], index - len(held)
                count += 1
        start = stop
    stakes, found = np.zeros(len(offers)), np.zeros(count - len(held))
    if len(found) and free > _DUST:
        maximise_growth(_list_outcomes(bets[:count], share), found, free)
        new = 0
        for bet in range(count):
            if source[bet] >= 0:
                if not found[new] <= _DUST:
                    stakes[source[bet]] = found[new] * bankroll / bets[bet].risk
                new += 1
    return stakes


@kernel
def _by_match(matches: Ints) -> Ints:
    """An insertion sort, as they are nearly in order. numpy's would take seconds to compile."""
    order = np.empty(len(matches), np.int64)
    for index in range(len(matches)):
        place = index
        while place and matches[order[place - 1]] > matches[index]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = index
    return order


@kernel
def _list_outcomes(bets: Records, held_share: Floats) -> Outcomes:
    """`held_share` is above 0 for each open bet."""
    first = np.zeros(len(bets) + 1, np.int64)
    matches = widest = room = 0
    for bet in range(1, len(bets) + 1):
        if bet == len(bets) or bets[bet].match != bets[bet - 1].match:
            width = bet - first[matches]
            widest, room, matches = max(widest, width), room + _most_ways(width), matches + 1
            first[matches] = bet
    first_new, first_way = np.zeros(matches + 1, np.int64), np.zeros(matches + 1, np.int64)
    chance, held, pays = np.empty(room + 1), np.zeros(room + 1), np.empty((room + 1, widest))
    home, away, rho = np.empty(1), np.empty(1), np.empty(1)
    for match in range(matches):
        own, start, old = bets[first[match] : first[match + 1]], first_way[match], 0
        while old < len(own) and held_share[first[match] + old] > 0:
            old += 1
        home[0], away[0], rho[0] = _TYPICAL
        if own[-1].home_rate > 0 and own[-1].away_rate > 0:
            home[0], away[0], rho[0] = own[-1].home_rate, own[-1].away_rate, own[-1].rho
        stop = start + _group_scores(
            own, score_grids(home, away, rho)[0], chance[start:], pays[start:]
        )
        first_new[match + 1], first_way[match + 1] = first_new[match] + len(own) - old, stop
        since = 0
        for bet in range(1, len(own) + 1):  # each decision's view in turn, so the latest stands
            if bet == len(own) or own[bet].time != own[since].time:
                _rake(own, since, bet, chance[start:stop], pays[start:])
                since = bet
        for way in range(start, stop):
            for bet in range(len(own)):
                back = 1.0 + net_return(pays[way, bet], own[bet].gain / own[bet].risk, 1.0)
                if bet < old:
                    held[way] += held_share[first[match] + bet] * back
                else:
                    pays[way, bet - old] = back
    return Outcomes(first_new, first_way, chance, held, pays)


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
                share = settle(
                    _TERMS[bet.market, bet.selection], bet.line, SCORES[home * GOALS + away]
                )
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
def _rake(bets: Records, first: int, stop: int, chance: Floats, shares: Floats) -> None:
    """The grid says how the bets go together. Scale it until these have their own chances."""
    for _ in range(200):
        moved = 0.0
        for index in range(first, stop):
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
