"""The table of facts: named columns with a row for each offer, as known at its decision."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import polars as pl

from overround.angles.columns import ColumnOrigin, MatchColumns
from overround.arrays import Floats, Ints, Records
from overround.data.quotes import Series
from overround.errors import InputError, nearest
from overround.features.contract import Feature
from overround.markets.catalogue import LAY, MARKETS, SELECTIONS, SIDES, TYPICAL, market_name
from overround.replay.offer import Offer
from overround.replay.offer_table import OfferTable
from overround.timeline.timeline import Timeline

OFFER_COLUMNS = (*(name for name in Offer._fields if name not in ("last", "match")), "first_odds")
LABELS: dict[str, Collection[str]] = {
    "market": MARKETS.keys(),
    "selection": tuple(SELECTIONS),
    "side": SIDES,
}
_MODELLED = set(Offer._fields) - {*LABELS, "bookmaker", "odds", "line"}  # a model may change these
# Whose side a bet is on, by its selection or else by its market.
_SIDES = {
    side: (side, either, *(market_name(each, f"{side}-totals") for each in TYPICAL))
    for side, either in (("home", "home-or-draw"), ("away", "draw-or-away"))
}


class Facts:
    """Finds columns by name. `rows` are the matches of the test period."""

    def __init__(self, timeline: Timeline, rows: Ints, features: Sequence[Feature] = ()) -> None:
        self._timeline, self._match = timeline, MatchColumns(timeline, rows, features)
        self._found: dict[str, Fact] = {}
        self._columns: dict[tuple[str, int], tuple[pl.Series, Records]] = {}

    @classmethod
    def of(cls, timeline: Timeline, rows: Ints, features: Sequence[Feature]) -> "Facts":
        """Strategies and variants with the same features share one."""
        key = (cls, *((type(each), repr(each.model_dump(mode="json"))) for each in features))
        if key not in timeline.built:
            timeline.built[key] = cls(timeline, rows, features)
        facts: Facts = timeline.built[key]
        return facts

    def attach(self, table: OfferTable, names: Iterable[str]) -> OfferTable:
        """One of the run's whole tables, with these columns as its `facts`."""
        found, columns = [self.find(name) for name in names], []
        for fact in found:
            # Holding `details` keeps its id from being used again.
            key = fact.name, id(table.details)
            if key not in self._columns or fact.name in _MODELLED:
                self._columns[key] = fact.of(table), table.details
            columns.append(self._columns[key][0])
        return replace(table, facts=pl.DataFrame(columns), find_facts=partial(_columns, found))

    def find(self, name: str) -> "Fact":
        if name not in self._found:
            sources = {each: self._match.by_decision(each) for each in self.origins(name)}
            first = _first_prices(self._timeline) if name == "first_odds" else []
            self._found[name] = Fact(name, sources, first)
        return self._found[name]

    def origins(self, name: str) -> dict[str, ColumnOrigin]:
        """The match's columns behind a name. It refuses one that is unknown, or not yet known."""
        if name in OFFER_COLUMNS:
            return {}
        match, pair = self._match, _pair(name)
        if pair and not match.has(name) and match.find(*pair):
            sources = pair
        elif match.find(name):
            sources = (name,)
        elif re.fullmatch(r"(home|draw|away|team|opponent)_(odds|price)", name):
            raise InputError(
                f"unknown column {name!r}. The offer's own price is `odds`. For the match's other "
                "prices, use the market's probabilities, as in market_home > 0.5."
            )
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

    def everything(self) -> dict[str, ColumnOrigin]:
        """Every column, with those that are not known in time."""
        own = self._match.everything()
        found = dict.fromkeys(OFFER_COLUMNS, ColumnOrigin("offer", "at the decision"))
        for name, origin in own.items():
            found.setdefault(name, origin)
        for prefix, (name, origin) in product(("team", "opponent"), own.items()):
            for each in (prefix + name.removeprefix("home"), f"{prefix}_{name}"):
                if (pair := _pair(each)) and name in pair and all(map(own.get, pair)):
                    found.setdefault(each, origin)
        return found


class Fact(NamedTuple):
    """A column, ready for any offers of the run. It holds no timeline, so it travels light."""

    name: str
    sources: Mapping[str, pl.Series]  # by decision
    first_prices: Sequence[tuple[Series, slice, Floats]]

    def of(self, table: OfferTable) -> pl.Series:
        return self._column(table, self.name).alias(self.name)

    def _column(self, table: OfferTable, name: str) -> pl.Series:
        if name == "first_odds":
            return pl.Series(_first_odds(self.first_prices, table), nan_to_null=True)
        if name in OFFER_COLUMNS:
            return _of_offer(table, name)
        decisions = np.ascontiguousarray(table.details["decision"])
        columns = [each.gather(decisions) for each in self.sources.values()]
        if name in self.sources:
            return columns[0]
        first, second = columns if len(columns) == 2 else (columns[0], -columns[0])
        if name.startswith("opponent"):
            first, second = second, first
        home, away = (pl.Series(_is_on(table, side)) for side in _SIDES)
        return pl.select(pl.when(home).then(first).when(away).then(second)).to_series()


def _columns(facts: Sequence[Fact], table: OfferTable) -> pl.DataFrame:
    return pl.DataFrame([each.of(table) for each in facts])


def _pair(name: str) -> tuple[str, ...]:
    """The home and away columns behind a `team_` or `opponent_` one, or their difference."""
    prefix, joint, rest = name.partition("_")
    if prefix not in ("team", "opponent"):
        return ()
    return (rest,) if rest.endswith("_difference") else (f"home{joint}{rest}", f"away{joint}{rest}")


def _is_on(table: OfferTable, side: str) -> np.ndarray:
    by_selection, by_market = (
        np.isin(list(LABELS[field]), _SIDES[side]).take(table.offers[field])
        for field in ("selection", "market")
    )
    return np.asarray(by_selection | by_market)


def _of_offer(table: OfferTable, name: str) -> pl.Series:
    values = np.ascontiguousarray(table.offers[name])
    if name in LABELS or name == "bookmaker":
        return pl.Series(list(LABELS.get(name, table.bookmakers)), dtype=pl.String).gather(values)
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
