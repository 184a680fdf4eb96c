"""Offers with their facts attached, for the rules and plans that take a `Match`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from overround.angles.match import Match
from overround.arrays import Records
from overround.replay.contract import Plugin
from overround.replay.offer import OFFER, Offer
from overround.replay.offer_table import OfferTable

_TEXTS = {
    *("league", "country", "season", "home", "away", "team", "opponent"),
    *("market", "selection", "side", "bookmaker"),
}


def shown_offers(table: OfferTable, *plugins: Plugin) -> Records:
    """The table's offers. If any of these takes a `Match`, each has a first field, `facts`."""
    if all(each.match_at is None for each in plugins):
        return table.offers
    names = sorted({name for each in plugins for name in each.facts})
    return _attached(table.offers, {name: _values(table.facts[name]) for name in names})


def example_offers(plugin: Plugin) -> Records:
    """One offer of the type that it is likely to be shown, to try compiling it with."""
    if plugin.match_at is None:
        return np.zeros(1, OFFER)
    kinds = {"date": "M8[D]", **dict.fromkeys(_TEXTS, "U32")}
    facts = {name: np.zeros(1, kinds.get(name, "f8")) for name in plugin.facts}
    return _attached(np.zeros(1, OFFER), facts)


def arguments(plugin: Plugin, record: Any, *more: Any) -> list[Any]:
    """What it is called with in Python: the offer, and then its `Match` among any `more`."""
    fields = record.item()
    given = [Offer._make(fields[-len(Offer._fields) :]), *more]
    if plugin.match_at is not None:
        facts = zip(record.dtype["facts"].names[1:], fields[0][1:], strict=True)
        given.insert(plugin.match_at, Match(**dict(facts)))
    return given


def matches_of(table: OfferTable, plugin: Plugin, rows: np.ndarray) -> list[Match]:
    columns = [_values(table.facts[name].gather(rows)).tolist() for name in plugin.facts]
    return [
        Match(**dict(zip(plugin.facts, row, strict=True))) for row in zip(*columns, strict=True)
    ]


def _values(column: pl.Series) -> np.ndarray:
    if column.dtype.is_temporal():
        return column.to_numpy()
    if column.dtype.is_numeric() or column.dtype == pl.Boolean:
        return column.cast(pl.Float64).to_numpy()
    texts = column.cast(pl.String).fill_null("").to_numpy().astype(str)
    # Texts of one width share one compiled rule.
    return texts.astype(np.promote_types(texts.dtype, "U32"))


def _attached(offers: Records, facts: Mapping[str, np.ndarray]) -> Records:
    # numba takes a record that starts like another for that one, so each starts in its own way.
    kinds = [(f"_{len(facts)}", np.dtype(bool)), *((k, v.dtype) for k, v in facts.items())]
    fields = [(name, OFFER[name]) for name in Offer._fields]
    shown = np.zeros(len(offers), np.dtype([("facts", kinds), *fields], align=True))
    shown[list(Offer._fields)] = offers
    for name, values in facts.items():
        shown["facts"][name] = values
    return shown
