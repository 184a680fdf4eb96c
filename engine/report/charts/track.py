"""A live record over time, beside the backtest's same weeks and its promise."""

from collections.abc import Iterator

import polars as pl

from overround.analysis import Figures
from overround.report.charts import chart as c
from overround.report.charts.chart import Chart, Json, Steps, View

_PROMISE = "The least promised"


def track_charts(strategies: Figures, bets: pl.DataFrame, pairs: pl.DataFrame) -> Iterator[Chart]:
    profits, closes = [], []
    for name, figures in strategies.items():
        live, promise = bets.filter(strategy=name).drop_nulls("profit"), figures["promise"]
        modelled = pairs.filter(strategy=name).drop_nulls("profit_backtest")
        if live.is_empty():
            continue
        steps = Steps.over(pl.concat([live["date"], modelled["date"]]).to_physical().to_numpy())
        lines = [
            _line("Backtest, same weeks", c.ORANGE, "solid", steps, modelled, "profit_backtest"),
            *_promised(promise["roi"], steps, live),
            _line("Live", c.BLUE, "solid", steps, live, "profit"),
        ]
        profits.append(View({"strategy": name}, lines))
        if (closed := live.drop_nulls("closing_edge")).height:
            value = pl.col("stake") * pl.col("closing_edge")
            lines = [
                *_promised(promise["clv"], steps, closed),
                _line("Live", c.BLUE, "solid", steps, closed, value),
            ]
            closes.append(View({"strategy": name}, lines))
    money = c.over_time(c.axis(hover=",.2f"))
    yield Chart(
        "profit",
        "Profit",
        "The promise is the low end of the backtest's interval, on your stakes. Luck takes a "
        "sound record below it for long stretches.",
        profits,
        money,
    )
    yield Chart(
        "clv",
        "Cumulative closing line value",
        "The profit expected at margin-free closing prices. It holds little luck, so a shortfall "
        "shows here first.",
        closes,
        money,
    )


def _promised(test: Json | None, steps: Steps, bets: pl.DataFrame) -> Iterator[Json]:
    if test:
        yield _line(_PROMISE, c.MARKET, "dash", steps, bets, pl.col("stake") * test["promised"])


def _line(
    name: str, colour: str, dash: str, steps: Steps, bets: pl.DataFrame, amount: pl.Expr | str
) -> Json:
    total = steps.total(bets["date"].to_physical().to_numpy(), bets.select(amount).to_series())
    return c.line(name, colour, dash, y=c.numbers(total), **steps.x)
