"""What following a sweep's best variant so far would have done, and what it chose."""

from collections.abc import Iterator

import polars as pl

from overround.analysis import Figures
from overround.report.charts import chart as c
from overround.report.charts.chart import Chart, Json, View
from overround.report.charts.sweep import varied


def walk_charts(summary: Figures, variants: pl.DataFrame, periods: pl.DataFrame) -> Iterator[Chart]:
    starts = periods["start"].cast(pl.String).to_list()
    ends = [*starts[1:], summary["data"]["end"]]
    if summary["subject"] == "strategy":
        x = [starts[0], *ends]
        traces = [
            c.line(name, colour, dash, x=x, y=c.numbers([0, *periods[key].fill_null(0).cum_sum()]))
            for name, key, colour, dash in (
                ("Winner, in hindsight", "best_profit", c.ORANGE, "dash"),
                ("Walk-forward", "profit", c.BLUE, "solid"),
            )
        ]
        title, yaxis = "Walk-forward against the winner", c.axis("Profit", hover=",.2f")
        reading = "The gap to the winner is what hindsight adds."
    else:
        count = periods["forecasts"].fill_null(0)
        traces = [
            c.line(name, colour, dash, x=ends, y=c.numbers(lead.fill_nan(0).fill_null(0).cum_sum()))
            for name, key, colour, dash in (
                ("Over the market", "market_rps", c.MARKET, "dash"),
                ("Over the model as written", "baseline_rps", c.BLUE, "solid"),
            )
            if (lead := (periods[key] - periods["rps"]) * count).count()
        ]
        title, yaxis = "The walk-forward lead", c.axis("Total lead in RPS", hover="+.3f")
        reading = "A line rises while that choice forecasts better than its rival."
    yield Chart(
        "walk_forward",
        title,
        f"Walk-forward takes, in each period, the variant that was best until then. {reading}",
        [View({}, traces)] if traces else [],
        c.over_time(yaxis),
    )
    yield Chart(
        "choices",
        "What was chosen",
        "The setting in use in each period. A choice that keeps moving is following noise.",
        [
            View({"setting": name}, [_steps(starts, periods[key])], _steps_layout(periods[key]))
            for key, name in varied(summary, variants).items()
            if periods[key].count()
        ],
    )


def _steps(starts: list[str], values: pl.Series) -> Json:
    y = [c.escaped(v) if isinstance(v, str | bool) else v for v in values]
    trace = c.line("Chosen", c.BLUE, x=starts, y=y, mode="lines+markers", marker={"size": 4})
    trace["line"]["shape"] = "hv"
    return trace


def _steps_layout(values: pl.Series) -> Json:
    yaxis = c.axis(zeroline=False) if values.dtype.is_numeric() else c.categories()
    return c.over_time(yaxis) | {"showlegend": False}
