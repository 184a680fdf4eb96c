"""The result of a backtest, in memory and in its folder."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import polars as pl

from overround.errors import InputError
from overround.runs.folder import MANIFEST
from overround.runs.output import FORMAT, Report
from overround.runs.tables import MARKET_FORECASTS
from overround.scenario.scenario import Scenario
from overround.storage import file_digest

if TYPE_CHECKING:
    from overround.report.pages.page import Page

_TABLES = ("forecasts", "bets", "unsettled", "defects")
_OPTIONAL = ("differences", "market_forecasts")


class RunOrigin(NamedTuple):
    """What a run was given, with any Python objects, which its folder cannot keep."""

    scenario: Scenario
    folder: Path
    data: Path | None


@dataclass(frozen=True, repr=False)
class Result(Report):
    """What `run` returns. It prints as the command's tables, and its own tables are polars frames.

    Attributes
    ----------
    summary
        The figures, as `--json` prints them.
    forecasts
        A row for each model, repeat and match.
    market_forecasts
        The forecasts of the other markets that are bet on.
    bets
        A row for each settled bet.
    unsettled
        The bets on matches with no result, which count in no figure.
    defects
        Every price or row that was left out, with its file, line and reason.
    differences
        With a log of bets, where the log and the data differ.

    Examples
    --------
    >>> import overround
    >>> def worst_bets(result: overround.Result):
    ...     return result.bets.sort("profit").head()
    """

    forecasts: pl.DataFrame
    bets: pl.DataFrame
    unsettled: pl.DataFrame
    defects: pl.DataFrame
    differences: pl.DataFrame | None = None
    market_forecasts: pl.DataFrame = field(default_factory=MARKET_FORECASTS.to_frame)
    origin: RunOrigin | None = None

    def _page(self) -> "Page":
        from overround.report.pages.run import run_page

        return run_page(self.summary, self.bets, self.forecasts, self.unsettled, self.scenario)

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
            saved = manifest["files_sha256"]
            names = [*_TABLES, *(name for name in _OPTIONAL if f"{name}.parquet" in saved)]
            for name in (f"{table}.parquet" for table in names):
                if file_digest(path / name) != saved[name]:
                    raise InputError(f"{path / name} has changed since the run wrote it.")
            tables = {n: pl.read_parquet(path / f"{n}.parquet", glob=False) for n in names}
            hashes = manifest["data_sha256"]
            return cls(summary, origin=None, scenario=scenario, hashes=hashes, **tables)
        except (OSError, ValueError, KeyError, pl.exceptions.PolarsError) as error:
            raise InputError(f"{path} is not a whole run folder: {error}") from None


def open_run(run: str | Path | Result, command: str) -> Result:
    """The result that a `command` was given, or that is in the folder that it was given."""
    if isinstance(run, Result):
        return run
    if not Path(run, "forecasts.parquet").exists():
        fault = "is not one" if Path(run).exists() else "does not exist"
        raise InputError(f"{command} takes a folder that `backtest run` wrote. {run} {fault}.")
    return Result.load(run)
