"""Picks, in memory and in their folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
from rich.console import RenderableType

from overround.report.terminal.picks import picks_view
from overround.runs.folder import run_folder, write_csv, write_json
from overround.runs.output import Output

PUSHES = ("push", "half_win", "half_loss")  # the chances of getting some of the stake back
BET_COLUMNS: dict[str, Any] = {
    "strategy": pl.String,
    "date": pl.Date,
    "time": pl.Time,
    **dict.fromkeys(("league", "home", "away", "market", "selection"), pl.String),
    "line": pl.Float64,
    **dict.fromkeys(("side", "bookmaker"), pl.String),
    **dict.fromkeys(
        ("probability", "fair_odds", "odds", "edge", "worst_odds", "stake"), pl.Float64
    ),
    **dict.fromkeys(PUSHES, pl.Float64),
}


@dataclass(frozen=True, repr=False)
class Picks(Output):
    """What `picks` returns. It prints as the command's tables.

    Attributes
    ----------
    summary
        The same rows, and the backtest's figures.
    fixtures
        Each model's forecast of each fixture, beside the prices.
    bets
        The bets to place.

    Examples
    --------
    >>> import overround
    >>> def to_stake(picks: overround.Picks):
    ...     return picks.bets["stake"].sum()
    """

    fixtures: pl.DataFrame
    bets: pl.DataFrame
    hashes: Mapping[str, str]

    def __rich__(self) -> RenderableType:
        return picks_view(self.summary)

    def save(self, folder: str | Path) -> None:
        """Write the folder. Its picks.csv is yours to edit, and is then never replaced."""
        with run_folder(Path(folder), self.hashes) as draft:
            write_json(draft / "summary.json", self.summary)
            write_csv(draft / "fixtures.csv", self.fixtures)
            # Stakes round down, so that together they still fit the bankroll.
            pennies = ((pl.col("stake") * 100 + 1e-6).floor() / 100).round(2)
            chances = ("probability", *PUSHES)
            tidy = self.bets.with_columns(
                pl.col(pl.Float64).exclude("stake", *chances).round(4),
                pl.col(chances).round(6),
                stake=pennies,
            )
            write_csv(draft / "picks.csv", tidy)
