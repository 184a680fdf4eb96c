"""Finds the match or the team that each row of another table is about."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import polars as pl

from overround.data.joins.neutral import turn_choices, turn_columns
from overround.data.joins.pairing import link, same_days
from overround.data.joins.players import find_by_surnames
from overround.data.joins.series import find_meetings, starts
from overround.data.matches.teams import apply_aliases
from overround.data.reading.cells import respelled, team_key, team_names
from overround.data.tables import GOAL_NAMES, SIDE_NAMES, Dataset
from overround.environment import Note
from overround.errors import InputError, listing, unknown


def find_matches(
    rows: pl.DataFrame, ours: pl.DataFrame, aliases: Mapping[str, str], series: bool = False
) -> pl.Series:
    """The `match` of `ours` that each of `rows` is about, or null.

    Both have `date`, `home` and `away`, and may have goals as numbers. Where sides play `series`,
    both have a `time` or a `start` too.
    """
    goals = [name for name in GOAL_NAMES if rows.schema.get(name) == pl.Float64]
    rows = rows.select("date", *SIDE_NAMES, *goals, *([starts(rows)] if series else []))
    theirs = rows.drop_nulls(["date", *SIDE_NAMES]).unique(maintain_order=True)
    fixed = _alias_keys(aliases, team_names(rows), team_names(ours))
    links = find_meetings(theirs, ours, fixed) if series else link(theirs, ours, fixed)
    found = theirs[links["row"]].with_columns(links["match"])
    return rows.join(found, rows.columns, "left", nulls_equal=True, maintain_order="left")["match"]


def find_either_way(
    rows: pl.DataFrame, data: Dataset, aliases: Mapping[str, str]
) -> list[pl.Series]:
    """Each row's `match`, and whether it is `reversed`: on neutral ground, either may be first."""
    when = ("date", "time", "result_at")
    ours = data.matches.select("match", "country", *when, "neutral", *SIDE_NAMES, *GOAL_NAMES)
    turned = ours.filter("neutral").with_columns(pl.col("match") + ours.height, reversed=True)
    turned = turn_columns(turned, ours.columns).drop("reversed")
    both_ways = pl.concat([ours, turned])
    found = find_matches(rows, both_ways, aliases, data.sport.has_series)
    if data.sport.competitor == "player" and found.has_nulls():
        left = apply_aliases(rows.filter(found.is_null()), aliases)
        found = found.scatter(found.is_null().arg_true(), find_by_surnames(left, both_ways))
    return [found % ours.height, (found >= ours.height).alias("reversed")]


def with_own_matches(
    rows: pl.DataFrame,
    data: Dataset,
    aliases: Mapping[str, str],
    note: Note,
    home_lines: bool = False,
) -> pl.DataFrame:
    """A user's bets or forecasts, each with its `match`, and with the sides in the data's order.

    Its `handicap` is its own side's, unless they have `home_lines`. Each name that was respelled is
    noted.
    """
    found = find_either_way(rows.select("date", *SIDE_NAMES, "^start$"), data, aliases)
    rows = turn_choices(turn_columns(rows.with_columns(found), rows.columns), home_lines)
    matched = rows.drop_nulls("match")
    own = data.matches[SIDE_NAMES][matched["match"]]
    pairs = {pair for side in SIDE_NAMES for pair in zip(matched[side], own[side], strict=True)}
    if pairs:
        _note_pairs(rows["file"][0], pairs, note)
    return rows.drop("reversed", "start", strict=False)


def find_teams(
    rows: pl.DataFrame, ours: pl.DataFrame, aliases: Mapping[str, str], note: Note
) -> pl.Series:
    """The `key` of the team of `ours` that each of `rows` is about, or null.

    `rows` have only a `team` and a `date`. They show a schedule if they are dated by match day.
    """
    names = team_names(ours)
    fixed, keys = _alias_keys(aliases, rows["team"].drop_nulls(), names), respelled(names, team_key)
    key = respelled(rows["team"], team_key).replace(fixed["key"], fixed["ours"]).alias("key")
    days = pl.concat(ours.select("date", team_ours=side) for side in SIDE_NAMES)
    days = days.filter(~respelled(days["team_ours"], team_key).is_in(key.drop_nulls().implode()))
    pairs = same_days(rows.filter(~key.is_in(keys.implode()))["team", "date"], days)
    _note_pairs(rows["file"][0], pairs.rows(), note)
    paired = rows["team"].replace_strict(
        pairs["team"], respelled(pairs["team_ours"], team_key), default=key
    )
    return paired.set(~paired.is_in(keys.implode()).fill_null(False), None).alias("key")


def _alias_keys(aliases: Mapping[str, str], theirs: pl.Series, ours: pl.Series) -> pl.DataFrame:
    """The aliases as a table: the `key` of each of their names, and the key of `ours` for it."""
    table = pl.DataFrame(list(aliases.items()), {"key": pl.String, "ours": pl.String}, orient="row")
    for column, names, place in (("key", theirs, "the file"), ("ours", ours, "the data")):
        known = names.unique().to_frame("name").select(team_key(pl.col("name"))).to_series()
        if len(absent := table.filter(~team_key(pl.col(column)).is_in(known.implode()))[column]):
            raise InputError(f"aliases: in {place}, {unknown('team', absent[0], names.unique())}")
    return table.select(team_key(pl.all()))


def _note_pairs(file: str, pairs: Iterable[tuple[str, str]], note: Note) -> None:
    table = pl.DataFrame(sorted(pairs), {"team": pl.String, "team_ours": pl.String}, orient="row")
    table = table.filter(team_key(pl.col("team")) != team_key(pl.col("team_ours")))
    if table.height:
        read = listing((f"{theirs} as {ours}" for theirs, ours in table.rows()), 12)
        note(f"{Path(file).name}: by the schedule or `aliases`, read {read}.")
