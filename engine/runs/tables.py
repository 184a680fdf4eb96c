"""The forecast and bet tables of a result."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from overround.forecast.scored import Scored
from overround.forecast.targets import market_probabilities
from overround.markets.catalogue import MARKETS
from overround.replay.offer_table import OfferTable
from overround.replay.recorded import LogReplay
from overround.replay.replay import Replay, list_bets
from overround.timeline.clock import as_datetimes
from overround.timeline.timeline import Timeline

RATES = ("home_rate", "away_rate")
_MATCH: dict[str, Any] = {
    "date": pl.Date,
    **dict.fromkeys(("league", "season", "home", "away"), pl.String),
}

# The columns that each table has even when it is empty.
_FORECASTS = {
    "model": pl.String,
    **_MATCH,
    **dict.fromkeys(("p_home", "p_draw", "p_away", *RATES), pl.Float64),
}
_BETS: dict[str, Any] = {
    "strategy": pl.String,
    **dict.fromkeys(("placed_at", "settled_at"), pl.Datetime("us")),
    **_MATCH,
    **dict.fromkeys(("market", "selection"), pl.String),
    "line": pl.Float64,
    "bookmaker": pl.String,
    **dict.fromkeys(("odds", "probability", "stake", "profit"), pl.Float64),
}


MARKET_FORECASTS = pl.Schema(
    {
        "model": pl.String,
        **_MATCH,
        "decided_at": pl.Datetime("us"),
        **dict.fromkeys(("market", "selection"), pl.String),
        **dict.fromkeys(("line", "probability", "market_probability"), pl.Float64),
        "repeat": pl.Int32,
    }
)


def forecast_table(models: Mapping[str, Scored]) -> pl.DataFrame:
    """A row for each model, repeat and match, on the model's own question."""
    frames = [pl.DataFrame(schema=_FORECASTS)]
    for name, scored in models.items():
        timeline, forecasts = scored.timeline, scored.forecasts
        rows, selections = np.flatnonzero(forecasts.made), MARKETS[forecasts.question.market].names
        fair = market_probabilities(timeline, forecasts.question, rows)
        matches = timeline.matches[[*_MATCH, "home_goals", "away_goals"]][rows].with_columns(
            *_columns([f"market_{each}" for each in selections], fair),
            model=pl.lit(name),
            decided_at=as_datetimes(scored.decided_at[rows]),
        )
        for repeat, each in enumerate(forecasts.probabilities):
            own = _columns([f"p_{each}" for each in selections], each[rows])
            if forecasts.rates is not None:
                own += _columns(RATES, forecasts.rates[repeat, rows, :2])
            frames.append(matches.with_columns(own, repeat=repeat))
    return pl.concat(frames, how="diagonal")


def market_forecast_table(models: Mapping[str, Scored]) -> pl.DataFrame:
    """A row for each model, repeat and selection, on the markets that are bet beside 1X2."""
    frames = [MARKET_FORECASTS.to_frame()]
    for model, scored in models.items():
        for name, priced in scored.markets.items():
            timeline, market = scored.timeline, MARKETS[name]
            book, place = np.nonzero(~np.isnan(priced.own).any(axis=0))
            line = market.line_signs[place] * priced.line[book] + 0.0
            rows = timeline.matches[list(_MATCH)][priced.match[book]].with_columns(
                model=pl.lit(model),
                decided_at=as_datetimes(timeline.decisions.time[priced.decision[book]]),
                market=pl.lit(name),
                selection=pl.Series(market.names).gather(place),
                line=pl.Series(line) if market.has_line else pl.lit(None, pl.Float64),
                market_probability=pl.Series(priced.market[book, place], nan_to_null=True),
            )
            frames += [
                rows.with_columns(probability=each[book, place], repeat=repeat)
                for repeat, each in enumerate(priced.own)
            ]
    return pl.concat(each.select(*MARKET_FORECASTS) for each in frames)


def bet_table(replays: Mapping[str, Sequence[Replay]]) -> pl.DataFrame:
    frames = [
        each.bets.with_columns(strategy=pl.lit(name), repeat=repeat)
        for name, repeats in replays.items()
        for repeat, each in enumerate(repeats)
    ]
    return pl.concat([pl.DataFrame(schema=_BETS), *frames], how="diagonal")


def with_counts(bets: pl.DataFrame, timeline: Timeline) -> pl.DataFrame:
    """Bets on a statistic other than the score, such as corners, gain each side's count of it."""
    markets = (name for name in bets["market"].unique() if name in MARKETS)
    statistics = {name: MARKETS[name].statistics[-1] for name in markets}
    if set(statistics.values()) <= {"goals"}:
        return bets
    match, counts = bets["match"].to_numpy(), np.full((bets.height, 2), np.nan)
    for name, statistic in statistics.items():
        if statistic != "goals":
            own = (bets["market"] == name).to_numpy() & (match < len(timeline))
            counts[own] = timeline.counts(statistic)[match[own]]
    return bets.with_columns(_columns(("home_count", "away_count"), counts))


def difference_table(logs: Mapping[str, LogReplay]) -> pl.DataFrame | None:
    frames = [each.differences.select(pl.lit(n).alias("strategy"), "*") for n, each in logs.items()]
    return pl.concat(frames) if frames else None


def offer_frame(table: OfferTable) -> pl.DataFrame:
    """Each offer, written as a bet of one unit. What only comes after the decision is last."""
    offers, count = table.offers, len(table.offers)
    payoff = table.settlements["payoff"]
    bets = list_bets(table, np.arange(count), np.ones(count), payoff, np.zeros(count))
    fields = ("kelly", "average", "size", "hours_left")
    return bets.select(
        "match",
        *_MATCH,
        pl.col("placed_at").alias("decided_at"),
        *("market", "selection", "side", "line", "bookmaker", "odds", "net_odds", "price_age"),
        *("probability", "edge", "market_probability", "market_edge"),
        *_columns(fields, np.column_stack([offers[name] for name in fields])),
        *("closing_edge", "home_goals", "away_goals", "outcome"),
        payoff="profit",
    )


def _columns(names: Sequence[str], values: np.ndarray) -> list[pl.Series]:
    return [
        pl.Series(name, column, nan_to_null=True)
        for name, column in zip(names, values.T, strict=True)
    ]
