"""Reads Tennis-Data.co.uk's files, which list the winner first in every pair of columns.

Each pair is put in the order of the players' names, which tells nothing of the result.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import polars as pl

from overround.data.joins.neutral import turn_columns
from overround.data.matches.assemble import assemble
from overround.data.matches.knockouts import round_order
from overround.data.matches.published import as_numbers, published_cells, unassembled
from overround.data.matches.sets import MOST_SETS, count_sets
from overround.data.matches.teams import apply_aliases, one_spelling
from overround.data.reading.bookmakers import BOOKMAKERS
from overround.data.reading.cells import clean, respelled
from overround.data.reading.price_headers import BookColumns
from overround.data.tables import SIDE_NAMES, Dataset, Known, list_defects
from overround.errors import InputError
from overround.sports import TENNIS
from overround.workers import in_threads

_LABELS = {
    "Tournament": "tournament",
    "Round": "tournament_round",
    "Surface": "surface",
    "Court": "court",
    "Series": "series",
    "Winner": "home",
    "Loser": "away",
    "Comment": "comment",
}
_NEEDED = ("Date", "Winner", "Loser", "Tournament", "Round", "Comment", "W1", "L1")
_PAIRS = {"Rank": "rank", "Pts": "rank_points", "sets": "listed_sets"}
_PAIRS |= {str(number): f"set_{number}" for number in range(1, MOST_SETS + 1)}
_BOOKMAKERS = BOOKMAKERS | {"B&W": "bwin", "CB": "centrebet", "EX": "expekt", "UB": "unibet"}
_KNOWN: dict[str, Known] = dict.fromkeys(
    [
        *("tournament", "tournament_round", "surface", "court", "series", "best_of"),
        *("home_rank", "away_rank", "home_rank_points", "away_rank_points"),
    ],
    "before",
)
_FURTHEST = 16  # days from the middle of its tournament, beyond which a date is mistyped
_FORTNIGHT = 7  # the rounds of a tournament that takes two weeks
# A match that was begun and not finished. Any other word, such as Walkover, voids every bet.
_CUT_SHORT = r"(?i)^(r.tired|disq)"
_TOURNAMENT = ("file", "tournament", "number")


def check_file(content: bytes) -> None:
    if not content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"the answer is not a workbook; it starts {content[:40]!r}")


def read_tennis(
    contents: Mapping[Path, bytes],
    files: Mapping[Path, tuple[str, int]],
    aliases: Mapping[str, str],
    threads: int,
) -> Dataset:
    parts = in_threads(
        lambda path: _winner_first(path, contents[path], *files[path]), files, threads
    )
    rows = one_spelling(
        apply_aliases(pl.concat(parts, how="diagonal"), aliases), SIDE_NAMES, _letters
    )
    rows = _with_results(_with_dates(rows))
    usable = (pl.col("date").is_not_null() & (pl.col("home") != pl.col("away"))).fill_null(False)
    named = pl.concat_str("home", "away", separator=", ", ignore_nulls=True)
    lost = list_defects(
        rows.filter(~usable, named != ""), "row", "no date or no two players", named
    )
    rows = rows.filter(usable)
    mended = rows.filter(pl.col("date").ne_missing(pl.col("listed")), ~pl.col("one_day"))
    dates = list_defects(mended, "value", "a date that its round cannot have", named)
    rows = _by_name(rows)
    books = [
        BookColumns(name, "closing", "moneyline", "back", (f"home_{code}", f"away_{code}"), 0.0)
        for code, name in _BOOKMAKERS.items()
        if f"home_{code}" in rows and f"away_{code}" in rows
    ]
    matches = rows.select(
        *("file", "line", "league", "season", "date", "home", "away", *_KNOWN, "retired_after"),
        "^(home|away)_(goals|games|sets)$",
        "^awarded_.*$",
        country="league",
        time=pl.lit(None, pl.Time),
        result_at=pl.lit(None, pl.Datetime("us")),
    )
    raw = unassembled(matches, rows, books, "decimal", _KNOWN, TENNIS)
    return assemble(replace(raw, defects=pl.concat([lost, dates])), (), (), threads)


def _winner_first(path: Path, content: bytes, tour: str, year: int) -> pl.DataFrame:
    """One file under our names, with the winner as `home`."""
    cells = published_cells(path, content, _NEEDED).rename({"Tier": "Series"}, strict=False)
    blank = pl.Series([None] * cells.height, dtype=pl.String)
    numbers, prices = {"Best of": "best_of", tour: "number"}, dict[str, str]()
    for letter, side in (("W", "home"), ("L", "away")):
        numbers |= {letter + suffix: f"{side}_{name}" for suffix, name in _PAIRS.items()}
        prices |= {code + letter: f"{side}_{code}" for code in _BOOKMAKERS}
    listed = pl.col("Date").str.head(10).str.to_date("%Y-%m-%d", strict=False)
    return cells.select(
        *("file", "line"),
        *(
            respelled(cells.get_column(h, default=blank), clean).alias(n)
            for h, n in _LABELS.items()
        ),
        *(each.alias(numbers[each.name]) for each in as_numbers(cells, list(numbers))),
        *(pl.col(header).alias(name) for header, name in prices.items() if header in cells),
        league=pl.lit(tour),
        season=pl.lit(str(year)),
        listed=pl.when(listed.dt.year().is_between(year - 1, year + 1)).then(listed),
    )


def _letters(name: pl.Expr) -> pl.Expr:
    """Del Potro J.M. and Del Potro J. M. have the same letters, and are one player."""
    return name.str.to_lowercase().str.replace_all(r"\W", "")


def _with_dates(rows: pl.DataFrame) -> pl.DataFrame:
    """Give each match a `date` that is not before its players' earlier rounds.

    Until 2002 a whole tournament has its first day's date, so its rounds are spread over the days.
    """
    day, order = pl.col("listed").cast(pl.Int32), round_order(pl.col("tournament_round"))
    rounds = pl.col("order").n_unique().over(_TOURNAMENT)
    days_apart = pl.when(rounds >= _FORTNIGHT).then(2).otherwise(1)
    rows = rows.with_columns(order=order.fill_null(0)).with_columns(
        day=pl.when((day - day.median().over(_TOURNAMENT)).abs() <= _FURTHEST).then(day),
        one_day=(day.n_unique().over(_TOURNAMENT) == 1) & (rounds > 2),
        turn=(pl.col("order").rank("dense").over(_TOURNAMENT) - 1) * days_apart,
    )
    rows = rows.with_columns(
        pl.col("day") + pl.when("one_day").then("turn").otherwise(0),
        first=pl.col("day").min().over(_TOURNAMENT),
        event=pl.struct(_TOURNAMENT).hash(),
    ).sort("order", "file", "line")
    latest: dict[tuple[int, str], int] = {}
    days = []
    matches = rows["event", "order", "first", "day", "home", "away"]
    for event, order, first, own, *players in matches.rows():
        before = max(latest.get((event, player), -1) for player in players) if order else -1
        if first is not None and (own is None or own < before):
            own = max(before + 1, first)
        if own is not None:
            latest |= {(event, each): max(own, latest.get((event, each), -1)) for each in players}
        days.append(own)
    return rows.with_columns(date=pl.Series(days, dtype=pl.Int32).cast(pl.Date))


def _with_results(rows: pl.DataFrame) -> pl.DataFrame:
    """A match is finished if it is said to be, and the winner has two sets and the lead."""
    games = [(pl.col(f"home_set_{n}"), pl.col(f"away_set_{n}")) for n in range(1, MOST_SETS + 1)]
    rows = rows.with_columns(**count_sets(games))

    def is_won(home: str, away: str) -> pl.Expr:
        return ((pl.col(home) >= 2) & (pl.col(home) > pl.col(away))).fill_null(False)

    listed = is_won("home_listed_sets", "away_listed_sets")
    rows = rows.with_columns(
        pl.when(listed & (pl.col("comment") == "Completed"))
        .then(f"{side}_listed_sets")
        .otherwise(f"{side}_sets")
        .alias(f"{side}_sets")
        for side in SIDE_NAMES
    )
    completed = pl.col("comment").str.to_lowercase() == "completed"
    finished = completed & is_won("home_sets", "away_sets")
    retired = ~finished & (completed | pl.col("comment").str.contains(_CUT_SHORT))
    # Where the games and the sets disagree on how many sets were complete, the fewer count.
    sets = (pl.col(f"home_{name}") + pl.col(f"away_{name}") for name in ("sets", "listed_sets"))
    return rows.with_columns(
        home_goals=pl.when(finished).then("home_sets"),
        away_goals=pl.when(finished).then("away_sets"),
        awarded_home=pl.when(retired).then(1.0),
        awarded_away=pl.when(retired).then(0.0),
        retired_after=pl.when(retired).then(pl.min_horizontal(sets).fill_null(0.0)),
    )


def _by_name(rows: pl.DataFrame) -> pl.DataFrame:
    turned = _letters(pl.col("home")) > _letters(pl.col("away"))
    return turn_columns(rows.with_columns(reversed=turned), rows.columns)
