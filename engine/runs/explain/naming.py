"""Finds the match that a person means: "Arsenal v Brentford", "arsenal 9 March 2024"."""

import datetime as dt
import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

import polars as pl

from overround.data.reading.cells import team_names
from overround.errors import InputError, nearest

_MOST_LISTED = 20
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<month>jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?"
    r"|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)"
)
_YEAR, _DAY = r"(?P<year>19[5-9]\d|20\d\d)", r"(?P<day>\d\d?)(st|nd|rd|th)?"
# The fullest first. Numbers go day first, as in the UK.
_DATES = (
    rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.]{_DAY}",
    rf"{_DAY}[-/.](?P<month>\d\d?)[-/.](?P<year>\d{{4}}|\d\d)",
    rf"(?<!0)(?!0){_DAY} {_MONTH},?( {_YEAR})?",
    rf"{_MONTH} {_DAY},?( {_YEAR})?",
    rf"{_MONTH} {_YEAR}",
    r"(?P<season>(19|20)\d\d/\d\d)",
    rf"{_YEAR}-(?P<month>0\d|1[0-2])",
    _YEAR,
)
_TIME = re.compile(r"\b(at )?([01]?\d|2[0-3]):([0-5]\d)\b")
_VERSUS = re.compile(r"\s(?:vs?\.?|versus|[-–])\s")


def find_match(matches: pl.DataFrame, text: str) -> int:
    """The row of the one match that fits. `matches` has a date, season, league and teams."""
    rest, when = _split_date(" ".join(text.casefold().split()), "time" in matches)
    teams, sides = team_names(matches).to_list(), _VERSUS.split(f" {rest} ")
    home, away = pl.col("home"), pl.col("away")
    if len(sides) == 2:
        first, second = (_teams_called(each, teams) for each in sides)
        fits = home.is_in(first) & away.is_in(second)
        turned = home.is_in(second) & away.is_in(first)
        if "neutral" in matches:  # either side may be named first there
            fits |= turned & pl.col("neutral")
    else:
        fits = turned = _any_way(rest, teams, matches["league"].unique().to_list())
    rows = matches.with_row_index("row")
    found = rows.filter(fits, when)
    if found.height == 1:
        return int(found["row"][0])
    if found.height:
        raise InputError(f"{found.height:,} matches fit {text!r}. Name one:{_listed(found)}")
    near = rows.filter(turned, when)
    near = near if near.height else rows.filter(fits | turned)
    hint = f" Is it one of these?{_listed(near)}" if 0 < near.height < matches.height else ""
    raise InputError(f"no match fits {text!r}.{hint}")


def _split_date(text: str, has_times: bool) -> tuple[str, pl.Expr]:
    """The text without its date, and what that asks of a match."""
    when = pl.lit(True)
    if time := _TIME.search(text):
        text = text.replace(time[0], " ")
        if has_times:
            when = pl.col("time") == dt.time(int(time[2]), int(time[3]))
    for pattern in _DATES:
        if found := re.search(rf"(\b(on|in) )?\b{pattern}\b", text):
            parts = {name: value for name, value in found.groupdict().items() if value}
            for name, value in parts.items():
                when &= _has(name, value)
            return text.replace(found[0], " "), when
    return text, when


def _has(part: str, value: str) -> pl.Expr:
    if part == "season":
        return pl.col("season") == value
    number = int(value) if value.isdigit() else _MONTHS.index(value[:3]) + 1
    own: pl.Expr = getattr(pl.col("date").dt, part)()
    return (own % 100 if part == "year" and len(value) == 2 else own) == number


def _words(name: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", name.casefold())
    return re.findall(r"\w+", "".join(c for c in plain if not unicodedata.combining(c)))


def _teams_called(name: str, teams: Sequence[str]) -> list[str]:
    """The teams with just that name, or else whose names hold it, or else are short for it."""
    asked = _words(name)
    tests: list[Callable[[list[str]], bool]] = [
        lambda own: own == asked,
        lambda own: all(any(word in each for each in own) for word in asked),
        lambda own: bool(own) and all(any(w.startswith(each) for w in asked) for each in own),
    ]
    for fits in tests:
        if found := [team for team in teams if fits(_words(team))]:
            return found
    likely = nearest(name.strip(" ,"), teams)
    hint = f" Did you mean {likely!r}?" if likely else ""
    raise InputError(f"no team is called {name.strip(' ,')!r}.{hint}")


def _any_way(text: str, teams: Sequence[str], leagues: Collection[str]) -> pl.Expr:
    """One team at either ground, or two with the home side first, and perhaps a league."""
    words, fits = _words(text), pl.lit(True)
    if named := [each for each in leagues if each.casefold() in words]:
        words.remove(named[0].casefold())
        fits = pl.col("league") == named[0]
    if not words:
        return fits
    exact = [_words(team) for team in teams]
    cuts = [] if words in exact else list(range(1, len(words)))
    # A cut at the end of a whole name goes first, so that "Man City Man United" is read rightly.
    for cut in sorted(cuts, key=lambda at: words[:at] not in exact and words[at:] not in exact):
        with suppress(InputError):
            home, away = (_teams_called(" ".join(w), teams) for w in (words[:cut], words[cut:]))
            if not set(home) & set(away):
                return fits & pl.col("home").is_in(home) & pl.col("away").is_in(away)
    own = _teams_called(" ".join(words), teams)
    return fits & (pl.col("home").is_in(own) | pl.col("away").is_in(own))


def _listed(matches: pl.DataFrame) -> str:
    """The latest of these matches, each written as it could be asked for."""
    shown = matches.tail(_MOST_LISTED)
    twice = shown["home", "away", "date"].is_duplicated()
    lines = []
    for row, needs_time in zip(shown.iter_rows(named=True), twice, strict=True):
        time = f" {row['time']:%H:%M}" if needs_time and row.get("time") else ""
        lines.append("{home} v {away} {date}".format(**row) + time)
    if earlier := matches.height - shown.height:
        lines.insert(0, f"({earlier:,} earlier ones are not listed)")
    return "".join(f"\n  {line}" for line in lines)
