"""The result of a backtest, in memory and in its folder."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import polars as pl

from overround.errors import InputError
from overround.runs.folder import MANIFEST, run_folder, write_json, write_table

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

    def save(self, folder: str | Path, csv: bool = False) -> None:
        with run_folder(Path(folder), self.hashes) as draft:
            write_json(draft / "summary.json", self.summary)
            write_json(draft / "scenario.json", self.scenario)
            for name in _TABLES:
                write_table(draft / name, getattr(self, name), csv)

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
            tables = {n: pl.read_parquet(path / f"{n}.parquet", glob=False) for n in _TABLES}
            return cls(summary=summary, scenario=scenario, hashes=manifest["data_sha256"], **tables)
        except (OSError, ValueError, KeyError, pl.exceptions.PolarsError) as error:
            raise InputError(f"{path} is not a whole run folder: {error}") from None
