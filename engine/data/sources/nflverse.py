"""`source = "nflverse"`: every NFL game since 1999, with its closing prices."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

import polars as pl

from overround.data.cache import cached_files
from overround.data.contract import Source
from overround.data.download import refresh
from overround.data.matches.assemble import assemble
from overround.data.matches.published import (
    AGAIN,
    as_numbers,
    published_cells,
    unassembled,
)
from overround.data.reading.clocks import day_ends, in_uk
from overround.data.reading.dates import Calendar, read_dates
from overround.data.reading.price_headers import BookColumns
from overround.data.reading.refusals import refuse_cell
from overround.data.tables import AWARDED_NAMES, SIDE_NAMES, Dataset, Known, list_defects
from overround.environment import Environment
from overround.errors import InputError
from overround.scenario.spans import Seasons
from overround.sports import AMERICAN_FOOTBALL

CREDIT = "Downloading games.csv from nflverse, which Lee Sharpe keeps."
_ZONE = "America/New_York"
_MOVED = {"OAK": "LV", "SD": "LAC", "STL": "LA"}  # a team keeps its ratings when it moves
_NEEDED = (
    *("season", "game_type", "week", "gameday", "gametime", "location", "roof", "div_game"),
    *("home_team", "away_team", "home_qb_name", "away_qb_name", "spread_line", "total_line"),
)
_NUMBERS = ("home_score", "away_score", "week", "div_game", "spread_line", "total_line")
_BOOKS = [
    BookColumns("nflverse", "closing", market, "back", prices, line)
    for market, prices, line in (
        ("moneyline", ("home_moneyline", "away_moneyline"), 0.0),
        ("handicap", ("home_spread_odds", "away_spread_odds"), "spread"),
        ("totals", ("over_odds", "under_odds"), "total_line"),
    )
]
_PRICES = [name for book in _BOOKS for name in book.prices]
_KNOWN: dict[str, Known] = {
    **dict.fromkeys(("week", "playoff", "divisional"), "before"),
    **dict.fromkeys(("home_quarterback", "away_quarterback", "roof"), "kickoff"),
    **dict.fromkeys(("spread", "total_line"), "kickoff"),
}


class Nflverse(Source):
    """NFL results, closing prices and starting quarterbacks from nflverse.

    Parameters
    ----------
    seasons
        The seasons, by the year in which each starts, like "2010..2024". By default, all are read.
    url
        The folder that holds games.csv, or a mirror of it.

    Examples
    --------
    >>> from overround import sources
    >>> data = sources.Nflverse(seasons="2010..2024")
    """

    sport: Literal["american-football"] = "american-football"
    seasons: Seasons | None = None
    url: str = "https://github.com/nflverse/nfldata/raw/master/data"

    @property
    def has_only_closing_prices(self) -> bool:
        return True

    def load(self, environment: Environment, seed: int) -> Dataset:
        read = partial(_read, seasons=self.seasons or (), threads=environment.threads)
        return cached_files(read, [self._file(environment)], self.seasons, environment)

    def _file(self, environment: Environment) -> Path:
        root = (environment.data or environment.cache) / "nflverse"
        path, last = root / "games.csv", max(self.seasons or [dt.date.today().year])
        if environment.data is None:
            check = partial(published_cells, path, needed=(*_NEEDED, *_PRICES))
            refresh({path: dt.date(last + 1, 3, 1)}, root, self.url, CREDIT, check, environment)
        if not path.is_file():
            raise InputError(f"there is no {path}. `backtest run demo` needs no data.")
        return path


def _read(contents: Mapping[Path, bytes], seasons: tuple[int, ...], threads: int) -> Dataset:
    ((path, content),) = contents.items()
    cells = published_cells(path, content, (*_NEEDED, *_PRICES))
    day = read_dates(cells, "gameday", Calendar())
    games = cells.with_columns(as_numbers(cells, _NUMBERS), day=day)
    # The file's line is positive when the home side is favoured. A handicap is then negative.
    games = games.with_columns(spread=0 - pl.col("spread_line"))
    usable = pl.all_horizontal(pl.col("day", "home_team", "away_team").is_not_null())
    lost = list_defects(games.filter(~usable), "row", "no date or no two teams", pl.col("gameday"))
    games = games.filter(usable)
    years = games["day"].dt.year() - games["season"].cast(pl.Int32, strict=False)
    refuse_cell(games, "gameday", ~years.is_between(0, 1), f"That is outside its season. {AGAIN}")
    # Until 2005 it writes nine in the evening as 09:00.
    time = pl.col("gametime").replace("09:00", "21:00").str.to_time("%H:%M", strict=False)
    kickoff = in_uk(pl.col("day").dt.combine(time, "us"), _ZONE)
    matches = games.select(
        *("file", "line", "season", "week", "roof", "spread", "total_line"),
        *(pl.col(f"{side}_team").replace(_MOVED).alias(side) for side in SIDE_NAMES),
        *(pl.col(f"{side}_score").alias(f"{side}_goals") for side in SIDE_NAMES),
        *(pl.col(f"{side}_qb_name").alias(f"{side}_quarterback") for side in SIDE_NAMES),
        *(pl.lit(None, pl.Float64).alias(name) for name in AWARDED_NAMES),
        league=pl.lit("NFL"),
        country=pl.lit("NFL"),
        date=kickoff.dt.date().fill_null(pl.col("day")),
        time=kickoff.dt.time(),
        # With no time, it may have been a night game, which ends in the next day.
        result_at=pl.when(time.is_null()).then(
            day_ends(games["day"], _ZONE) + dt.timedelta(hours=2)
        ),
        neutral=pl.col("location") == "Neutral",
        playoff=(pl.col("game_type") != "REG").cast(pl.Float64),
        divisional="div_game",
    )
    prices = games.select(pl.col(*_PRICES, "spread", "total_line").cast(pl.String))
    raw = unassembled(matches, prices, _BOOKS, "american", _KNOWN, AMERICAN_FOOTBALL)
    return assemble(replace(raw, defects=lost), (), seasons, threads)


KINDS = {"nflverse": Nflverse}
