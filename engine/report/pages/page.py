"""A page: one HTML file that holds its tables, charts and scripts, and so works offline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined

from overround import __version__
from overround.errors import InputError, unknown
from overround.report.charts.chart import IN_THE_DARK, SERIES, TEMPLATE, Chart
from overround.report.pages.bet_list import pack_bets
from overround.report.sheets import SIMULATED, Figures, FigureTable, facts, shown_doubts


class Tile(NamedTuple):
    label: str
    value: str
    detail: str = ""


class PageSection(NamedTuple):
    title: str
    sheets: Sequence[FigureTable] = ()
    charts: Sequence[Chart] = ()
    intro: str = ""

    @property
    def drawn(self) -> list[Chart]:
        return [chart for chart in self.charts if chart.views]


@dataclass(frozen=True, repr=False)
class Page:
    kind: str
    summary: Figures  # for its name, data and notes
    headline: str
    tiles: Sequence[Tile]
    sections: Sequence[PageSection]
    bets: Sequence[pl.DataFrame] = ()
    chosen: Mapping[str, str] = field(default_factory=dict)  # the views with which it opens

    @property
    def drawn(self) -> list[Chart]:
        return [chart for section in self.sections for chart in section.drawn]

    def tables_html(self) -> str:
        """The tables alone, for a notebook."""
        sheets = [sheet for section in self.sections for sheet in section.sheets]
        return _render("notebook.html", self.summary, headline=self.headline, sheets=sheets)

    def html(self) -> str:
        charts = {
            chart.key: {"layout": chart.layout, "views": [view._asdict() for view in chart.views]}
            for chart in self.drawn
        }
        bets, look = pack_bets(self.bets), {"template": TEMPLATE, "dark": IN_THE_DARK}
        return _render(
            "page.html",
            self.summary,
            page=self,
            sections=[each for each in self.sections if each.sheets or each.drawn],
            bets=bets,
            payload={"charts": charts, "chosen": self.chosen, "bets": bets} | look,
            plotly=(files("plotly") / "package_data/plotly.min.js").read_text(encoding="utf-8"),
        )

    def charts(self, **choice: str) -> dict[str, Any]:
        """Plotly figures by name. A choice such as `strategy="value"` works as a menu does."""
        offered: dict[str, set[str]] = {}
        for view in (view for chart in self.drawn for view in chart.views):
            for name, value in view.choice.items():
                offered.setdefault(name, set()).add(value)
        for name, value in choice.items():
            if name not in offered:
                raise InputError(unknown("choice of chart", name, offered))
            if value not in offered[name]:
                raise InputError(unknown(name, value, offered[name]))
        figures = {chart.key: chart.figure(choice, self.chosen) for chart in self.drawn}
        return {key: figure for key, figure in figures.items() if figure is not None}


def _render(template: str, summary: Figures, **values: Any) -> str:
    warning = SIMULATED if summary["data"]["simulated"] else ""
    about = {"summary": summary, "facts": list(facts(summary)), "warning": warning}
    return (
        _templates().get_template(template).render(**about, doubts=shown_doubts(summary), **values)
    )


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("overround.report", "web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    templates.globals |= {"version": __version__, "colours": len(SERIES), "asset": _asset}
    templates.globals["palette"] = [(each, IN_THE_DARK.get(each, each)) for each in SERIES]
    return templates


def _asset(name: str) -> str:
    return (files("overround.report") / "web" / name).read_text(encoding="utf-8")
