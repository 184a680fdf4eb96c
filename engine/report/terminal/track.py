"""A live record beside its backtest, in the terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType

from overround.analysis import Figures
from overround.report.summary_tables import verdict_of
from overround.report.terminal.text import doubt_lines, heading, plain, table_view
from overround.report.tracking import gap_table, on_promise, record_table


def track_view(summary: Figures) -> Group:
    parts = list(heading(summary))
    for name, each in summary["strategies"].items():
        parts += _strategy(name, each, summary["backtest_data"])
    return Group(*parts)


def _strategy(name: str, figures: Figures, period: Figures | None) -> Iterator[RenderableType]:
    for table in (record_table(name, figures, period), gap_table(name, figures)):
        yield from ("", *table_view(table))
    promise = figures["promise"]
    yield ""
    yield plain(on_promise(promise), "bold red" if promise["status"] == "short" else "bold")
    yield from doubt_lines(figures["live"])
    if period:
        yield plain(f"The backtest: {verdict_of(figures['backtest'])}")
        yield from doubt_lines(figures["backtest"])
