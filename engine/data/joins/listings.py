"""A feed's kick-offs: which of its listings are one match, and when each was listed.

Kick-offs move, so one match may have many listings. Only rows with a price show when a listing
stood, since a feed may repeat an old kick-off when it withdraws a price.
"""

import datetime as dt

import numpy as np
import polars as pl

from overround.data.joins.pairing import DAYS_OFF
from overround.data.joins.series import DOUBLEHEADER
from overround.data.matches.knockouts import stated_time
from overround.data.reading.cells import respelled, team_key
from overround.data.reading.dates import read_stamps
from overround.data.reading.feeds import Feed
from overround.data.reading.layout import Layout
from overround.data.reading.origins import place
from overround.data.reading.refusals import refuse_cell
from overround.data.tables import KICKOFFS, SIDE_NAMES
from overround.errors import InputError

_SAME_MATCH = dt.timedelta(hours=12)  # only in a series do two teams meet twice so soon
_KICKOFF = pl.col("date").dt.combine(pl.col("time"), "us")  # null if it has no time


def read_listings(feed: Feed, layout: Layout) -> pl.DataFrame:
    """Each listing's teams, `date`, `time` and `kickoff`, and the `final` listing of its match."""
    # A row with no teams, such as a total, is left out whatever it has for a date.
    rows = feed.listings.with_columns(pl.when(pl.col("home") != pl.col("away")).then("date"))
    times = rows.get_column("time", default=None)
    stamps = read_stamps(rows, "date", layout.calendar, times, as_one=True)
    if times is not None:
        refuse_cell(rows, "time", stamps["unreadable"], "Write it like 15:00, or leave it blank.")
    status = rows["status"] if "status" in rows else pl.lit(None, pl.String)
    rows = (
        rows.select("file", "line", *SIDE_NAMES, status=status).hstack(stamps).hstack(_seen(feed))
    )
    rows = rows.with_columns(kickoff=_KICKOFF).with_row_index("listing")
    return rows.with_columns(final=_finals(rows, layout.sport_facts.has_series))


def _seen(feed: Feed) -> pl.DataFrame:
    """The times of each listing's `first` and `last` prices."""
    prices = pl.LazyFrame({name: feed.prices[name] for name in ("label", "odds", "known_at")})
    spans = (
        prices.filter(pl.col("odds").is_not_nan())
        .group_by("label")
        .agg(first=pl.min("known_at"), last=pl.max("known_at"))
        .collect()
    )
    spans = spans.group_by(listing=feed.labels["listing"].gather(spans["label"])).agg(
        pl.min("first"), pl.max("last")
    )
    every = feed.listings.select(listing=pl.int_range(pl.len(), dtype=pl.UInt32))
    return every.join(spans, on="listing", how="left", maintain_order="left").drop("listing")


def _finals(rows: pl.DataFrame, series: bool) -> pl.Series:
    """Each listing's final one: a newer one hours from it, or one that replaced it in time."""
    keys = ("home", "away", "date", "kickoff")
    rows = rows.with_columns(respelled(rows[side], team_key) for side in SIDE_NAMES)
    kinds = rows.group_by(keys).agg(pl.min("listing", "first"), pl.max("last"))
    near = kinds.with_columns(gap=pl.lit(list(range(-DAYS_OFF, DAYS_OFF + 1)))).explode("gap")
    near = near.with_columns(day=pl.col("date") + pl.duration(days="gap")).join(
        kinds, left_on=(*SIDE_NAMES, "day"), right_on=(*SIDE_NAMES, "date"), suffix="_new"
    )
    since = pl.col("first_new")
    moved = (pl.col("last") <= since) & (since <= pl.col("kickoff"))
    apart = (pl.col("kickoff_new") - pl.col("kickoff")).abs()
    same = (pl.col("gap") == 0) | (apart < _SAME_MATCH)
    if series:  # the next match is often listed before this one is due
        moved &= (pl.col("last") < since) & (apart < _SAME_MATCH)
        same = (apart < DOUBLEHEADER).fill_null(pl.col("gap") == 0)
    newest = pl.col("listing_new").sort_by(
        pl.col("kickoff_new").is_not_null(), "last_new", -pl.col("kickoff_new").dt.epoch()
    )
    heirs = near.filter(same | moved).group_by("listing").agg(final=newest.last())
    kinds = kinds.join(heirs, on="listing", how="left")
    found = rows.join(kinds, on=keys, how="left", nulls_equal=True, maintain_order="left")
    final = found["final"].fill_null(rows["listing"])
    return final.gather(final.gather(final))  # one that moved twice


def check_clock(
    listings: pl.DataFrame, matches: pl.DataFrame | None, feed: Feed, layout: Layout
) -> None:
    """Refuse a feed that may be on the wrong clock, where prices from play would pass for closing.

    `listings` are the final ones, each with its `match` among the `matches` of any other table.
    """
    if listings.is_empty():
        return
    ours = listings.clear() if matches is None else matches
    ours = ours.with_columns(stated_time(ours)).select("match", ours=_KICKOFF)
    both = listings.join(ours, on="match").drop_nulls(["kickoff", "ours"]).sort("listing")
    off = both.filter((pl.col("kickoff") - pl.col("ours")).abs() >= dt.timedelta(hours=1))
    # One clock's summer time is enough to put a third of the matches out.
    if off.height > max(1, both.height // 5):
        file, line, time, expected = off["file", "line", "time", "ours"].row(0)
        raise InputError(
            f"{place(file, line)}: its kick-off is {time:%H:%M} and the data's {expected:%H:%M}, "
            f"and {off.height - 1:,} more differ. Say which clock each file is on with `timezone`."
        )
    if "timezone" in layout.model_fields_set or not feed.prices["known_at"].count():
        return
    # Times that all lack a zone are on one clock, whichever it is.
    local = listings.filter(pl.col("time").is_not_null(), ~pl.col("zoned"))
    where = None
    if feed.zoneless and local.is_empty():
        where = f"{feed.zoneless}: the price's time"
    elif not feed.zoneless and local.height and both.is_empty():
        where = f"{place(*local['file', 'line'].row(0))}: the kick-off"
    if where:
        raise InputError(
            f"{where} names no zone, and nothing shows which it is. On the wrong clock, prices in "
            'play would pass for closing ones. Set its timezone, such as "UTC" or "Europe/London".'
        )


def list_kickoffs(listings: pl.DataFrame, feed: Feed) -> pl.DataFrame:
    """Each time that a match's kick-off was listed anew. `listings` have their `match`."""
    seen = listings.drop_nulls(["match", "kickoff", "first"])
    moves = pl.col("kickoff").n_unique().over("match") > 1
    steady = seen.filter(~moves).select("match", "kickoff", known_at="first")
    # A kick-off may move and move back, which only the prices' own times show.
    moving = np.zeros(listings.height, bool)
    moving[seen.filter(moves)["listing"].to_numpy()] = True
    parts = [steady]
    if moving.any():
        listing = feed.labels["listing"]
        rows = pl.Series(moving).gather(listing).gather(feed.prices["label"])
        rows &= feed.prices["odds"].is_not_nan()
        times = pl.DataFrame(
            [
                listing.gather(feed.prices["label"].filter(rows)),
                feed.prices["known_at"].filter(rows),
            ]
        ).unique()
        parts.append(listings["match", "kickoff"][times["listing"]].hstack([times["known_at"]]))
    listed = pl.concat(parts).drop_nulls().group_by("match", "known_at").agg(pl.min("kickoff"))
    is_new = pl.any_horizontal(
        pl.col(n).ne_missing(pl.col(n).shift()) for n in ("match", "kickoff")
    )
    return listed.sort("match", "known_at").filter(is_new).select(*KICKOFFS)
