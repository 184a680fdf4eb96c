"""What every command gives back: figures that print themselves, and the folder that keeps them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from overround.runs.folder import run_folder, write_json, write_table

# The report's modules load on first use, so a script that only reads figures need not wait.
if TYPE_CHECKING:
    from rich.console import RenderableType

    from overround.report.pages.page import Page

FORMAT = 1


def summary_of(command: str, name: str) -> dict[str, Any]:
    """The keys with which every summary opens."""
    return {"format": FORMAT, "command": command, "name": name}


@dataclass(frozen=True, repr=False)
class Output:
    summary: dict[str, Any]

    def __rich__(self) -> "RenderableType":
        from overround.report.terminal.text import summary_view

        return summary_view(self.summary)

    def __repr__(self) -> str:
        from overround.report.terminal.text import as_text

        return as_text(self)


@dataclass(frozen=True, repr=False, kw_only=True)
class Report(Output):
    """An output with a page. Each of its tables is saved under the name of its field."""

    scenario: Mapping[str, Any] = field(default_factory=dict)
    hashes: Mapping[str, str] = field(default_factory=dict)  # of the data's files

    def _page(self) -> "Page":
        raise NotImplementedError

    def _write_table(self, path: Path, table: pl.DataFrame, csv: bool) -> None:
        write_table(path, table, csv)

    def _repr_html_(self) -> str:
        return self._page().tables_html()

    def charts(self, **choice: str) -> dict[str, Any]:
        """The page's charts as plotly figures, by name.

        Those that show one `strategy`, `model` or `selection` take the one given, else the page's.
        """
        return self._page().charts(**choice)

    def html(self) -> str:
        """The text of report.html."""
        return self._page().html()

    def save(self, folder: str | Path, csv: bool = False) -> None:
        """Write the summary, the tables and the report to a folder."""
        with run_folder(Path(folder), self.hashes) as draft:
            write_json(draft / "summary.json", self.summary)
            if self.scenario:
                write_json(draft / "scenario.json", self.scenario)
            for name, table in vars(self).items():
                if isinstance(table, pl.DataFrame):
                    self._write_table(draft / name, table, csv)
            (draft / "report.html").write_text(self.html(), encoding="utf-8")
