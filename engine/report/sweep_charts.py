"""A sweep's walk-forward result, and its variants' figures by setting."""

from collections.abc import Iterator, Mapping
from itertools import combinations, islice
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from overround.report import chart as c
from overround.report.chart import Chart, Json, View

_MOST_LEVELS = 30
_MOST_PAIRS = 15


class Measure(NamedTuple):
    title: str
    spec: str
    sign: int  # 1 where more is better


MEASURES = {
    "profit": Measure("Profit", ",.1f", 1),
    "roi": Measure("ROI", ".1%", 1),
    "max_drawdown": Measure("Drawdown", ".0%", -1),
    "rps": Measure("RPS", ".4f", -1),
    "log_loss": Measure("Log loss", ".4f", -1),
    "brier": Measure("Brier", ".4f", -1),
    "accuracy": Measure("Accuracy", ".1%", 1),
}


class _Setting(NamedTuple):
    """A swept key's values in order, with neighbours pooled where there are too many to draw."""

    labels: list[str]
    place: pl.Series  # of each variant


def walk_charts(
    summary: Mapping[str, Any], variants: pl.DataFrame, periods: pl.DataFrame
) -> Iterator[Chart]:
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
        reading = "The gap between them is what hindsight adds."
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
        [View({}, traces)] * bool(traces),
        c.over_time(yaxis),
    )
    yield Chart(
        "choices",
        "What was chosen",
        "The setting in use in each period. A choice that keeps moving is following noise.",
        [
            View({"setting": key}, [_steps(starts, periods[key])], _steps_layout(periods[key]))
            for key in _varied(summary, variants)
            if periods[key].count()
        ],
    )


def _steps(starts: list[str], values: pl.Series) -> Json:
    y = [c.plain(v) if isinstance(v, str | bool) else v for v in values]
    trace = c.line("Chosen", c.BLUE, x=starts, y=y, mode="lines+markers", marker={"size": 4})
    trace["line"]["shape"] = "hv"
    return trace


def _steps_layout(values: pl.Series) -> Json:
    yaxis = c.axis(zeroline=False) if values.dtype.is_numeric() else c.categories()
    return c.over_time(yaxis) | {"showlegend": False}


def setting_charts(summary: Mapping[str, Any], variants: pl.DataFrame) -> Iterator[Chart]:
    settings = {key: _setting(variants[key]) for key in _varied(summary, variants)}
    measures = [key for key in dict.fromkeys([summary["choose"], *MEASURES]) if key in variants]
    figures = variants.select(pl.col(measures).cast(pl.Float64).fill_nan(None))
    winner = variants["variant"].index_of(summary["best"]["variant"])
    assert winner is not None
    yield Chart(
        "settings",
        "Each setting",
        "The mean of the variants at each value, inside their range. Trust a broad hill more than "
        "a lone peak.",
        [view for key in settings for view in _curves(key, settings[key], figures, winner)],
    )
    yield Chart(
        "variants",
        "All variants",
        "The share of variants with each result. The winner lies at the edge by construction, so "
        "its place proves nothing.",
        [
            _spread(figures[key], winner, summary["walk_forward"])
            for key in measures
            if figures[key].count()
        ],
    )
    pairs = islice(combinations(settings.items(), 2), _MOST_PAIRS)
    yield Chart(
        "pairs",
        "Settings in pairs",
        "The mean of the variants in each cell. For profit and ROI, blue gains and orange loses; "
        "otherwise deeper blue is better. The star is the winner.",
        [view for pair in pairs for view in _heat_maps(dict(pair), figures, winner)],
        wide=True,
    )


def _varied(summary: Mapping[str, Any], variants: pl.DataFrame) -> list[str]:
    """The swept keys, and the name where several strategies or models compete."""
    return [*summary["keys"], *["name"] * (variants["name"].n_unique() > 1)]


def _setting(values: pl.Series) -> _Setting:
    levels = values.drop_nulls().unique(maintain_order=True)
    levels = levels.sort() if values.dtype.is_numeric() else levels
    count = min(len(levels), _MOST_LEVELS)
    pools = np.arange(len(levels)) * count // max(len(levels), 1)
    first, last = (np.searchsorted(pools, range(count), side) for side in ("left", "right"))
    for digits in range(3, 18):
        low, high = (
            [f"{float(f'{v:.{digits}g}'):.15g}" if isinstance(v, float) else str(v) for v in each]
            for each in (levels.gather(first), levels.gather(last - 1))
        )
        if len(set(low)) == count:
            break
    labels = [a if a == b else f"{a} to {b}" for a, b in zip(low, high, strict=True)]
    return _Setting(labels, values.replace_strict(levels, pools, default=None))


def _curves(key: str, setting: _Setting, figures: pl.DataFrame, winner: int) -> Iterator[View]:
    groups = figures.with_columns(place=setting.place).drop_nulls("place").group_by("place")
    low, mean, high = (each.sort("place") for each in (groups.min(), groups.mean(), groups.max()))
    x, place = c.labels(setting.labels), setting.place[winner]
    for name in figures.columns:
        title, spec, _ = MEASURES[name]
        least, most = c.numbers(low[name], 6), c.numbers(high[name], 6)
        traces = c.band("Worst to best", least, most, x=x) if least != most else []
        traces.append(c.line("Mean", c.BLUE, x=x, y=c.numbers(mean[name], 6), mode="lines+markers"))
        if place is not None:
            traces.append(_star(x[place], c.numbers([figures[name][winner]], 6)[0]))
        layout = {
            "xaxis": _setting_axis(key),
            "yaxis": c.axis(title, spec),
            "hovermode": "x unified",
        }
        yield View({"setting": key, "figure": title}, traces, layout)


def _heat_maps(pair: Mapping[str, _Setting], figures: pl.DataFrame, winner: int) -> Iterator[View]:
    (across, x), (up, y) = pair.items()
    cells = (
        figures.with_columns(x=x.place, y=y.place).drop_nulls(["x", "y"]).group_by("x", "y").mean()
    )
    layout = {"xaxis": _setting_axis(across), "yaxis": _setting_axis(up), "height": 400}
    for name in figures.columns if cells.height else ():
        title, spec, sign = MEASURES[name]
        z = np.full((len(y.labels), len(x.labels)), np.nan)
        z[cells["y"], cells["x"]] = cells[name]
        look: Json = {"hovertemplate": f"%{{x}}, %{{y}}: %{{z:{spec}}}", "showscale": True}
        look["colorbar"] = {"thickness": 10, "outlinewidth": 0, "tickformat": spec}
        if name not in ("profit", "roi"):
            look |= {"colorscale": c.RISING, "zmid": None, "reversescale": sign < 0}
        traces = [c.heat(x.labels, y.labels, z, **look)]
        if None not in (at := (x.place[winner], y.place[winner])):
            traces.append(_star(c.plain(x.labels[at[0]]), c.plain(y.labels[at[1]])))
        yield View({"settings": f"{across} × {up}", "figure": title}, traces, layout)


def _spread(values: pl.Series, winner: int, walk: Mapping[str, Any]) -> View:
    title, spec, _ = MEASURES[values.name]
    counts, edges = np.histogram(values.filter(values.is_finite()), bins=min(40, 2 * len(values)))
    share = counts / counts.sum()
    traces = [
        c.bars(
            "Variants",
            c.MARKET,
            x=c.numbers((edges[1:] + edges[:-1]) / 2, 9),
            y=c.numbers(share, 6),
        )
    ]
    marks = (
        ("Winner", values[winner], c.ORANGE, "dash"),
        ("Walk-forward", walk.get(values.name), c.BLUE, "solid"),
    )
    traces += [
        c.line(name, colour, dash, x=c.numbers([value] * 2, 9), y=c.numbers([0, share.max()]))
        for name, value, colour, dash in marks
        if value is not None
    ]
    layout = {
        "xaxis": c.axis(title, spec, zeroline=False),
        "yaxis": c.axis(spec="~%"),
        "bargap": 0.08,
    }
    return View({"figure": title}, traces, layout)


def _star(x: str, y: object) -> Json:
    star = c.dots("Winner", c.ORANGE, "star", 14, x=[x], y=[y])
    star["marker"]["line"] = {"color": c.INK, "width": 1}
    return star


def _setting_axis(key: str) -> Json:
    return c.categories(key, nticks=8, zeroline=False)
