"""Reads a list of fixtures, and makes its prices the ones on offer."""

import datetime as dt
import os
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import numpy as np
import polars as pl

from overround.arrays import Ints
from overround.data.contract import Source
from overround.data.joins.series import find_twins
from overround.data.load import load_data
from overround.data.quotes import Series, sort_quotes
from overround.data.reading.cells import team_key
from overround.data.reading.dates import Calendar, DateOrder
from overround.data.reading.layout import Layout
from overround.data.sources.file import Files
from overround.data.tables import QUOTES, SIDE_NAMES, UNNAMED, Dataset
from overround.environment import Environment, Note
from overround.errors import InputError, unknown
from overround.markets.catalogue import MARKETS
from overround.replay.offer_table import OfferTable
from overround.runs.plan import Plan
from overround.scenario.frames import as_frame, is_frame
from overround.timeline.clock import as_datetimes, read_clock
from overround.timeline.prices import source_of
from overround.timeline.timeline import Timeline


class _OwnList(Files):
    """A table of fixtures, whose messages say where the order of its dates can be given."""

    order_setting: str = "--date-order"

    @property
    def calendar(self) -> Calendar:
        return super().calendar._replace(setting=self.order_setting)


def read_list(
    source: Source, given: Any, date_order: str | None, environment: Environment
) -> Dataset:
    """A file or a frame is read with the spelling of the scenario's own files, if it has any."""
    if date_order not in (None, *get_args(DateOrder)):
        raise InputError(f"--date-order: {unknown('order', date_order, get_args(DateOrder))}")
    if not (is_frame(given) or isinstance(given, str | os.PathLike | None)):
        raise InputError(
            "fixtures must be a file's path, or a polars, pandas or Arrow table, not "
            f"{type(given).__name__}."
        )
    origin = as_frame(given) if is_frame(given) else Path(given) if given else None
    if origin is None:
        return source.fixtures(environment)
    spelling: dict[str, Any] = {"sport": source.sport}
    if isinstance(source, Layout):
        spelling = {name: getattr(source, name) for name in Layout.model_fields}
        # The order that the data's own dates show is not assumed: a list may come from elsewhere.
        spelling["order_setting"] = "--date-order (or, once for all, data.date_order)"
    if isinstance(source, Files):
        spelling["aliases"] = source.aliases
    if date_order:
        spelling["date_order"] = date_order
    return _OwnList.model_construct(**spelling).read_fixtures(origin, environment)


def with_bookmaker(
    listed: Dataset, source: Source, plan: Plan, environment: Environment
) -> Dataset:
    """Prices that name no bookmaker are those of the one that the scenario bets with."""
    named = set(listed.quotes["bookmaker"])
    if UNNAMED not in named:
        return listed
    usual = plan.scenario.betting.bookmaker or sorted(
        load_data(source, environment, plan.scenario.seed).quotes["bookmaker"].unique()
    )
    if not usual or named & set(usual):
        return listed
    environment.note(
        f"The list's prices name no bookmaker, so they are taken to be those of {usual[0]}."
    )
    renamed = pl.col("bookmaker").cast(pl.String).replace(UNNAMED, usual[0])
    quotes = listed.quotes.with_columns(renamed.cast(QUOTES["bookmaker"]))
    return replace(listed, quotes=sort_quotes(quotes))


def with_prices_in_hand(data: Dataset, listed: Dataset, rows: Ints, now: dt.datetime) -> Dataset:
    """The data up to the last fixture, with the fixtures' prices time-stamped `now`.

    Whatever a list calls its prices, they are the ones on offer. Where it gives none for a match
    that the history has, only the early prices that were known by `now` stand in.
    """
    matches = data.matches.head(int(rows.max()) + 1)
    quotes = data.quotes.filter(pl.col("match") < matches.height)
    held = pl.col("match").is_in(rows.tolist()) & (pl.col("timing") != "timed")
    closing = pl.col("timing") == "closing"
    # With the clock set back, the history has the fixture played, and its own prices for it.
    own = _listed_quotes(listed, matches[rows].drop_nulls("home_goals"))
    played = matches["home_goals"].is_not_null().gather(quotes["match"])
    unseen = (as_datetimes(read_clock(matches).early_at) > now).gather(quotes["match"])
    overruled = closing | unseen | pl.col("match").is_in(own["match"].implode())
    quotes = quotes.filter(~(held & played & overruled))
    quotes = pl.concat([quotes, own])
    has_early = (pl.col("timing") == "early").any().over("match")
    quotes = quotes.filter(~(held & closing & has_early)).with_columns(
        timing=pl.when(held).then(pl.lit("timed", QUOTES["timing"])).otherwise("timing"),
        known_at=pl.when(held).then(now).otherwise("known_at"),
    )
    return replace(data, matches=matches, quotes=sort_quotes(quotes), fixtures=tuple(rows.tolist()))


def note_missing_prices(timeline: Timeline, rows: Ints, table: OfferTable, note: Note) -> None:
    """Say how many fixtures have no price to bet at, or none from the backtest's reference."""
    if 0 < len(table.priced) < len(rows):
        unpriced = len(rows) - len(table.priced)
        note(f"No price to bet at for {unpriced:,} of the {len(rows):,} fixtures.")
    history = timeline.prices.history
    for market in timeline.betting.markets:
        offered = table.offers["match"][table.offers["market"] == MARKETS[market].code]
        if not len(offered):
            continue
        source, names = source_of(market), history.references
        usual = next((name for name in names if Series(name, source) in history.series), names[0])
        judged = timeline.decisions.match[timeline.decided.books(usual, source).moment]
        if lacking := len(np.setdiff1d(offered, judged)):
            note(
                f"The list lacks the {source} prices of the reference, {usual}, for {lacking:,} of "
                f"the {len(rows):,} fixtures. A strategy that reads the market's "
                "probabilities, as buchdahl does, will not judge them as its backtest did."
            )


def _listed_quotes(listed: Dataset, fixtures: pl.DataFrame) -> pl.DataFrame:
    """The list's quotes on these fixtures, under the data's numbers for them."""
    theirs, ours = (
        each.with_columns(team_key(pl.col(side)).alias(side) for side in SIDE_NAMES)
        for each in (listed.matches, fixtures)
    )
    pairs = find_twins(theirs, ours, listed.sport)
    found = listed.quotes.join(pairs["match", "match_ours"], on="match", maintain_order="left")
    return found.with_columns(match="match_ours").select(QUOTES.names())
