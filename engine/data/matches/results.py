"""Reads each match's result, and refuses one that is half there.

Results are seldom lost at random. A spreadsheet makes a date of 2-1 but not of 2-0, and may show no
zeros. Betting on the matches that remain would make a false profit.
"""

import polars as pl

from overround.data.reading.refusals import refuse_cell
from overround.data.tables import GOAL_NAMES
from overround.errors import InputError

# Some sites give such matches a score, often 0-0.
_UNPLAYED = r"(?i)^(incomplete|postpone|cancel|suspend|abandon|schedule|not started|ns$|pst$|live)"
_VOID = r"(?i)\b(aband|abd|award|awd)"
_SCORE = r"^(0|[1-9]\d?) ?[-–—:] ?(0|[1-9]\d?)\b[^-–—:/]*(?:\(.*\))?$"
_CLOCK = r"^\d+:\d\d"
_EXTRA_TIME = r"(?i)(\d|\b)(a\.?)?e\.?t\b|extra"


def read_results(rows: pl.DataFrame, strict: bool) -> pl.DataFrame:
    """Both goals or neither, from those columns or a `score`. A publisher's are not `strict`."""
    goals = pl.col(GOAL_NAMES)
    played = ~pl.col("status").str.contains(_UNPLAYED).fill_null(False)
    if rows["score"].count():
        rows = rows.with_columns(
            pl.when(played & ~pl.col("score").str.contains(_VOID)).then("score")
        )
        rows = rows.with_columns(
            pl.col(name).fill_null(each)
            for name, each in zip(GOAL_NAMES, _split_score(rows), strict=True)
        )
    scored = pl.all_horizontal(goals.is_not_null())
    if strict:
        halves = rows.filter(played, pl.any_horizontal(goals.is_not_null()), ~scored)
        for file, line in halves["file", "line"][:1].rows():
            raise InputError(
                f"{file}, line {line}: only one side's goals are a count. Write 0 for none, or "
                "leave both blank if there is no result."
            )
    return rows.with_columns(pl.when(scored & played).then(goals).name.keep())


def _split_score(rows: pl.DataFrame) -> list[pl.Series]:
    score = rows["score"]
    rule = (
        "That is after extra time, and bets are settled on 90 minutes: write it as it stood then."
    )
    refuse_cell(rows, "score", score.str.contains(_EXTRA_TIME), rule)
    refuse_cell(
        rows,
        "score",
        score.str.contains(r"\d") & (~score.str.contains(_SCORE) | score.str.contains(_CLOCK)),
        "Write it like 2-1. If a spreadsheet made a date or a time of it, format the column as "
        "text and enter the scores again, or use two columns of goals.",
    )
    return [score.str.extract(_SCORE, side).cast(pl.Float64) for side in (1, 2)]
