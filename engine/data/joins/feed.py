"""Reads a long table of quotes, one price a row."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from overround.data.broken_prices import find_broken
from overround.data.joins.enrich import add_quotes, join_rows
from overround.data.quotes import sort_quotes, stamp_quotes
from overround.data.reading.cells import read_odds
from overround.data.reading.dates import read_instants, read_stamps
from overround.data.reading.headers import require
from overround.data.reading.layout import Layout
from overround.data.reading.price_headers import bookmaker_names
from overround.data.reading.refusals import refuse_clash
from overround.data.reading.selections import read_selections
from overround.data.tables import DEFAULT_MAX_AGE, QUOTES, UNNAMED, Dataset, list_defects
from overround.errors import InputError
from overround.scenario.spans import seconds

_MATCH = ("date", "home", "away")
_OFFER = ("match", "bookmaker", "market", "side")
_BOOK = (*_OFFER, "handicap")


def add_feed(
    data: Dataset,
    rows: pl.DataFrame,
    layout: Layout,
    aliases: Mapping[str, str],
    max_age: str | None = None,
    handicap_line: str | None = None,
) -> Dataset:
    """`rows` are as `read_table` gives them."""
    headers = rows.drop("file", "line").columns
    require(_MATCH, headers, headers, rows["file"][0], settable=True)
    rows, unplaced = _place(_read_times(rows, layout))
    listed = rows.unique(_MATCH, keep="first", maintain_order=True)["file", "line", *_MATCH]
    joined, strays = join_rows(data, listed, aliases)
    rows = rows.join(joined["match", *_MATCH], on=_MATCH, maintain_order="left")
    _check_clock(rows, data)
    in_play = (pl.col("known_at") > pl.col("date").dt.combine(pl.col("time"))).fill_null(False)
    rows = _home_lines(rows.filter(~in_play), handicap_line)
    refuse_clash(rows, [*_BOOK, "known_at", "place"], ["price"], "a price")
    timed = pl.col("known_at").is_not_null()
    quotes = rows.with_columns(
        row="line",
        line="handicap",
        timing=pl.when(timed).then(pl.lit("timed")).otherwise(pl.lit(layout.prices)),
        odds="price",
        size=None,
        max_age=pl.when(timed).then(seconds(max_age) if max_age else DEFAULT_MAX_AGE),
        changes_only=False,
    ).select(*(pl.col(name).cast(dtype) for name, dtype in QUOTES.items()), "file", "row")
    quotes = sort_quotes(stamp_quotes(quotes, data.matches))
    kept, broken = find_broken(quotes, lambda faulty: faulty.rename({"row": "line"}))
    defects = pl.concat([data.defects, unplaced, strays, broken])
    return add_quotes(replace(data, defects=defects), quotes.filter(kept).drop("file", "row"))


def _read_times(rows: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    optional = ("time", "known_at", "bookmaker", "market", "handicap", "side")
    timed = "known_at" in rows
    rows = rows.with_columns(pl.lit(None, pl.String).alias(n) for n in optional if n not in rows)
    rows = rows["file", "line", *_MATCH, "selection", "price", *optional]
    stamps = read_stamps(rows, "date", layout.calendar, rows["time"])
    known_at = read_instants(rows, "known_at", layout.calendar)
    rows = rows.with_columns(stamps["date"], stamps["time"], known_at)
    return rows.with_columns(dated=pl.col("known_at").is_not_null() | (not timed))


def _place(rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each price with its market and its `place` in the book, and a defect for any without."""
    meant = read_selections(rows)
    rows = rows.with_columns(
        *meant,
        written=pl.concat_str("market", "selection", "side", separator=" ", ignore_nulls=True),
        bookmaker=bookmaker_names(rows["bookmaker"]).fill_null(UNNAMED),
        price=pl.Series(read_odds(rows, ["price"])[0]),
    )
    usable = pl.all_horizontal(pl.col(*_MATCH, "place").is_not_null(), "dated")
    unusable = rows.filter(~usable)
    reason = ("its " + unusable["fault"].replace("handicap", "line") + " is unclear").fill_null(
        "no date, teams or known_at"
    )
    return rows.filter(usable), list_defects(unusable, "row", reason, pl.col("written"))


def _check_clock(rows: pl.DataFrame, data: Dataset) -> None:
    """On a clock that is an hour out, prices from the first half would pass for closing ones."""
    kickoff = pl.col("date").dt.combine(pl.col("time"))
    ours = data.matches.select("match", ours=kickoff)
    both = (
        rows.unique("match", keep="first")
        .join(ours, on="match")
        .with_columns(gap=kickoff - pl.col("ours"))
    )
    off = both.filter(pl.col("gap").abs() >= dt.timedelta(hours=1)).sort("file", "line")
    # One clock's summer time is enough to put a third of the matches out.
    if off.height > max(1, both["gap"].count() // 5):
        file, line, time, expected = off["file", "line", "time", "ours"].row(0)
        raise InputError(
            f"{file}, line {line}: its kick-off is {time:%H:%M} and the data's {expected:%H:%M}, "
            f"and {off.height - 1:,} more differ. Say which clock each file is on with `timezone`."
        )


def _home_lines(rows: pl.DataFrame, whose: str | None) -> pl.DataFrame:
    """Feeds give the away side its own handicap, or the home side's again."""
    line = pl.col("handicap")
    is_away = (pl.col("market") == "handicap") & (pl.col("selection") == "away")
    flipped = rows.with_columns(pl.when(is_away).then(0.0 - line).otherwise(line).alias("handicap"))
    if whose is None and rows.filter(is_away, line != 0).height:
        own, home = (
            each.filter(is_away).join(each.filter(selection="home"), on=_BOOK, how="semi").height
            for each in (flipped, rows)
        )
        if own == home and own:
            raise InputError(
                f"{rows['file'][0]}: an away handicap's line could be its own or the home side's. "
                'Join it with handicap_line = "own" or "home".'
            )
        whose = "own" if own > home else "home"
    return flipped if whose == "own" else rows
