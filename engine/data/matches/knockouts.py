"""Keeps a draw from being known in advance: who plays in the next round is itself a result."""

import datetime as dt
import math

import polars as pl

from overround.data.reading.cells import team_key
from overround.data.reading.origins import place
from overround.data.tables import KICKOFF, SIDE_NAMES, Dataset
from overround.errors import InputError
from overround.scenario.spans import seconds

_ROUNDS = {
    r"^(round.?robin|rr|group.*)$": 0,
    r"^(quarter.?finals?|qf)$": 1001,
    r"^(semi.?finals?|sf)$": 1002,
    r"^((the )?finals?|f)$": 1003,
}
_DRAW_SIZE = r"^(?:r|round of |last )(16|32|64|128)$"
_NEVER = dt.datetime(9999, 1, 1)
_BETWEEN_ROUNDS = dt.timedelta(minutes=30)
# In a league, the side that plays again first has won about half the time.
_WINNERS_GO_ON, _STANDARD_ERRORS = 0.7, 4


def round_order(rounds: pl.Expr) -> pl.Expr:
    """A number that grows from round to round, from words like 2nd Round, R16 or QF. Else null."""
    text = team_key(rounds.cast(pl.String))
    return pl.coalesce(
        *(pl.when(text.str.contains(words)).then(order) for words, order in _ROUNDS.items()),
        1000 - text.str.extract(_DRAW_SIZE).cast(pl.Int32),
        text.str.extract(r"^(?:r|round )?(\d)(?:\.0|(?:st|nd|rd|th) round)?$").cast(pl.Int32),
    )


def in_turn(matches: pl.DataFrame) -> pl.DataFrame:
    """Where a player has several matches on a day with no times, put them in order of round.

    Each later one starts half an hour after the one before, and is over when the day ends.
    """
    untimed = matches.filter(pl.col("time").is_null())
    sides = pl.concat(
        untimed.select("match", "country", "date", player=each) for each in SIDE_NAMES
    )
    again = sides.filter(pl.struct("country", "date", "player").is_duplicated())["match"]
    busy = untimed.filter(pl.col("match").is_in(again.implode()))
    if busy.is_empty():
        return matches
    rounds = busy.get_column("tournament_round", default=pl.Series([None] * busy.height))
    busy = busy.with_columns(order=round_order(pl.lit(rounds))).sort("order", "file", "line")
    if busy["order"].has_nulls():
        file, line, date = busy["file", "line", "date"].row(0)
        raise InputError(
            f"{place(file, line)}: one of these sides has another match on {date}, and the later "
            "would give away who won the earlier. Give them a `time`, or a `round` like R16 or QF."
        )
    played: dict[tuple[object, ...], int] = {}
    times = {}
    for match, country, date, *players in busy["match", "country", "date", *SIDE_NAMES].rows():
        turn = max(played.get((country, date, player), 0) for player in players)
        played |= {(country, date, player): turn + 1 for player in players}
        if turn:
            noon = dt.datetime.combine(date, dt.time(12))
            times[match] = (noon + min(turn, 23) * _BETWEEN_ROUNDS).time()
    later = pl.col("match").replace_strict(times, default=None, return_dtype=pl.Time)
    day_end = pl.col("date").cast(pl.Datetime("us")) + dt.timedelta(days=1)
    return matches.with_columns(
        pl.col("time").fill_null(later),
        pl.col("result_at").fill_null(pl.when(later.is_not_null()).then(day_end)),
        time_assumed=later.is_not_null(),
    )


def stated_time(matches: pl.DataFrame) -> pl.Expr:
    """Each match's time, unless `in_turn` made it up."""
    assumed = (
        pl.col("time_assumed").fill_null(False) if "time_assumed" in matches else pl.lit(False)
    )
    return pl.when(~assumed).then("time")


def keep_turns(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """The `new` rows of the same matches, but the `old` where a player's would change order."""
    old = old.with_columns(time=KICKOFF.dt.time(), time_assumed=True)
    new = new.with_columns(time_assumed=stated_time(new).is_null() & pl.col("time").is_not_null())
    while True:
        was, start = (each.select(KICKOFF).to_series() for each in (old, new))
        early = start <= _of_either_player(new, KICKOFF, 1).max_horizontal()
        undone = (early | (start >= next_starts(new))).fill_null(False) & (start != was)
        if not undone.any():
            return new
        new = pl.concat([new.filter(~undone), old.filter(undone)]).sort("match")


def refuse_unmarked_knockout(data: Dataset, opened: str | None) -> None:
    """Refuse data in which a side's next match is on offer too soon, and shows that it won."""
    matches, offered = data.matches, pl.col("early_at")
    if opened:
        offered = pl.min_horizontal(offered, KICKOFF - dt.timedelta(seconds=seconds(opened)))
    before, after = (_of_either_player(matches, offered, back) for back in (1, -1))
    # Matches on one day with no times may be in any order, so either may be the next.
    home, away = (
        pl.when(before[side] == offered).then(offered).otherwise(after[side]).fill_null(_NEVER)
        for side in SIDE_NAMES
    )
    lead = pl.col("home_goals") - pl.col("away_goals")
    telling = (pl.min_horizontal(home, away) < pl.col("result_at")) & (home != away) & (lead != 0)
    won = matches.select(((home < away) == (lead > 0)).filter(telling)).to_series()
    count, wins = len(won), won.sum()
    if wins > _WINNERS_GO_ON * count and 2 * wins - count >= _STANDARD_ERRORS * math.sqrt(count):
        raise InputError(
            f"{matches['file'][0]} looks like a knockout: the side that plays again first won "
            f"{wins:,} of {count:,} matches, so the schedule gives results away. Set knockout = "
            "true under [data], so that each round waits for the one before. Set it to false only "
            "if every match was fixed in advance."
        )


def next_starts(matches: pl.DataFrame) -> pl.Series:
    """When either player's next match starts, by when this one's result must have been known."""
    return _of_either_player(matches, KICKOFF, -1).min_horizontal()


def paired_at(matches: pl.DataFrame) -> pl.Series:
    """When both players' earlier matches had their results. Null if neither has had one."""
    return _of_either_player(matches, pl.col("result_at"), 1).max_horizontal()


def _of_either_player(matches: pl.DataFrame, time: pl.Expr, back: int) -> pl.DataFrame:
    """For each side, the `time` of its previous match (`back` is 1) or its next (-1)."""
    rows = matches.with_row_index("row")
    sides = pl.concat(
        rows.select("row", "country", side=place, player=name, time=time)
        for place, name in enumerate(SIDE_NAMES)
    ).sort("row", "side")
    found = sides.select(pl.col("time").shift(back).over("country", "player")).to_series()
    return pl.DataFrame({name: found.gather_every(2, at) for at, name in enumerate(SIDE_NAMES)})
