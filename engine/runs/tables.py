"""The forecast and bet tables of a result."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from overround.forecast.targets import market_probabilities
from overround.forecast.walk import Forecasts
from overround.markets.catalogue import MARKETS
from overround.replay.recorded import LogReplay
from overround.replay.replay import Replay
from overround.timeline.clock import as_datetimes
from overround.timeline.timeline import Timeline

_MATCH = {"date": pl.Date, **dict.fromkeys(("league", "season", "home", "away"), pl.String)}

# The columns that each table has even when it is empty.
_FORECASTS = {
    "model": pl.String,
    **_MATCH,
    **dict.fromkeys(("p_home", "p_draw", "p_away"), pl.Float64),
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


def forecast_table(timeline: Timeline, models: Mapping[str, Forecasts]) -> pl.DataFrame:
    frames = [pl.DataFrame(schema=_FORECASTS)]
    for name, forecasts in models.items():
        rows, selections = np.flatnonzero(forecasts.made), MARKETS[forecasts.question.market].names
        fair = market_probabilities(timeline, forecasts.question, rows)
        matches = timeline.matches[[*_MATCH, "home_goals", "away_goals"]][rows].with_columns(
            *_columns("market", selections, fair),
            model=pl.lit(name),
            decided_at=as_datetimes(timeline.clock.decided_at[rows]),
        )
        frames += [
            matches.with_columns(*_columns("p", selections, each[rows]), repeat=repeat)
            for repeat, each in enumerate(forecasts.probabilities)
        ]
    return pl.concat(frames, how="diagonal")


def bet_table(replays: Mapping[str, Sequence[Replay]]) -> pl.DataFrame:
    frames = [
        each.bets.with_columns(strategy=pl.lit(name), repeat=repeat)
        for name, repeats in replays.items()
        for repeat, each in enumerate(repeats)
    ]
    return pl.concat([pl.DataFrame(schema=_BETS), *frames], how="diagonal")


def difference_table(logs: Mapping[str, LogReplay]) -> pl.DataFrame | None:
    frames = [each.differences.select(pl.lit(n).alias("strategy"), "*") for n, each in logs.items()]
    return pl.concat(frames) if frames else None


def _columns(prefix: str, selections: Sequence[str], values: np.ndarray) -> list[pl.Series]:
    return [
        pl.Series(f"{prefix}_{selection}", column, nan_to_null=True)
        for selection, column in zip(selections, values.T, strict=True)
    ]
