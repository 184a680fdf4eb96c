"""Each strategy's return by kind of bet, beside what the market expected."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from overround.analysis import Figures
from overround.report.charts import chart as c
from overround.report.charts.chart import Chart, View
from overround.report.splits import SPLITS, group_name, with_every_column
from overround.report.summary_tables import series_places
from overround.sports import Sport

_AMOUNTS = ("count", "staked", "realised", "by_market", "variance")


def breakdown_charts(strategies: Figures, bets: pl.DataFrame, sport: Sport) -> Iterator[Chart]:
    """`bets` come from `amounts_of`."""
    bets, places = with_every_column(bets), series_places(strategies)
    for key, split in SPLITS.items():
        totals = (
            bets.group_by("strategy", split.group.alias("group"))
            .agg(pl.col(_AMOUNTS).sum())
            .drop_nulls("group")
            .sort("group")
        )
        names = [group_name(key, group, sport) for group in totals["group"]]
        totals = totals.with_columns(group=pl.Series(names, dtype=pl.String))
        views = [
            _view(own, name, c.colour(places[name]), figures)
            for name, figures in strategies.items()
            if (own := totals.filter(strategy=name)).height
        ]
        yield Chart(f"by_{key}", f"By {split.title}", split.question, views)


def _view(totals: pl.DataFrame, name: str, colour: str, figures: Figures) -> View:
    y = c.labels(f"{group} ({count:,.0f})" for group, count in totals["group", "count"].rows())
    staked = totals["staked"].to_numpy()
    traces = [
        c.bars(
            "ROI",
            colour,
            x=c.numbers(totals["realised"].to_numpy() / staked),
            y=y,
            orientation="h",
            width=0.62,
            customdata=c.numbers(totals["realised"], 2),
            hovertemplate="%{x}, a profit of %{customdata:,.2f}",
        )
    ]
    if figures["market_expected_profit"] is not None:
        luck = c.whiskers(c.Z95 * np.sqrt(totals["variance"].to_numpy()) / staked, c.INK)
        expected = c.numbers(totals["by_market"].to_numpy() / staked)
        traces.append(
            c.dots("Market expects ± luck", c.INK, "diamond", x=expected, y=y, error_x=luck)
        )
    return View({"strategy": name}, traces, c.in_rows(len(y), c.axis(spec="~%", hover=".1%")))
