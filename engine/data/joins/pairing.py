"""Works out which rows of another source are which of our matches, whatever it calls the teams.

Two names are one team if their schedules fit: at home and away on the same days, in nearly every
week that both play. Names come to that test by being the same, by sharing a run of dates and
scores, or by facing a team that is already paired. Spelling is never compared loosely. A row then
joins by its two teams and its date, so its own score cannot decide whether it joins.
"""

import numpy as np
import polars as pl

from overround.data.reading.cells import team_key
from overround.data.tables import GOAL_NAMES

DAYS_OFF = 2
_FIT = 0.8
_MOSTLY = 0.6  # of a dated table's rows are on league days, even with those for cups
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


def link(
    theirs: pl.DataFrame, ours: pl.DataFrame, fixed: pl.DataFrame, every: bool = False
) -> pl.DataFrame:
    """The `row` of `theirs` and the `match` of `ours` that are one match.

    `fixed` has the `key` of each of their names that is settled by hand, and that of `ours` for it.
    With `every`, a row has all the matches of its two teams around its date, not just the nearest.
    """
    theirs, ours = theirs.with_row_index("row"), ours.rename({"match": "row"})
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
    pairs = pl.concat([named.select(_PAIR), _fitting(same, left, right).filter(free)]).unique()
    twins = _fitting(_twins(pairs, left, right), left, right)
    pairs = pl.concat([pairs, twins.filter(free)])
    while True:
        met = _meetings(pairs, left, right)
        links = _nearest(_both_sides(met))
        found = _fitting(_opponents(met, links, left, right).filter(free), left, right)
        found = _unless_taken(found.join(pairs, on=_PAIR, how="anti"), same, right)
        if found.is_empty():
            break
        pairs = pl.concat([pairs, found])
    # A match that both teams are named for needs no other proof than its date.
    trusted = pl.concat([named.select(_PAIR), same.filter(free)])
    met = _meetings(pl.concat([pairs, trusted]).unique(), left, right)
    links = _both_sides(_borne_out(met, trusted))
    return (links if every else _nearest(links)).select("row", match="row_ours")


def same_days(theirs: pl.DataFrame, ours: pl.DataFrame) -> pl.DataFrame:
    """Pair names by dates alone. Theirs must have a row on every day that ours played."""
    theirs = theirs.drop_nulls().unique()
    spans = theirs.group_by("team").agg(first=pl.min("date"), last=pl.max("date"), rows=pl.len())
    # A table by the day has rows on every team's match days, and so shows nothing.
    days = (pl.col("last") - pl.col("first")).dt.total_days()
    spans = spans.filter(pl.col("rows").is_between(_RUN_WITHOUT, days / 2))
    theirs = theirs.join(spans, on="team", how="semi")
    votes = theirs.join(ours, on="date").group_by(_PAIR).len().join(spans, on="team")
    votes = _clear_winners(votes).filter(
        pl.col("len") >= _RUN_WITHOUT, pl.col("len") >= _MOSTLY * pl.col("rows")
    )
    played = votes.join(ours, on="team_ours").filter(pl.col("date").is_between("first", "last"))
    return played.filter(pl.len().over(_PAIR) == pl.col("len")).select(_PAIR).unique()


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
    """The pairs that play at the same venue in nearly every week that both play."""
    agreed = _meetings(pairs, left, right).group_by(_PAIR).agg(pl.col("row").n_unique())
    return agreed.filter(pl.col("row") >= _FIT * _shared_weeks(agreed, left, right)).select(_PAIR)


def _clear_winners(votes: pl.DataFrame) -> pl.DataFrame:
    """The pairs in which each team has more votes for the other than for any third."""
    top = [pl.col("len").rank("max", descending=True).over(side) == 1 for side in _PAIR]
    return votes.filter(top)


def _twins(pairs: pl.DataFrame, left: _Schedule, right: _Schedule) -> pl.DataFrame:
    """Of the teams in none of `pairs`, those that share a long run of dates, and any scores."""
    scored = all(each.sides["score"].count() for each in (left, right))
    keys = ["day", "at_home", "score"] if scored else ["day", "at_home"]
    ours = right.sides.select(*keys, team_ours="team").join(pairs, on="team_ours", how="anti")
    theirs = left.sides.select(*keys, "team").join(pairs, on="team", how="anti")
    votes = theirs.join(ours, on=keys).group_by(_PAIR).len()
    votes = votes.filter(pl.col("len") >= (_RUN_WITH_SCORES if scored else _RUN_WITHOUT))
    share = 0.5 if scored else _FIT  # scores agree by chance far less often than dates do
    votes = votes.filter(pl.col("len") >= share * _shared_weeks(votes, left, right))
    return _clear_winners(votes).select(_PAIR)


def _borne_out(met: pl.DataFrame, trusted: pl.DataFrame) -> pl.DataFrame:
    """The meetings that stand once every pair whose matches mostly fail to join is undone.

    Teams of two divisions can share their days and venues by chance, but not their opponents too.
    """
    while True:
        links = _nearest(_both_sides(met))
        joins = pl.col("row").unique().is_in(links["row"].implode()).mean()
        pairs = met.join(trusted, on=_PAIR, how="anti").group_by(_PAIR).agg(share=joins)
        weak = pairs.filter(pl.col("share") < _FIT)
        if weak.is_empty():
            return met
        met = met.join(weak, on=_PAIR, how="anti")


def _unless_taken(pairs: pl.DataFrame, same: pl.DataFrame, right: _Schedule) -> pl.DataFrame:
    """Leave out the pairs whose name is already that of another club in the same country."""
    pools = right.names.select("pool", team_ours="team").unique()
    namesakes = same.join(pools, on="team_ours")
    taken = pairs.join(pools, on="team_ours").join(namesakes, on=("team", "pool"))
    return pairs.join(taken.filter(pl.col("team_ours") != pl.col("team_ours_right")), _PAIR, "anti")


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
    sure = (pl.col("gap") == 0) | (pl.col("score") == pl.col("score_ours"))
    votes = (
        _nearest(loose.filter(sure.fill_null(True)))
        .select("row", "row_ours", at_home=~pl.col("at_home"), sure=sure)
        .join(left.sides.select("row", "at_home", "team"), on=("row", "at_home"))
        .join(
            right.sides.select("at_home", row_ours="row", team_ours="team"),
            on=("row_ours", "at_home"),
        )
    )
    votes = votes.group_by(_PAIR).agg(pl.len(), pl.col("sure").any())
    # One meeting on another day, with no score to check, could be a cup tie.
    return _clear_winners(votes).filter(pl.col("sure") | (pl.col("len") > 1)).select(_PAIR)
