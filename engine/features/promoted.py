"""Which teams are new to their league, from where the data had them in the season before."""

from typing import ClassVar

import polars as pl

from overround.features.contract import Columns, Feature, by_side
from overround.features.earlier import teams_of
from overround.timeline.timeline import Timeline


class Promoted(Feature):
    """1 for a team that is new to its league this season, has come up, or has come down.

    Each side has the columns `new_to_league`, `promoted` and `relegated`.

    Parameters
    ----------
    difference
        Whether to give home minus away, in place of a column for each side.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.Promoted()
    """

    needs_goals: ClassVar[bool] = True
    difference: bool = False

    def build(self, timeline: Timeline) -> Columns:
        ids = timeline.ids
        year = timeline.matches["season"].str.head(4).cast(pl.Int64, strict=False).to_numpy()
        columns = {"league": ids.league, "country": ids.country, "tier": ids.tier, "year": year}
        sides = pl.DataFrame(
            {name: each.repeat(2) for name, each in columns.items()}, nan_to_null=True
        )
        sides = sides.with_columns(team=teams_of(timeline).ravel())
        before = sides.unique(maintain_order=True).with_columns(pl.col("year") + 1)
        for name, keys, table in (
            ("was", ["team"], before),
            ("stayed", ["team", "league"], before),
            ("league_seen", ["league"], before),
            ("above_seen", ["country", "tier"], before.with_columns(pl.col("tier") + 1)),
        ):
            found = table.group_by("year", *keys).agg(pl.max("tier").alias(name))
            sides = sides.join(found, ["year", *keys], "left", maintain_order="left")
        tier, was = pl.col("tier"), pl.col("was")
        new = pl.when(pl.col("league_seen").is_not_null() | was.is_not_null()).then(
            pl.col("stayed").is_null()
        )
        # One from outside the data has come up only if it cannot have come down.
        from_below = pl.when((tier == 0) | pl.col("above_seen").is_not_null()).then(True)
        flags = sides.select(
            new_to_league=new,
            promoted=new & pl.coalesce(was > tier, from_below),
            relegated=new & pl.coalesce(was < tier, ~from_below),
        )
        flags = flags.select(
            pl.when(pl.col("new_to_league").is_not_null()).then(pl.all()).name.keep()
        )
        values = flags.cast(pl.Float64).to_numpy(order="c", writable=True)
        return by_side(flags.columns, values.reshape(len(timeline), 2, -1), self.difference)


KINDS = {"promoted": Promoted}
