"""Holds each book against the other bookmakers' books that stand at the same moment."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from overround.arrays import Flags, Floats, Ints
from overround.compiled import kernel, step
from overround.data.books import Books
from overround.data.quotes import Series
from overround.data.tables import AVERAGE, BEST
from overround.markets.catalogue import Market
from overround.markets.scores import classes_of, possible_scores
from overround.markets.settlement import winners

_OUTLIER_GAP = 0.10
# Among many selections none is that likely, so there a ratio counts, if the gap is not tiny.
_OUTLIER_RATIO, _LEAST_GAP = 2.5, 0.03
_CLEAR_FAVOURITE = 0.20
_NEAR_EVENS = 0.20  # the widest gap between the two implied probabilities
_BOOKMAKER, _AVERAGE, _BEST = range(3)


class Peers(NamedTuple):
    """Several series' books on one market, end to end."""

    order: Ints  # those that take part, in order of moment
    moment: Ints
    line: Floats
    implied: Floats
    role: Ints

    @classmethod
    def of(cls, books: Mapping[Series, Books], compared: Flags) -> "Peers":
        moment, line, odds = (
            np.concatenate([getattr(each, name) for each in books.values()])
            for name in ("moment", "line", "values")
        )
        roles = [{AVERAGE: _AVERAGE, BEST: _BEST}.get(each.bookmaker, _BOOKMAKER) for each in books]
        role = np.array(roles, np.int8).repeat([len(each.line) for each in books.values()])
        order = np.flatnonzero(compared)
        order = order[np.argsort(moment[order], kind="stable")]
        with np.errstate(divide="ignore"):
            return cls(order, moment, line, np.reciprocal(odds, out=odds), role)


@kernel
def find_outliers(peers: Peers) -> Flags:
    """The books with a price far longer than the others' at that line."""
    found, scratch = np.zeros(len(peers.moment), np.bool_), np.empty(len(peers.order))
    start = 0
    while start < len(peers.order):
        group = peers.order[start : _end_of_moment(peers, start)]
        for place in range(peers.implied.shape[1]):
            highest = 0.0
            for book in group:
                highest = max(highest, peers.implied[book, place])
            for book in group:
                own = peers.implied[book, place]
                floor = own + _OUTLIER_GAP
                if peers.implied.shape[1] > 3:
                    floor = min(floor, max(own * _OUTLIER_RATIO, own + _LEAST_GAP))
                # No consensus is above the highest, which spares nearly every median.
                if highest > floor:
                    found[book] |= (
                        _consensus(peers, group, peers.line[book], place, 3, scratch) > floor
                    )
        start += len(group)
    return found


@kernel
def home_leads(peers: Peers, moments: int) -> Floats:
    """By moment, how much likelier these books on the result make a home win than an away win."""
    lead, scratch, start = np.full(moments, np.nan), np.empty(len(peers.order)), 0
    while start < len(peers.order):
        group = peers.order[start : _end_of_moment(peers, start)]
        home = _consensus(peers, group, 0.0, 0, 1, scratch)
        away = _consensus(peers, group, 0.0, peers.implied.shape[1] - 1, 1, scratch)
        lead[peers.moment[group[0]]] = home - away
        start += len(group)
    return lead


def gives_start_to_favourite(peers: Peers, home_lead: Floats) -> Flags:
    """The handicaps near evens whose line must have the wrong sign."""
    with np.errstate(invalid="ignore"):  # a broken price may be infinite
        near_evens = abs(peers.implied[:, 0] - peers.implied[:, 1]) < _NEAR_EVENS
    return near_evens & (home_lead.take(peers.moment) * np.sign(peers.line) > _CLEAR_FAVOURITE)


def favours_underdog(peers: Peers, market: Market, home_lead: Floats) -> Flags:
    """The books on goals whose home and away sides must be the wrong way round."""
    scores, classes = possible_scores(market), classes_of(market)
    place, ahead = winners(market, 0.0, classes.scores)[classes.of], scores[:, 0] - scores[:, 1]
    places = range(len(market.selections))
    sides = [
        int((ahead[place == at] > 0).all()) - int((ahead[place == at] < 0).all()) for at in places
    ]
    with np.errstate(invalid="ignore"):  # a broken price may be infinite
        lead = (peers.implied * sides).sum(axis=1) / peers.implied.sum(axis=1)
    if sum(sides) or not any(sides):  # it does not weigh the two sides against each other
        return np.zeros(len(lead), bool)
    main = home_lead.take(peers.moment)
    return np.asarray(
        (abs(main) > _CLEAR_FAVOURITE) & (lead * np.sign(main) < -_CLEAR_FAVOURITE / 2)
    )


@step
def _end_of_moment(peers: Peers, start: int) -> int:
    moment, stop = peers.moment[peers.order[start]], start
    while stop < len(peers.order) and peers.moment[peers.order[stop]] == moment:
        stop += 1
    return stop


@step
def _consensus(
    peers: Peers, group: np.ndarray, line: Any, place: int, fewest: int, ranked: Floats
) -> float:
    """The median of three or more bookmakers, else the average, else the median of `fewest`.

    An average can be corrupt too, so beside two bookmakers it is only a third opinion.
    """
    count, average = 0, np.nan
    for book in group:
        value = peers.implied[book, place]
        if peers.line[book] != line or peers.role[book] == _BEST:
            continue
        if peers.role[book] == _AVERAGE:
            average = value
            continue
        at = count
        while at and ranked[at - 1] > value:
            ranked[at] = ranked[at - 1]
            at -= 1
        ranked[at] = value
        count += 1
    if count >= 3 or (count >= fewest and np.isnan(average)):
        return float(ranked[count // 2] + ranked[(count - 1) // 2]) / 2.0
    if count == 2 and not np.isnan(average):
        return float(min(max(average, ranked[0]), ranked[1]))
    return average
