"""A run's summary as terminal tables, 100 columns wide."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from overround.report.accounts import account_sheets
from overround.report.figures import percent, printable
from overround.report.learning import learning_sheets
from overround.report.pairs import pair_sheets
from overround.report.sheets import FigureTable, Row, facts, sheets, shown_doubts, simulated_note
from overround.report.words import sport_of

WIDTH = 100


def plain(text: object, style: str = "") -> Text:
    """Users' names stay text: no markup, and no control codes."""
    return Text(printable(text), style)


def table(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """A name, then figures, which are never cut short."""
    view = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    view.add_column(plain(title), overflow="fold")
    for header in headers:
        view.add_column(
            plain(header) if "\n" not in header else header, justify="right", no_wrap=True
        )
    for row in rows:
        view.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    return view


def as_text(view: RenderableType) -> str:
    page = io.StringIO()
    Console(file=page, width=WIDTH, force_jupyter=False).print(view)
    return page.getvalue()


def summary_view(summary: Mapping[str, Any]) -> Group:
    """The summary of a run, a comparison or a dataset."""
    parts = list(heading(summary))
    main = (*sheets(summary).values(), *pair_sheets(summary, brief=True))
    for sheet in (*main, *account_sheets(summary), *learning_sheets(summary)):
        parts += ["", *sheet_view(sheet)]
    return Group(*parts)


def heading(summary: Mapping[str, Any]) -> Iterator[RenderableType]:
    yield plain(summary["name"], "bold")
    if summary["data"]["simulated"]:
        yield plain(simulated_note(sport_of(summary)), "yellow")
    yield from map(plain, facts(summary))


def doubt_lines(figures: Mapping[str, Any]) -> list[Text]:
    return [plain(f"Doubt: {doubt}", "yellow") for doubt in shown_doubts(figures)]


def sheet_view(sheet: FigureTable) -> Iterator[RenderableType]:
    brief = sheet._replace(columns=[column for column in sheet.columns if column.brief])
    styles = ["bold" if column.key == "profit" else "" for column in brief.columns]
    rows = ((row.name, *map(plain, brief.cells(row), styles)) for row in sheet.rows)
    yield table(sheet.title, [column.header for column in brief.columns], rows)
    if sheet.note:
        yield plain(sheet.note, "dim")
    if remarked := [row for row in sheet.rows if row.remark]:
        remarks = Table.grid(padding=(0, 2))
        remarks.add_column(overflow="fold", max_width=WIDTH // 3)
        for names, remark in _each_once(remarked):
            remarks.add_row(plain(names, "bold"), plain(remark))
        yield from ("", remarks)
    for doubt in sheet.doubts:
        yield from ("", plain(doubt, "yellow"))


def _each_once(rows: Sequence[Row]) -> Iterator[tuple[str, str]]:
    """Each remark with all its rows' names. Those that differ only by the table's CLV are one."""
    alike: dict[str, list[Row]] = {}
    for row in rows:
        own_clv = f", with a CLV of {percent(row.figures.get('clv'))}"
        alike.setdefault(row.remark.replace(own_clv, ""), []).append(row)
    for remark, own in alike.items():
        yield ", ".join(row.name for row in own), remark if len(own) > 1 else own[0].remark
