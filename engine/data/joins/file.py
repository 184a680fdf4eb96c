"""`source = "file"` in a join: the user's table of matches, of dated team facts or of quotes."""

from dataclasses import replace
from functools import partial

import polars as pl
from pydantic import Field

from overround.data.cache import cached_table
from overround.data.contract import Join
from overround.data.joins.dated import add_dated
from overround.data.joins.enrich import add_per_match
from overround.data.joins.feed import join_feed
from overround.data.joins.finding import find_teams
from overround.data.matches.files import read_own_matches
from overround.data.reading.dates import read_local_days
from overround.data.reading.feeds import is_feed
from overround.data.reading.headers import LABELS
from overround.data.reading.layout import Layout, type_columns
from overround.data.reading.origins import digest_of
from overround.data.reading.refusals import refuse_clash
from overround.data.tables import SIDE_NAMES, Dataset, list_defects
from overround.environment import Environment
from overround.errors import InputError, listing
from overround.scenario.settings import OneOrMore, UserPath
from overround.sports import SportName

_NOT_FACTS = {"file", "line", "key", "team", *LABELS} - {"score", "status"}


class JoinedFile(Layout, Join):
    """Your own table. Its headers show whether a row is a match, a team on a date, or a price.

    It also takes the settings of any table, such as `columns`, `timezone` and `date_order`.

    Parameters
    ----------
    path
        A file, a folder, a pattern such as "feed/*.csv", or a list of them.

    Examples
    --------
    >>> from overround import sources
    >>> join = sources.JoinedFile(path="odds.csv", timezone="UTC")
    """

    path: OneOrMore[UserPath] = ()
    # These two are always the data's.
    sport: SportName = Field(default="football", exclude=True)
    knockout: bool | None = Field(default=None, exclude=True)

    def apply(self, data: Dataset, environment: Environment) -> Dataset:
        as_data = {"sport": data.sport.name, "knockout": data.sport.knockout}
        return self.model_copy(update=as_data)._join(data, environment)

    def _join(self, data: Dataset, environment: Environment) -> Dataset:
        if is_feed(self):
            return join_feed(data, self, self.aliases, environment)
        rows = self.read(("date",))
        if "team" in rows and not set(rows.columns) & set(SIDE_NAMES):
            data = self._add_team_facts(data, rows, environment)
            hashes = {str(origin): digest_of(origin) for origin in self.origins()}
            return replace(data, hashes={**data.hashes, **hashes})
        read = partial(read_own_matches, self, environment.threads)
        other = cached_table(read, self, None, environment)
        return add_per_match(data, self.title, other, self.aliases, self.opened)

    def _add_team_facts(
        self, data: Dataset, rows: pl.DataFrame, environment: Environment
    ) -> Dataset:
        name, rows = self.title, rows.with_columns(read_local_days(rows, "date", self.calendar))
        key = find_teams(rows, data.matches, self.aliases, environment.note)
        if "known_at" in rows:  # a fact that was recorded late counts from then
            recorded = read_local_days(rows, "known_at", self.calendar)
            late = pl.when(recorded > pl.col("date")).then(recorded).otherwise("date")
            rows = rows.with_columns(date=late)
        values = [column for column in rows.columns if column not in _NOT_FACTS]
        if taken := [column for column in values if f"home_{column}" in data.matches]:
            raise InputError(f"{name}: the data already has {taken[0]}. Rename it with `columns`.")
        rows, unreadable = type_columns(rows.with_columns(key), values)

        usable = pl.all_horizontal(pl.col("key", "date").is_not_null())
        strays, rows = rows.filter(~usable), rows.filter(usable)
        strangers = strays.filter(pl.col("key").is_null())["team"].drop_nulls()
        if names := sorted(strangers.unique()):
            environment.note(
                f"{name}: the data has no team named {listing(names)}. Pair them with `aliases`."
            )
        refuse_clash(rows.with_columns(team="key"), ["team", "date"], values, "its values")
        lost = list_defects(strays, "joined row", "no date, or no such team", pl.col("team"))
        data = replace(data, defects=pl.concat([data.defects, unreadable, lost]))
        return add_dated(data, rows.select("key", "date", *values), name, self.timezone)


KINDS = {"file": JoinedFile}
