"""Chooses the fixtures that can be forecast at a given moment."""

import datetime as dt
from collections.abc import Collection
from difflib import get_close_matches

import numpy as np
import polars as pl

from overround.arrays import Ints
from overround.data.tables import Dataset
from overround.environment import Note
from overround.errors import InputError
from overround.timeline.clock import as_datetimes, read_clock

_STALE = dt.timedelta(days=14)


def open_fixtures(data: Dataset, now: dt.datetime, new_teams: Collection[str], note: Note) -> Ints:
    """The listed matches that are still to come, between teams that the data knows."""
    clock = read_clock(data.matches)
    matches = data.matches.with_columns(
        kickoff=as_datetimes(clock.kickoff), result_at=as_datetimes(clock.result_at)
    )
    listed = matches[list(data.fixtures)]
    coming = listed.filter(pl.col("kickoff") >= now)
    if coming.is_empty():
        raise InputError(
            f"every fixture is in the past: the last was on {listed['date'][-1]}, and it is now "
            f"{now:%Y-%m-%d %H:%M}. Get a newer list, or set the clock with --as-of."
        )
    if started := listed.height - coming.height:
        note(f"Skipped {started:,} of the fixtures, which kicked off before {now:%Y-%m-%d %H:%M}.")

    known = matches.filter(pl.col("home_goals").is_not_null(), pl.col("result_at") <= now)
    if known.is_empty():
        raise InputError(f"the data has no result from before {now:%Y-%m-%d %H:%M} to learn from.")
    latest = dict(known.group_by("league").agg(pl.max("date")).rows())
    for league in sorted(set(coming["league"]) & latest.keys()):
        if (age := now.date() - latest[league]) > _STALE:
            note(
                f"The last {league} result is from {latest[league]}, {age.days:,} days ago. Unless "
                "the league has had a break, the data is stale and so are these forecasts."
            )
    return _between_known_teams(coming, known, new_teams, note)


def _between_known_teams(
    coming: pl.DataFrame, known: pl.DataFrame, new_teams: Collection[str], note: Note
) -> Ints:
    sides = pl.concat(known.select("country", team=side) for side in ("home", "away")).unique()
    teams = dict(sides.group_by("country").agg("team").rows())
    allowed = {team.casefold() for team in new_teams}
    kept, faults = [], []
    for match, country, *pair in coming["match", "country", "home", "away"].rows():
        clubs = teams.get(country, [])
        strangers = [t for t in pair if t not in clubs and t.casefold() not in allowed]
        if not strangers:
            kept.append(match)
        faults += [
            f"Skipped {' v '.join(pair)}: the data has no team {team!r}.{_likely(team, clubs)} "
            f"If it is a newcomer, pass --new-team {team!r}."
            for team in strangers
        ]
    if not kept:
        raise InputError("no fixture can be forecast.\n" + "\n".join(faults[:20]))
    for fault in faults:
        note(fault)
    return np.array(kept)


def _likely(team: str, clubs: list[str]) -> str:
    nearest = get_close_matches(team, sorted(clubs), n=2, cutoff=0.4)
    return f" Did you mean {' or '.join(map(repr, nearest))}?" if nearest else ""
