"""What the bookmakers charge, and on which selections."""

from collections.abc import Iterator
from itertools import product
from typing import get_args

import numpy as np
import polars as pl

from overround.arrays import Floats, Ints
from overround.data.books import Books
from overround.data.tables import AVERAGE, BEST
from overround.markets.catalogue import MARKETS
from overround.report.charts import chart as c
from overround.report.charts.chart import Chart, Json, View
from overround.timeline.prices import Timing
from overround.timeline.timeline import Timeline

_ODDS = (1.3, 1.6, 2, 2.5, 3, 4, 6, 10)
_SUMMARIES = {AVERAGE: "the average price", BEST: "the highest price"}
_NOT_BOOKMAKERS = " In the menu, average and best are the mean and the highest of all their prices."


def price_charts(timeline: Timeline, outcome: Ints) -> Iterator[Chart]:
    """`outcome` is the place of each match's result, or -1."""
    margins, trends, returns = [], [], []
    year, prices = timeline.matches["date"].dt.year().to_numpy(), timeline.prices
    quoted = timeline.data.quotes["bookmaker"].cast(pl.String).value_counts()
    commonest = quoted.sort("count", "bookmaker", descending=[True, False])["bookmaker"].to_list()
    markets = {each.market for each in prices.history.series}
    for market, timing in product((name for name in MARKETS if name in markets), get_args(Timing)):
        choice = {"market": market, "prices": timing}
        means, lines = {}, []
        for place, name in enumerate(commonest):
            books = prices.books(name, market, timing)
            if not len(books.moment):
                continue
            margin = (1 / books.values).sum(axis=1) / MARKETS[market].winners - 1
            years, of_year = np.unique(year[books.moment], return_inverse=True)
            by_year = c.numbers(np.bincount(of_year, margin) / np.bincount(of_year))
            points = {"x": years.tolist(), "y": by_year, "mode": "lines+markers"}
            lines.append(c.series(place, "", _SUMMARIES.get(name, name), **points))
            means[name] = margin.mean()
            if market == timeline.sport.market and (outcome[books.moment] >= 0).any():
                returns.append(
                    View({"bookmaker": name, "prices": timing}, [_return(books, outcome)])
                )
        if means:
            margins.append(_margins(choice, means))
            trends.append(View(choice, lines))
    yield Chart(
        "margins",
        "Bookmakers' margins",
        "How far a book's implied probabilities add up to more than 100%: the price of betting. "
        "Each mean covers the years in which that bookmaker was quoted.",
        margins,
    )
    yield Chart(
        "margin_trend",
        "Margins by year",
        "Margins move, so the same bets may pay more or less now than they did in an old season.",
        trends,
        {
            "xaxis": c.axis(spec="d", showgrid=False, dtick=int(np.ptp(year)) // 7 + 1),
            "yaxis": c.axis(spec="~%", hover=".2%"),
            "hovermode": "x unified",
        },
    )
    yield Chart(
        "longshots",
        "The favourite-longshot bias",
        "The return on backing every price on the result, by its odds, with 95% whiskers. "
        "Bars that sink to the right mean that longshots carry more of the margin."
        + (_NOT_BOOKMAKERS if _SUMMARIES.keys() & commonest else ""),
        returns,
        {
            "xaxis": c.categories("Odds", tickangle=-40),
            "yaxis": c.axis("ROI", "~%", ".1%"),
            "showlegend": False,
        },
    )


def _margins(choice: dict[str, str], means: dict[str, float]) -> View:
    """The bookmakers in order, and apart from them the summaries of them all."""
    ranked = sorted((name for name in means if name not in _SUMMARIES), key=means.__getitem__)
    summaries = [name for name in _SUMMARIES if name in means]
    traces = []
    for title, colour, names in (
        ("Bookmakers", c.BLUE, ranked),
        ("Summaries of them, where nobody can bet", c.MARKET, summaries),
    ):
        x = c.numbers([means[name] for name in names])
        y = c.labels(_SUMMARIES.get(name, name) for name in names)
        if names:
            traces.append(c.bars(title, colour, x=x, y=y, orientation="h", width=0.62))
    layout = c.in_rows(len(means), c.axis(spec="~%", hover=".2%"))
    return View(choice, traces, layout | {"showlegend": bool(summaries), "barmode": "overlay"})


def _return(books: Books, outcome: Ints) -> Json:
    result = outcome[books.moment]
    odds: Floats = books.values[result >= 0].ravel()
    profit = odds * np.eye(books.values.shape[1])[result[result >= 0]].ravel() - 1
    band = np.searchsorted(_ODDS, odds, side="right")
    count, total, spread = (np.bincount(band, each) for each in (None, profit, odds - 1))
    kept = np.flatnonzero(count)
    return c.bars(
        "ROI",
        c.BLUE,
        x=[c.band_names(_ODDS, "g")[each] for each in kept],
        y=c.numbers(total[kept] / count[kept]),
        error_y=c.whiskers(c.Z95 * np.sqrt(spread[kept]) / count[kept], c.INK),
        customdata=count[kept].tolist(),
        hovertemplate="%{y} on %{customdata:,} bets<extra></extra>",
    )
