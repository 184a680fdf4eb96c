"""The ways to split bets into groups, which the page's tables and Python's charts both follow."""

import calendar
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from overround.markets.catalogue import SELECTIONS
from overround.report.charts.chart import band_names
from overround.report.words import league_name, selection_name
from overround.sports import Sport

_ODDS = (1.5, 2, 3, 5, 10)
_EDGES = (-0.05, 0, 0.05, 0.1, 0.2, 0.4)
_HOURS = (0.05, 1, 6, 24, 48, 96)
_LEADS = ("at the start", "under 1 hour", "1 to 6 hours", "6 to 24 hours")
_LEADS_IN_DAYS = ("1 to 2 days", "2 to 4 days", "4 days or more")
# Columns that a table of bets may lack: it may be from an old folder, or have no use for them.
_OPTIONAL = {
    **dict.fromkeys(("member", "status", "outcome"), pl.String),
    **dict.fromkeys(("hours_left", "closing_odds", "home_goals", "away_goals"), pl.Float64),
    **dict.fromkeys(("home_count", "away_count"), pl.Float64),
}


class Split(NamedTuple):
    title: str
    question: str
    group: pl.Expr  # text, or an enum where the groups have an order


def with_every_column(bets: pl.DataFrame) -> pl.DataFrame:
    absent = (pl.lit(None, kind).alias(key) for key, kind in _OPTIONAL.items() if key not in bets)
    return bets.with_columns(absent)


def group_name(key: str, group: str, sport: Sport) -> str:
    """What a reader calls a group of this split."""
    if key == "league":
        return league_name(group, sport)
    return selection_name(group, sport) if key in ("selection", "market") else group


def spread() -> pl.Expr:
    """The standard deviation of a bet's profit for each unit staked, were the market right.

    It is taken to win or lose in full, which errs on the wide side.
    """
    expected = pl.col("market_edge").fill_null(0)
    above, below = (
        pl.col("net_odds") - 1 - expected,
        expected + pl.col("liability") / pl.col("stake"),
    )
    return (above * below).clip(0).sqrt()


def _named(place: pl.Expr, names: Sequence[str]) -> pl.Expr:
    return pl.lit(pl.Series(names, dtype=pl.Enum(names))).gather(place)


def _band(column: str, bounds: Sequence[float], names: Sequence[str]) -> pl.Expr:
    passed = [pl.col(column) >= bound for bound in bounds]
    return _named(pl.sum_horizontal(passed, ignore_nulls=False), names)


def _selection() -> pl.Expr:
    """Laying a selection is apart from backing it. A log's own words for a bet are "other"."""
    names = [*SELECTIONS, "other"]
    place = pl.col("selection").cast(pl.Enum(names), strict=False).to_physical()
    laid = (pl.col("side") == "lay").fill_null(False) * len(names)
    return _named(
        place.fill_null(len(SELECTIONS)) + laid, [*names, *(f"lay {each}" for each in names)]
    )


SPLITS = {
    "member": Split("member", "What each part of the portfolio added.", pl.col("member")),
    "status": Split(
        "backtest's choice",
        "Taken: the backtest made the same bet. Added: only you did.",
        pl.col("status"),
    ),
    "season": Split("season", "Is the result steady, or one season's work?", pl.col("season")),
    "league": Split("league", "Does one league carry the rest?", pl.col("league")),
    "market": Split("market", "Margins, and so losses, differ by market.", pl.col("market")),
    "selection": Split(
        "selection", "A lean to one selection often marks a bias in the model.", _selection()
    ),
    "bookmaker": Split(
        "bookmaker", "An edge at one bookmaker lasts as long as its account.", pl.col("bookmaker")
    ),
    "odds_band": Split(
        "odds",
        "Long odds carry more margin and more luck.",
        _band("odds", _ODDS, band_names(_ODDS, "g")),
    ),
    "edge_band": Split(
        "edge",
        "If the model's edges are real, the return rises with them.",
        _band("edge", _EDGES, band_names(_EDGES, ".0%")),
    ),
    "lead": Split(
        "time before the start",
        "Early prices err more, but take less money. A match with no time counts from noon.",
        _band("hours_left", _HOURS, (*_LEADS, *_LEADS_IN_DAYS)),
    ),
    "month": Split(
        "month",
        "Models know least as a season opens, and of motives as it ends.",
        _named(pl.col("date").dt.month() - 1, calendar.month_name[1:]),
    ),
}
