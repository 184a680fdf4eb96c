"""Alters every fact that is not yet known at a time. The schedule stays as it is."""

from dataclasses import replace

import numpy as np
import polars as pl

from overround.arrays import Flags
from overround.data.joins.dated import fill_dated
from overround.data.tables import MATCHES, ODDS, Dataset
from overround.markets.catalogue import MARKETS
from overround.scenario.spans import DAY
from overround.timeline.clock import Clock, as_datetimes, read_clock


def alter_unknown(data: Dataset, decide: str, time: int, seed: int = 0) -> Dataset:
    """The same data, but for what the decisions made up to `time` must not depend on."""
    random, clock = np.random.default_rng([seed, abs(time)]), read_clock(data.matches, decide)
    undecided, unplayed = clock.decided_at > time, clock.result_at > time
    # What comes at kick-off reaches its own match if that is decided then, else with the result.
    unknown = {"before": undecided, "kickoff": undecided if decide == "kickoff" else unplayed}
    facts = [name for name in data.matches.columns if name not in MATCHES]
    flags = {name: unknown.get(data.known.get(name, ""), unplayed) for name in facts}
    dated = []
    for table in data.dated:
        later = table["date"].to_physical().to_numpy() >= time // DAY
        dated.append(
            _swapped(table, dict.fromkeys(table.drop("key", "date").columns, later), random)
        )
    altered = replace(
        data,
        matches=_other_results(_swapped(data.matches, flags, random), unplayed, random),
        quotes=_other_prices(data.quotes, clock, time, unknown["kickoff"], random),
        dated=tuple(dated),
    )
    return fill_dated(altered, altered.matches["date"])


def _swapped(
    table: pl.DataFrame, unknown: dict[str, Flags], random: np.random.Generator
) -> pl.DataFrame:
    """Each unknown value comes from another row. Gaps stay, as they decide which matches count.

    Columns with the same gaps take the same rows, so that a row's values still fit together.
    """
    draws, columns = random.random(table.height), []
    for name, flags in unknown.items():
        filled, rows = table[name].is_not_null().arg_true().to_numpy(), np.arange(table.height)
        steps = 1 + (draws[filled] * (len(filled) - 1)).astype(int)
        donors = filled.take(np.arange(len(filled)) + steps, mode="wrap")
        rows[filled] = np.where(flags[filled], donors, filled)
        columns.append(table[name].gather(rows))
    return table.with_columns(columns)


def _other_results(
    matches: pl.DataFrame, unknown: Flags, random: np.random.Generator
) -> pl.DataFrame:
    """A different winner every time. A match with no score still has none."""
    home, away = (matches[name].to_numpy() for name in ("home_goals", "away_goals"))
    winner = (np.sign(home - away) + 1 + random.integers(1, 3, len(home))) % 3 - 1
    least = (np.minimum(home, away) == 0) + random.integers(0, 4, len(home)) // 3
    lead = winner * random.integers(1, 4, len(home))
    scores = {"home_goals": least + np.maximum(lead, 0), "away_goals": least - np.minimum(lead, 0)}
    change = pl.Series(unknown & ~np.isnan(lead))
    return matches.with_columns(
        pl.when(change).then(pl.Series(goals)).otherwise(name).alias(name)
        for name, goals in scores.items()
    )


def _other_prices(
    quotes: pl.DataFrame, clock: Clock, time: int, unclosed: Flags, random: np.random.Generator
) -> pl.DataFrame:
    """Prices move to the next selection and shorten a little, so that each book stays sound."""
    match, timing = quotes["match"].to_numpy(), pl.col("timing")
    unknown = (
        pl.when(timing == "timed")
        .then(pl.col("known_at") > as_datetimes(np.array([time]))[0])
        .when(timing == "closing")
        .then(pl.Series(unclosed[match]))
        .otherwise(pl.Series(clock.early_at[match] > time))
    )
    first, second, third = map(pl.col, ODDS)
    three_way = pl.col("market").is_in([n for n, m in MARKETS.items() if len(m.selections) == 3])
    moved = (
        second,
        pl.when(three_way).then(third).otherwise(first),
        pl.when(three_way).then(first).otherwise(third),
    )
    shorter = pl.Series(random.uniform(0.95, 1.0, len(match)))
    handicap = unknown & (pl.col("market") == "handicap")
    return quotes.with_columns(
        *(
            pl.when(unknown).then(1 + (odds - 1) * shorter).otherwise(name).alias(name)
            for name, odds in zip(ODDS, moved, strict=True)
        ),
        line=pl.when(handicap).then(0.25 - pl.col("line")).otherwise("line"),
    )
