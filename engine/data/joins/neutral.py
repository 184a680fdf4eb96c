"""Turns round the rows that list a match on neutral ground with the other team first."""

from collections.abc import Iterable

import polars as pl

from overround.markets.catalogue import MARKETS, SELECTIONS
from overround.markets.plugin import own_markets

_OTHER = {"home": "away", "away": "home"}


def turn_columns(rows: pl.DataFrame, names: Iterable[str]) -> pl.DataFrame:
    """Swap `home_xg` with `away_xg` in the rows that are `reversed`. One with no pair is lost."""
    pairs = {name: "_".join(_OTHER.get(w, w) for w in name.split("_")) for name in names}
    return rows.with_columns(
        pl.when("reversed").then(other if other in rows else None).otherwise(name).alias(name)
        for name, other in pairs.items()
        if other != name
    )


def turn_quotes(quotes: pl.DataFrame, line: str = "line") -> pl.DataFrame:
    """The `reversed` quotes as the other team's. A handicap is the home side's, so it flips."""
    turned = pl.col("reversed").fill_null(False)
    mirrored = [name for name, market in MARKETS.items() if market.is_handicap]
    flips = turned & pl.col("market").is_in(mirrored)
    if own := list(own_markets()):  # nothing says how to turn one of these, so it is left out
        quotes = quotes.with_columns(pl.when(~(turned & pl.col("market").is_in(own))).then("match"))
    return quotes.with_columns(
        pl.when(flips).then(0 - pl.col(line)).otherwise(line).alias(line),
        *(
            pl.when(turned).then(pl.col(name).replace(_opposites(list(names)))).otherwise(name)
            for name, names in (("market", MARKETS), ("selection", SELECTIONS))
        ),
    )


def turn_choices(rows: pl.DataFrame, home_lines: bool) -> pl.DataFrame:
    """As `turn_quotes`, for bets or forecasts, which have each selection's `place` in its book."""
    if "place" not in rows or not rows["reversed"].any():
        return rows
    places = {
        f"{name} {selection}": place
        for name, market in MARKETS.items()
        for place, selection in enumerate(market.names)
    }
    names = {f"{key.split()[0]} {place}": key.split()[1] for key, place in places.items()}
    selection = pl.format("{} {}", "market", "place").replace_strict(names, default=None)
    turned = turn_quotes(rows.with_columns(selection=selection), "handicap")
    place = pl.format("{} {}", "market", "selection").replace_strict(places, default=None)
    turned = turned.with_columns(place=place.cast(rows.schema["place"]))
    return (turned if home_lines else turned.with_columns(rows["handicap"])).select(rows.columns)


def _opposites(names: Iterable[str]) -> dict[str, str]:
    """Each name from the other side: `home-or-draw` gives `draw-or-away`, and `2-1` gives `1-2`."""
    by_words = {tuple(sorted(name.split("-"))): name for name in names}
    found = {}
    for name in names:
        words = name.split("-")
        turned = [_OTHER.get(word, word) for word in words]
        swapped = by_words.get(tuple(sorted(turned)), name) if "or" in words else "-".join(turned)
        found[name] = "-".join(reversed(words)) if words[0].isdigit() and words[1:] else swapped
    return found
