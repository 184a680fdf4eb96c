"""`source = "tennis-data"`: Tennis-Data.co.uk, from a folder or through the cache."""

import datetime as dt
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from overround.data.cache import cached_files
from overround.data.contract import Source
from overround.data.download import refresh
from overround.data.sources.tennis_data_rows import check_file, read_tennis
from overround.data.tables import Dataset
from overround.environment import Environment
from overround.errors import InputError, listing
from overround.scenario.settings import OneOrMore
from overround.scenario.spans import Seasons

CREDIT = (
    "Downloading from Tennis-Data.co.uk, published by Joseph Buchdahl. Its data has no open "
    "licence: read the terms on its site, and do not pass the files on."
)
_TOURS = {"ATP": (2000, ""), "WTA": (2007, "w")}  # its first year, and its folders' ending
_FIRST_XLSX = 2013

Tour = Annotated[Literal["ATP", "WTA"], BeforeValidator(lambda name: str(name).upper())]


class TennisData(Source):
    """ATP and WTA results, rankings and the last prices before play, from Tennis-Data.co.uk.

    Parameters
    ----------
    leagues
        The tours: "ATP", "WTA", or both.
    seasons
        The years, as a list or like "2013..2024". By default, all are read.
    aliases
        The name to use for each player whom the files spell in several ways.
    url
        The site, or a mirror of it.

    Examples
    --------
    >>> from overround import sources
    >>> data = sources.TennisData(leagues=["ATP"], seasons="2013..2024")
    """

    sport: Literal["tennis"] = "tennis"
    leagues: OneOrMore[Tour] = Field(default=("ATP",), min_length=1)
    seasons: Seasons | None = None
    aliases: dict[str, str] = {}  # noqa: RUF012
    url: str = "http://www.tennis-data.co.uk"

    @property
    def has_only_closing_prices(self) -> bool:
        return True

    def load(self, environment: Environment, seed: int) -> Dataset:
        files = self._files(environment)
        read = partial(read_tennis, files=files, aliases=self.aliases, threads=environment.threads)
        return cached_files(read, files, self.aliases, environment)

    def _files(self, environment: Environment) -> dict[Path, tuple[str, int]]:
        """The tour and the year of each file that there is."""
        root = (environment.data or environment.cache) / "tennis-data"
        wanted: dict[Path, tuple[str, int]] = {}
        for tour in sorted(set(self.leagues)):
            first, ending = _TOURS[tour]
            for year in range(first, dt.date.today().year + 1):
                if self.seasons is None or year in self.seasons:
                    name = f"{year}.{'xls' if year < _FIRST_XLSX else 'xlsx'}"
                    wanted[root / f"{year}{ending}" / name] = tour, year
        if environment.data is None:
            final = {path: dt.date(year + 1, 1, 15) for path, (_, year) in wanted.items()}
            refresh(final, root, self.url, CREDIT, check_file, environment)
        present = {path: about for path, about in wanted.items() if path.is_file()}
        if absent := sorted(set(self.leagues) - {tour for tour, _ in present.values()}):
            tour = absent[0]
            paths = [path for path, about in wanted.items() if about[0] == tour]
            cause = f"there is no {paths[-1]}" if paths else f"it starts in {_TOURS[tour][0]}"
            raise InputError(
                f"no data for the {tour} in these seasons: {cause}. "
                "`backtest run demo` needs no data."
            )
        missing = ["{} {}".format(*about) for path, about in wanted.items() if path not in present]
        if missing and self.seasons:
            environment.note(f"No file in {root} for {listing(missing)}.")
        return present


KINDS = {"tennis-data": TennisData}
