"""Leaves out corrupt books, which would otherwise show up as profit.

A book is only judged against books of the same match and time, so no later fact removes it.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from overround.arrays import Flags, Floats, Ints
from overround.compiled import kernel, step
from overround.data.tables import AVERAGE, BEST, ODDS, UNNAMED, WIDEST_LINE, list_defects
from overround.markets.catalogue import HANDICAP, MARKETS, RESULT
from overround.workers import in_threads, stretches

WRONG_WAY = "the handicap gives a start to the clear favourite"
REASONS = (
    "",
    "a price is missing, unreadable or not above 1",
    "the line is missing, out of range or not a multiple of 0.25",
    "the implied probabilities sum to too much or too little",
    "a price is far longer than the other bookmakers'",
    WRONG_WAY,
)
_SOUND, _PRICE, _LINE, _SUM, _OUTLIER, _WRONG_WAY = range(len(REASONS))

_MARKETS = len(MARKETS)
_WIDTHS = tuple(len(market.selections) for market in MARKETS.values())
_WINNERS = tuple(market.winners for market in MARKETS.values())
_HIGHEST_SUM, _LOWEST_SUM, _LOWEST_BEST_SUM = 1.25, 0.99, 0.93
_OUTLIER_GAP = 0.10
_CLEAR_FAVOURITE = 0.20
_NEAR_EVENS = 0.20  # the widest gap between the two implied probabilities


class _Books(NamedTuple):
    match: Ints
    moment: Ints
    market: Ints
    line: Floats
    odds: tuple[Floats, ...]
    is_average: Flags
    is_best: Flags
    may_be_best: Flags
    is_back: Flags


def judge_books(
    quotes: pl.DataFrame, locate: Callable[[pl.DataFrame], pl.DataFrame], threads: int = 1
) -> tuple[pl.DataFrame, Flags, pl.DataFrame]:
    """The quotes, which of them to keep, and the defects. `locate` adds a `file` and a `line`.

    The quotes of one match and time come together. A broken timed quote is kept, with no prices:
    without it, the quote before would seem to be still on offer.
    """
    timed = quotes["known_at"].is_not_null()
    moment = quotes["timing"].to_physical().cast(pl.UInt32)
    if timed.any():
        moment = quotes.select(pl.struct("timing", "known_at").rle_id()).to_series().cast(pl.UInt32)
    spans = [slice(*pair) for pair in stretches(quotes["match"].to_numpy(), threads)]
    faults = np.concatenate(
        in_threads(lambda own: _judge(quotes[own], moment[own]), spans, threads)
    )
    rows = np.flatnonzero(faults)
    broken = (
        quotes[rows]
        .drop("line")
        .with_columns(book=pl.Series(rows), reason=pl.Series(REASONS).gather(faults[rows]))
    )
    broken = locate(broken.filter(pl.any_horizontal(pl.col(ODDS).is_not_nan())))
    words = pl.col("bookmaker", "timing", "market").cast(pl.String)
    prices = pl.col(ODDS).fill_nan(None).round(3)
    detail = pl.concat_str(words, prices, separator=" ", ignore_nulls=True)
    defects = list_defects(broken, "book", broken["reason"], detail, pl.col("market"))
    sound = faults == _SOUND
    if timed.any():
        quotes = quotes.with_columns(pl.Series(n, np.where(sound, quotes[n], np.nan)) for n in ODDS)
    return quotes, sound | timed.to_numpy(), defects


def _judge(quotes: pl.DataFrame, moment: pl.Series) -> Ints:
    bookmaker = quotes["bookmaker"]
    return _find_faults(
        _Books(
            match=_frozen(quotes["match"]),
            moment=_frozen(moment),
            market=_frozen(quotes["market"].to_physical()),
            line=_frozen(quotes["line"]),
            odds=tuple(_frozen(quotes[name]) for name in ODDS),
            is_average=_frozen(bookmaker == AVERAGE),
            is_best=_frozen(bookmaker == BEST),
            may_be_best=_frozen(bookmaker.is_in([BEST, UNNAMED])),
            is_back=_frozen(quotes["side"] == "back"),
        )
    )


def _frozen(column: pl.Series) -> np.ndarray:
    """Read-only whether or not polars had to copy it, so that the kernel compiles once."""
    array = column.to_numpy()
    array.flags.writeable = False
    return array


@step
def _implied(books: _Books, book: int, selection: int) -> float:
    return float(1.0 / books.odds[selection][book])


@step
def _own_fault(books: _Books, book: int) -> int:
    total = 0.0
    for selection in range(_WIDTHS[books.market[book]]):
        if not 0.0 < _implied(books, book, selection) < 1.0:
            return _PRICE
        total += _implied(books, book, selection)
    total /= _WINNERS[books.market[book]]
    quarters = books.line[book] * 4.0
    if not (quarters == np.floor(quarters) and abs(books.line[book]) <= WIDEST_LINE):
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
        value = _implied(books, peer, selection)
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
                for selection in range(_WIDTHS[books.market[stop]]):
                    market = books.market[stop]
                    highest[market, selection] = max(
                        highest[market, selection], _implied(books, stop, selection)
                    )
            stop += 1
        peers, home_lead = sound[:found], np.inf
        for book in peers:
            market = books.market[book]
            for selection in range(_WIDTHS[books.market[book]]):
                floor = _implied(books, book, selection) + _OUTLIER_GAP
                # No consensus is above the highest, which spares nearly every median.
                if highest[market, selection] > floor and (
                    _consensus(books, peers, book, market, selection, scratch) > floor
                ):
                    faults[book] = _OUTLIER
            line = books.line[book]
            gap = abs(_implied(books, book, 0) - _implied(books, book, 1))
            if market == HANDICAP and line != 0 and gap < _NEAR_EVENS:
                if home_lead == np.inf:  # not yet worked out for these books
                    home_lead = _consensus(books, peers, book, RESULT, 0, scratch)
                    home_lead -= _consensus(books, peers, book, RESULT, 2, scratch)
                if home_lead * np.sign(line) > _CLEAR_FAVOURITE:
                    faults[book] = _WRONG_WAY
        start = stop
    return faults
