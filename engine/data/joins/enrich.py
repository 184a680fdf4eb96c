"""Adds another table's columns, kick-offs and prices to the data, and lists what did not join."""

from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from overround.data.joins.finding import find_either_way
from overround.data.joins.neutral import turn_columns, turn_quotes
from overround.data.matches.assemble import arrange, in_order
from overround.data.matches.knockouts import keep_turns, paired_at, stated_time
from overround.data.quotes import Series, find_series, sort_quotes, stamp_quotes
from overround.data.reading.refusals import refuse_clash
from overround.data.tables import KICKOFF, MATCHES, Dataset, list_defects
from overround.errors import InputError
from overround.scenario.spans import seconds


def add_per_match(
    data: Dataset, name: str, other: Dataset, aliases: Mapping[str, str], opened: str | None = None
) -> Dataset:
    """Join a table of matches. What the data already has stands, so `other` only fills its gaps."""
    joined, strays = join_rows(data, other.matches.rename({"match": "row"}), aliases)
    columns = [
        column for column in other.matches.columns if column not in (*MATCHES, "time_assumed")
    ]
    joined = turn_columns(joined, columns)
    refuse_clash(joined, ["match"], columns, "its values")
    joined = joined.unique("match", keep="first", maintain_order=True)
    values = data.matches.select("match").join(
        joined.select("match", *columns), on="match", how="left", maintain_order="left"
    )
    shared = [column for column in columns if column in data.matches]
    for column in shared:
        ours, theirs = ((d.known.get(column), d.matches[column].dtype) for d in (data, other))
        if ours[0] != theirs[0] or (ours[0] and ours != theirs):
            raise InputError(
                f"{name} and the data both have {column}, but not as one kind of value known at "
                "one time. Rename one with `columns`."
            )
    filled = (pl.coalesce(c, values[c]) if c in shared else values[c] for c in columns)
    data = replace(
        data,
        matches=data.matches.with_columns(filled),
        defects=pl.concat([data.defects, other.defects, strays]),
        known={**data.known, **other.known},
        hashes={**data.hashes, **other.hashes},
        joined={**data.joined, name: tuple(columns)} if columns else data.joined,
    )
    if "time" in joined:
        data, numbers = with_kickoffs(data, joined.with_columns(stated_time(joined)))
        joined = joined.with_columns(match=numbers.gather(joined["match"]))
    if other.quotes.is_empty():
        return data
    # Its prices take the times of the data's matches.
    quotes = other.quotes.rename({"match": "row"}).join(
        joined["row", "match", "reversed"], on="row"
    )
    quotes = turn_quotes(quotes).drop_nulls("match")
    quotes = quotes.with_columns(pl.when(timing="timed").then("known_at"))
    quotes = sort_quotes(stamp_quotes(quotes.select(other.quotes.columns), data.matches))
    return add_quotes(
        data, with_opened(replace(other, matches=data.matches, quotes=quotes), opened)
    )


def add_quotes(data: Dataset, other: Dataset) -> Dataset:
    """Add the quotes and kick-offs of `other`, which are in order and on the data's own matches."""
    quotes = other.quotes
    if data.quotes.height and quotes.height:
        if find_series(quotes).keys() & find_series(data.quotes).keys():
            source = ("match", "timing", *Series._fields)
            had = data.quotes.select(source).unique()
            quotes = quotes.join(had, on=source, how="anti", maintain_order="left")
        quotes = sort_quotes(pl.concat([data.quotes, quotes]))
    kickoffs = other.kickoffs.join(data.kickoffs, on="match", how="anti", maintain_order="left")
    return replace(
        data,
        quotes=quotes if quotes.height else data.quotes,
        kickoffs=pl.concat([data.kickoffs, kickoffs]),
        opening={**data.opening, **other.opening},
    )


def with_opened(data: Dataset, opened: str | None) -> Dataset:
    """Date the opening prices `opened` before kick-off, or all early ones if none is so marked."""
    if not opened:
        return data
    times = data.matches.select(KICKOFF.dt.truncate("1s") - pl.duration(seconds=seconds(opened)))
    if data.sport.knockout:  # no price is older than the pairing
        times = times.select(pl.max_horizontal(pl.first(), paired_at(data.matches)))
    early = pl.col("timing") == "early"
    if data.opening:
        early &= pl.col("bookmaker").cast(pl.String).is_in(list(data.opening))
    known_at = pl.when(early).then(times.to_series().gather(data.quotes["match"]))
    quotes = data.quotes.with_columns(known_at=known_at.otherwise("known_at"))
    return replace(data, quotes=sort_quotes(quotes), opening={})


def with_kickoffs(data: Dataset, rows: pl.DataFrame) -> tuple[Dataset, pl.Series]:
    """Give each match that has no time the `date` and `time` that `rows` have for it.

    That may reorder the matches, so it also gives each one's new number. No result becomes known
    sooner than it was, or before the other table's match would be over.
    """
    timed = rows.drop_nulls("time").sort("date", "time").unique("match", keep="first")
    theirs = data.matches.select("match").join(
        timed.select("match", "date", "time", end=KICKOFF + data.sport.lasts),
        on="match",
        how="left",
        maintain_order="left",
    )
    lacks = stated_time(data.matches).is_null() & theirs["time"].is_not_null()
    matches = data.matches.with_columns(
        *(pl.when(lacks).then(theirs[n]).otherwise(n).alias(n) for n in ("date", "time")),
        result_at=pl.max_horizontal("result_at", theirs["end"]),
    )
    if data.sport.knockout:
        if "time_assumed" in matches:
            matches = matches.with_columns(pl.col("time_assumed") & theirs["time"].is_null())
        matches = keep_turns(data.matches, matches)
    if matches["time"].equals(data.matches["time"]):
        return replace(data, matches=matches), matches["match"]
    matches = in_order(matches)
    return rearranged(data, matches), matches["match"].arg_sort()


def rearranged(data: Dataset, matches: pl.DataFrame) -> Dataset:
    """The data with its own `matches` in a new order, since their kick-offs have changed."""
    kickoff = matches.sort("match").select(KICKOFF).to_series().gather(data.quotes["match"])
    early = pl.min_horizontal("known_at", kickoff)
    known_at = pl.when(timing="timed").then("known_at").when(timing="early").then(early)
    fixtures = tuple(matches["match"].is_in(data.fixtures).arg_true())
    quotes = data.quotes.with_columns(known_at=known_at)
    return arrange(replace(data, quotes=quotes, fixtures=fixtures), matches)


def join_rows(
    data: Dataset, rows: pl.DataFrame, aliases: Mapping[str, str]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows that join, each with its `match`, and a defect for each that should have.

    Those are the rows within the data's dates and, where `rows` have leagues and seasons and some
    join, in a league's season that the data covers. A row is `reversed` if it lists a match on
    neutral ground the other way round. A table wholly outside the data's dates is one defect.
    """
    rows = rows.with_columns(find_either_way(rows, data, aliases))
    joined = rows.drop_nulls("match").sort("match", maintain_order=True)
    covered = pl.col("date").is_between(*data.matches["date"].gather([0, -1]))
    strays = rows.filter(pl.col("match").is_null(), covered)
    if "season" in rows and rows["league"].n_unique() > 1:
        strays = strays.join(joined, on=("league", "season"), how="semi", maintain_order="left")
    detail = pl.format("{} v {} on {}", "home", "away", "date")
    dated = rows.drop_nulls("date")
    if dated.height and joined.is_empty() and not dated.select(covered.any()).item():
        reason = (
            f"No row of {dated['file'][0]} joins a match: its dates run from {_span(dated)}, and "
            f"the data's from {_span(data.matches)}"
        )
        return joined, list_defects(dated.head(1), "table", reason, detail)
    return joined, list_defects(strays, "joined row", "the data has no such match", detail)


def _span(rows: pl.DataFrame) -> str:
    return "{} to {}".format(*rows["date"].sort().gather([0, -1]))
