"""A score in sets, and who went through when a player retired."""

from collections.abc import Sequence

import polars as pl

from overround.data.reading.cells import team_key
from overround.data.tables import GOAL_NAMES, SIDE_NAMES

MOST_SETS, _FEWEST_SETS = 5, 2  # in a match, and to win one
_SET = r"\d+ ?[-–:] ?\d+"
_TIE_BREAK = r"\([\d -]*\)"


def count_sets(games: Sequence[tuple[pl.Expr, pl.Expr]]) -> dict[str, pl.Expr]:
    """Each side's complete sets and its games, from the two sides' games in each set."""

    def won(own: pl.Expr, other: pl.Expr) -> pl.Expr:
        # A tie-break ends a set at 7-6, and ended Wimbledon's last at 13-12.
        return ((own >= 6) & (own - other >= 2)) | (own.is_in([7.0, 13.0]) & (own - other == 1))

    scored, counts = games[0][0].is_not_null(), {}
    for side, sets in zip(SIDE_NAMES, (games, [each[::-1] for each in games]), strict=True):
        counts[f"{side}_sets"] = pl.sum_horizontal(won(*each) for each in sets).cast(pl.Float64)
        counts[f"{side}_games"] = pl.sum_horizontal(own for own, _ in sets)
    return {name: pl.when(scored).then(count) for name, count in counts.items()}


def read_sets(rows: pl.DataFrame) -> pl.DataFrame:
    """A `score` like 6-4 3-6 7-6(5) becomes 2-1, and gives the games. Words after it stay."""
    text = pl.col("score").str.replace_all(_TIE_BREAK, "")
    sets = text.str.extract_all(_SET)
    games = [
        tuple(
            sets.list.get(at, null_on_oob=True).str.extract(digits).cast(pl.Float64)
            for digits in (r"^(\d+)", r"(\d+)$")
        )
        for at in range(MOST_SETS)
    ]
    counts = count_sets([(home, away) for home, away in games])
    in_games = (sets.list.len() > 1) | (pl.max_horizontal(games[0]) > 3)
    in_games |= text.str.contains("(?i)ret|def")
    won = (counts[f"{side}_sets"].cast(pl.Int8) for side in SIDE_NAMES)
    words = text.str.replace_all(_SET, "").str.strip_chars(" ,;[]")
    given = (name for name in ("home_games", "away_games") if name not in rows)
    return rows.with_columns(
        *(pl.when(in_games).then(counts[name]).alias(name) for name in given),
        mid_set=in_games & (counts["home_sets"] + counts["away_sets"] < sets.list.len()),
        score=pl.when(in_games & (sets.list.len() > 0))
        .then(pl.format("{}-{} {}", *won, words).str.strip_chars())
        .otherwise("score"),
    )


def mark_unfinished(rows: pl.DataFrame) -> pl.DataFrame:
    """A match that stops within a set, or before a player has two, ended in a retirement."""
    won = pl.max_horizontal(GOAL_NAMES)
    in_sets = won.max().over("file") >= _FEWEST_SETS  # a file may give only the winner, as 1-0
    short = pl.col("mid_set").fill_null(False) | (in_sets & (won < _FEWEST_SETS))
    unmarked = (pl.col("ending").fill_null("finished") == "finished") & short
    return rows.with_columns(ending=pl.when(unmarked).then(pl.lit("retired")).otherwise("ending"))


def named_winner(winner: pl.Expr) -> list[pl.Expr]:
    """Whether it names each side."""
    key = team_key(winner)
    return [(key == team_key(pl.col(side))) | (key == side) for side in SIDE_NAMES]


def with_retirements(rows: pl.DataFrame, retired: pl.Expr) -> pl.DataFrame:
    """Adds `retired_after`, in complete sets, and awards the match to any named `winner`."""
    home, away = named_winner(pl.col("winner") if "winner" in rows else pl.lit(None, pl.String))
    return rows.with_columns(
        retired_after=pl.when(retired).then(pl.sum_horizontal(GOAL_NAMES)),
        awarded_home=pl.when(retired & (home | away)).then(home * 1.0).otherwise("awarded_home"),
        awarded_away=pl.when(retired & (home | away)).then(away * 1.0).otherwise("awarded_away"),
    )
