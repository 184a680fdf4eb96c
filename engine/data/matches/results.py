"""Reads the score that bets are settled on, and refuses one that is only partly there.

Results are seldom lost at random. A spreadsheet makes a date of 2-1 but not of 2-0, and may show no
zeros. Matches that went to extra time were draws. Betting on the rest would make a false profit.
"""

from collections.abc import Sequence

import polars as pl

from overround.data.matches.faults import about_cell, add_fault
from overround.data.matches.sets import mark_unfinished, named_winner, read_sets, with_retirements
from overround.data.matches.statuses import read_endings
from overround.data.reading.layout import Layout
from overround.data.tables import AWARDED_NAMES, GOAL_NAMES, SIDE_NAMES

_COUNT = r"(0|[1-9]\d{0,2})"
_SCORE = rf"^(?:\(\d+\) ?)?{_COUNT} ?[-–—:] ?{_COUNT}(?:[^-–—:/\d][^-–—:/]*)?(?:[(,a-zA-Z].*)?$"
_SETS = r"^([67]-\d|\d-[67])(\(\d+\))?,? \d-\d"
_CLOCK = r"^\d+:\d\d"
_AT_90 = tuple(f"{side}_goals_90" for side in SIDE_NAMES)
_HALF_TIME = "home_half_time_goals"
_HIGHEST_AWARD = 3

_NO_SCORE = (
    "Write it like 2-1. If a spreadsheet made a date or a time of it, format the column as text "
    "and enter the scores again, or use two columns of goals."
)
_ONE_SIDE = (
    "only one side's goals are a count. Write 0 for none, or leave both blank if there is no "
    "result."
)
_LOST = (
    "By the score, that side lost. The score must give the first side's first, whoever won. Mark a "
    "retirement with RET."
)
_EXTRA_TIME = (
    "That is after extra time or a shoot-out, and bets are settled on 90 minutes. Give the score "
    'then under home_goals_90 and away_goals_90, or set extra_time = "draw" if all such matches '
    "were level."
)

_home, _away = map(pl.col, GOAL_NAMES)
_scored = _home.is_not_null() & _away.is_not_null()


def read_results(rows: pl.DataFrame, extras: Sequence[str], layout: Layout | None) -> pl.DataFrame:
    """Give each row both sides' goals or neither. A publisher's rows have no `layout`."""
    ending, in_sets = pl.lit("finished"), layout and layout.sport_facts.unit == "sets"
    if layout:
        rows = _as_settled(read_sets(rows) if in_sets else rows, extras, layout)
        ending = pl.col("ending").fill_null("finished")
    if in_sets:
        rows = mark_unfinished(rows)
    if layout and layout.sport_facts.overtime_counts and "winner" in rows:
        rows = add_fault(
            rows, (ending == "finished") & _other_winner(), about_cell("winner", _LOST)
        )
    rows = rows.with_columns(
        pl.when(_scored & (ending == "awarded")).then(goals).alias(name)
        for goals, name in zip(GOAL_NAMES, AWARDED_NAMES, strict=True)
    )
    if in_sets:
        rows = with_retirements(rows, ending == "retired")
    return rows.with_columns(
        pl.when(_scored & (ending == "finished")).then(pl.col(GOAL_NAMES)).name.keep(),
    ).drop("ending", "mark", "has_goals", "went_on", "mid_set", *_AT_90, strict=False)


def _other_winner() -> pl.Expr:
    home, away = named_winner(pl.col("winner"))
    return (home & (_home < _away)) | (away & (_away < _home))


def void_awarded(rows: pl.DataFrame) -> pl.DataFrame:
    """Void Football-Data.co.uk's awarded matches, which it marks only by having no half-time score.

    An award is a win to nil by three goals at most. Where other scores lack their half-time ones
    too, the season's record is merely incomplete.
    """
    if _HALF_TIME not in rows:
        return rows
    halved, like_award = pl.col("halved"), pl.col("like_award")
    seen = rows.select(
        "match",
        "file",
        "league",
        "date",
        halved=pl.when(pl.col("day_first") & _scored).then(pl.col(_HALF_TIME).is_not_null()),
        like_award=(_home * _away == 0) & (_home + _away).is_between(1, _HIGHEST_AWARD),
    )
    # Only the few files with both kinds of row need a closer look.
    mixed = (halved.any() & ~halved.all()).over(pl.col("file").rle_id())
    seen = seen.filter(mixed & halved.is_not_null())
    season = ("file", "league", (pl.col("date") - pl.duration(days=181)).dt.year())
    whole = ((halved | like_award).all() & (halved.mean() > 0.5)).over(season)
    awarded = pl.col("match").is_in(seen.filter(~halved, whole)["match"].implode())
    return rows.with_columns(
        *(
            pl.when(awarded).then(goals).otherwise(name).alias(name)
            for goals, name in zip(GOAL_NAMES, AWARDED_NAMES, strict=True)
        ),
        pl.when(~awarded).then(pl.col(GOAL_NAMES)).name.keep(),
    )


def _with_goals(rows: pl.DataFrame, overtime_counts: bool) -> pl.DataFrame:
    """The goals from their own columns, or else from a `score` or those after 90 minutes."""
    rows = rows.with_columns(pl.lit(None, pl.Float64).alias(n) for n in _AT_90 if n not in rows)
    score = pl.when(~pl.col("has_goals")).then("score")
    readable = score.str.contains(_SCORE) & ~score.str.contains(_CLOCK)
    in_games = score.str.contains(_SETS) & ~readable
    rows = add_fault(
        rows, in_games, about_cell("score", 'If that is tennis, set sport = "tennis".')
    )
    rows = add_fault(rows, score.str.contains(r"\d") & ~readable, about_cell("score", _NO_SCORE))
    final = [
        pl.coalesce(name, score.str.extract(_SCORE, side).cast(pl.Float64))
        for side, name in enumerate(GOAL_NAMES, 1)
    ]
    went_on = final[0] + final[1] > pl.col(_AT_90[0]) + pl.col(_AT_90[1])
    if not overtime_counts:
        final = [pl.coalesce(*each) for each in zip(_AT_90, final, strict=True)]
    return rows.with_columns(**dict(zip(GOAL_NAMES, final, strict=True)), went_on=went_on)


def _as_settled(rows: pl.DataFrame, extras: Sequence[str], layout: Layout) -> pl.DataFrame:
    """Add each match's `ending`, and the goals that bets are settled on after any extra time."""
    overtime_counts = layout.sport_facts.overtime_counts
    rows = read_endings(_with_goals(rows, overtime_counts), extras, layout.statuses)
    ending = pl.col("ending").fill_null("finished")
    played = ending.is_in(["finished", "extra-time"])
    one_side = _home.is_null() != _away.is_null()
    half_given = pl.col(_AT_90[0]).is_null() != pl.col(_AT_90[1]).is_null()
    rows = add_fault(rows, played & (one_side | half_given), _ONE_SIDE)
    went_on = pl.when((ending == "extra-time") | pl.col("went_on").fill_null(False)).then(True)
    rows = rows.with_columns(extra_time_played=went_on)
    if overtime_counts:
        return rows.with_columns(ending=pl.when(~played).then("ending"))
    too_late = (ending == "extra-time") & _scored & pl.col(_AT_90[0]).is_null()
    if layout.extra_time != "draw":
        rows = add_fault(rows, too_late, pl.col("mark") + _EXTRA_TIME)
    level = pl.min_horizontal(GOAL_NAMES)
    return rows.with_columns(
        *(pl.when(too_late).then(level).otherwise(name).alias(name) for name in GOAL_NAMES),
        goals_assumed=pl.when(too_late & (level > 0)).then(True),
        ending=pl.when(~played).then("ending"),
    )
