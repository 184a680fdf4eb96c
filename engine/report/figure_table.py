"""A table of figures, which the terminal, the page and a notebook each draw in their own way."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from overround.analysis import Figures
from overround.errors import listing
from overround.report.figures import interval, number


class FigureColumn(NamedTuple):
    header: str  # a line break is for the terminal
    key: str
    style: str | Callable[[Any], str]  # a format such as ".1%", or a function that writes it
    brief: bool = True  # whether the terminal has room for it

    @property
    def is_interval(self) -> bool:
        return self.key.endswith("interval")

    def write(self, value: Any) -> str:
        if callable(self.style):
            return self.style(value)
        return interval(value, self.style) if self.is_interval else number(value, self.style)


class Row(NamedTuple):
    name: str
    figures: Figures
    series: int | None = None  # the place of its colour in the charts
    remark: str = ""
    detail: str = ""  # how it was set up, in the scenario's own words


class FigureTable(NamedTuple):
    title: str  # the header of the names
    columns: Sequence[FigureColumn]
    rows: Sequence[Row]
    note: str = ""
    # Only the page uses these three.
    chooses: str = ""  # what a click on a row chooses: "strategy" or "model"
    when: Mapping[str, str] = {}  # the choice under which it is shown
    pairs: str = ""  # if its rows are pairs, the name under which the page keeps their filter

    def cells(self, row: Row) -> list[str]:
        return [column.write(row.figures.get(column.key)) for column in self.columns]

    @property
    def doubts(self) -> list[str]:
        """Each doubt once, with the rows that it is about. A row with no verdict shows none."""
        about: dict[str, list[str]] = {}
        for row in self.rows:
            if row.remark:
                for doubt in shown_doubts(row.figures):
                    about.setdefault(doubt, []).append(row.name)
        return [f"Doubt on {listing(names, 8)}: {doubt}" for doubt, names in about.items()]

    @property
    def drawn_key(self) -> str:
        """The key of the first column of intervals, if any. There is room to draw only one."""
        return next((column.key for column in self.columns if column.is_interval), "")

    @property
    def reach(self) -> tuple[float, float]:
        """The least and greatest of 0 and the intervals: the scale on which to draw them."""
        bounds = [0.0, *(end for row in self.rows for end in row.figures.get(self.drawn_key) or ())]
        return min(bounds), max(*bounds, min(bounds) + 1e-9)


def shown_doubts(figures: Figures) -> Sequence[str]:
    """Doubts are reasons to distrust a good result, so none is shown where there is no edge."""
    return () if figures.get("conclusion") == "no-edge" else figures.get("doubts", ())
