"""What earlier scores and prices say of a match, in any sport of two outcomes.

A lead is in log odds of a home win, and a total is in points.
"""

from typing import NamedTuple

import numpy as np

from overround.arrays import Flags, Floats
from overround.constants.sets import Constants
from overround.features.contract import once
from overround.features.earlier import Earlier, teams_of
from overround.features.term_filter import Evidence, FilterDesign, expect, motion_of
from overround.features.terms import SORTS, earlier, is_long, lead_design, total_design
from overround.timeline.timeline import Timeline

_LOGISTIC = 1.7  # the log odds that one standard deviation of a lead is worth
_WIDEST = 4.0  # in standard deviations, of which the first few matches know little
_SURE = 0.995
_SCALED_ON, _LATELY = 2000, 50  # a league's latest matches
_SETTLED = 5.0  # matches into a season, after which the extra weight of early news has halved
_NUDGE = 0.03  # so that the fitted shares are near 1


class Shown(NamedTuple):
    """What each match's own score and last prices said. A filter may read it only at the result."""

    margin: Floats
    won: Floats  # 1, 0 or a half
    chance: Floats
    lead: Floats
    total: Floats
    total_line: Floats


def performance_lead(timeline: Timeline, constants: Constants) -> Floats:
    own = shown(timeline)
    win = _LOGISTIC * (2 * own.won - 1)
    value = own.margin + constants["performance.win"] * (win - own.margin)
    expected = _rate(lead_design(timeline), constants, "performance", value)
    return expected * constants["performance.gain"] * _stretch(timeline, constants, "performance")


def priced_lead(timeline: Timeline, constants: Constants, performance: Floats) -> Floats:
    """Prices set the ratings, and each score then nudges them as it will move the next prices."""
    own, stretch = shown(timeline), _stretch(timeline, constants, "prices")
    upset = (2 * own.won - 1) - np.tanh(own.lead / 2)
    news = own.margin - own.lead / stretch + constants["prices.win"] * upset
    nudge = news * (1 + constants["prices.early"] * _freshness(timeline))
    design, outlier = lead_design(timeline), constants["prices.outlier"]
    expected = stretch * _rate(design, constants, "prices", own.lead / stretch, nudge, outlier)
    return constants["prices.gain"] * expected + constants["prices.performance"] * performance


def scored_total(timeline: Timeline, constants: Constants) -> Floats:
    return _total(timeline, constants, "total", shown(timeline).total)


def priced_total(timeline: Timeline, constants: Constants) -> Floats:
    own = shown(timeline)
    return _total(timeline, constants, "priced_total", own.total_line, own.total - own.total_line)


def lately_known(timeline: Timeline, values: Floats) -> Flags:
    """Whether most of the league's latest matches had a value."""
    return _league_mean(timeline, 1.0 * ~np.isnan(values), _LATELY) > 0.5


@once
def shown(timeline: Timeline) -> Shown:
    points = timeline.home_goals - timeline.away_goals
    size, share = _usual_size(timeline, points), _share_of_games(timeline)
    margin = np.where(np.isnan(share), points / size, share / _usual_size(timeline, share))
    lead = -_LOGISTIC * _main_line(timeline, "handicap") / size
    for market in filter(timeline.sport.has_market, ("1x2", "moneyline")):  # the best is last
        chances = timeline.by_match(timeline.prices.latest(market)).clip(1 - _SURE, _SURE)
        odds = np.log(chances[:, 0]) - np.log(chances[:, -1])
        lead = np.where(np.isnan(odds), lead, odds)
    lead = lead.clip(-_LOGISTIC * _WIDEST, _LOGISTIC * _WIDEST)
    return Shown(
        margin=_LOGISTIC * margin.clip(-_WIDEST, _WIDEST),
        won=(np.sign(points) + 1) / 2,
        chance=1 / (1 + np.exp(-lead)),
        lead=lead,
        total=timeline.home_goals + timeline.away_goals,
        total_line=_main_line(timeline, "totals"),
    )


def _rate(
    design: FilterDesign,
    constants: Constants,
    name: str,
    value: Floats,
    nudge: Floats | float = 0.0,
    outlier: Floats | float = np.inf,
) -> Floats:
    nudges = np.full(len(value), _NUDGE * np.nan_to_num(nudge))
    evidence = Evidence(value, nudges, np.full(len(value), outlier))
    return expect(design, evidence, motion_of(constants, name, tuple(SORTS)), constants.in_force)


def _total(
    timeline: Timeline, constants: Constants, name: str, value: Floats, nudge: Floats | float = 0.0
) -> Floats:
    """The expected total, in points as they are. It is NaN while the league has shown few."""
    expected = _rate(total_design(timeline), constants, name, value, nudge)
    return np.where(lately_known(timeline, value), expected, np.nan)


def _stretch(timeline: Timeline, constants: Constants, name: str) -> Floats:
    """What multiplies the log odds of a match over five sets."""
    return 1 + constants[f"{name}.long"] * is_long(timeline)


@once
def _freshness(timeline: Timeline) -> Floats:
    """From 1 at the start of the sides' seasons, towards 0."""
    entry = timeline.ids.season[:, None] * timeline.ids.teams + teams_of(timeline)
    return np.asarray(1 / (1 + earlier(timeline, entry).played.mean(axis=1) / _SETTLED))


def _share_of_games(timeline: Timeline) -> Floats:
    """Games say more than sets. It is in whole thousandths, so that sums of it are exact."""
    home, away = timeline.statistic("games", required=False)
    games = np.where(timeline.played, home + away, np.nan)
    return np.asarray(np.round(1000 * (home - away) / games.clip(1)))


def _usual_size(timeline: Timeline, leads: Floats) -> Floats:
    """The root mean square of the league's earlier leads. Its first matches have only their own."""
    squares = _league_mean(timeline, np.nan_to_num(leads**2), _SCALED_ON)
    share = _league_mean(timeline, 1.0 * ~np.isnan(leads), _SCALED_ON)
    usual: Floats = np.divide(squares, share, out=(leads**2).clip(1), where=squares > 0)
    return np.sqrt(usual)


def _league_mean(timeline: Timeline, values: Floats, matches: int) -> Floats:
    latest = _league_matches(timeline).last(2 * matches)  # it counts sides
    return latest.mean(values.repeat(2))[:, 0]


@once
def _league_matches(timeline: Timeline) -> Earlier:
    return earlier(timeline, timeline.ids.league[:, None])


def _main_line(timeline: Timeline, market: str) -> Floats:
    """The line of each match's evenest book."""
    lines = np.full(len(timeline), np.nan)
    if timeline.sport.has_market(market):
        books = timeline.prices.latest(market)
        order = np.lexsort((abs(books.values[:, 0] - 0.5), books.moment))
        match, first = np.unique(books.moment[order], return_index=True)
        lines[match] = books.line[order[first]]
    return lines
