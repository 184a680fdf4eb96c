"""What each decision on one match had before it: results, features, forecasts and offers."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from overround.data.tables import GOAL_NAMES, SIDE_NAMES
from overround.features.contract import Columns, build_features
from overround.forecast.kinds import in_order
from overround.forecast.tuning import Tuned
from overround.forecast.walk import Forecasts
from overround.markets.catalogue import MARKETS
from overround.runs.explain.reasons import offer_name
from overround.runs.frames import feature_columns
from overround.runs.plan import Plan
from overround.runs.prepared import PreparedRun
from overround.runs.suspects import features_of
from overround.runs.tables import RATES, offer_frame
from overround.timeline.clock import as_datetimes
from overround.timeline.timeline import Timeline

_LATEST = 5
_OFFER = (
    *("market", "selection", "side", "line", "bookmaker", "odds", "size", "price_age"),
    *("market_probability", "market_edge", "closing_edge"),
)


def describe_decisions(plan: Plan, prepared: PreparedRun, match: int) -> dict[int, dict[str, Any]]:
    """What was known at each decision on the match, by the decision's number."""
    timeline, later = prepared.timeline, prepared.later
    whole, forecasts = (later or prepared).timeline, (later or prepared).forecasts
    features, offers = dict(_features(plan, whole)), _offers(prepared, match)
    found = {}
    for decision in np.flatnonzero(timeline.decisions.match == match).tolist():
        time, row = timeline.decisions.time[decision], later.row[decision] if later else match
        found[decision] = {
            "decided_at": as_datetimes(np.array([time]))[0],
            "hours_left": (timeline.expected_kickoffs[decision] - time) / 3600,
            "results": [_results(timeline, match, side, time) for side in SIDE_NAMES],
            "columns": _columns(whole, row),
            "features": {name: _row_of(each, row) for name, each in features.items()},
            "forecasts": {name: _forecast(each, row) for name, each in forecasts.items()},
            "offers": offers.get(decision, []),
        }
    return found


def _results(timeline: Timeline, match: int, side: str, time: int) -> dict[str, Any]:
    """A team's latest known results, and its matches before this one whose results were not."""
    ids, clock = timeline.ids, timeline.clock
    team = getattr(ids, side)[match]
    own = ((ids.home == team) | (ids.away == team)) & timeline.played
    own &= clock.kickoff < clock.kickoff[match]
    known = clock.result_at <= time
    return {
        "team": timeline.matches[side][match],
        "known": timeline.matches["date", *SIDE_NAMES, *GOAL_NAMES]
        .filter(own & known)
        .tail(_LATEST)
        .to_dicts(),
        "unknown": timeline.matches["date", *SIDE_NAMES].filter(own & ~known).to_dicts(),
    }


def _columns(timeline: Timeline, row: int) -> dict[str, Any]:
    """The match's own columns that a feature could read by then."""
    known = timeline.data.known
    names = [name for name, when in known.items() if when == "before" or timeline.at_kickoff]
    return {name: timeline.matches[name][int(row)] for name in names}


def _features(plan: Plan, timeline: Timeline) -> Iterator[tuple[str, Columns]]:
    for name, model in in_order(plan.models, plan.sport).items():
        if isinstance(model, Tuned):
            columns = build_features(timeline, features_of(model))
        elif model.learns or model.bases or model.features:
            columns = model.build_inputs(timeline, lambda _: None)
        else:  # its inputs are its forecasts
            continue
        if columns.names:
            yield name, columns


def _row_of(columns: Columns, row: int) -> dict[str, Any]:
    found = feature_columns(columns._replace(values=columns.values[[row]]))
    return {each.name: each[0] for each in found}


def _forecast(forecasts: Forecasts, row: int) -> dict[str, float]:
    """The probabilities and expected goals at this row. It is empty if there was no forecast."""
    names = [f"p_{name}" for name in MARKETS[forecasts.question.market].names]
    values = dict(zip(names, forecasts.probabilities[0, row].tolist(), strict=True))
    if forecasts.rates is not None:
        values |= dict(zip(RATES, forecasts.rates[0, row].tolist(), strict=False))
    return {name: value for name, value in values.items() if not np.isnan(value)}


def _offers(prepared: PreparedRun, match: int) -> Mapping[int, list[dict[str, Any]]]:
    """By decision, each with the probability and edge of every model that prices it."""
    table = prepared.offer_table
    table = table.take(np.flatnonzero(table.offers["match"] == match))
    frame, views = offer_frame(table).select(_OFFER), dict[str, pl.DataFrame]()
    for name, scored in prepared.scored.items():
        if scored.every.prices_any(table.betting.markets):
            views[name] = offer_frame(prepared.as_seen_by(name, table))["probability", "edge"]
    found: dict[int, list[dict[str, Any]]] = {}
    for row, offer in enumerate(frame.iter_rows(named=True)):
        models = {name: each.row(row, named=True) for name, each in views.items()}
        found.setdefault(int(table.details["decision"][row]), []).append(
            {"offer": offer_name(table.offers[row]), **offer, "models": models}
        )
    return found
