"""`source = "file"`: the user's own files."""

from pathlib import Path

from overround.data.cache import cached_table
from overround.data.contract import Source
from overround.data.joins.enrich import with_opened
from overround.data.joins.feed import load_feed
from overround.data.matches.files import read_own_matches
from overround.data.matches.knockouts import refuse_unmarked_knockout
from overround.data.matches.sport_rules import refuse_ordered_by_result
from overround.data.matches.teams import check_spellings
from overround.data.reading.cells import header_key
from overround.data.reading.feeds import is_feed
from overround.data.reading.layout import Layout
from overround.data.reading.origins import Origin
from overround.data.reading.sheets import read_sheets
from overround.data.tables import Dataset
from overround.environment import Environment
from overround.scenario.settings import OneOrMore, UserPath
from overround.scenario.spans import Seasons


class Files(Layout, Source):
    """Your own CSV, Excel or Parquet files, with a match a row or a price a row.

    It also takes the settings of any table, such as `columns`, `timezone` and `date_order`.

    Parameters
    ----------
    path
        A file, a folder, a pattern such as "seasons/*.csv", or a list of them.
    leagues
        The leagues to keep. By default, all are kept.
    seasons
        The seasons to keep, as a list or like "2015/16..2024/25". A fault in the result of a match
        that is not kept stops nothing.
    aliases
        The usual name for each other spelling of a team, as in `{ "FC Brill" = "Brill" }`.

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
        data = self._read(environment)
        check_spellings(data, self.aliases, environment.note)
        refuse_ordered_by_result(data)
        # Football's early prices are too young for a cup's next round to be among them.
        if self.knockout is None and not (data.sport.knockout or data.sport.on_goals):
            refuse_unmarked_knockout(data, self.opened)
        return data

    def read_fixtures(self, path: Origin, environment: Environment) -> Dataset:
        """A user's list of the matches to come, which is spelled as these files are."""
        # A list of fixtures has fewer columns than the history, and its prices are today's.
        first = read_sheets(path, list(self.columns.values()), self.dialect)[0]
        present = set(map(header_key, first.cells.columns))
        columns = {
            name.replace("closing_", ""): header
            for name, header in sorted(self.columns.items(), key=lambda c: "closing_" not in c[0])
            if header_key(header) in present
        }
        unset = dict.fromkeys(("leagues", "seasons", "known_before", "known_at_kickoff"), ())
        paths, table = ((path,), None) if isinstance(path, Path) else ((), path)
        listed = {"path": paths, "table": table, "columns": columns, "prices": "early"}
        return self.model_copy(update=unset | listed | {"opened": None})._read(environment)

    def _read(self, environment: Environment) -> Dataset:
        def read() -> Dataset:
            chosen = self.leagues, self.seasons or (), self.aliases
            if is_feed(self):
                return load_feed(self, environment.threads, *chosen)
            return with_opened(read_own_matches(self, environment.threads, *chosen), self.opened)

        return cached_table(read, self.model_copy(update={"join": ()}), None, environment)


KINDS = {"file": Files}
