"""Gives each team one name, and finds the names that the schedule shows to be one team."""

import re
from collections.abc import Callable, Mapping, Sequence
from difflib import SequenceMatcher

import polars as pl

from overround.data.reading.cells import clean, respelled, team_key, team_names, unaccented
from overround.data.reading.origins import place
from overround.data.tables import GOAL_NAMES, SIDE_NAMES, Dataset
from overround.environment import Note
from overround.errors import InputError

_CLUB_WORDS = {"fc", "afc", "cf", "sc", "ac", "fk", "sk", "bk", "cd", "the"}
_ALIKE = 0.85
_STEM = 3  # letters that tell a word
_TWICE = 3  # matches that two files list under different names before those are one team
_SEASON = ("league", "season")


def split_teams(cells: pl.Series) -> pl.DataFrame:
    """The `home` and `away` of "A v B", "A - B" or "B @ A". Both are null if it is unclear."""
    text = clean(pl.first()).str.replace(r"(?i) (vs?\.?|versus) ", "\n")
    text = (
        pl.when(text.str.contains("\n"))
        .then(text)
        .otherwise(text.str.replace(r"^(.*) @ (.*)$", "$2\n$1").str.replace_all(" [-–—] ", "\n"))
    )
    teams = text.str.extract_groups(r"^(?<home>[^\n]+)\n(?<away>[^\n]+)$")
    return cells.to_frame().select(teams.struct.unnest())


def apply_aliases(rows: pl.DataFrame, aliases: Mapping[str, str]) -> pl.DataFrame:
    """Rename the teams. An alias that the rows lack is no error, as fixtures list few teams."""
    if not aliases:
        return rows
    names = team_names(rows)
    keys, own = (respelled(each, team_key) for each in (names, pl.Series(list(aliases))))
    usual = keys.replace_strict(dict(zip(own, aliases.values(), strict=True)), default=names)
    return rows.with_columns(pl.col(SIDE_NAMES).replace(names, usual))


def one_spelling(
    rows: pl.DataFrame, columns: Sequence[str], key: Callable[[pl.Expr], pl.Expr] = team_key
) -> pl.DataFrame:
    """Names that have the same `key` become the commonest of them."""
    names = (
        pl.concat(rows.select(name=column) for column in columns)
        .group_by("name")
        .len()
        .sort("len", "name", descending=True)
        .with_columns(usual=pl.col("name").first().over(key(pl.col("name"))))
        .filter(pl.col("name") != pl.col("usual"))
    )
    return rows.with_columns(pl.col(columns).replace(names["name"], names["usual"]))


def check_spellings(data: Dataset, aliases: Mapping[str, str], note: Note) -> None:
    """Refuse two names that are surely one team, and tell of those that may be.

    A name in `aliases`, even as itself, is settled.
    """
    sides = pl.concat(
        data.matches.select(*_SEASON, "date", "file", "line", *GOAL_NAMES, name=own, opponent=other)
        for own, other in (SIDE_NAMES, SIDE_NAMES[::-1])
    )
    settled = {name.casefold() for name in aliases}
    # In a knockout, two players with like names need not ever play on one day.
    strays = [] if data.sport.knockout else _strays(sides)
    for row in [*_listed_twice(sides), *strays]:
        name, usual = row["name"], row["usual"]
        if name.casefold() in settled:
            continue
        where = place(row["file"], int(row["line"]))
        found = f"{where}: {name} looks like another spelling of {usual}."
        remedy = f'If it is, set aliases = {{ "{name}" = "{usual}" }}. If not, pair it with itself.'
        if row["sure"]:
            raise InputError(f"{found} {remedy}")
        note(f"{found} {remedy}")


def _listed_twice(sides: pl.DataFrame) -> list[dict[str, str]]:
    """A name that one file has where another has a different one, in otherwise like matches."""
    game = (*_SEASON, "date", "opponent", *GOAL_NAMES)
    twice = sides.filter(pl.struct(game).hash().is_duplicated()).drop_nulls(GOAL_NAMES)
    pairs = twice.join(twice.select(*game, other="file", usual="name"), on=game)
    pairs = pairs.filter(pl.col("file") > pl.col("other"), pl.len().over("name", "usual") >= _TWICE)
    return pairs.sort("file", "line")[:1].with_columns(sure=True).to_dicts()


def _strays(sides: pl.DataFrame) -> list[dict[str, str]]:
    """Like names in one season that never play on one day, and together play one team's matches."""
    teams = sides.group_by(*_SEASON, "name").len()
    teams = teams.with_columns(
        most=pl.col("len").max().over(_SEASON), few=pl.col("len").quantile(0.25).over(_SEASON)
    )
    short = teams.filter(pl.col("len") < pl.col("most"))
    # A first letter in common keeps the pairs few, even among the hundreds of teams in a cup.
    plain = {name: _plain(name) for name in short["name"].unique()}
    short = short.with_columns(plain=pl.col("name").replace(plain))
    short = short.with_columns(initial=pl.col("plain").str.head(1))
    pairs = short.join(short, on=(*_SEASON, "initial"), suffix="_usual").filter(
        pl.col("name") != pl.col("name_usual"),
        pl.col("len") <= pl.col("len_usual"),
        pl.col("len") + pl.col("len_usual") <= pl.col("most") + 2,
        # In a cup, many teams play few matches.
        (pl.col("len") < pl.col("few")) | (pl.col("plain") == pl.col("plain_usual")),
    )
    distinct = pairs["plain", "plain_usual"].unique()
    alike = distinct.filter(
        pl.Series([_alike(*each) for each in distinct.rows()], dtype=pl.Boolean)
    )
    pairs = pairs.join(alike, on=alike.columns).rename({"name_usual": "usual"})
    games = pairs.join(sides, on=(*_SEASON, "name"))
    others = sides.select(*_SEASON, "date", usual="name")
    clashes = games.join(others, on=others.columns, how="semi")
    games = games.join(clashes, on=("name", "usual"), how="anti").sort("file", "line", "name")
    both = pl.concat_list("name", "usual").list.sort().list.join("\n")
    games = games.filter(both.is_first_distinct())
    return games.with_columns(sure=pl.col("plain") == pl.col("plain_usual")).to_dicts()


def _plain(name: str) -> str:
    """Without accents, punctuation, and words such as FC."""
    text = re.sub("[.']", "", unaccented(name))
    return " ".join(word for word in re.findall(r"\w+", text) if word not in _CLUB_WORDS) or name


def _alike(one: str, other: str) -> bool:
    """Whether names differ by a slip, or by words cut short as in Man City. Numbers must agree."""
    if re.findall(r"\d+", one) != re.findall(r"\d+", other):
        return False
    words = zip(one.split(), other.split(), strict=False)
    shortened = all(a.startswith(b) or b.startswith(a) for a, b in words)
    if min(len(name.split()[0]) for name in (one, other)) < _STEM:  # "A. Vale" is not Ashby
        shortened &= one.count(" ") == other.count(" ")
    return shortened or SequenceMatcher(None, one, other).ratio() >= _ALIKE
