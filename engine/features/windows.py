"""The kernel behind the templates: summaries of each team's latest matches.

A team has a ring of its latest results. A decision walks back through it once, and writes each
summary when the walk is as long as that summary's window. The innermost loops run over the series
without branching, so that they use the processor's vector units.
"""

from itertools import pairwise
from typing import Literal, NamedTuple, get_args

import numpy as np

from overround.arrays import Floats, Ints
from overround.compiled import kernel, step
from overround.timeline.clock import Events
from overround.timeline.timeline import Ids, Timeline
from overround.workers import in_threads

Function = Literal["lags", "sum", "mean", "median", "std", "mode", "count", "streak", "longest"]
CODES = {name: code for code, name in enumerate(get_args(Function))}
LAG, SUM, MEAN, MEDIAN, STD, MODE, COUNT, STREAK, LONGEST_STREAK = CODES.values()
SEASON = 0  # as a window: all of this season's matches
LONGEST = 100  # matches in a window
_CELLS_A_THREAD = 2_000_000


class StatisticSeries(NamedTuple):
    columns: Floats  # each has a value for every match
    source: Ints  # by side and series, the column to read
    season: Ints


class Summaries(NamedTuple):
    function: Ints
    window: Ints
    within_season: bool = False  # whether a numbered window stops at the season's start


class _Walk(NamedTuple):
    """The values so far, by series."""

    total: Floats
    known: Floats
    ranked: Floats  # in rising order, with infinity for a missing one


def summarise(timeline: Timeline, series: StatisticSeries, wanted: Summaries) -> Floats:
    """By match, side, summary and series. Each thread fills its own stretch of the matches."""
    found = np.empty((len(series.season), 2, len(wanted.window), series.source.shape[1]))
    threads = min(timeline.threads, 1 + found.size // _CELLS_A_THREAD)
    bounds = [len(found) * each // threads for each in range(threads + 1)]
    given = timeline.events, timeline.ids, series, wanted, found
    in_threads(lambda stretch: _fill(*given, *stretch), pairwise(bounds), threads)
    return found


@kernel
def _fill(
    events: Events,
    ids: Ids,
    series: StatisticSeries,
    wanted: Summaries,
    found: Floats,
    first: int,
    stop: int,
) -> None:
    width = series.source.shape[1]
    size, ranks = 1, False
    for each in range(len(wanted.window)):
        size = max(size, LONGEST if wanted.window[each] == SEASON else wanted.window[each])
        ranks |= wanted.function[each] == MEDIAN or wanted.function[each] == MODE
    # Newest first, and written twice, so that the latest matches are always one unbroken stretch.
    rings = np.full((ids.teams, 2 * size, width), np.nan)
    newest = np.zeros(ids.teams, np.int64)
    season, in_season = np.zeros(ids.teams, np.int64), np.zeros(ids.teams, np.int64)
    walk = _Walk(np.empty(width), np.empty(width), np.empty((size, width)))
    left = stop - first
    for event in range(len(events.match)):
        match = events.match[event]
        if not left:
            return
        if not events.is_result[event]:
            if not first <= match < stop:
                continue
            left -= 1
        for side in range(2):
            team = ids.away[match] if side else ids.home[match]
            played = in_season[team] if season[team] == series.season[match] else 0
            if events.is_result[event]:
                season[team], in_season[team] = series.season[match], min(played + 1, size)
                newest[team] = slot = (newest[team] or size) - 1
                for i in range(width):
                    value = series.columns[series.source[side, i], match]
                    rings[team, slot, i] = rings[team, slot + size, i] = value
            else:
                _decide(
                    rings[team, newest[team] :], played, wanted, ranks, walk, found[match, side]
                )


@step
def _decide(
    latest: Floats, played: int, wanted: Summaries, ranks: bool, walk: _Walk, found: Floats
) -> None:
    walked = LONGEST + 1
    for each in range(len(wanted.window)):
        function, out = wanted.function[each], found[each]
        length = played if wanted.window[each] == SEASON else wanted.window[each]
        cut_short = wanted.within_season and length > played
        if function == LAG:
            for i in range(len(out)):
                out[i] = np.nan if cut_short else latest[length - 1, i]
            continue
        if cut_short:
            length = played
        if length < walked:
            walked = 0
            for i in range(len(out)):
                walk.total[i] = walk.known[i] = 0.0
        while walked < length:
            _take(latest[walked], walked, ranks, walk)
            walked += 1
        if function == MEAN:
            for i in range(len(out)):
                out[i] = walk.total[i] / walk.known[i]
        elif function == MEDIAN:
            for i in range(len(out)):
                known = int(walk.known[i])
                low, high = walk.ranked[max(known - 1, 0) >> 1, i], walk.ranked[known >> 1, i]
                out[i] = (low + high) / 2 if known else np.nan
        else:
            for i in range(len(out)):
                out[i] = _other(function, latest[:length, i], walk, i) if walk.known[i] else np.nan


@step
def _take(values: Floats, walked: int, ranks: bool, walk: _Walk) -> None:
    last = walk.ranked[walked]
    for i in range(len(values)):
        value = values[i]
        known = value == value
        walk.total[i] += value if known else 0.0
        walk.known[i] += 1.0 if known else 0.0
        last[i] = value if known else np.inf
    for rank in range(walked if ranks else 0):
        row = walk.ranked[rank]
        for i in range(len(values)):
            first, second = row[i], last[i]
            row[i] = first if first < second else second
            last[i] = first if first > second else second


@step
def _other(function: int, values: Floats, walk: _Walk, i: int) -> float:
    result, known = 0.0, walk.known[i]
    if function == SUM:
        return float(walk.total[i])
    if function == STD:
        for value in values:
            result += (value - walk.total[i] / known) ** 2 if value == value else 0.0
        return float(np.sqrt(result / (known - 1)))
    if function == MODE:
        run = longest = 0
        for rank in range(int(known)):
            run = run + 1 if rank and walk.ranked[rank, i] == walk.ranked[rank - 1, i] else 1
            if run > longest:
                longest, result = run, walk.ranked[rank, i]
        return result
    run = 0
    for value in values:
        if value > 0:
            run += 1
            result = max(result, run)
        elif function == STREAK:
            break
        elif function == LONGEST_STREAK:
            run = 0
    return result
