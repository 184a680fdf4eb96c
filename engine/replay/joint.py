"""Kelly stakes for many bets at once.

A match's bets on goals are settled together on each score, with its first half if any needs that.
So are its bets on each other statistic. Different statistics are taken to be independent.
"""

from typing import Any

import numpy as np

from overround.arrays import Floats, Ints, Records
from overround.compiled import kernel, step
from overround.markets.catalogue import (
    BUILT_IN,
    HALF_TIME,
    LAY,
    MARKETS,
    ON_GOALS,
    SELECTIONS,
    TYPICAL,
)
from overround.markets.grid import score_grids
from overround.markets.growth import Outcomes, maximise_growth
from overround.markets.scores import COUNTS, FIRST_HALF_SHARE, GOALS, half_splits
from overround.markets.settlement import net_return, settle

_TYPICAL = (1.5, 1.2, -0.05)  # the goal rates and rho, where no goal model says otherwise
_DUST = 1e-6  # of the bankroll
_MOST_BY_HALF_TIME = 6  # goals a side
_MOST_SCORES = (GOALS * (_MOST_BY_HALF_TIME + 1)) ** 2
_COUNTED = ["goals", *(name for name in TYPICAL if name not in ON_GOALS)]
_GROUPS = len(_COUNTED)


def _all_terms() -> tuple[Floats, Ints]:
    """`Market.terms` on a score with its first half, and each market's and selection's rows."""
    terms: list[Floats] = []
    rows = np.zeros((len(BUILT_IN), len(SELECTIONS), 2), np.int16)
    for market in map(MARKETS.__getitem__, BUILT_IN):
        first = 5 if market.statistics == (HALF_TIME,) else 3
        for selection, own in zip(market.selections, market.terms, strict=True):
            rows[market.code, selection] = len(terms), len(terms) + len(own)
            wide = np.zeros((len(own), 7))
            wide[:, :3], wide[:, first : first + own.shape[1] - 3] = own[:, :3], own[:, 3:]
            terms.extend(wide)
    return np.array(terms), rows


def _usual_counts() -> Floats:
    """By group, the Poisson chance of each count of one side."""
    means = np.array([TYPICAL[name] for name in _COUNTED])[:, None]
    return np.asarray(
        np.exp(-means) * np.cumprod(means / np.arange(COUNTS).clip(1), axis=1) / means
    )


_TERMS, _ROWS = _all_terms()
_USUAL, _SPLITS = _usual_counts(), half_splits(FIRST_HALF_SHARE)
_STATISTICS = [MARKETS[name].statistics for name in BUILT_IN]
_GROUP = np.array([_COUNTED.index(each[0]) if each[0] in _COUNTED else 0 for each in _STATISTICS])
_HAS_HALF = np.array([HALF_TIME in each for each in _STATISTICS])


@step
def _group(bet: Any) -> int:
    """Bets go together if they are on one statistic of one match. -1 for a market of a user's."""
    return int(bet.match * _GROUPS + _GROUP[bet.market] if bet.market < len(_GROUP) else -1)


@kernel
def joint_stakes(offers: Records, held: Records, held_stakes: Floats, bankroll: float) -> Floats:
    """Stakes on `offers`, beside the open bets `held`, that risk no more than `bankroll` in all."""
    room = len(held) + len(offers)
    # By match, its open bets and then its new ones. `source` is -1 for an open one.
    bets, source, share = np.empty(room, offers.dtype), np.empty(room, np.int64), np.zeros(room)
    matches, free = np.empty(room, np.int64), 1.0
    for index in range(room):
        matches[index] = _group(held[index] if index < len(held) else offers[index - len(held)])
    order, count, start, unknown = _by_match(matches), 0, 0, 0
    while start < room:
        stop, worthwhile = start, False
        while stop < room and matches[order[stop]] == matches[order[start]]:
            # A bet with no edge can only be worth having as a hedge.
            worthwhile |= order[stop] < len(held) or offers[order[stop] - len(held)].edge > 0
            stop += 1
        for index in order[start:stop]:
            if matches[index] < 0:  # it is counted as lost
                free -= held_stakes[index] * held[index].risk / bankroll if index < len(held) else 0
                unknown += index < len(held)
            elif index < len(held):
                share[count] = held_stakes[index] * held[index].risk / bankroll
                bets[count], source[count], free = held[index], -1, free - share[count]
                count += 1
            elif worthwhile and not np.isnan(offers[index - len(held)].edge):
                bets[count], source[count] = offers[index - len(held)], index - len(held)
                count += 1
        start = stop
    stakes, found = np.zeros(len(offers)), np.zeros(count - len(held) + unknown)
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
        if bet == len(bets) or _group(bets[bet]) != _group(bets[bet - 1]):
            widest = max(widest, bet - first[matches])
            room, matches = room + _most_ways(bets[first[matches] : bet]), matches + 1
            first[matches] = bet
    first_new, first_way = np.zeros(matches + 1, np.int64), np.zeros(matches + 1, np.int64)
    chance, held, pays = np.empty(room + 1), np.zeros(room + 1), np.empty((room + 1, widest))
    home, away, rho, score = np.empty(1), np.empty(1), np.empty(1), np.empty(4)
    for match in range(matches):
        own, start, old = bets[first[match] : first[match + 1]], first_way[match], 0
        while old < len(own) and held_share[first[match] + old] > 0:
            old += 1
        home[0], away[0], rho[0] = _TYPICAL
        if own[-1].home_rate > 0 and own[-1].away_rate > 0:
            home[0], away[0], rho[0] = own[-1].home_rate, own[-1].away_rate, own[-1].rho
        stop = start + _group_scores(
            own, score_grids(home, away, rho)[0], score, chance[start:], pays[start:]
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
def _most_ways(bets: Records) -> int:
    """No bet has more than three results."""
    plain = _GROUP[bets[0].market] == 0 and not _has_half(bets)
    return int(min(3 ** min(len(bets), 9), GOALS * GOALS if plain else _MOST_SCORES))


@step
def _has_half(bets: Records) -> bool:
    found = False
    for index in range(len(bets)):
        found |= _HAS_HALF[bets[index].market]
    return found


@step
def _group_scores(
    bets: Records, grid: Floats, score: Floats, chance: Floats, shares: Floats
) -> int:
    """Scores that settle every bet alike are one way to end. Gives how many ways there are."""
    group, has_half, ways = _GROUP[bets[0].market], _has_half(bets), 0
    size, most = COUNTS if group else GOALS, _MOST_BY_HALF_TIME if has_half else 0
    for cell in range(size * size):
        home, away = cell // size, cell % size
        whole = _USUAL[group, home] * _USUAL[group, away] if group else grid[home, away]
        for home_half in range(min(home, most) + 1):
            for away_half in range(min(away, most) + 1):
                score[0], score[1], score[2], score[3] = home, away, home_half, away_half
                way = _way_of(bets, score[: 4 if has_half else 2], shares, ways)
                if way == ways:
                    chance[way], ways = 0.0, ways + 1
                part = _SPLITS[home, home_half] * _SPLITS[away, away_half] if has_half else 1.0
                chance[way] += max(whole * part, 1e-30)
    return ways


@step
def _way_of(bets: Records, score: Floats, shares: Floats, ways: int) -> int:
    """The way that settles the bets as this score does. If none does yet, it is the next."""
    for index in range(len(bets)):
        bet = bets[index]
        first, stop = _ROWS[bet.market, bet.selection, 0], _ROWS[bet.market, bet.selection, 1]
        share = settle(_TERMS[first:stop], bet.line, score)
        shares[ways, index] = -share if bet.side == LAY else share
    way = index = 0
    while index < len(bets):
        alike = shares[way, index] == shares[ways, index]
        way, index = (way, index + 1) if alike else (way + 1, 0)
    return way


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
