"""Charts as plain plotly figures: dictionaries, since plotly's classes are slow to import."""

import html
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

Json = dict[str, Any]
Z95 = 1.96  # standard errors

# Okabe and Ito's colours for colour-blind readers, with a wine and an indigo from Paul Tol's.
BLUE, ORANGE, GREEN, RED = "#0072b2", "#e69f00", "#009e73", "#d55e00"
SERIES = (BLUE, ORANGE, GREEN, "#cc79a7", "#56b4e9", RED, "#332288", "#882255")
INK, MARKET, GRID, PAPER = "#1b2430", "#66707e", "#e8ebef", "#ffffff"
BAND = "rgba(128,138,152,0.2)"
IN_THE_DARK = {
    **{BLUE: "#3b97e3", "#56b4e9": "#a3dbfa", "#332288": "#a596f5", "#882255": "#c9c96a"},
    **{INK: "#e7ebf0", MARKET: "#9aa5b4", GRID: "#29313c", PAPER: "#181e26"},
}
# Heat maps fade into the paper, so that one scale serves both themes and text stays legible.
RISING = [[0, "rgba(43,140,214,0.04)"], [1, "rgba(43,140,214,0.8)"]]
DIVERGING = [
    [0, "rgba(222,110,20,0.8)"],
    [0.5, "rgba(222,110,20,0)"],
    [0.5, "rgba(43,140,214,0)"],
    [1, "rgba(43,140,214,0.8)"],
]
_TITLE_ROOM = 140  # pixels
_DASHES = ("solid", "dash", "dot", "dashdot")
_AXIS = {
    "automargin": True,
    "gridcolor": GRID,
    "zerolinecolor": MARKET,
    "tickfont": {"color": MARKET},
    "ticks": "outside",
    "tickcolor": PAPER,
    "title": {"font": {"color": MARKET, "size": 12}},
}
TEMPLATE = {
    "layout": {
        "font": {"family": "Inter, system-ui, sans-serif", "size": 12, "color": INK},
        "paper_bgcolor": PAPER,
        "plot_bgcolor": PAPER,
        "hoverlabel": {
            "bgcolor": PAPER,
            "bordercolor": MARKET,
            "font": {"color": INK},
            "namelength": -1,
        },
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


class View(NamedTuple):
    """What a chart draws for one choice, such as {"strategy": "value"}."""

    choice: Mapping[str, str]
    traces: Sequence[Json]
    layout: Mapping[str, Any] = {}
    note: str = ""  # what this view shows
    is_blank: bool = False  # so the page shows only its note


@dataclass(frozen=True)
class Chart:
    key: str
    title: str
    reading: str  # a sentence on how to read it
    views: Sequence[View]
    layout: Json = field(default_factory=dict)
    wide: bool = False

    def figure(self, required: Mapping[str, str], preferred: Mapping[str, str]) -> Any:
        """A plotly figure of the view that fits the choices best, or None if none fits."""
        from plotly.graph_objects import Figure

        def fits(view: View, choice: Mapping[str, str]) -> bool:
            return all(choice.get(name, value) == value for name, value in view.choice.items())

        views = [view for view in self.views if fits(view, required)]
        if not views:
            return None
        view = max(views, key=lambda view: fits(view, preferred))
        title = escaped(", ".join([self.title, *view.choice.values()]))
        layout = {"height": 300, **self.layout, **view.layout, "template": TEMPLATE, "title": title}
        return Figure(list(view.traces), layout | {"height": layout["height"] + _TITLE_ROOM})


def escaped(text: object) -> str:
    """Plotly reads tags in its labels, and users' names must stay text."""
    return html.escape(str(text), quote=False)


def labels(names: Iterable[object]) -> list[str]:
    return [escaped(name) for name in names]


def numbers(values: ArrayLike, digits: int = 4) -> list[Any]:
    """Rounded to keep the page small, with None for a gap."""
    array = np.asarray(values, dtype=float)
    listed: list[Any] = np.where(np.isfinite(array), array.round(digits), None).tolist()  # type: ignore[call-overload]
    return listed


def colour(index: int) -> str:
    return SERIES[index % len(SERIES)]


def line(name: str, colour: str, dash: str = "solid", width: float = 2, **trace: Any) -> Json:
    style = {"color": colour, "dash": dash, "width": width}
    return {"type": "scatter", "mode": "lines", "name": escaped(name), "line": style, **trace}


def series(index: int, choice: str, name: str, **trace: Any) -> Json:
    """One of many lines, which stands out when its name is the page's `choice`.

    Those past the last colour start hidden, and differ by their dashes.
    """
    lap = index // len(SERIES)
    trace["meta"] = [choice, name]
    if lap:
        trace["visible"] = "legendonly"
    return line(name, colour(index), _DASHES[lap % len(_DASHES)], 1.6, **trace)


def band(name: str, low: list[Any], high: list[Any], **trace: Any) -> list[Json]:
    edge = {"width": 0, "legendgroup": name, **trace}
    return [
        line(name, BAND, y=low, showlegend=False, **edge),
        line(name, BAND, y=high, fill="tonexty", fillcolor=BAND, **edge),
    ]


def band_names(bounds: Sequence[float], spec: str) -> list[str]:
    """For the values below, between and above `bounds`. Each band holds its lower bound."""
    edges = [format(bound, spec) for bound in bounds]
    inner = (f"{low} to {high}" for low, high in pairwise(edges))
    return [f"under {edges[0]}", *inner, f"{edges[-1]} or more"]


def bars(name: str, colour: str, **trace: Any) -> Json:
    return {"type": "bar", "name": escaped(name), "marker": {"color": colour}, **trace}


def dots(name: str, colour: str, symbol: str = "circle", size: int = 8, **trace: Any) -> Json:
    marker = {"color": colour, "symbol": symbol, "size": size}
    return {"type": "scatter", "mode": "markers", "name": escaped(name), "marker": marker, **trace}


def whiskers(lengths: ArrayLike, colour: str) -> Json:
    return {"array": numbers(lengths), "color": colour, "thickness": 1.3, "width": 0}


def heat(x: Iterable[object], y: Iterable[object], z: ArrayLike, **trace: Any) -> Json:
    """Blue above 0 and orange below, unless `trace` has another scale."""
    look = {"colorscale": DIVERGING, "zmid": 0, "showscale": False, "xgap": 2, "ygap": 2}
    cells = {"x": labels(x), "y": labels(y), "z": numbers(z, 6), "textfont": {"color": INK}}
    return {"type": "heatmap", "name": "", "hoverongaps": False, **look, **cells, **trace}


def axis(title: str = "", spec: str = "", hover: str = "", **more: Any) -> Json:
    return {
        "title": {"text": escaped(title), "standoff": 8} if title else {},
        "tickformat": spec,
        "hoverformat": hover or spec,
        **more,
    }


def categories(title: str = "", **more: Any) -> Json:
    return axis(title, type="category", showgrid=False, **more)


def over_time(yaxis: Json) -> Json:
    xaxis = {"type": "date", "showgrid": False, "hoverformat": "%-d %b %Y"}
    return {"xaxis": xaxis, "yaxis": yaxis, "hovermode": "x unified"}


def in_rows(count: int, xaxis: Json, fewest: int = 6) -> Json:
    """The layout for horizontal bars, which keep their thickness however many there are."""
    rows = max(count, fewest)
    spare = (rows - count) / 2
    yaxis = categories(range=[count - 0.5 + spare, -0.5 - spare], dtick=1)
    return {"xaxis": xaxis, "yaxis": yaxis, "height": 48 + 26 * rows, "hovermode": "y unified"}


class Steps(NamedTuple):
    """Equal steps of whole days, few enough to draw. Step 0 is the day before the first."""

    first: int
    days: int
    size: int

    @classmethod
    def over(cls, day: np.ndarray, most: int = 500) -> "Steps":
        first, span = int(day.min()), int(day.max() - day.min())
        days = span // most + 1
        return cls(first, days, span // days + 2)

    def of(self, day: np.ndarray) -> np.ndarray:
        return np.asarray((day - self.first) // self.days + 1)

    def total(self, day: np.ndarray, values: ArrayLike) -> np.ndarray:
        """The running total at the end of each step."""
        return np.bincount(self.of(day), np.asarray(values), self.size).cumsum()

    @property
    def x(self) -> Json:
        return {"x0": str(np.datetime64(self.first - 1, "D")), "dx": self.days * 86_400_000}
