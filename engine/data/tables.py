"""The tables that every source gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from overround.markets.catalogue import MARKETS, SIDES

# Matches hold these, and any statistic as a pair of Float64 columns `home_NAME` and `away_NAME`.
# A match with no result has no goals. An awarded one has only the score that the table counts.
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
        "neutral": pl.Boolean(),  # neither side is at home
        "early_at": pl.Datetime("us"),  # when its early prices stood
        "result_at": pl.Datetime("us"),  # when its result became known
        "file": pl.String(),
        "line": pl.UInt32(),
    }
)

SIDE_NAMES = ("home", "away")
GOAL_NAMES = ("home_goals", "away_goals")
AWARDED_NAMES = ("awarded_home", "awarded_away")
TIMINGS = ("early", "closing", "timed")
ODDS = ("odds_1", "odds_2", "odds_3")
WIDEST_LINE = 20.0

# A quote is one bookmaker's whole book: a price for each of the market's selections, in their
# order, and NaN past them. `line` is 0 where the market has none, and the home side's in a
# handicap. Only timed quotes have a `known_at`, and one with no prices withdraws those before it.
QUOTES = pl.Schema(
    {
        "match": pl.UInt32(),
        "bookmaker": pl.Categorical(),
        "timing": pl.Enum(TIMINGS),
        "known_at": pl.Datetime("us"),
        "market": pl.Enum(list(MARKETS)),
        "side": pl.Enum(SIDES),
        "line": pl.Float64(),
        **dict.fromkeys(ODDS, pl.Float64()),
    }
)

# What the `market` of each row is like.
HAS_LINE = pl.col("market").is_in([name for name, market in MARKETS.items() if market.has_line])
WIDTH = pl.col("market").replace_strict(
    {name: len(market.selections) for name, market in MARKETS.items()}, return_dtype=pl.UInt32
)

# What was left out. `what` is "row", "value", "joined row" or "book", and a book has a `market`.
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
    """Once assembled, `match` is the row number, in order of kick-off, and quotes follow it."""

    matches: pl.DataFrame
    quotes: pl.DataFrame
    defects: pl.DataFrame = field(default_factory=DEFECTS.to_frame)
    # The columns that are known ahead of the result. All others come with it.
    known: Mapping[str, Known] = field(default_factory=dict)
    hashes: Mapping[str, str] = field(default_factory=dict)
    simulated: bool = False
    joined: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # each join's columns
    # Facts by team and date. `matches` has them as of the match day, until a decision is sooner.
    dated: tuple[pl.DataFrame, ...] = ()
    fixtures: tuple[int, ...] = ()  # the matches that a list of fixtures asked about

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
