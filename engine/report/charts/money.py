"""Each strategy's money over time, beside what was expected."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from overround.analysis import Figures
from overround.arrays import Floats
from overround.report.charts import chart as c
from overround.report.charts.chart import Chart, Json, Steps, View
from overround.report.splits import spread
from overround.report.summary_tables import series_places

_UNSEEN = 0.001
_NO_RISK = (
    "Its stakes are so small beside its bankroll that a fall of 10% has under 1 chance in 1,000."
)


def amounts_of(strategies: Figures, bets: pl.DataFrame) -> pl.DataFrame:
    """The bets, with amounts that add up to a strategy's mean over its repeats."""
    number = pl.col("strategy").cast(pl.Enum(list(strategies))).to_physical()
    repeats = pl.Series([each["repeats"] for each in strategies.values()])
    share, stake = 1 / pl.lit(repeats).gather("number"), pl.col("stake")
    expected, deviation = stake * pl.col("market_edge").fill_null(0), stake * spread()
    return bets.with_columns(number=number).with_columns(
        day=pl.col("settled_at").dt.date().to_physical(),
        count=share,
        staked=stake * share,
        realised=pl.col("profit") * share,
        by_model=stake * pl.col("edge").fill_null(0) * share,
        by_market=expected * share,
        by_close=stake * pl.col("closing_edge").fill_null(0) * share,
        # Bets on one match are taken to win or lose together, which errs on the wide side.
        variance=deviation * deviation.sum().over("number", "repeat", "match") * share,
    )


def time_charts(summary: Figures, bets: pl.DataFrame) -> Iterator[Chart]:
    """`bets` come from `amounts_of`. In a comparison, the lines start at 0."""
    names, funded = list(summary["strategies"]), summary["command"] == "run"
    steps = Steps.over(bets["day"].to_numpy())
    digits = int(np.clip(2 - np.floor(np.log10(np.median(bets["stake"]))), 2, 8))
    equity, falls, closes = (list[Json]() for _ in range(3))
    expectations, steep, places = [], False, series_places(summary["strategies"])
    for (number,), own in sorted(bets.partition_by("number", as_dict=True).items()):
        name, figures = names[number], summary["strategies"][names[number]]
        start = figures["bankroll"] if funded else 0.0
        totals = {
            key: steps.total(own["day"].to_numpy(), own[key])
            for key in ("realised", "by_model", "by_market", "by_close", "variance")
        }
        fall = sum(_falls(each, steps, start) for each in own.partition_by("repeat"))
        steep |= funded and bool(totals["realised"].max() > 20 * start)
        for traces, y in (
            (equity, c.numbers(start + totals["realised"], digits)),
            (falls, c.numbers(fall / figures["repeats"], 4 if start else digits)),
            (closes, c.numbers(totals["by_close"], digits)),
        ):
            traces.append(c.series(places[name], "strategy", name, y=y, **steps.x))
        lines = _expectation(totals, figures, c.colour(places[name]), digits)
        expectations.append(View({"strategy": name}, [each | steps.x for each in lines]))

    repeated = any(each["repeats"] > 1 for each in summary["strategies"].values())
    mean = " Each line is the mean of its repeats." if repeated else ""
    scale = " The scale is logarithmic." if steep else ""
    money = c.over_time(c.axis(hover=",.2f"))
    yield Chart(
        "bankroll",
        "Bankroll" if funded else "Cumulative profit",
        "Each strategy's money as its bets settle. One rise proves little: luck makes such lines."
        + scale
        + mean,
        [View({}, equity)],
        c.over_time(c.axis(hover=",.2f", type="log")) if steep else money,
    )
    yield Chart(
        "expectation",
        "Profit against expectation",
        "If the market is right, profit follows its line, and ends inside the band 19 times in 20. "
        "If the model is right, it follows the model's." + mean,
        expectations,
        money,
    )
    yield Chart(
        "drawdown",
        "Drawdown",
        "How far each strategy stood below its own peak: the losses you would have to sit through.",
        [View({}, falls)],
        c.over_time(c.axis(spec="~%", hover=".1%")) if funded else money,
    )
    if bets["closing_edge"].count():
        yield Chart(
            "clv",
            "Cumulative closing line value",
            "The profit expected at margin-free closing prices. It holds little luck, so a steady "
            "rise is the earliest sign of skill.",
            [View({}, closes)],
            money,
        )


def _falls(bets: pl.DataFrame, steps: Steps, start: float) -> Floats:
    """The deepest drawdown within each step, so that thinning hides no trough."""
    moments = bets.group_by("settled_at", "day").agg(pl.sum("profit")).sort("settled_at")
    equity = start + np.append(0.0, moments["profit"].cum_sum())
    peak = np.maximum.accumulate(equity)
    fall = equity / peak - 1 if start else equity - peak
    step = steps.of(moments["day"].to_numpy())
    deepest: Floats = fall[np.searchsorted(step, np.arange(steps.size), side="right")]
    np.minimum.at(deepest, step, fall[1:])
    return deepest


def _expectation(
    totals: Mapping[str, Floats], figures: Figures, colour: str, digits: int
) -> Iterator[Json]:
    market, luck = totals["by_market"], c.Z95 * np.sqrt(totals["variance"])
    if figures["market_expected_profit"] is not None:
        low, high = c.numbers(market - luck, digits), c.numbers(market + luck, digits)
        yield from c.band("Range of luck", low, high)
        yield c.line("Market expects", c.MARKET, "dash", y=c.numbers(market, digits))
    if figures.get("model"):
        yield c.line("Model expects", c.INK, "dot", y=c.numbers(totals["by_model"], digits))
    yield c.line("Realised", colour, y=c.numbers(totals["realised"], digits))


def risk_chart(strategies: Figures) -> Chart:
    views, places = [], series_places(strategies)
    for name, each in strategies.items():
        if not (risk := each["risk"]):
            continue
        traces = []
        for truth, colour in (("record", c.colour(places[name])), ("market", c.MARKET)):
            if risk[truth]:
                depths, chances = zip(*risk[truth]["drawdown"].items(), strict=True)
                traces.append(c.bars(f"At the {truth}'s ROI", colour, x=depths, y=chances))
        is_blank = max(max(trace["y"]) for trace in traces) < _UNSEEN
        note = _NO_RISK if is_blank else ""
        views.append(View({"strategy": name}, traces, note=note, is_blank=is_blank))
    return Chart(
        "risk",
        "The chance of a drawdown",
        "How likely a fall from the peak of at least each depth is, in another period as long as "
        "this one. Plan for the worse of the two bars.",
        views,
        {"xaxis": c.categories("Depth"), "yaxis": c.axis(spec="~%"), "height": 220},
    )
