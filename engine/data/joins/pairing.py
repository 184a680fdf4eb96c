"""Works out which rows of another source are which of our matches, whatever it calls the teams.

Two names are one team if their schedules fit: at home and away on the same days, in nearly every
week that both play. Names come to that test by being the same, by sharing a run of dates and
scores, or by facing a team that is already paired. Spelling is never compared loosely. A row then
joins by its two teams and its date, so its own score cannot decide whether it joins.
"""

from collections.abc import Mapping

import numpy as np
import polars as pl

from overround.data.reading.cells import team_key
from overround.data.tables import GOAL_NAMES
from overround.errors import InputError, unknown

DAYS_OFF = 2
_FIT = 0.8
# How many matches must agree before two schedules are taken for one on their own evidence.
_RUN_WITH_SCORES, _RUN_WITHOUT = 6, 15
_PAIR = ("team", "team_ours")


class _Schedule:
    """Each match twice, once for each team. One name in two countries is two teams."""

    def __init__(self, matches: pl.DataFrame, first_day: int, weeks: int) -> None:
        pool = pl.col("country") if "country" in matches.columns else pl.lit("")
        goals = [
            pl.col(n) if n in matches.columns else pl.lit(None, pl.Float64) for n in GOAL_NAMES
        ]
        sides = pl.concat(
            matches.select(
                "row",
                pool=pool,
                name=pl.col(side),
                at_home=side == "home",
                day=pl.col("date").cast(pl.Int32) - first_day,
                score=(goals[0] * 1000 + goals[1]).cast(pl.Int64, strict=False),
            )
            for side in ("home", "away")
        )
        names = sides.select("pool", "name").unique(maintain_order=True)
        names = names.with_columns(key=team_key(pl.col("name"))).with_columns(
            team=pl.struct("pool", "key").rank("dense").cast(pl.UInt32) - 1
        )
        self.names = names
        self.sides = sides.join(names, on=("pool", "name"), maintain_order="left").select(
            "row", "team", "at_home", "day", "score"
        )
        active = np.zeros((names.height, weeks), bool)
        active[self.sides["team"].to_numpy(), self.sides["day"].to_numpy() // 7] = True
        self.weeks = np.packbits(active, axis=1)


def link(theirs: pl.DataFrame, ours: pl.DataFrame, aliases: Mapping[str, str]) -> pl.DataFrame:
    """The `row` of `theirs` and the `match` of `ours` that are one match, in order of match.

    Both have `date`, `home` and `away`, and may have goals. Rows that repeat all join.
    """
    theirs, ours = theirs.with_row_index("row"), ours.rename({"match": "row"})
    fixed = _aliased(aliases, theirs, ours)
    theirs, ours = _within(theirs, ours), _within(ours, theirs)
    if theirs.is_empty() or ours.is_empty():
        return pl.DataFrame(schema={"row": pl.UInt32, "match": pl.UInt32})
    days = pl.concat([theirs["date"], ours["date"]]).to_physical().to_numpy()
    # Weeks start on a Wednesday, which keeps a weekend's round together.
    first = int(days.min()) - (int(days.min()) + 1) % 7
    left, right = (_Schedule(each, first, (days.max() - first) // 7 + 1) for each in (theirs, ours))

    named = left.names.join(fixed, on="key").join(
        right.names, left_on="ours", right_on="key", suffix="_ours"
    )
    free = ~pl.col("team").is_in(left.names.join(fixed, on="key")["team"].implode())
    same = left.names.join(right.names, on="key", suffix="_ours").select(_PAIR).unique()
    seeds = _fitting(pl.concat([same, _twins(left, right)]).unique(), left, right)
    pairs = pl.concat([named.select(_PAIR), seeds.filter(free)]).unique()
    while True:
        met = _meetings(pairs, left, right)
        links = _nearest(_both_sides(met))
        found = _fitting(_opponents(met, links, left, right).filter(free), left, right)
        found = found.join(pairs, on=_PAIR, how="anti")
        if found.is_empty():
            # A match that both teams are named for needs no other proof than its date.
            trusted = pl.concat([pairs, same.filter(free)]).unique()
            if trusted.height > pairs.height:
                links = _nearest(_both_sides(_meetings(trusted, left, right)))
            return links.select("row", match="row_ours").sort("match", "row")
        pairs = pl.concat([pairs, found])


def alias_keys(aliases: Mapping[str, str], theirs: pl.Series, ours: pl.Series) -> pl.DataFrame:
    """The `key` of each of their names that is settled by hand, and that of `ours` for it."""
    table = pl.DataFrame(list(aliases.items()), {"key": pl.String, "ours": pl.String}, orient="row")
    for column, names, place in (("key", theirs, "the joined file"), ("ours", ours, "the data")):
        known = names.unique().to_frame("name").select(team_key(pl.col("name"))).to_series()
        for name in table.filter(~team_key(pl.col(column)).is_in(known.implode()))[column]:
            raise InputError(f"aliases: in {place}, {unknown('team', name, names.unique())}")
    return table.select(team_key(pl.all()))


def _aliased(aliases: Mapping[str, str], *both: pl.DataFrame) -> pl.DataFrame:
    theirs, ours = (pl.concat([each["home"], each["away"]]) for each in both)
    return alias_keys(aliases, theirs, ours)


def _within(matches: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    days = others["date"].cast(pl.Int32).unique()
    near = pl.concat([days + gap for gap in range(-DAYS_OFF, DAYS_OFF + 1)])
    return matches.filter(pl.col("date").cast(pl.Int32).is_in(near.implode()))


def _meetings(pairs: pl.DataFrame, left: _Schedule, right: _Schedule) -> pl.DataFrame:
    """Each of their team's matches beside each of its pair's at that venue around that day."""
    gaps = pl.DataFrame({"gap": range(-DAYS_OFF, DAYS_OFF + 1)}, {"gap": pl.Int32})
    return (
        left.sides.join(pairs, on="team")
        .join(gaps, how="cross")
        .with_columns(pl.col("day") + pl.col("gap"), pl.col("gap").abs())
        .join(
            right.sides.rename({"team": "team_ours"}),
            on=("team_ours", "at_home", "day"),
            suffix="_ours",
        )
    )


def _shared_weeks(pairs: pl.DataFrame, left: _Schedule, right: _Schedule) -> pl.Series:
    both = left.weeks[pairs["team"].to_numpy()] & right.weeks[pairs["team_ours"].to_numpy()]
    return pl.Series(np.bitwise_count(both).sum(axis=1))


def _fitting(pairs: pl.DataFrame, left: _Schedule, right: _Schedule) -> pl.DataFrame:
    agreed = _meetings(pairs, left, right).group_by(_PAIR).agg(pl.col("row").n_unique())
    return agreed.filter(pl.col("row") >= _FIT * _shared_weeks(agreed, left, right)).select(_PAIR)


def _clear_winners(votes: pl.DataFrame) -> pl.DataFrame:
    """The pairs in which each team has more votes for the other than for any third."""
    top = [pl.col("len").rank("max", descending=True).over(side) == 1 for side in _PAIR]
    return votes.filter(top)


def _twins(left: _Schedule, right: _Schedule) -> pl.DataFrame:
    scored = all(each.sides["score"].count() for each in (left, right))
    keys = ["day", "at_home", *["score"] * scored]
    ours = right.sides.select(*keys, team_ours="team")
    votes = left.sides.select(*keys, "team").join(ours, on=keys).group_by(_PAIR).len()
    votes = votes.filter(pl.col("len") >= (_RUN_WITH_SCORES if scored else _RUN_WITHOUT))
    share = 0.5 if scored else _FIT  # scores agree by chance far less often than dates do
    votes = votes.filter(pl.col("len") >= share * _shared_weeks(votes, left, right))
    return _clear_winners(votes).select(_PAIR)


def _both_sides(met: pl.DataFrame) -> pl.DataFrame:
    sides = met.group_by("row", "row_ours", "gap").agg(pl.col("at_home").n_unique())
    return sides.filter(at_home=2)


def _nearest(met: pl.DataFrame) -> pl.DataFrame:
    """A row keeps its nearest match if there is just one, and a match its nearest rows."""
    gap = pl.col("gap")
    nearest = met.filter(gap == gap.min().over("row"), gap == gap.min().over("row_ours"))
    return nearest.filter(pl.col("row_ours").n_unique().over("row") == 1)


def _opponents(
    met: pl.DataFrame, links: pl.DataFrame, left: _Schedule, right: _Schedule
) -> pl.DataFrame:
    """The teams that face a paired one, in matches that have not joined yet."""
    loose = met.join(links, on="row", how="anti").join(links, on="row_ours", how="anti")
    agreeing = (pl.col("score") == pl.col("score_ours")).fill_null(True)
    votes = (
        _nearest(loose.filter(agreeing | (pl.col("gap") == 0)))
        .select("row", "row_ours", at_home=~pl.col("at_home"))
        .join(left.sides.select("row", "at_home", "team"), on=("row", "at_home"))
        .join(
            right.sides.select("at_home", row_ours="row", team_ours="team"),
            on=("row_ours", "at_home"),
        )
    )
    return _clear_winners(votes.group_by(_PAIR).len()).select(_PAIR)
