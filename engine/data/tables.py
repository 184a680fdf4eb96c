"""The tables that every source gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from overround.markets.catalogue import BUILT_IN, SELECTIONS, SIDES
from overround.sports import FOOTBALL, Sport

# Matches hold these, and any statistic as a pair of Float64 columns `home_NAME` and `away_NAME`.
# A match with no result has no goals. An awarded one has only the score that the table counts.
# Where a player retired, `retired_after` has the complete sets, and the match is awarded 1-0.
# Teams of one `country` are one pool, in which a name is one club. `tier` 0 is the top division.
MATCHES = pl.Schema(
    {
        "match": pl.UInt32(),
        "league": pl.String(),
        "country": pl.String(),
        "tier": pl.Int8(),
        "season": pl.String(),
        "date": pl.Date(),
        "time": pl.Time(),
        "home": pl.String(),
        "away": pl.String(),
        "home_goals": pl.Float64(),
        "away_goals": pl.Float64(),
        "awarded_home": pl.Float64(),
        "awarded_away": pl.Float64(),
        "goals_assumed": pl.Boolean(),  # it was level after 90 minutes, at these goals or fewer
        "extra_time_played": pl.Boolean(),
        "neutral": pl.Boolean(),  # neither side is at home
        "early_at": pl.Datetime("us"),  # when its early prices stood
        "result_at": pl.Datetime("us"),  # when its result became known
        "file": pl.String(),
        "line": pl.UInt32(),
    }
)

# A match with no time kicks off at noon.
KICKOFF = pl.col("date").dt.combine(pl.col("time").fill_null(pl.time(12)), "us")
SIDE_NAMES = ("home", "away")
MATCH_NAMES = ("date", "league", *SIDE_NAMES)  # the columns by which a person knows a match
GOAL_NAMES = ("home_goals", "away_goals")
AWARDED_NAMES = ("awarded_home", "awarded_away")
TIMINGS = ("early", "closing", "timed")
EARLY, CLOSING, TIMED = range(len(TIMINGS))
# Any statistic has its markets, so their names are open. This series gives the first their codes.
_MARKET = pl.Categorical(pl.Categories("overround market", physical=pl.UInt8))
_FIRST_MARKETS = pl.Series(BUILT_IN, dtype=_MARKET)

# A quote is one selection's price. `line` is 0 where the market has none, and the home side's in a
# handicap. A price of NaN withdraws the one before it. A source may leave out `known_at` for early
# and closing quotes, which then take their match's times.
QUOTES = pl.Schema(
    {
        "match": pl.UInt32(),
        "bookmaker": pl.Categorical(),
        "market": _MARKET,
        "side": pl.Enum(SIDES),
        "timing": pl.Enum(TIMINGS),
        "known_at": pl.Datetime("us"),
        "line": pl.Float32(),
        "selection": pl.Enum(SELECTIONS),
        "odds": pl.Float64(),
        "size": pl.Float64(),  # the most that can be staked at it, if that is known
        "level": pl.UInt8(),  # in an exchange's ladder, how many better prices stand with it
        # Of a timed quote: the seconds for which it stands, if there is a limit, and whether its
        # line stays on offer when the bookmaker's next update leaves it out.
        "max_age": pl.UInt32(),
        "changes_only": pl.Boolean(),
    }
)
# The quotes that are alike in all of these are the levels of one ladder.
LADDER = ("match", "bookmaker", "market", "side", "timing", "known_at", "line", "selection")
DEFAULT_MAX_AGE = 3600
# Each time at which a match's kick-off was listed anew. The first also counts before its time.
KICKOFFS = pl.Schema(
    {"match": pl.UInt32(), "known_at": pl.Datetime("us"), "kickoff": pl.Datetime("us")}
)

# What was left out: a "row", "value", "joined row", joined "table", "bookmaker" or "book", which
# has a `market`.
DEFECTS = pl.Schema(
    {
        "file": pl.String(),
        "line": pl.UInt32(),
        "what": pl.String(),
        "reason": pl.String(),
        "detail": pl.String(),
        "market": pl.String(),
    }
)


def list_defects(
    rows: pl.DataFrame,
    what: str,
    reason: str | pl.Series,
    detail: pl.Expr,
    market: pl.Expr | None = None,
) -> pl.DataFrame:
    """A defect for each of `rows`, which have a `file` and a `line`."""
    found = rows.with_columns(
        what=pl.lit(what), reason=pl.lit(reason), detail=detail, market=market
    )
    return found.select(*DEFECTS).cast(DEFECTS)


AVERAGE, BEST = "average", "best"  # summaries of the market, quoted like bookmakers
UNNAMED = "unnamed"  # the bookmaker of prices whose file names none

Known = Literal["before", "kickoff"]


@dataclass(frozen=True)
class Dataset:
    """A source's tables. Once it is assembled, `match` is the row number, in order of kick-off.

    The quotes then all have their times, and are in the order of `quotes.sort_quotes`.
    """

    matches: pl.DataFrame
    quotes: pl.DataFrame
    defects: pl.DataFrame = field(default_factory=DEFECTS.to_frame)
    # The columns that are known ahead of the result. All others come with it.
    known: Mapping[str, Known] = field(default_factory=dict)
    hashes: Mapping[str, str] = field(default_factory=dict)
    simulated: bool = False
    joined: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # each join's columns
    # Facts by team and time. `matches` has them as of the match day, until a decision sets them.
    dated: tuple[pl.DataFrame, ...] = ()
    fixtures: tuple[int, ...] = ()  # the matches that a list of fixtures asked about
    kickoffs: pl.DataFrame = field(default_factory=KICKOFFS.to_frame)  # where a feed shows them
    # The file of each bookmaker whose opening prices have no time, since `opened` is not set.
    opening: Mapping[str, str] = field(default_factory=dict)
    sport: Sport = FOOTBALL

    @property
    def statistics(self) -> list[str]:
        """The names that have a value for both sides in some match."""
        columns = set(self.matches.columns)
        names = (name.removeprefix("home_") for name in self.matches.columns)
        return [
            name
            for name in dict.fromkeys(names)
            if {f"home_{name}", f"away_{name}"} <= columns
            and self.matches[f"home_{name}"].dtype.is_numeric()
            and self.matches[f"home_{name}"].count()
        ]
