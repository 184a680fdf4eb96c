"""The table of facts: named columns with a row for each offer, as known at its decision."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import polars as pl

from overround.angles.columns import MatchColumns, Origin
from overround.arrays import Floats, Ints
from overround.data.quotes import Series
from overround.errors import InputError, nearest
from overround.features.contract import Feature
from overround.markets.catalogue import LAY, MARKETS, SELECTIONS, SIDES
from overround.replay.contract import Offer
from overround.replay.offer_table import OfferTable
from overround.timeline.timeline import Timeline

OFFER_COLUMNS = (*(name for name in Offer._fields if name not in ("last", "match")), "first_odds")
LABELS = {"market": tuple(MARKETS), "selection": tuple(SELECTIONS), "side": SIDES}
# Whose side a bet is on, by its selection or else by its market.
_SIDES = {
    "home": ("home", "home-or-draw", "home-totals"),
    "away": ("away", "draw-or-away", "away-totals"),
}


def offer_facts(
    timeline: Timeline,
    rows: Ints,
    table: OfferTable,
    names: Iterable[str],
    features: Sequence[Feature] = (),
) -> pl.DataFrame:
    """These columns, with a row for each offer. Numbers are floats, and a missing value is null.

    `rows` are the matches of the test period. For some offers alone, give `table.take(offers)`.
    """
    return Facts(timeline, rows, features).find(names).of(table)


class Facts:
    """Finds columns by name. `rows` are the matches of the test period."""

    def __init__(self, timeline: Timeline, rows: Ints, features: Sequence[Feature] = ()) -> None:
        self._timeline, self._match = timeline, MatchColumns(timeline, rows, features)

    def find(self, names: Iterable[str]) -> "FoundFacts":
        sources = {name: tuple(self.origins(name)) for name in names}
        columns = {each: self._match.by_decision(each) for own in sources.values() for each in own}
        first = _first_prices(self._timeline) if "first_odds" in sources else []
        return FoundFacts(sources, columns, first)

    def origins(self, name: str) -> dict[str, Origin]:
        """The match's columns behind a name. It refuses one that is unknown, or not yet known."""
        if name in OFFER_COLUMNS:
            return {}
        match, pair = self._match, _pair(name)
        if pair and not match.has(name) and match.find(*pair):
            sources = pair
        elif match.find(name):
            sources = (name,)
        else:
            likely = nearest(name, self.everything())
            hint = f" Did you mean {likely!r}?" if likely else ""
            raise InputError(
                f"unknown column {name!r}.{hint} Text goes in single quotes, and a number to vary "
                "in `parameters`. `backtest list columns SCENARIO` shows every column."
            )
        for source in sources:
            match.require_known(source)
        return {source: match.origin(source) for source in sources}

    def everything(self) -> dict[str, Origin]:
        """Every column, with those that are not known in time."""
        own = self._match.everything()
        found = dict.fromkeys(OFFER_COLUMNS, Origin("offer", "at the decision"))
        for name, origin in own.items():
            found.setdefault(name, origin)
        for prefix, (name, origin) in product(("team", "opponent"), own.items()):
            for each in (prefix + name.removeprefix("home"), f"{prefix}_{name}"):
                if (pair := _pair(each)) and name in pair and all(map(own.get, pair)):
                    found.setdefault(each, origin)
        return found


class FoundFacts(NamedTuple):
    """Some columns, ready for any offers of the run. It holds no timeline, so it travels light."""

    sources: Mapping[str, tuple[str, ...]]
    by_decision: Mapping[str, pl.Series]
    first_prices: Sequence[tuple[Series, slice, Floats]]

    def of(self, table: OfferTable) -> pl.DataFrame:
        return pl.DataFrame([self._column(table, name).alias(name) for name in self.sources])

    def _column(self, table: OfferTable, name: str) -> pl.Series:
        if name == "first_odds":
            return pl.Series(_first_odds(self.first_prices, table), nan_to_null=True)
        if name in OFFER_COLUMNS:
            return _of_offer(table, name)
        decisions = np.ascontiguousarray(table.details["decision"])
        sources = self.sources[name]
        columns = [self.by_decision[source].gather(decisions) for source in sources]
        if name in sources:
            return columns[0]
        first, second = columns if len(columns) == 2 else (columns[0], -columns[0])
        if name.startswith("opponent"):
            first, second = second, first
        home, away = (pl.Series(_is_on(table, side)) for side in _SIDES)
        return pl.select(pl.when(home).then(first).when(away).then(second)).to_series()


def _pair(name: str) -> tuple[str, ...]:
    """The home and away columns behind a `team_` or `opponent_` one, or their difference."""
    prefix, joint, rest = name.partition("_")
    if prefix not in ("team", "opponent"):
        return ()
    return (rest,) if rest.endswith("_difference") else (f"home{joint}{rest}", f"away{joint}{rest}")


def _is_on(table: OfferTable, side: str) -> np.ndarray:
    by_selection, by_market = (
        np.isin(LABELS[field], _SIDES[side]).take(table.offers[field])
        for field in ("selection", "market")
    )
    return np.asarray(by_selection | by_market)


def _of_offer(table: OfferTable, name: str) -> pl.Series:
    values = np.ascontiguousarray(table.offers[name])
    if name in LABELS or name == "bookmaker":
        return pl.Series(LABELS.get(name, table.bookmakers), dtype=pl.String).gather(values)
    if name == "line":
        has_line = np.array([each.has_line for each in MARKETS.values()])
        values = np.where(has_line.take(table.offers["market"]), values, np.nan)
    return pl.Series(values if values.dtype == bool else values.astype(float), nan_to_null=True)


def _first_prices(timeline: Timeline) -> list[tuple[Series, slice, Floats]]:
    """For each quote that can be bet at, the first in its series for its selection and line."""
    history = timeline.prices.history
    first = (
        pl.col("odds").fill_nan(None).first(ignore_nulls=True).over("match", "line", "selection")
    )
    return [
        (series, rows, history.quotes[rows].select(first).to_series().to_numpy())
        for series, rows in history.series.items()
        if series.bookmaker in history.bookmakers and series.market in timeline.betting.markets
    ]


def _first_odds(first_prices: Sequence[tuple[Series, slice, Floats]], table: OfferTable) -> Floats:
    """A price that is made from others, such as a lay above a price to back, has none."""
    found = np.full(len(table.offers), np.nan)
    quote = np.ascontiguousarray(table.details["quote"])
    market, side = (np.ascontiguousarray(table.offers[name]) for name in ("market", "side"))
    for series, rows, prices in first_prices:
        alike = (market == MARKETS[series.market].code) & (side == SIDES.index(series.side))
        own = np.flatnonzero(alike & (quote >= rows.start) & (quote < rows.stop))
        found[own] = prices[quote[own] - rows.start]
    # The same slippage as `odds` has, so that a price that has not moved is equal to it.
    slippage = np.where(side == LAY, 1, -1) * table.betting.slippage
    return np.asarray(found + (found - 1) * slippage)
