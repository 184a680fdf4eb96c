"""Leaves out corrupt books, which would otherwise show up as profit.

A book is only judged against books of the same match and time, so no later fact removes it.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from overround.arrays import Flags, Floats, Ints
from overround.compiled import kernel, step
from overround.data.tables import AVERAGE, BEST, ODDS, UNNAMED, list_defects
from overround.markets.catalogue import HANDICAP, MARKETS, RESULT

REASONS = (
    "",
    "a price is missing, unreadable or not above 1",
    "the line is missing, out of range or not a multiple of 0.25",
    "the implied probabilities sum to too much or too little",
    "a price is far longer than the other bookmakers'",
    "the handicap gives a start to the clear favourite",
)
_SOUND, _PRICE, _LINE, _SUM, _OUTLIER, _WRONG_WAY = range(len(REASONS))

_MARKETS = len(MARKETS)
_HIGHEST_SUM, _LOWEST_SUM, _LOWEST_BEST_SUM = 1.25, 0.99, 0.93
_WIDEST_LINE = 20.0
_OUTLIER_GAP = 0.10
_CLEAR_FAVOURITE = 0.20
_NEAR_EVENS = 0.20  # the widest gap between the two implied probabilities


class _Books(NamedTuple):
    match: Ints
    moment: Ints
    market: Ints
    width: Ints
    winners: Ints
    line: Floats
    implied: Floats
    is_average: Flags
    is_best: Flags
    may_be_best: Flags
    is_back: Flags


def drop_broken(
    quotes: pl.DataFrame, locate: Callable[[Ints], pl.DataFrame]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The sound quotes, and a defect for each other, at the file and line that `locate` gives.

    Quotes are in order of match and time. A broken timed quote stays, with no prices: without it,
    the quote before would seem to be still on offer.
    """
    market = quotes["market"].to_physical().to_numpy().astype(np.int8)
    moment = pl.coalesce(pl.col("known_at").to_physical(), pl.col("timing").to_physical())
    with np.errstate(divide="ignore"):
        implied = 1.0 / quotes.select(ODDS).to_numpy(order="c")
    faults = _find_faults(
        _Books(
            match=quotes["match"].to_numpy().astype(np.int32),
            moment=quotes.select(moment).to_series().to_numpy(writable=True),
            market=market,
            width=np.array([len(each.selections) for each in MARKETS.values()], np.int8)[market],
            winners=np.array([each.winners for each in MARKETS.values()], np.int8)[market],
            line=quotes["line"].to_numpy(writable=True),
            implied=implied,
            is_average=(quotes["bookmaker"] == AVERAGE).to_numpy(writable=True),
            is_best=(quotes["bookmaker"] == BEST).to_numpy(writable=True),
            may_be_best=quotes["bookmaker"].is_in([BEST, UNNAMED]).to_numpy(writable=True),
            is_back=(quotes["side"] == "back").to_numpy(writable=True),
        )
    )
    rows = np.flatnonzero(faults)
    broken = quotes[rows].drop("line").hstack(locate(rows))
    words = pl.col("bookmaker", "timing", "market").cast(pl.String)
    detail = pl.concat_str(words, pl.col(ODDS).fill_nan(None), separator=" ", ignore_nulls=True)
    reasons = pl.Series(REASONS).gather(faults[rows])
    priced = pl.Series(~np.isnan(implied[rows]).all(axis=1))
    defects = list_defects(broken, "book", reasons, detail, pl.col("market")).filter(priced)
    sound = pl.Series(faults == _SOUND)
    if not broken["known_at"].count():
        return quotes.filter(sound), defects
    withdrawn = quotes.with_columns(pl.when(sound).then(pl.col(o)).otherwise(np.nan) for o in ODDS)
    return withdrawn.filter(sound | pl.col("known_at").is_not_null()), defects


@step
def _own_fault(books: _Books, book: int) -> int:
    total = 0.0
    for selection in range(books.width[book]):
        if not 0.0 < books.implied[book, selection] < 1.0:
            return _PRICE
        total += books.implied[book, selection]
    total /= books.winners[book]
    if not (books.line[book] * 4.0 % 1.0 == 0.0 and abs(books.line[book]) <= _WIDEST_LINE):
        return _LINE
    if not books.is_back[book]:  # lay prices are longer than fair ones, so they sum to under 1
        return _SOUND if 1.0 / _HIGHEST_SUM <= total <= 1.0 / _LOWEST_SUM else _SUM
    lowest = _LOWEST_BEST_SUM if books.may_be_best[book] else _LOWEST_SUM
    return _SOUND if lowest <= total <= _HIGHEST_SUM else _SUM


@step
def _consensus(
    books: _Books, peers: Ints, book: int, market: int, selection: int, sorted_: Floats
) -> float:
    """The median of three or more bookmakers, else the average, else the median of any."""
    line = books.line[book] if market == books.market[book] else 0.0
    count, average = 0, np.nan
    for peer in peers:
        same = books.market[peer] == market and books.line[peer] == line
        if not same or books.is_best[peer]:
            continue
        value = books.implied[peer, selection]
        if books.is_average[peer]:
            average = value
            continue
        place = count
        while place and sorted_[place - 1] > value:
            sorted_[place] = sorted_[place - 1]
            place -= 1
        sorted_[place] = value
        count += 1
    if count >= 3 or (count and market != books.market[book] and np.isnan(average)):
        return float(sorted_[count // 2] + sorted_[(count - 1) // 2]) / 2.0
    return average


@kernel
def _find_faults(books: _Books) -> Ints:
    count = len(books.match)
    faults = np.zeros(count, np.int8)
    sound, scratch = np.empty(count, np.int64), np.empty(count)
    highest = np.empty((_MARKETS, 3))
    start = 0
    while start < count:
        stop, found = start, 0
        highest[:] = 0.0
        while stop < count and books.match[stop] == books.match[start]:
            if books.moment[stop] != books.moment[start]:
                break
            faults[stop] = _own_fault(books, stop)
            if faults[stop] == _SOUND and books.is_back[stop]:
                sound[found] = stop
                found += 1
                for selection in range(books.width[stop]):
                    market = books.market[stop]
                    highest[market, selection] = max(
                        highest[market, selection], books.implied[stop, selection]
                    )
            stop += 1
        peers = sound[:found]
        for book in peers:
            market, implied = books.market[book], books.implied[book]
            for selection in range(books.width[book]):
                floor = implied[selection] + _OUTLIER_GAP
                # No consensus is above the highest, which spares nearly every median.
                if highest[market, selection] > floor and (
                    _consensus(books, peers, book, market, selection, scratch) > floor
                ):
                    faults[book] = _OUTLIER
            line = books.line[book]
            if market == HANDICAP and line != 0 and abs(implied[0] - implied[1]) < _NEAR_EVENS:
                helped = 0 if line > 0 else 2
                lead = _consensus(books, peers, book, RESULT, helped, scratch)
                lead -= _consensus(books, peers, book, RESULT, 2 - helped, scratch)
                if lead > _CLEAR_FAVOURITE:
                    faults[book] = _WRONG_WAY
        start = stop
    return faults
