"""Text and tables for a terminal that is 100 columns wide, and a summary made of them."""

import io
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from overround.analysis import Figures
from overround.report.accounts import account_tables
from overround.report.figure_table import FigureTable, Row, shown_doubts
from overround.report.figures import percent, printable
from overround.report.learning import learning_tables
from overround.report.pairs import pair_tables
from overround.report.summary_tables import main_tables, simulated_note, subtitle
from overround.report.words import sport_of
from overround.sports import Sport

WIDTH = 100


def plain(text: object, style: str = "") -> Text:
    """Users' names stay text: no markup, and no control codes."""
    return Text(printable(text), style)


def text_table(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """The first column has names, which may wrap. The rest have figures, which never do."""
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


def summary_view(summary: Figures) -> Group:
    """The summary of a run, a comparison or a dataset."""
    parts = list(heading(summary))
    main = (*main_tables(summary), *pair_tables(summary, brief=True))
    for table in (*main, *account_tables(summary), *learning_tables(summary)):
        parts += ["", *table_view(table)]
    return Group(*parts)


def title_lines(title: str, simulated: bool, sport: Sport) -> Iterator[RenderableType]:
    yield plain(title, "bold")
    if simulated:
        yield plain(simulated_note(sport), "yellow")


def heading(summary: Figures) -> Iterator[RenderableType]:
    yield from title_lines(summary["name"], summary["data"]["simulated"], sport_of(summary))
    yield from map(plain, subtitle(summary))


def doubt_lines(figures: Figures) -> list[Text]:
    return [plain(f"Doubt: {doubt}", "yellow") for doubt in shown_doubts(figures)]


def table_view(table: FigureTable) -> Iterator[RenderableType]:
    brief = table._replace(columns=[column for column in table.columns if column.brief])
    styles = ["bold" if column.key == "profit" else "" for column in brief.columns]
    rows = ((row.name, *map(plain, brief.cells(row), styles)) for row in table.rows)
    yield text_table(table.title, [column.header for column in brief.columns], rows)
    if table.note:
        yield plain(table.note, "dim")
    if remarked := [row for row in table.rows if row.remark]:
        remarks = Table.grid(padding=(0, 2))
        remarks.add_column(overflow="fold", max_width=WIDTH // 3)
        for names, remark in _each_once(remarked):
            remarks.add_row(plain(names, "bold"), plain(remark))
        yield from ("", remarks)
    for doubt in table.doubts:
        yield from ("", plain(doubt, "yellow"))


def _each_once(rows: Sequence[Row]) -> Iterator[tuple[str, str]]:
    """Each remark once, with its rows' names. Remarks that differ only in their CLV are merged."""
    alike: dict[str, list[Row]] = {}
    for row in rows:
        own_clv = f", with a CLV of {percent(row.figures.get('clv'))}"
        alike.setdefault(row.remark.replace(own_clv, ""), []).append(row)
    for remark, own in alike.items():
        yield ", ".join(row.name for row in own), remark if len(own) > 1 else own[0].remark
