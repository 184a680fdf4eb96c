"""`source = "fivethirtyeight"`: its expected goals, Soccer Power Index and published forecasts."""

from pathlib import Path

import polars as pl

from overround.data.cache import cached_files
from overround.data.contract import Join
from overround.data.download import Downloader, is_altered
from overround.data.joins.enrich import add_per_match
from overround.data.matches.published import published_cells
from overround.data.reading.dates import Calendar, read_dates
from overround.data.tables import QUOTES, Dataset, Known
from overround.environment import Environment
from overround.scenario.settings import UserPath

CREDIT = "Downloading FiveThirtyEight's club soccer predictions (CC BY 4.0) from a web archive."
FORECAST = ("spi_p_home", "spi_p_draw", "spi_p_away")

_SIDES = (("home", 1), ("away", 2))
_AFTER = {"goals": "score", "xg": "xg", "non_shot_xg": "nsxg", "adjusted_goals": "adj_score"}
_AHEAD = {"spi": "spi", "projected_goals": "proj_score", "importance": "importance"}
_NUMBERS = {
    f"{side}_{name}": f"{header}{number}"
    for name, header in (_AFTER | _AHEAD).items()
    for side, number in _SIDES
} | dict(zip(FORECAST, ("prob1", "probtie", "prob2"), strict=True))
_KNOWN: dict[str, Known] = dict.fromkeys(
    [*(f"{side}_{name}" for name in _AHEAD for side, _ in _SIDES), *FORECAST], "kickoff"
)


class FiveThirtyEight(Join):
    """xG, non-shot xG, SPI and forecasts for about 35 leagues, from 2016 to June 2023.

    Parameters
    ----------
    path
        Your own copy of spi_matches.csv.
    url
        Where to download it from. The default is a web archive.

    Examples
    --------
    >>> from overround import sources
    >>> data = sources.FootballData(leagues="E0", join=sources.FiveThirtyEight())
    """

    path: UserPath | None = None
    url: str = (
        "https://web.archive.org/web/20250306125411id_/"
        "https://projects.fivethirtyeight.com/soccer-api/club/spi_matches.csv"
    )

    def apply(self, data: Dataset, environment: Environment) -> Dataset:
        path = self.path or self._locate(environment)
        other = cached_files(lambda got: _read(got[path], path), [path], None, environment)
        return add_per_match(data, "FiveThirtyEight", other, self.aliases)

    def _locate(self, environment: Environment) -> Path:
        path = (environment.data or environment.cache) / "fivethirtyeight" / "spi_matches.csv"
        if environment.data is None and (not path.exists() or is_altered(path)):
            Downloader(CREDIT, environment).fetch(
                self.url, path, lambda got: _read(got, Path(path.name))
            )
        return path


def _read(content: bytes, path: Path) -> Dataset:
    labels = ("date", "league", "season", "team1", "team2")
    matches = published_cells(path, content, (*labels, *_NUMBERS.values())).select(
        *("file", "line", "date", "league", "season"),
        home="team1",
        away="team2",
        **{new: pl.col(old).cast(pl.Float64, strict=False) for new, old in _NUMBERS.items()},
    )
    matches = matches.with_columns(read_dates(matches, "date", Calendar()))
    # For a knock-out tie it gives the chances of going through, which are not those of a result.
    matches = matches.with_columns(
        pl.when(pl.col(FORECAST[1]) > 0).then(pl.col(FORECAST)).name.keep()
    )
    # The women's teams and the European cups share their names with league sides.
    matches = matches.filter(~pl.col("league").str.contains("Women|NWSL|UEFA"))
    matches = matches.drop_nulls(["date", "home", "away"]).with_row_index("match")
    return Dataset(matches, QUOTES.to_frame(), known=_KNOWN)


KINDS = {"fivethirtyeight": FiveThirtyEight}
