"""Packs the bets for the page, whose scripts filter them, add them up and list them."""

import base64
import zlib
from collections.abc import Callable, Sequence

import polars as pl

from overround.markets.catalogue import HALF_TIME, MARKETS
from overround.markets.settlement import OUTCOMES
from overround.replay.log_settling import CASHED_OUT
from overround.report.charts import chart as c
from overround.report.charts.chart import Json
from overround.report.splits import SPLITS, group_name, spread, with_every_column
from overround.report.words import bet_template
from overround.sports import Sport

MOST_BETS = 250_000
_BET = ("side", "market", "selection", "line")
_SCORE = ("market", "home_goals", "away_goals", "home_count", "away_count")
_ARRAYS: dict[type[pl.DataType], str] = {
    pl.Float32: "Float32",
    pl.UInt32: "Uint32",
    pl.UInt16: "Uint16",
    pl.UInt8: "Uint8",
}
# Those that are only shown are rounded, which halves their room.
_NUMBERS = (
    pl.col("repeat", "line", "odds", "stake", "profit", "closing_edge"),
    pl.col("probability", "edge", "market_edge").round(4),
    pl.col("closing_odds").round(2),
    spread().round(2).alias("spread"),
)
# The script fills these lines in, from the bets that pass the filters.
_LINES = [c.line("Profit", c.BLUE), c.line("Expected at closing prices", c.MARKET, "dash")]
_CHART = {
    "layout": c.over_time(c.axis(hover=",.2f")) | {"height": 170},
    "views": [c.View({}, _LINES)._asdict()],
}


def pack_bets(tables: Sequence[pl.DataFrame], sport: Sport) -> Json | None:
    """Compresses the bets' columns, in order of match. A text is stored as its place in a list."""
    tables = [each for each in tables if each.height]
    if not tables:
        return None
    every = with_every_column(pl.concat(tables, how="diagonal_relaxed"))
    listed = every
    if every.height > MOST_BETS:  # whole days, so that a total since the first of them is true
        latest = every.top_k(MOST_BETS, by="date")
        listed = latest.filter((pl.col("date") > pl.min("date")) | (pl.n_unique("date") == 1))
    texts = listed.select(
        *("date", "strategy", "home", "away", "side"),
        *(split.group.alias(key) for key, split in SPLITS.items()),
        outcome=_outcome(),
        bet=_written(listed, _BET, bet_template),
        score=_written(listed, _SCORE, _score),
    )
    coded = {each.name: _coded(each) for each in texts}
    columns = listed.select(_NUMBERS).cast(pl.Float32).hstack([each for each, _ in coded.values()])
    columns = columns.sort("date", "home", "away", maintain_order=True)
    # The widest come first, so that each starts at a multiple of its width.
    ordered = [each for kind in _ARRAYS for each in columns if each.dtype == kind]
    packed = zlib.compress(b"".join(each.to_numpy().tobytes() for each in ordered), level=1)
    names = {key: own for key, (_, own) in coded.items()}
    return {
        "total": every.height,
        "count": listed.height,
        "arrays": {each.name: _ARRAYS[type(each.dtype)] for each in ordered},
        "names": names,
        "labels": {key: [group_name(key, name, sport) for name in names[key]] for key in SPLITS},
        "splits": {key: [split.title, split.question] for key, split in SPLITS.items()},
        "competitor": sport.competitor,
        "example": names["home"][len(names["home"]) // 2].replace(",", ""),
        "chart": _CHART,
        "packed": base64.b64encode(packed).decode(),
    }


def _coded(column: pl.Series) -> tuple[pl.Series, list[str]]:
    """Each value's place among the names. A missing one has the name "", which is last."""
    names = column.drop_nulls().unique().sort()
    places = column.replace_strict(names, range(len(names)), default=len(names))
    kind = pl.UInt8 if len(names) < 2**8 else pl.UInt16 if len(names) < 2**16 else pl.UInt32
    written = names.cast(pl.String).to_list()
    return places.cast(kind), [*written, ""] if column.has_nulls() else written


def _written(
    bets: pl.DataFrame, keys: Sequence[str], write: Callable[..., str | None]
) -> pl.Series:
    """Calls `write` once for each distinct row of these columns."""
    distinct = bets.select(keys).unique()
    words = pl.Series("words", [write(*row) for row in distinct.rows()], pl.String)
    known = distinct.with_columns(words)
    each = bets.select(keys).join(known, keys, "left", nulls_equal=True, maintain_order="left")
    return each["words"]


def _score(market: str, *counts: float | None) -> str | None:
    """The score in the statistic that settled the bet, such as goals or corners."""
    statistics = MARKETS[market].statistics if market in MARKETS else ("goals",)
    scores = []
    for statistic in statistics:
        home, away = counts[:2] if statistic == "goals" else counts[2:]
        if home is None or away is None:
            return None
        unit = {"goals": "", HALF_TIME: " at half time"}.get(statistic, f" {statistic}")
        scores.append(f"{home:g}–{away:g}{unit.replace('_', ' ')}")
    return ", ".join(scores)


def _outcome() -> pl.Expr:
    """Older folders store no outcome, so theirs is worked out from the profit."""
    profit = pl.col("profit")
    whole = pl.when(profit > 0).then(pl.col("stake") * (pl.col("net_odds") - 1))
    halves = 2 * profit / whole.otherwise("liability")
    fits = pl.when((halves - halves.round()).abs() < 0.15).then(2 - halves.round())
    read = fits.replace_strict(dict(enumerate(OUTCOMES)), default="other")
    outcome = (
        pl.when(profit.is_null()).then(pl.lit("no result")).otherwise(pl.coalesce("outcome", read))
    )
    return outcome.cast(pl.Enum([*OUTCOMES, CASHED_OUT, "other", "no result"]))
