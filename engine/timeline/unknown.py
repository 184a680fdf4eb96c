"""Alters every fact that is not yet known at a time. The schedule stays as it is."""

from dataclasses import replace

import numpy as np
import polars as pl

from overround.arrays import Flags
from overround.data.joins.dated import fill_dated
from overround.data.tables import AWARDED_NAMES, CLOSING, GOAL_NAMES, MATCHES, Dataset
from overround.markets.catalogue import MARKETS, SELECTIONS
from overround.scenario.betting import Betting
from overround.sports import Sport
from overround.timeline.clock import as_datetimes
from overround.timeline.timeline import Timeline


def alter_unknown(data: Dataset, betting: Betting, time: int, seed: int = 0) -> Dataset:
    """The same data, but for what the decisions made up to `time` must not depend on."""
    random, timeline = np.random.default_rng([seed, abs(time)]), Timeline(data, betting)
    undecided, unplayed = timeline.clock.decided_at > time, timeline.clock.result_at > time
    # What comes at kick-off reaches its own match if that is decided then, else with the result.
    unknown = {"before": undecided, "kickoff": undecided if timeline.at_kickoff else unplayed}
    decisions, unclosed = timeline.decisions, unknown["kickoff"].copy()
    unclosed[decisions.match[(decisions.timing == CLOSING) & (decisions.time <= time)]] = False
    facts = [name for name in data.matches.columns if name not in MATCHES]
    flags = {name: unknown.get(data.known.get(name, ""), unplayed) for name in facts}
    dated = []
    for table in data.dated:
        later = table["known_at"].to_physical().to_numpy() > time * 10**6
        dated.append(
            _swapped(table, dict.fromkeys(table.drop("key", "known_at").columns, later), random)
        )
    altered = replace(
        data,
        matches=_other_results(_swapped(data.matches, flags, random), unplayed, data.sport, random),
        quotes=_other_prices(data.quotes, time, unclosed, random),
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
    matches: pl.DataFrame, unknown: Flags, sport: Sport, random: np.random.Generator
) -> pl.DataFrame:
    """A different winner every time. A match with no score still has none."""
    home, away = (matches[name].to_numpy() for name in ("home_goals", "away_goals"))
    winner = (np.sign(home - away) + 1 + random.integers(1, 3, len(home))) % 3 - 1
    least = (np.minimum(home, away) == 0) + random.integers(0, 4, len(home)) // 3
    lead = winner * random.integers(1, 4, len(home))
    scores = least + np.maximum(lead, 0), least - np.minimum(lead, 0)
    if not sport.has_draws:  # the scores change sides, and the loser's falls if it can
        scores = (
            np.where(away <= home, away - (away > 0), away),
            home - ((home < away) & (home > 0)),
        )
    change, retired = pl.Series(unknown & ~np.isnan(lead)), pl.Series(unknown & sport.knockout)
    return matches.with_columns(
        *(
            pl.when(change).then(pl.Series(goals)).otherwise(name).alias(name)
            for name, goals in zip(GOAL_NAMES, scores, strict=True)
        ),
        *(
            pl.when(retired).then(other).otherwise(name).alias(name)
            for name, other in zip(AWARDED_NAMES, AWARDED_NAMES[::-1], strict=True)
        ),
    )


def _other_prices(
    quotes: pl.DataFrame, time: int, unclosed: Flags, random: np.random.Generator
) -> pl.DataFrame:
    """Prices move to the next selection and shorten a little, so that each book stays sound."""
    later = pl.col("known_at") > as_datetimes(np.array([time]))[0]
    to_come = pl.Series(unclosed).gather(quotes["match"])
    unknown = pl.when(timing="closing").then(to_come).otherwise(later)
    market, selection = (quotes[name].to_physical().to_numpy() for name in ("market", "selection"))
    names = quotes["market"].unique()
    following = np.zeros((int(market.max(initial=0)) + 1, len(SELECTIONS)), np.uint32)
    for name, code in zip(names, names.to_physical(), strict=True):
        following[code, list(MARKETS[name].selections)] = np.roll(MARKETS[name].selections, 1)
    moved = pl.Series(SELECTIONS, dtype=quotes["selection"].dtype).gather(
        following[market, selection]
    )
    # One factor for all of a match's quotes at one time.
    shorter = (
        1 - (pl.struct("match", "known_at").hash(int(random.integers(2**32))) % 999 + 1) / 20_000
    )
    handicap = unknown & (pl.col("market") == "handicap")
    return quotes.with_columns(
        selection=pl.when(unknown).then(moved).otherwise("selection"),
        odds=pl.when(unknown).then(1 + (pl.col("odds") - 1) * shorter).otherwise("odds"),
        line=pl.when(handicap).then(0.25 - pl.col("line")).otherwise("line"),
    )
