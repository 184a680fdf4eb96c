"""Puts a feed's prices on matches: those of the data, or its own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from overround.arrays import Flags
from overround.data.broken_prices import find_broken
from overround.data.cache import cached_table
from overround.data.joins.enrich import (
    add_per_match,
    add_quotes,
    join_rows,
    rearranged,
    with_kickoffs,
)
from overround.data.joins.feed_quotes import as_quotes, keep_safe, once_each, with_levels
from overround.data.joins.labels import read_labels
from overround.data.joins.listings import check_clock, list_kickoffs, read_listings
from overround.data.matches.files import combine
from overround.data.matches.rows import parse_sheet
from overround.data.matches.teams import apply_aliases
from overround.data.reading.delimited import Sheet
from overround.data.reading.feeds import Feed, read_feed
from overround.data.reading.headers import NUMBERS
from overround.data.reading.layout import Layout
from overround.data.tables import GOAL_NAMES, KICKOFF, QUOTES, SIDE_NAMES, UNNAMED, Dataset
from overround.environment import Environment
from overround.storage import digest

_WAS = "match before the feed"


def load_feed(
    layout: Layout,
    threads: int,
    leagues: Sequence[str],
    seasons: Sequence[int],
    aliases: Mapping[str, str],
) -> Dataset:
    """The dataset of a feed that has its matches' results too."""
    feed = read_feed(layout)
    listings = read_listings(feed, layout)
    data = _own_matches(feed, listings, layout, threads, leagues, seasons, aliases)
    joined, _ = join_rows(data, apply_aliases(_finals(listings), aliases), {})
    check_clock(joined, None, feed, layout)
    return _place(data, feed, listings, joined, layout, threads)


def join_feed(
    data: Dataset, layout: Layout, aliases: Mapping[str, str], environment: Environment
) -> Dataset:
    """The data with the feed's quotes, and with its kick-offs where the data has none."""

    def read() -> Dataset:
        feed = read_feed(layout)
        listings = read_listings(feed, layout)
        bare = Dataset(
            data.matches.with_columns(pl.col("match").alias(_WAS)),
            QUOTES.to_frame(),
            known=data.known,
            sport=data.sport,
        )
        joined, strays = join_rows(bare, _finals(listings), aliases)
        check_clock(joined, bare.matches, feed, layout)
        fed = _place(bare, feed, listings, joined, layout, threads)
        statistics = (NUMBERS.keys() - GOAL_NAMES) & set(feed.listings.columns)
        if not (statistics or layout.known_before or layout.known_at_kickoff):
            return replace(fed, defects=pl.concat([fed.defects, strays]))
        own = _own_matches(feed, listings, layout, threads)
        return add_per_match(fed, layout.title, own, aliases)

    threads = environment.threads
    rows = digest(data.matches.hash_rows().to_numpy().tobytes())
    fed = cached_table(read, layout, (rows, data.matches.schema, data.known), environment)
    matches, before = fed.matches.drop(_WAS), fed.matches[_WAS]
    added = tuple(name for name in matches.columns if name not in data.matches)
    if matches.select(KICKOFF).equals(data.matches.select(KICKOFF)) and before.is_sorted():
        data = replace(data, matches=matches)
    else:
        data = rearranged(data, matches.with_columns(match=before))
    return replace(
        add_quotes(data, fed),
        defects=pl.concat([data.defects, fed.defects]),
        known=fed.known,
        hashes={**data.hashes, **fed.hashes},
        joined={**data.joined, layout.title: added} if added else data.joined,
    )


def _own_matches(
    feed: Feed,
    listings: pl.DataFrame,
    layout: Layout,
    threads: int,
    leagues: Sequence[str] = (),
    seasons: Sequence[int] = (),
    aliases: Mapping[str, str] | None = None,
) -> Dataset:
    """The feed's matches, each at its last kick-off, read as those of any file are."""
    rows = feed.listings.with_columns(pl.col("^(date|time)$").gather(listings["final"]))
    rows = rows.unique(rows.drop("file", "line").columns, keep="first", maintain_order=True)
    places = rows.select("line", "file", overhang=pl.lit(0, pl.Int8))
    named = layout.model_copy(update={"columns": {}})
    parsed = parse_sheet(Sheet(rows.drop("file", "line"), places), named)
    return combine([parsed], named, leagues, seasons, threads, aliases)


def _only(quotes: pl.DataFrame, kept: Flags) -> pl.DataFrame:
    """The `kept` quotes. It empties `quotes` a column at a time, so none is in memory twice."""
    if kept.all():
        return quotes
    rows = pl.Series(kept)
    return pl.DataFrame([quotes.drop_in_place(name).filter(rows) for name in quotes.columns])


def _finals(listings: pl.DataFrame) -> pl.DataFrame:
    return listings.filter(pl.col("listing") == pl.col("final")).drop_nulls(["date", *SIDE_NAMES])


def _place(
    data: Dataset,
    feed: Feed,
    listings: pl.DataFrame,
    joined: pl.DataFrame,
    layout: Layout,
    threads: int,
) -> Dataset:
    """Add the feed's quotes to `data`, which has none. It empties `feed.prices` to spare memory."""
    data, numbers = with_kickoffs(data, joined)
    joined = joined.select("reversed", final="listing", match=numbers.gather(joined["match"]))
    listings = listings.join(joined, on="final", how="left", maintain_order="left")
    labels, unclear = read_labels(feed, listings, data.matches, layout)
    kickoffs = list_kickoffs(listings, feed)

    kept, lost = keep_safe(feed.prices, labels)
    quotes = as_quotes(feed.prices, labels, kept, layout)
    quotes = with_levels(_only(quotes, once_each(quotes, labels, data.matches)))

    def locate(faulty: pl.DataFrame) -> pl.DataFrame:
        return faulty.rename({"row": "line"}).with_columns(labels["file"].gather(faulty["label"]))

    sound, broken = find_broken(quotes, locate, data.sport, threads)
    quotes = quotes.select(*QUOTES)
    opening = labels.filter("opening", timing="early")["file"]
    return replace(
        data,
        quotes=_only(quotes, sound),
        kickoffs=kickoffs,
        defects=pl.concat([data.defects, unclear, lost, broken]),
        opening={UNNAMED: opening[0]} if len(opening) and not layout.opened else {},
    )
