"""Refuses a user's file whose columns hold other prices than their headers say.

Each book may look sound, so only the many together show it. The limits were chosen so that none of
Football-Data.co.uk's seasons is refused, alone or with the others of its division in one file.
"""

import datetime as dt
from collections.abc import Mapping

import polars as pl

from overround.data.broken_prices import WRONG_WAY
from overround.data.reading.delimited import PASTED
from overround.data.tables import Dataset
from overround.errors import InputError
from overround.markets.catalogue import MARKETS, Market

_SUMMER = dt.timedelta(days=55)
_FEWEST, _MANY = 3, 30  # rows that show a shape, and that show a margin or a trend
_PLAUSIBLE = (0.8, 1.4)  # what the implied probabilities of any real book sum to
_LEAP, _ALIKE = 0.04, 0.005  # of a bookmaker's median margin
_PRICES = ("first", "second", "third")
_BOOK = ["file", "bookmaker", "timing", "market", "side"]


def refuse_misplaced(rows: pl.DataFrame, quotes: pl.DataFrame) -> None:
    """Judge each stretch of a file between two long breaks, as each may be a pasted season.

    Rows with another number of cells give a season away. A spreadsheet pads short rows, but then
    a book's numbers are no book, or are in the wrong order, or have another bookmaker's margin.
    """
    leap = (pl.col("date").diff().abs() >= _SUMMER) | (pl.col("file") != pl.col("file").shift())
    rows = rows.with_columns(
        pl.col("file").cast(pl.Categorical), stretch=leap.fill_null(True).cum_sum()
    )
    overhang, odd = pl.col("overhang"), pl.col("odd")
    shapes = rows.group_by("file", "stretch").agg(
        pl.col("line").min(), pl.len(), odd=(overhang < 0).all() | ((overhang > 0).mean() > 0.5)
    )
    enough = pl.col("len") >= _FEWEST
    _refuse(
        shapes.filter(odd, enough, (~odd).any().over("file")),
        f"another number of columns than the header, {PASTED}",
    )
    books = _summarise(rows, quotes)
    _refuse(
        books.filter(odd, enough, (~odd).any().over(_BOOK)),
        f"numbers that do not fit their headers, {PASTED}",
    )
    books = books.filter(~odd, pl.col("len") >= _MANY)
    remedy = "Check `columns`, and if seasons are pasted together keep each under its own header."
    # Invented prices, or another sport's, have no column that passes for football's draw.
    elsewhere = pl.min_horizontal("odd_first", "odd_third") < pl.col("odd_draws") / 4
    _refuse(
        books.filter(pl.col("odd_draws") > 8 + 0.08 * pl.col("len"), elsewhere),
        f"{{}} 1x2 prices whose second is no draw's: they go home, draw, away. {remedy}",
    )
    _refuse(
        books.filter(pl.col("foresight").fill_nan(0) < -3),
        "{} {} prices that keep favouring the wrong side. Its sides or its goals are swapped, or "
        f"a handicap's line is not the home side's, which is negative for a favourite. {remedy}",
    )
    _refuse(_moved(books.filter(market="1x2")), f"another bookmaker's margin under {{}}, {PASTED}")


def refuse_wrong_way(data: Dataset) -> None:
    """Refuse a file with many handicaps the wrong way round, as its others will be wrong too."""
    wrong = data.defects.filter(reason=WRONG_WAY).group_by("file")
    counts = wrong.agg(pl.col("line").min(), wrong=pl.col("line").n_unique()).join(
        data.matches.group_by("file").len(), on="file"
    )
    _refuse(
        counts.filter(pl.col("wrong") > _FEWEST + 0.05 * pl.col("len")),
        "many handicaps that give a start to the clear favourite. The line must be the home "
        "side's, with its sign: negative for a home favourite.",
    )


def _summarise(rows: pl.DataFrame, quotes: pl.DataFrame) -> pl.DataFrame:
    """A row for each book in each stretch. `foresight` is in standard errors."""
    first, second, third = (pl.col(name) for name in _PRICES)
    home, away, market = pl.col("home_goals"), pl.col("away_goals"), pl.col("market")
    markets = {name: MARKETS[name] for name in quotes["market"].unique()}
    winners = {name: each.winners for name, each in markets.items()}
    total = pl.sum_horizontal(first, second, third)
    lead = (first - third) / total

    def misfits(draw: pl.Expr, one: pl.Expr, other: pl.Expr) -> pl.Expr:
        """In football, the draw's probability follows closely from the gap between the sides'."""
        usual = 0.3 - 0.27 * ((one - other) / total) ** 2
        return (((draw / total - usual).abs() > 0.1) & (market == "1x2")).sum()

    expected = (
        pl.when(market="1x2").then(lead)
        .when(market="moneyline").then(first - second)
        .when(market="handicap").then(first - second - pl.col("handicap"))
        .when(market="totals").then(first - second + pl.col("handicap"))
    )  # fmt: skip
    about = rows.select("match", "file", "line", "stretch", home, away)
    return (
        _side_by_side(quotes, markets)
        .join(about.lazy(), on="match")
        .with_columns(
            total=total / market.replace_strict(winners, return_dtype=pl.Float64),
            expected=expected.fill_nan(None),
            happened=pl.when(market="totals").then(home + away).otherwise(home - away),
        )
        .group_by(*_BOOK, "stretch")
        .agg(
            pl.col("line").min(),
            pl.len(),
            odd=pl.col("total").is_between(*_PLAUSIBLE).mean() < 0.5,
            margin=pl.col("total").median(),
            odd_draws=misfits(second, first, third),
            odd_first=misfits(first, second, third),
            odd_third=misfits(third, first, second),
            foresight=pl.corr("expected", "happened") * pl.col("happened").count().sqrt(),
        )
        .collect()
    )


def _side_by_side(quotes: pl.DataFrame, markets: Mapping[str, Market]) -> pl.LazyFrame:
    """The implied probabilities of each whole book of two or three prices, with 0 for no third.

    The quotes are as `list_quotes` gives them, with each book's selections in turn.
    """
    small = {name: each.names for name, each in markets.items() if len(each.names) <= len(_PRICES)}
    opens = pl.any_horizontal(
        False,
        *((pl.col("market") == n) & (pl.col("selection") == own[0]) for n, own in small.items()),
    )
    has_third = pl.col("market").is_in([name for name, own in small.items() if len(own) == 3])
    implied = 1 / pl.col("odds")
    return (
        quotes.lazy()
        .rename({"line": "handicap"})
        .with_columns(
            first=implied,
            second=implied.shift(-1),
            third=pl.when(has_third).then(implied.shift(-2)).otherwise(0.0),
        )
        .filter(opens, pl.all_horizontal(pl.col(_PRICES).is_finite()))
    )


def _moved(books: pl.DataFrame) -> pl.DataFrame:
    """The books whose margin leapt to the margin that another bookmaker had until then."""
    before = books.select(*_BOOK, pl.col("stretch") + 1, was="margin")
    pairs = before.join(books, on=[*_BOOK, "stretch"], how="left")
    change = (pl.col("margin") - pl.col("was")).abs()
    left = pairs.filter((change > _LEAP / 2).fill_null(True)).select("file", "stretch", other="was")
    both = pairs.filter(change > _LEAP).join(left, on=("file", "stretch"))
    return both.filter((pl.col("margin") - pl.col("other")).abs() < _ALIKE)


def _refuse(found: pl.DataFrame, symptom: str) -> None:
    """Refuse the first of these rows. `symptom` may have a {} for the bookmaker and the market."""
    found = found.sort("file", "line", *(name for name in _BOOK[1:] if name in found))
    if found.height:
        row = found.row(0, named=True)
        what = symptom.format(row.get("bookmaker"), row.get("market"))
        raise InputError(f"{row['file']}, from line {row['line']}, has {what}")
