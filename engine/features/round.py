"""How far a season has gone. Its length is judged from earlier ones, never from later fixtures."""

import numpy as np
import polars as pl

from overround.features.contract import Columns, Feature
from overround.features.earlier import teams_of
from overround.timeline.timeline import Timeline

_OPENING_ROUNDS = 2  # until they are over, some teams may not have been seen


class Round(Feature):
    """The round of a match, and how many its league is expected to play after it.

    Its columns are `round` and `rounds_left`.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.Round()
    """

    def build(self, timeline: Timeline) -> Columns:
        ids, count = timeline.ids, timeline.data.matches.height
        sides = pl.DataFrame(
            {
                "league": ids.league[:count].repeat(2),
                "season": ids.season[:count].repeat(2),
                "team": teams_of(timeline)[:count].ravel(),
            }
        ).with_columns(nth=pl.int_range(1, pl.len() + 1).over("season", "team"))
        sides = sides.with_columns(seen=(pl.col("nth") == 1).cum_sum().over("season"))
        rounds, seen = (
            sides[name].to_numpy().reshape(-1, 2).max(axis=1) for name in ("nth", "seen")
        )
        usual = _from_earlier_seasons(sides)[ids.season[:count]]
        teams = np.where(rounds > _OPENING_ROUNDS, seen, usual["teams"].to_numpy())
        left = np.rint(usual["meetings"].to_numpy() * (teams - 1)) - rounds
        values = np.column_stack([rounds, np.where(left < 0, np.nan, left)])
        return Columns(("round", "rounds_left"), values.take(timeline.match, axis=0))


def _from_earlier_seasons(sides: pl.DataFrame) -> pl.DataFrame:
    """By season: the number of teams in the last one, and how often teams meet.

    That is twice, or the more of the last two seasons, as one of them may have been cut short.
    """
    teams = sides.group_by("league", "season", "team").len()
    seasons = teams.group_by("league", "season").agg(teams=pl.len(), played=pl.median("len"))
    meetings = pl.col("played") / (pl.col("teams") - 1)
    return seasons.sort("season").select(
        pl.col("teams").shift().over("league").cast(pl.Float64),
        meetings=pl.max_horizontal(2.0, *(meetings.shift(back).over("league") for back in (1, 2))),
    )


KINDS = {"round": Round}
