"""Adds matches that are yet to be played to a history, as its source would one day list them."""

from dataclasses import replace

import polars as pl

from overround.data.joins.dated import fill_dated
from overround.data.joins.series import find_twins
from overround.data.leagues import NO_LEAGUE
from overround.data.matches.assemble import arrange, in_order
from overround.data.matches.seasons import running_seasons
from overround.data.reading.cells import team_key
from overround.data.tables import SIDE_NAMES, Dataset
from overround.environment import Note
from overround.errors import InputError, listing


def add_fixtures(history: Dataset, fixtures: Dataset, note: Note) -> Dataset:
    """A fixture takes the place of its unplayed row in the history. A played one stays as it is."""
    past = history.matches
    listed = _as_in(past, fixtures.matches, note).with_columns(pl.col("match") + past.height)
    twins = find_twins(listed, past, history.sport)
    over = pl.coalesce("home_goals_ours", "awarded_home_ours").is_not_null()
    played, replaced = twins.filter(over), twins.filter(~over)
    listed = listed.join(played, on="match", how="anti", maintain_order="left")
    # Whatever only the history's row has, such as a line-up or its prices, is kept.
    heirs = dict(replaced["match_ours", "match"].rows())
    rows = pl.concat(
        [running_seasons(past, listed), past.with_columns(pl.col("match").replace(heirs))],
        how="diagonal_relaxed",
    )
    shared = pl.col("match").is_in(list(heirs.values()))
    merged = rows.filter(shared).group_by("match").agg(pl.all().drop_nulls().first())
    matches = in_order(pl.concat([rows.filter(~shared), merged]))

    fresh = fixtures.quotes.with_columns(pl.col("match") + past.height)
    older = history.quotes.with_columns(pl.col("match").replace(heirs))
    older = older.join(fresh, on="match", how="anti", maintain_order="left")
    wanted = pl.concat([listed["match"], played["match_ours"]])
    ours = fixtures.defects.join(
        fixtures.matches.join(listed, on=("file", "line"), how="anti"),
        on=("file", "line"),
        how="anti",
    )
    data = replace(
        history,
        quotes=pl.concat([older, fresh]),
        defects=pl.concat([history.defects, ours]),
        hashes={**history.hashes, **fixtures.hashes},
        fixtures=tuple(matches["match"].is_in(wanted.implode()).arg_true()),
    )
    data = arrange(data, matches.select(past.columns).cast(past.schema, strict=False))
    return fill_dated(data, data.matches["date"])


def _as_in(past: pl.DataFrame, listed: pl.DataFrame, note: Note) -> pl.DataFrame:
    """The fixtures in the history's leagues, under its spellings."""
    teams = pl.concat(past.select("match", "league", name=side) for side in SIDE_NAMES)
    teams = (
        teams.sort("match").unique("name", keep="last").with_columns(key=team_key(pl.col("name")))
    )
    leagues = past.unique("league")["league", "country", "tier"]
    keys = leagues.select(team_key(pl.col("league"))).to_series()

    def of(side: str, column: str) -> pl.Expr:
        return team_key(pl.col(side)).replace_strict(teams["key"], teams[column], default=None)

    # Where either file names no leagues, a fixture is in the one that its teams last played in.
    league = pl.coalesce(
        team_key(pl.col("league")).replace_strict(keys, leagues["league"], default=None),
        pl.when((pl.col("league") == NO_LEAGUE) | (NO_LEAGUE in keys)).then(
            pl.coalesce(of(side, "league") for side in SIDE_NAMES)
        ),
        pl.when(pl.col("league") == NO_LEAGUE, leagues.height == 1).then(pl.lit(leagues[0, 0])),
    )
    kept = (
        listed.with_columns(
            *(of(s, "name").fill_null(pl.col(s)).alias(s) for s in SIDE_NAMES), league=league
        )
        .drop("country", "tier")
        .join(leagues, on="league", maintain_order="left")
    )
    if kept.is_empty():
        raise InputError(
            f"{listed['file'][0]} has no fixture in {listing(sorted(leagues['league']))}. "
            f"It has {listing(sorted(listed['league'].unique()), 12)}."
        )
    if others := listed.height - kept.height:
        note(f"{others:,} of the {listed.height:,} fixtures are in other leagues.")
    return kept
