"""What a dataset covers, by league, season, bookmaker and market."""

from typing import Any

import polars as pl

from overround.data.gaps import joined_matches
from overround.data.tables import Dataset

_SEASON = ("league", "season")
_BOOK = ("market", "bookmaker", "timing", "side")


def coverage(data: Dataset) -> dict[str, Any]:
    """Counts of matches, as plain values, and everything that was left out."""
    joined = joined_matches(data)
    matches = data.matches.select(*_SEASON, played=pl.col("home_goals").is_not_null())
    flags = matches.with_columns(pl.Series(f"#{n}", has) for n, has in enumerate(joined.values()))
    seasons = flags.group_by(_SEASON).agg(pl.len(), pl.all().sum()).sort(_SEASON)
    quotes = data.quotes.filter(pl.col("odds").is_not_nan())
    prices = (
        quotes.hstack(matches[quotes["match"]])
        .group_by(*_SEASON, *_BOOK)
        .agg(matches=pl.col("match").n_unique())
        .sort("league", "market", pl.col("bookmaker").cast(pl.String), "timing", "side", "season")
    )
    return {
        "seasons": [
            {"league": league, "season": season, "matches": count, "played": played}
            | {"joined": dict(zip(joined, counts, strict=True))}
            for league, season, count, played, *counts in seasons.rows()
        ],
        "prices": prices.to_dicts(),
        "known": dict(data.known),
        "left_out": data.defects.to_dicts(),
    }
