"""The result of a backtest, in memory and in its folder."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import polars as pl

from overround.errors import InputError
from overround.runs.folder import MANIFEST, run_folder, write_json, write_table
from overround.storage import file_digest

if TYPE_CHECKING:
    from overround.report.page import Page

FORMAT = 1
_TABLES = ("forecasts", "bets", "unsettled", "defects")


@dataclass(frozen=True, repr=False)
class Result:
    summary: dict[str, Any]
    forecasts: pl.DataFrame
    bets: pl.DataFrame
    unsettled: pl.DataFrame  # bets on matches with no result, which count in no figure
    defects: pl.DataFrame
    scenario: Mapping[str, Any]
    hashes: Mapping[str, str]

    def __repr__(self) -> str:
        from overround.report.terminal import as_text, summary_view

        return as_text(summary_view(self.summary))

    def _repr_html_(self) -> str:
        from overround.report.pages import summary_html

        return summary_html(self.summary)

    def charts(self, **choice: str) -> dict[str, Any]:
        """The page's charts as plotly figures, by name.

        Those that show one `strategy`, `model` or `selection` take the one given, else the page's.
        """
        return self._page().charts(**choice)

    def html(self) -> str:
        """The text of report.html."""
        return self._page().html()

    def _page(self) -> "Page":
        from overround.report.pages import run_page

        return run_page(self.summary, self.bets, self.forecasts, self.unsettled)

    def save(self, folder: str | Path, csv: bool = False) -> None:
        with run_folder(Path(folder), self.hashes) as draft:
            write_json(draft / "summary.json", self.summary)
            write_json(draft / "scenario.json", self.scenario)
            for name in _TABLES:
                write_table(draft / name, getattr(self, name), csv)
            (draft / "report.html").write_text(self.html(), encoding="utf-8")

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """Open a run folder."""
        path = Path(folder)
        try:
            summary, scenario, manifest = (
                json.loads((path / name).read_bytes())
                for name in ("summary.json", "scenario.json", MANIFEST)
            )
            if summary["format"] > FORMAT:
                raise InputError(f"{path} was written by a later Overround. Upgrade to open it.")
            for name in (f"{table}.parquet" for table in _TABLES):
                if file_digest(path / name) != manifest["files_sha256"][name]:
                    raise InputError(f"{path / name} has changed since the run wrote it.")
            tables = {n: pl.read_parquet(path / f"{n}.parquet", glob=False) for n in _TABLES}
            return cls(summary=summary, scenario=scenario, hashes=manifest["data_sha256"], **tables)
        except (OSError, ValueError, KeyError, pl.exceptions.PolarsError) as error:
            raise InputError(f"{path} is not a whole run folder: {error}") from None
