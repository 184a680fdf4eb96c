"""The figures of a sweep's variants, by setting."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import polars as pl

from overround.analysis import Figures
from overround.report.charts import chart as c
from overround.report.charts.chart import Chart, Json, View
from overround.report.figures import MEASURES

_MOST_LEVELS = 30
_MOST_PAIRS = 15


class SweptSetting(NamedTuple):
    """A swept key's values in order, with neighbours pooled where there are too many to draw."""

    name: str
    labels: list[str]
    axis: Json
    place: pl.Series  # of each variant


def settings_of(summary: Figures, variants: pl.DataFrame) -> list[SweptSetting]:
    return [_setting(name, variants[key]) for key, name in varied(summary, variants).items()]


def results_of(variants: pl.DataFrame, measures: Sequence[str]) -> pl.DataFrame:
    """These figures of each variant. One that is under `min_count` cannot win, so has none."""
    tested = pl.col("z").is_not_null()
    can_win = tested | ~tested.any()  # if every one is under it, the best of them wins
    figures = pl.col(measures).cast(pl.Float64).fill_nan(None)
    return variants.select(pl.when(can_win).then(figures).name.keep())


def setting_charts(
    summary: Figures, variants: pl.DataFrame, ranked: Sequence[str]
) -> Iterator[Chart]:
    """The settings named in `ranked` come first, in its order."""
    place = {name: place for place, name in enumerate(ranked)}
    settings = settings_of(summary, variants)

    def rank(*some: SweptSetting) -> int:
        return sum(place.get(each.name, len(place)) for each in some)

    measures = [key for key in dict.fromkeys([summary["choose"], *MEASURES]) if key in variants]
    figures = results_of(variants, measures)
    winner = variants["variant"].index_of(summary["best"]["variant"])
    assert winner is not None
    yield Chart(
        "settings",
        "Each setting",
        "The mean of the variants at each value, inside their range. Trust a broad stretch of "
        "good values more than a lone one.",
        [view for each in sorted(settings, key=rank) for view in _curves(each, figures, winner)],
    )
    yield Chart(
        "variants",
        "All variants",
        "The share of variants with each result. The winner lies near the edge by construction, so "
        "its place proves nothing.",
        [
            _histogram(figures[key], winner, summary["walk_forward"])
            for key in measures
            if figures[key].count()
        ],
    )
    pairs = sorted(combinations(settings, 2), key=lambda pair: rank(*pair))[:_MOST_PAIRS]
    yield Chart(
        "pairs",
        "Settings in pairs",
        "The mean of the variants in each cell. For profit and ROI, blue gains and orange loses; "
        "otherwise stronger blue is better. The star is the winner.",
        [view for pair in pairs for view in _heat_maps(*pair, figures, winner)],
        wide=True,
    )


def short_names(keys: Sequence[str]) -> dict[str, str]:
    """Each key without its model's or strategy's table, if that tells them all apart."""
    short = {key: re.sub(r"^(models|strategies)\.[^.]+\.", "", key) for key in keys}
    return short if len(set(short.values())) == len(keys) else {key: key for key in keys}


def varied(summary: Figures, variants: pl.DataFrame) -> dict[str, str]:
    """The short name of each swept key. If several strategies or models compete, `name` is one."""
    several = ["name"] if variants["name"].n_unique() > 1 else []
    return short_names([*summary["keys"], *several])


def _setting(name: str, values: pl.Series) -> SweptSetting:
    levels = values.drop_nulls().unique(maintain_order=True)
    levels = levels.sort() if values.dtype.is_numeric() else levels
    count = min(len(levels), _MOST_LEVELS)
    pools = np.arange(len(levels)) * count // max(len(levels), 1)
    firsts = levels.gather(np.searchsorted(pools, range(count)))
    for digits in range(3, 18):
        labels = [_rounded(value, digits) for value in firsts]
        if len(set(labels)) == count:
            break
    title = name if count == len(levels) else f"{name}, in groups that start at"
    place = values.replace_strict(levels, pools, default=None)
    return SweptSetting(name, labels, c.categories(title, nticks=8, zeroline=False), place)


def _rounded(value: object, digits: int) -> str:
    if isinstance(value, float):
        return str(float(f"{value:.{digits}g}")).removesuffix(".0")
    return str(value)


def _curves(setting: SweptSetting, figures: pl.DataFrame, winner: int) -> Iterator[View]:
    groups = figures.with_columns(place=setting.place).drop_nulls("place").group_by("place")
    low, mean, high = (each.sort("place") for each in (groups.min(), groups.mean(), groups.max()))
    x, place = c.labels(setting.labels), setting.place[winner]
    for name in figures.columns:
        title, spec, sign = MEASURES[name]
        least, most = c.numbers(low[name], 6), c.numbers(high[name], 6)
        traces = c.band("Worst to best", least, most, x=x) if least != most else []
        traces.append(c.line("Mean", c.BLUE, x=x, y=c.numbers(mean[name], 6), mode="lines+markers"))
        if place is not None:
            traces.append(_star(x[place], c.numbers([figures[name][winner]], 6)[0]))
        layout = {
            "xaxis": setting.axis,
            "yaxis": c.axis(title, _ticks(spec), spec),
            "hovermode": "x unified",
        }
        note = f"{'Higher' if sign > 0 else 'Lower'} is better."
        yield View({"setting": setting.name, "figure": title}, traces, layout, note)


def _heat_maps(
    x: SweptSetting, y: SweptSetting, figures: pl.DataFrame, winner: int
) -> Iterator[View]:
    cells = (
        figures.with_columns(x=x.place, y=y.place).drop_nulls(["x", "y"]).group_by("x", "y").mean()
    )
    if cells.is_empty():
        return
    layout = {"xaxis": x.axis, "yaxis": y.axis, "height": 400}
    for name in figures.columns:
        title, spec, sign = MEASURES[name]
        z = np.full((len(y.labels), len(x.labels)), np.nan)
        z[cells["y"], cells["x"]] = cells[name]
        look: Json = {"hovertemplate": f"%{{x}}, %{{y}}: %{{z:{spec}}}", "showscale": True}
        look["colorbar"] = {"thickness": 10, "outlinewidth": 0, "tickformat": _ticks(spec)}
        if name not in ("profit", "roi"):
            look |= {"colorscale": c.RISING, "zmid": None, "reversescale": sign < 0}
        traces = [c.heat(x.labels, y.labels, z, **look)]
        if None not in (at := (x.place[winner], y.place[winner])):
            traces.append(_star(c.escaped(x.labels[at[0]]), c.escaped(y.labels[at[1]])))
        yield View({"settings": f"{x.name} × {y.name}", "figure": title}, traces, layout)


def _histogram(values: pl.Series, winner: int, walk: Figures) -> View:
    title, spec, _ = MEASURES[values.name]
    finite = values.filter(values.is_finite()).round(9)  # rounding errors make no range to cut
    counts, edges = np.histogram(finite, bins=min(40, 2 * len(values)))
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
        c.line(name, colour, dash, x=c.numbers([value] * 2, 9), y=c.numbers([0, 1.1 * share.max()]))
        for name, value, colour, dash in marks
        if value is not None
    ]
    layout = {
        "xaxis": c.axis(title, _ticks(spec), spec, zeroline=False),
        "yaxis": c.axis(spec="~%"),
        "bargap": 0.08,
    }
    return View({"figure": title}, traces, layout)


def _ticks(spec: str) -> str:
    return "~%" if spec.endswith("%") else ",~f"


def _star(x: str, y: object) -> Json:
    star = c.dots("Winner", c.ORANGE, "star", 14, x=[x], y=[y])
    star["marker"]["line"] = {"color": c.INK, "width": 1}
    return star
