"""Columns that are known before a match, with text as categories: teams, formations, attributes."""

import polars as pl
from pydantic import Field

from overround.features.column import find_columns, require_known
from overround.features.contract import Category, Columns, Feature
from overround.scenario.settings import OneOrMore
from overround.timeline.timeline import Timeline


class Attributes(Feature):
    """Any columns that are known before the match: numbers as they are, and text one-hot.

    Parameters
    ----------
    names
        The columns, by name or by a pattern such as "*_line_up_*".

    Examples
    --------
    >>> from overround import features
    >>> feature = features.Attributes(names=["*_line_up_*"])
    """

    names: OneOrMore[str] = Field(min_length=1)

    def build(self, timeline: Timeline) -> Columns:
        found = dict.fromkeys(name for each in self.names for name in find_columns(timeline, each))
        names, columns = [], []
        for name in found:
            require_known(timeline, name)
            column = timeline.matches[name]
            if column.dtype == pl.String:
                # In order of first appearance, so that later data changes no code.
                name = Category(name)
                name.levels = tuple(column.drop_nulls().unique(maintain_order=True))
                column = column.cast(pl.Enum(name.levels)).to_physical()
            names.append(name)
            columns.append(column.cast(pl.Float64))
        return Columns(tuple(names), pl.DataFrame(columns).to_numpy(order="c", writable=True))


class Teams(Attributes):
    """Who is at home and who is away, one-hot.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.Teams()
    """

    names: OneOrMore[str] = ("home", "away")


class Formations(Attributes):
    """Each side's formation, one-hot. It is known at kick-off.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.Formations()
    """

    names: OneOrMore[str] = ("home_formation", "away_formation")


class TeamAttributes(Attributes):
    """Each team's style of play as last rated, with the classes one-hot.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.TeamAttributes()
    """

    names: OneOrMore[str] = ("home_team_*", "away_team_*")


class PlayerAttributes(Attributes):
    """The ratings of the 22 who start. They are known at kick-off.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.PlayerAttributes()
    """

    names: OneOrMore[str] = ("home_player_*", "away_player_*")


KINDS = {
    "attributes": Attributes,
    "teams": Teams,
    "formations": Formations,
    "team-attributes": TeamAttributes,
    "player-attributes": PlayerAttributes,
}
