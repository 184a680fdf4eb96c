"""The ratings that add up to a match's lead or total, in any sport of two outcomes.

A term whose column the data lacks is left out, so one list serves every sport.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from overround.arrays import Flags, Floats, Ints
from overround.data.tables import AWARDED_NAMES, SIDE_NAMES
from overround.features.column import is_known
from overround.features.contract import build_features, home_less_away, once
from overround.features.earlier import Earlier, awarded_goals, teams_of
from overround.features.rest import Rest
from overround.features.term_filter import FilterDesign, RatingTerms
from overround.scenario.spans import DAY
from overround.timeline.clock import Events
from overround.timeline.timeline import Timeline

SORTS = {
    "level": "a side's level",
    "form": "a side's form",
    "base": "a league's home advantage or usual total",
    "venue": "a team's own ground",
    "surface": "a side's liking for a surface",
    "court": "a side's liking for playing indoors or out",
    "tournament": "a side's liking for a tournament",
    "quarterback": "a starting quarterback",
    "pair": "one side's hold over another",
    "fact": "the worth of a fact such as rest or ranking",
}
_SETTINGS = ("surface", "court", "tournament")
_LINKED = ("level", "form", "base")
_SEATS = 72  # enough for a league. A knockout's players would lose theirs before they played again.
_LEAD, _TOTAL = np.array([1.0, -1.0]), np.array([1.0, 1.0])
_FORTNIGHT, _LONGEST_REST, _HEALING = 14, 400, 60.0  # in days
_UNRANKED, _FEW_POINTS = 1500.0, 20.0


class _Term(NamedTuple):
    sort: str
    key: Ints  # by match and side, or with one column for the match as a whole
    load: Floats  # it broadcasts to the key's shape


@once
def lead_design(timeline: Timeline) -> FilterDesign:
    teams, at_home = teams_of(timeline), _at_home(timeline)
    terms = _of_sides(timeline, _LEAD, at_home)
    for name in _SETTINGS:
        if is_known(timeline, name):
            text = timeline.matches[name]
            key = _codes(text)[:, None] * timeline.ids.teams + teams
            terms.append(_Term(name, key, text.is_not_null().to_numpy()[:, None] * _LEAD))
    first, second = _in_order(timeline, teams).T
    towards = np.where(_turned(timeline), -1.0, 1.0)[:, None]
    terms.append(_Term("pair", (first * timeline.ids.teams + second)[:, None], towards))
    terms += [_fact(timeline, values) for values in _facts(timeline, at_home[:, 0])]
    return _design(timeline, terms, _LEAD)


@once
def total_design(timeline: Timeline) -> FilterDesign:
    terms = _of_sides(timeline, _TOTAL, np.ones(1))
    terms += [
        _fact(timeline, each) for each in (_number(timeline, "playoff"), _rematches(timeline))
    ]
    return _design(timeline, terms, _TOTAL)


def is_long(timeline: Timeline) -> Flags:
    """The better player wins more often over five sets."""
    return np.asarray(_number(timeline, "best_of") == 5)


def earlier(timeline: Timeline, group: Ints) -> Earlier:
    """`group` is by match and side, or has one column for both."""
    return Earlier.by(timeline, np.broadcast_to(group, (len(timeline), 2)), _events(timeline))


def _of_sides(timeline: Timeline, signs: Floats, based: Floats) -> list[_Term]:
    teams, league = teams_of(timeline), timeline.ids.league[:, None]
    return [
        _Term("level", teams, signs),
        _Term("form", teams, signs),
        _Term("base", league, based),
        _Term("venue", teams[:, :1], _at_home(timeline)),
    ]


def _at_home(timeline: Timeline) -> Floats:
    return np.where(timeline.neutral, 0.0, 1.0)[:, None]


def _fact(timeline: Timeline, values: Floats) -> _Term:
    """Each league learns what a fact is worth as it goes."""
    return _Term("fact", timeline.ids.league[:, None], np.nan_to_num(values)[:, None])


def _facts(timeline: Timeline, at_home: Floats) -> list[Floats]:
    """Each changes its sign, and nothing else, when the sides of a neutral match are swapped."""
    rest = build_features(timeline, [Rest(most=_LONGEST_REST)]).values.clip(1)
    through, scored = awarded_goals(timeline), timeline.counts("goals")
    own, rematch = _own_matches(timeline), _rematches(timeline)
    ranks, points = (
        np.column_stack([_number(timeline, f"{side}_{name}") for side in SIDE_NAMES])
        for name in ("rank", "rank_points")
    )
    by_side = [
        1.0 * (rest == 1),
        np.log(rest.clip(max=_FORTNIGHT)),
        np.log(rest.clip(min=_FORTNIGHT)),
        np.log1p(own.played),
        np.log(np.nan_to_num(ranks, nan=_UNRANKED).clip(1)),
        np.log(np.nan_to_num(points).clip(0) + _FEW_POINTS),
        own.latest(through < through[:, ::-1], False) * np.exp(-rest / _HEALING),  # it retired
        own.latest(scored > scored[:, ::-1], False) * rematch[:, None],
    ]
    occasions = [rematch, _number(timeline, "playoff"), _number(timeline, "divisional")]
    return [*map(home_less_away, by_side), *(at_home * each for each in occasions)]


def _rematches(timeline: Timeline) -> Floats:
    """1 where the sides' last matches were against each other, as in a series."""
    teams = teams_of(timeline)
    again = _own_matches(timeline).latest(teams[:, ::-1], -1) == teams[:, ::-1]
    return np.asarray(1.0 * again.all(axis=1))


def _quarterbacks(timeline: Timeline, signs: Floats) -> tuple[list[_Term], list[_Term]]:
    """Their terms at the decision and at the result. An unnamed starter is the last one again."""
    names = [f"{side}_quarterback" for side in SIDE_NAMES]
    if not set(names) <= set(timeline.matches.columns):
        return [], []
    teams, own = teams_of(timeline), _own_matches(timeline)
    text = pl.concat(timeline.matches[name].cast(pl.String) for name in names)
    codes = _codes(text).reshape(2, -1).T
    starter = np.where(codes > 0, codes + timeline.ids.teams, teams)  # or the team's nameless one
    starts = earlier(timeline, starter).played
    last, last_starts = own.latest(starter, teams), own.latest(starts + 1, 0.0)
    in_time = all(is_known(timeline, name) for name in names)

    def terms(named: Flags) -> list[_Term]:
        who, experience = np.where(named, starter, last), np.where(named, starts, last_starts)
        facts = (np.log1p(experience), 1.0 * (who != last))
        return [
            _Term("quarterback", who, signs),
            *(_fact(timeline, (each * signs).sum(axis=1)) for each in facts),
        ]

    return terms((codes > 0) & in_time), terms(codes > 0)


def _design(timeline: Timeline, terms: list[_Term], signs: Floats) -> FilterDesign:
    foreseen, actual = _quarterbacks(timeline, signs)
    columns, sorts, count = [], [], 0
    for versions in zip(terms + foreseen, terms + actual, strict=True):
        keys = np.stack([_in_order(timeline, each.key) for each in versions])
        loads = [_in_order(timeline, np.broadcast_to(e.load, e.key.shape)) for e in versions]
        if np.any(loads):
            distinct, ratings = np.unique(keys, return_inverse=True)
            columns.append((count + ratings.reshape(keys.shape), np.stack(loads)))
            sorts += [versions[0].sort] * keys.shape[2]
            count += len(distinct)
    rating, load = (
        np.ascontiguousarray(np.concatenate(each, axis=2)) for each in zip(*columns, strict=True)
    )
    seats = 0 if timeline.sport.knockout else _SEATS
    return FilterDesign(
        _events(timeline),
        timeline.clock.kickoff / DAY,
        _codes(timeline.matches["season"]),
        foreseen=RatingTerms(rating[0], load[0]),
        actual=RatingTerms(rating[1], load[1]),
        sort=np.array([list(SORTS).index(sort) for sort in sorts]),
        linked=np.isin(sorts, _LINKED) & (seats > 0),
        seats=seats,
    )


@once
def _own_matches(timeline: Timeline) -> Earlier:
    return earlier(timeline, teams_of(timeline))


@once
def _events(timeline: Timeline) -> Events:
    """The timeline's events, with a result for each retirement too, since it had prices.

    Events at the same time go in order of name, so it never matters which side is listed first.
    """
    clock, rows = timeline.clock, np.arange(len(timeline))
    retired = timeline.column("retired_after") + timeline.column(AWARDED_NAMES[0]) >= 0
    results = np.flatnonzero(timeline.played | retired)
    match = np.concatenate([results, rows])
    is_result = np.arange(len(match)) < len(results)
    time = np.concatenate([clock.result_at[results], clock.decided_at])
    first = _name_places(timeline).min(axis=1)[match]
    order = np.lexsort((first, clock.kickoff[match], ~is_result, time))
    return Events(match[order], is_result[order])


def _in_order(timeline: Timeline, by_side: np.ndarray) -> np.ndarray:
    """Put the sides in order of name, so that sums round alike whichever is listed first."""
    return np.where(_turned(timeline)[:, None], by_side[:, ::-1], by_side)


def _turned(timeline: Timeline) -> Flags:
    """Where the away side comes first by name."""
    return home_less_away(_name_places(timeline)) > 0


@once
def _name_places(timeline: Timeline) -> np.ndarray:
    return _codes(pl.concat(timeline.matches[side] for side in SIDE_NAMES)).reshape(2, -1).T


def _codes(values: pl.Series) -> Ints:
    """From 1 in alphabetical order, with 0 for a blank."""
    ranks = values.cast(pl.String).rank("dense").fill_null(0)
    return ranks.cast(pl.Int64).to_numpy(writable=True)


def _number(timeline: Timeline, name: str) -> Floats:
    if not is_known(timeline, name):
        return np.full(len(timeline), np.nan)
    return timeline.matches[name].cast(pl.Float64, strict=False).to_numpy()
