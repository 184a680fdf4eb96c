"""Makes one row of the rows that are one match, as when two exports overlap."""

from collections.abc import Iterable

import polars as pl

from overround.data.joins.pairing import DAYS_OFF
from overround.data.reading.headers import NUMBERS
from overround.data.reading.refusals import refuse_clash
from overround.data.tables import GOAL_NAMES, KICKOFF, SIDE_NAMES
from overround.data.times import usual_result_at
from overround.sports import Sport

_DAILY = 0.1  # the share of matches on the day after another that marks a daily schedule
_day = pl.col("date").cast(pl.Int32)


def merge_copies(rows: pl.DataFrame, sport: Sport) -> tuple[pl.DataFrame, pl.DataFrame]:
    """One row a match, and the rows that were merged, each with the `first` of its match's.

    Copies that differ in date kick off at the earlier and end at the later, so whichever is right,
    no bet on the match is late and its result is not early.
    """
    first = _first_copies(rows, sport.has_series)
    if first.is_empty():
        return rows, rows.clear().with_columns(first=pl.col("match"))
    copies = rows.join(first, on="match", maintain_order="left")
    moved = pl.col("date").n_unique() > 1
    earliest = pl.col("date") == pl.col("date").min()
    result_at = pl.col("result_at")
    merged = copies.group_by("first").agg(
        pl.exclude("date", "time", "result_at").drop_nulls().first(),
        pl.col("date").min(),
        pl.col("time").filter(earliest).min(),
        result_at=pl.when(moved)
        .then(result_at.fill_null(usual_result_at(sport)).max())
        .when(pl.col("time").count() > 0)
        .then(result_at.filter(pl.col("time").is_not_null()).max())
        .otherwise(result_at.max()),
    )
    stands = pl.col("awarded_home").is_null()
    merged = merged.with_columns(pl.when(stands).then(pl.col(GOAL_NAMES)).name.keep())
    single = rows.join(first, on="match", how="anti", maintain_order="left")
    return pl.concat([single, merged.select(rows.columns)]), copies


def refuse_differences(copies: pl.DataFrame, known: Iterable[str], sport: Sport) -> None:
    """Refuse copies of one match that differ where both have a value."""
    if copies.is_empty():
        return
    refuse_clash(copies.drop_nulls("time"), ["first", "date"], ["time"], "time")
    for name in ("league", *NUMBERS, *known):
        if name in copies:
            two = " with no `time` to tell two matches apart" if sport.has_series else ""
            what = f"{name}, and is listed twice{two},"
            refuse_clash(copies.drop_nulls(name), ["first"], [name], what)


def _first_copies(rows: pl.DataFrame, series: bool) -> pl.DataFrame:
    """The `match` of each row that has a copy, and the `first` of them.

    Rows of the same teams on one day are copies. So are those up to two days apart that have the
    same score or come from different files, unless they are part of a longer series. One file's
    two scores are a match and its replay, and a row with no score was put off. Where
    sides play `series`, a file's own days and times tell its matches apart.
    """
    near = _near_others(rows)
    if near.is_empty():
        return near.select("match", first="match")
    scored = near.filter(pl.col("home_goals").is_not_null()).sort(*SIDE_NAMES, KICKOFF)
    daily = pl.lit(True) if series else pl.first("file").is_in(_daily_files(rows))
    may_be_series = (pl.col("file").n_unique() == 1) & daily
    moved = pl.concat(
        [
            _close_days(scored, SIDE_NAMES, pl.col("file").is_unique().all() & (not series)),
            _close_days(scored, (*SIDE_NAMES, *GOAL_NAMES), ~may_be_series),
        ]
    ).unique((*SIDE_NAMES, "date"), keep="first")
    near = near.join(moved, on=(*SIDE_NAMES, "date"), how="left", maintain_order="left")
    identity, time = [*SIDE_NAMES, "day"], pl.col("time")
    near = near.with_columns(day=pl.coalesce("day", "date"))
    if series:
        twice = (time.n_unique() > 1) & ~time.has_nulls()
        near = near.with_columns(twice=twice.over(*identity, "file"))
        near = near.with_columns(turn=pl.when(pl.col("twice").any().over(identity)).then(KICKOFF))
        identity.append("turn")
    near = near.filter(pl.len().over(identity) > 1)
    return near.select("match", first=pl.first("match").over(identity))


def _daily_files(rows: pl.DataFrame) -> list[str]:
    """The files in which teams often play on successive days, so like scores may be two matches."""
    sides = pl.concat(
        rows.select("file", day=_day, team=own, opponent=other)
        for own, other in (SIDE_NAMES, SIDE_NAMES[::-1])
    ).sort("file", "team", "day")
    next_day = (pl.col("day").diff() == 1) & (pl.col("team") == pl.col("team").shift())
    busy = next_day & (pl.col("opponent") != pl.col("opponent").shift())
    files = sides.with_columns(busy=busy).group_by("file").agg(pl.col("busy").mean() > _DAILY)
    return files.filter("busy")["file"].to_list()


def _close_days(rows: pl.DataFrame, keys: tuple[str, ...], condition: pl.Expr) -> pl.DataFrame:
    """The first `day` for each `date` in a short run of rows with the same `keys`."""
    run = (_day.diff().over(keys) > DAYS_OFF).fill_null(True).cum_sum().over(keys)
    short = (_day.max() - _day.min()).is_between(1, DAYS_OFF)
    runs = rows.group_by(*keys, run=run).agg(
        pl.col("date").unique(),
        day=pl.col("date").min(),
        same=short & condition & (pl.col("country").n_unique() == 1),
    )
    return runs.filter("same").explode("date").select(*SIDE_NAMES, "date", "day")


def _near_others(rows: pl.DataFrame) -> pl.DataFrame:
    """The few rows whose teams may meet again within two days. One sort of integers finds them."""
    teams = rows["home"].hash(1) ^ rows["away"].hash(2)
    keys = (teams // 2**24).cast(pl.Int64) * 2**20 + rows["date"].cast(pl.Int64)
    order = keys.arg_sort()
    close = (keys.gather(order).diff() <= DAYS_OFF).fill_null(False)
    near = order.filter(close | close.shift(-1, fill_value=False)).sort()
    return rows["match", "file", "country", "date", "time", *SIDE_NAMES, *GOAL_NAMES][near]
