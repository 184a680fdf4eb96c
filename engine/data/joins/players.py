"""Finds a match by its players' surnames, since every table shortens their names its own way."""

import polars as pl

from overround.data.joins.pairing import DAYS_OFF
from overround.data.reading.cells import team_key
from overround.data.tables import SIDE_NAMES


def find_by_surnames(rows: pl.DataFrame, ours: pl.DataFrame) -> pl.Series:
    """The `match` of each row, if just one within two days of it fits both of its names."""
    rows = rows.select("date", *SIDE_NAMES).with_row_index("row")
    gaps = pl.DataFrame({"gap": range(-DAYS_OFF, DAYS_OFF + 1)})
    near = _by_word(rows).join(gaps, how="cross")
    near = near.with_columns(pl.col("date") + pl.duration(days="gap"))
    ours = _by_word(ours.select("match", "date", *SIDE_NAMES))
    pairs = near.join(ours, on=("date", "word"), suffix="_ours")
    pairs = pairs.filter(
        _is_within(side, f"{side}_ours") | _is_within(f"{side}_ours", side) for side in SIDE_NAMES
    )
    found = pairs["row", "match"].unique().unique("row", keep="none")
    return rows.join(found, on="row", how="left", maintain_order="left")["match"]


def _by_word(matches: pl.DataFrame) -> pl.DataFrame:
    """With each name as a list of words, and a row for each whole `word` of the first name."""
    words = matches.with_columns(team_key(pl.col(SIDE_NAMES)).str.extract_all(r"\w+"))
    return (
        words.with_columns(word="home").explode("word").filter(pl.col("word").str.len_chars() > 1)
    )


def _is_within(short: str, full: str) -> pl.Expr:
    """Whether each word of the one name is a word of the other, or the initial of one."""
    initials = pl.col(full).list.eval(pl.element().str.head(1))
    others = pl.col(short).list.set_difference(pl.concat_list(full, initials))
    return (pl.col(short).list.len() > 0) & (others.list.len() == 0)
