"""`source = "file"`: the user's own files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from overround.data.contract import Source
from overround.data.joins.feed import add_feed
from overround.data.matches.files import MatchFile, read_match_files
from overround.data.matches.teams import apply_aliases, check_spellings
from overround.data.reading.cells import header_key
from overround.data.reading.headers import QUOTE_LABELS
from overround.data.reading.layout import Layout
from overround.data.reading.origins import Origin
from overround.data.reading.sheets import read_sheets, read_table
from overround.data.tables import Dataset
from overround.environment import Environment
from overround.scenario.settings import OneOrMore, UserPath
from overround.scenario.spans import Seasons
from overround.storage import read_bytes


class Files(Layout, Source):
    """Your own CSV, Excel or Parquet files, with a match a row or a price a row.

    It also takes the settings of any table, such as `columns`, `timezone` and `date_order`.

    Parameters
    ----------
    path, table
        Files, folders or patterns; or a polars, pandas or Arrow table.
    leagues, seasons
        Those to read, such as `["E0"]` and `"2015/16..2024/25"`.
    join
        Tables to join to it, such as a `JoinedFile`.

    Examples
    --------
    >>> from overround import sources
    >>> data = sources.Files(path="matches/*.csv", timezone="UTC")
    """

    path: OneOrMore[UserPath] = ()
    leagues: OneOrMore[str] = ()
    seasons: Seasons | None = None
    aliases: dict[str, str] = {}  # noqa: RUF012

    def load(self, environment: Environment, seed: int) -> Dataset:
        data = self._read(self.origins(), environment)
        check_spellings(data.matches, self.aliases, environment.note)
        return data

    def fixtures(self, path: Path | None, environment: Environment) -> Dataset:
        if path is None:
            return super().fixtures(path, environment)
        # A list of fixtures has fewer columns than the history, and its prices are today's.
        first = read_sheets(path, read_bytes(path), list(self.columns.values()), self.dialect)[0]
        present = set(map(header_key, first.cells.columns))
        columns = {
            name.replace("closing_", ""): header
            for name, header in sorted(self.columns.items(), key=lambda c: "closing_" not in c[0])
            if header_key(header) in present
        }
        unset = dict.fromkeys(("leagues", "seasons", "known_before", "known_at_kickoff"), ())
        listing = self.model_copy(update={**unset, "columns": columns, "prices": "early"})
        return listing._read([path], environment)

    def _read(self, paths: Sequence[Origin], environment: Environment) -> Dataset:
        files = [MatchFile.of(path) for path in paths]
        data = read_match_files(
            files, environment, self, self.leagues, self.seasons or (), self.aliases
        )
        if not {"selection", "price"} <= set(data.matches.columns):
            return data
        matches = data.matches.drop(*QUOTE_LABELS, strict=False)
        return add_feed(
            replace(data, matches=matches),
            apply_aliases(read_table(paths, (), self.columns, (), self.dialect), self.aliases),
            self,
            {},
        )


KINDS = {"file": Files}
