"""A page: one HTML file that holds its tables, charts and scripts, and so works offline."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import polars as pl
from jinja2.bccache import Bucket
from markupsafe import Markup, escape

from overround import __version__, storage
from overround.analysis import Figures
from overround.errors import require_known
from overround.report.charts.chart import IN_THE_DARK, SERIES, TEMPLATE, Chart
from overround.report.figure_table import FigureTable
from overround.report.pages.bet_list import pack_bets
from overround.report.summary_tables import simulated_note, subtitle
from overround.report.words import sport_of, terms_in, without_folders


class Tile(NamedTuple):
    label: str
    value: str
    detail: str = ""


class Panel(NamedTuple):
    """What stands under the headline, while the page's choice is `when`."""

    tiles: Sequence[Tile]
    when: Mapping[str, str] = {}
    remark: str = ""
    doubts: Sequence[str] = ()


class PageSection(NamedTuple):
    title: str
    tables: Sequence[FigureTable] = ()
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
    panels: Sequence[Panel]
    sections: Sequence[PageSection]
    bets: Sequence[pl.DataFrame] = ()
    # The page makes tables from its bets, so it needs these only if it cannot hold them all.
    breakdowns: Callable[[], Iterable[Chart]] = lambda: ()
    options: Mapping[str, Sequence[str]] = field(default_factory=dict)  # of page-wide choices
    chosen: Mapping[str, str] = field(default_factory=dict)  # the views with which it opens
    models: Mapping[str, str] = field(default_factory=dict)  # by strategy

    def tables_html(self) -> str:
        """The tables alone, for a notebook."""
        tables = [table for section in self.sections for table in section.tables]
        return _render("notebook.html", self, tables=tables)

    def html(self) -> str:
        bets, sections = pack_bets(self.bets, sport_of(self.summary)), list(self.sections)
        if bets and bets["count"] < bets["total"]:
            intro = "Bars show the ROI of every bet, with the number of them in brackets."
            sections.append(PageSection("Whole run", charts=list(self.breakdowns()), intro=intro))
        sections = [each for each in sections if each.tables or each.drawn]
        charts = {
            chart.key: {"layout": chart.layout, "views": [view._asdict() for view in chart.views]}
            for section in sections
            for chart in section.drawn
        }
        choices = {"options": self.options, "chosen": self.chosen, "models": self.models}
        look = {"template": TEMPLATE, "dark": IN_THE_DARK}
        return _render(
            "page.html",
            self,
            sections=sections,
            bets=bets,
            terms=terms_in(self._texts()),
            payload={"charts": charts, "bets": bets} | choices | look,
            plotly=(files("plotly") / "package_data/plotly.min.js").read_text(encoding="utf-8"),
        )

    def charts(self, **choice: str) -> dict[str, Any]:
        """Plotly figures by name. A choice such as `strategy="value"` works as a menu does."""
        every = [each for section in self.sections for each in section.charts]
        every += self.breakdowns()
        offered: dict[str, set[str]] = {}
        for view in (view for chart in every for view in chart.views):
            for name, value in view.choice.items():
                offered.setdefault(name, set()).add(value)
        for name, value in choice.items():
            require_known("choice of chart", [name], offered)
            require_known(name, [value], offered[name])
        preferred = dict(self.chosen)
        if model := self.models.get((preferred | choice).get("strategy", "")):
            preferred["model"] = model
        figures = {chart.key: chart.figure(choice, preferred) for chart in every}
        return {key: figure for key, figure in figures.items() if figure is not None}

    def _texts(self) -> Iterator[str]:
        yield from (self.headline, *subtitle(self.summary), *self.summary["notes"])
        for panel in self.panels:
            yield from (panel.remark, *panel.doubts, *(tile.label for tile in panel.tiles))
        for section in self.sections:
            yield from (chart.reading for chart in section.drawn)
            for table in section.tables:
                yield from (table.note, *(column.header for column in table.columns))


def _render(template: str, page: Page, **values: Any) -> str:
    summary = page.summary
    about = {"page": page, "summary": summary, "subtitle": list(subtitle(summary))}
    warning = simulated_note(sport_of(summary)) if summary["data"]["simulated"] else ""
    return _templates().get_template(template).render(**about, warning=warning, **values)


def _prose(text: str) -> Markup:
    """A message written for the terminal, with its `code` set as code."""
    safe = str(escape(without_folders(text)))
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", safe))


class _CompiledTemplates(jinja2.BytecodeCache):
    """Compiling them is a third of a page's time. jinja's own cache fails on a read-only disk."""

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(storage.recall(self._path(bucket)) or b"")

    def dump_bytecode(self, bucket: Bucket) -> None:
        storage.keep(self._path(bucket), bucket.bytecode_to_string())

    def _path(self, bucket: Bucket) -> Path:
        """jinja itself checks that the template and Python's version are the same."""
        name = f"{bucket.key}-{__version__}-{jinja2.__version__}.jinja"
        return Path(__file__).with_name("__pycache__") / name


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("overround.report", "web"),
        bytecode_cache=_CompiledTemplates(),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    templates.filters["prose"] = _prose
    templates.globals |= {"version": __version__, "colours": len(SERIES), "asset": _asset}
    templates.globals["palette"] = [(each, IN_THE_DARK.get(each, each)) for each in SERIES]
    return templates


def _asset(name: str) -> str:
    return (files("overround.report") / "web" / name).read_text(encoding="utf-8")
