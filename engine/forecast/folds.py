"""Cuts the timeline into folds: rows to train on, a cut-off, and rows to forecast."""

from typing import NamedTuple

import numpy as np
import polars as pl

from overround.arrays import Flags, Ints
from overround.errors import InputError
from overround.plugins.faults import errors_at
from overround.scenario.spans import DAY, season_year, seconds
from overround.scenario.walk_forward import WalkForward
from overround.timeline.timeline import Timeline

_FIRST_MONDAY = 4 * DAY
_LIMITS = ("split", "skip_rounds", "require")


class Fold(NamedTuple):
    train: Ints
    cutoff: int
    test: Ints


def period_rows(timeline: Timeline, plan: WalkForward) -> Ints:
    """The matches that are forecast, bet on and scored."""
    dates = timeline.matches["date"]
    first, last = dates[0], dates[-1]
    wanted = _eligible(timeline, plan) & (dates <= (plan.end or last)).to_numpy()
    if isinstance(plan.split, str):
        wanted = _after_share(
            timeline, wanted & _in_season(timeline, plan.split), plan.season_share
        )
    elif plan.split:
        wanted = _after_share(timeline, wanted, plan.split)
    rows = np.flatnonzero(wanted & (dates >= (plan.start or first)).to_numpy())
    if not len(rows):
        limits = [f"{key} = {getattr(plan, key)}" for key in _LIMITS if getattr(plan, key)]
        raise InputError(
            f"walk_forward: no matches from {plan.start or 'the start'} to "
            f"{plan.end or 'the end'}{' with ' if limits else ''}{' and '.join(limits)}. "
            f"The data runs from {first} to {last}."
        )
    return rows


def make_folds(timeline: Timeline, rows: Ints, plan: WalkForward, ties: bool = True) -> list[Fold]:
    """A fold for each refit, cut off at its first decision, in the order of the cut-offs.

    `ties` says whether a match that ended level can be trained on.
    """
    results = timeline.events.match[timeline.events.is_result]
    taught = _eligible(timeline, plan) & (ties | (timeline.home_goals != timeline.away_goals))
    results = results[taught[results]]
    if plan.training == "pooled":
        return _slide(timeline, results, rows, plan)
    league, own = timeline.ids.league, plan.training == "per-league"
    if not own and not league.any():
        raise InputError(
            'walk_forward.training = "leave-one-league-out" needs two leagues or more in the data.'
        )
    folds = []
    for each in np.unique(league[rows]):
        teachers = results[(league[results] == each) == own]
        folds += _slide(timeline, teachers, rows[league[rows] == each], plan)
    return sorted(folds, key=lambda fold: fold.cutoff)


def _slide(timeline: Timeline, results: Ints, rows: Ints, plan: WalkForward) -> list[Fold]:
    """Move the window over `results`, which are in the order that they became known."""
    known_at = timeline.clock.result_at[results]
    period = _refit_periods(timeline, rows, plan.retrain)
    order = np.argsort(period, kind="stable")
    starts = np.unique(period[order], return_index=True)[1]
    cutoffs = np.minimum.reduceat(timeline.clock.decided_at[rows[order]], starts)
    stops = np.searchsorted(known_at, cutoffs, side="right")
    firsts = window_starts(plan.window, known_at, stops, cutoffs)
    tests = np.split(rows[order], starts[1:])
    return [
        Fold(results[first:stop], cutoff, test)
        for first, stop, cutoff, test in zip(firsts, stops, cutoffs.tolist(), tests, strict=True)
    ]


def window_starts(window: str, known_at: Ints, stops: Ints, cutoffs: Ints) -> Ints:
    """The place in `known_at` at which each window opens, given where and when it closes."""
    if window == "all":
        return np.zeros_like(stops)
    if window.endswith(" matches"):
        return np.maximum(0, stops - int(window.removesuffix(" matches")))
    return np.searchsorted(known_at, cutoffs - seconds(window))


def _refit_periods(timeline: Timeline, rows: Ints, retrain: str) -> Ints:
    if retrain == "never":
        return np.zeros_like(rows)
    if retrain == "season":
        season = timeline.ids.season  # each league's has its own number
        one_match = np.empty(season.max() + 1, np.int64)
        one_match[season] = np.arange(len(season))
        ranks = timeline.matches["season"].gather(one_match).rank("dense").cast(pl.Int64)
        return np.asarray(ranks.to_numpy().take(season.take(rows)))
    # Counted from a fixed Monday, so that `start` moves no later refit.
    return (timeline.clock.decided_at[rows] - _FIRST_MONDAY) // seconds(retrain)


def _eligible(timeline: Timeline, plan: WalkForward) -> Flags:
    """The matches that may train or be tested. The others still feed the features."""
    eligible = _past_first_rounds(timeline, plan.skip_rounds)
    for name in plan.require:
        season = timeline.ids.season
        with errors_at("walk_forward.require"):
            eligible &= np.isin(season, season[~np.isnan(timeline.statistic(name)[0])])
    return eligible


def _past_first_rounds(timeline: Timeline, rounds: int) -> Flags:
    """Whether the schedule gives both teams `rounds` earlier matches in that league's season."""
    if not rounds:
        return np.ones(len(timeline), bool)
    ids = timeline.ids
    entry = ids.season[:, None] * ids.teams + np.stack([ids.home, ids.away], axis=1)
    earlier = pl.DataFrame({"entry": entry.ravel()}).select(pl.int_range(pl.len()).over("entry"))
    return np.asarray(earlier.to_numpy().reshape(-1, 2).min(axis=1) >= rounds)


def _in_season(timeline: Timeline, season: str) -> Flags:
    seasons = timeline.matches["season"]
    names = sorted(seasons.unique())
    same = [name for name in names if season_year(name) == season_year(season)]
    if not same:
        raise InputError(
            f"walk_forward.split: the data has no season {season}. "
            f"It runs from {names[0]} to {names[-1]}."
        )
    return seasons.is_in(same).to_numpy()


def _after_share(timeline: Timeline, wanted: Flags, share: float) -> Flags:
    """Leave out the first `share` of the `wanted` matches. A day is never cut in two."""
    day = timeline.clock.kickoff // DAY
    days = day[wanted]
    return wanted & (day >= days[int(share * len(days))]) if len(days) else wanted
