"""Reads what a bet or a price is on, as bettors and feeds write it: `X`, `Arsenal -0.75`."""

import math
import re
from collections.abc import Mapping

import polars as pl

from overround.data.reading.cells import read_numbers, respelled, team_key
from overround.markets.catalogue import MARKETS

# Patterns, in which a space may also be a hyphen, a slash or nothing.
_MARKETS = {
    "1x2": "1x2|h2h(?: 3 way)?|result|match (?:result|odds|winner)|full time result|money line|"
    "ml|(?:to )?win",
    "totals": "(?:alternate )?totals?|total goals|(?:goals )?over under|o u|goal lines|"
    "alt total goals|over under [0-8]5",
    "handicap": "(?:asian )?handicap|ah|(?:alternate )?spreads?",
    "btts": "btts|both teams (?:to )?score\\??",
    "draw-no-bet": "draw no bet|dnb",
    "double-chance": "double chance|dc",
}
_SELECTIONS = {
    "home": "home|1|h",
    "draw": "(?:the )?draw|x|d|tie",
    "away": "away|2|a",
    "over": "over|o",
    "under": "under|u",
    "yes": "yes",
    "no": "no",
    "home-or-draw": "home or draw|draw or home|1x",
    "home-or-away": "home or away|away or home|12",
    "draw-or-away": "draw or away|away or draw|x2",
}
_SIDES = {"back": "back|b", "lay": "lay|l"}
_FULL_TIME = (
    "ft|full (?:time|game|match)|game|match|(?:regular|normal) time|regulation|90(?: min[a-z]*)?|0"
)
_MOST_GOALS = 6.5  # a higher line that does not say goals is more likely on corners


def _any_of(*patterns: str) -> str:
    return "|".join(patterns).replace(" ", "[ _/-]?")


_ANY_MARKET, _ANY_SELECTION = _any_of(*_MARKETS.values()), _any_of(*_SELECTIONS.values())
_LINE = (
    r"(?:[ (]+|(?<=[a-z])(?=[+-])|(?<=[our]))(?P<line>[+-]?\d+(?:[.,]\d+)?)\)?(?P<goals> goals?)?"
)
_SELECTION = re.compile(
    rf"(?:(?P<before>{_ANY_MARKET})[ :-]+)?(?P<selection>{_ANY_SELECTION})"
    rf"(?: \(?(?P<between>{_ANY_MARKET})\)?)?(?:{_LINE})?"
    rf"(?: \(?(?P<after>{_ANY_MARKET})\)?)?"
)
_SPLIT_LINE = re.compile(r"([+-]?)(\d+(?:\.\d)?) ?[,/] ?([+-]?)(\d+(?:\.\d)?)(?![\d.])")
_MARKET = re.compile(rf"(?P<market>{_ANY_MARKET})(?: (?P<line>\d\.\d+) goals)?(?P<lay>_lay)?")


_MEANING = pl.Schema(
    {
        "market": pl.String(),
        "selection": pl.String(),
        "place": pl.Int64(),  # the selection's, in its market's book
        "handicap": pl.Float64(),  # the line as it is written, or 0 where the market has none
        "side": pl.String(),
    }
)
_FOUND = pl.Schema({**_MEANING, "fault": pl.String(), "rule": pl.String()})


class _UnclearError(Exception):
    """The column at fault, and what would work."""


def read_selections(rows: pl.DataFrame) -> pl.DataFrame:
    """Each row's `market`, `selection`, `place`, `handicap` and `side`, or else nulls.

    Then `fault` names the column that is unclear, and `rule` says what would work. `rows` have
    `home`, `away` and `selection`, and may have `market`, `handicap`, `side` and `period`, as text.
    """
    blank = pl.repeat(None, rows.height, dtype=pl.String, eager=True)
    selection, home, away, market, side, period = (
        respelled(rows.get_column(name, default=blank), team_key).str.replace_all("[−–]", "-")
        for name in ("selection", "home", "away", "market", "side", "period")
    )
    (line,), (unreadable,) = read_numbers(
        rows.get_column("handicap", default=blank).to_frame("line"), ["line"]
    )
    line[unreadable] = math.inf
    # Without the teams that a selection does not name, few rows differ.
    home, away = (
        team.zip_with(selection.str.contains(pl.lit(team), literal=True), blank)
        for team in (home, away)
    )
    written = pl.DataFrame(
        dict(zip("abcdefg", (selection, home, away, market, line, side, period), strict=True))
    )
    distinct = written.unique()
    found = pl.DataFrame([_explain(*row) for row in distinct.rows()], _FOUND, orient="row")
    return written.join(
        distinct.hstack(found), on=written.columns, nulls_equal=True, maintain_order="left"
    ).select(*_FOUND)


def side_columns(cells: pl.DataFrame) -> list[str]:
    """Those that say only back or lay, as exchanges give that column many headers."""
    return [
        column.name
        for column in cells
        if column.count()
        and respelled(column.unique().cast(pl.String), team_key).is_in(list(_SIDES)).all()
    ]


def _explain(
    text: str | None,
    home: str | None,
    away: str | None,
    market: str | None,
    line: float,
    side: str | None,
    period: str | None,
) -> tuple[object, ...]:
    try:
        if period and not re.fullmatch(_any_of(_FULL_TIME), period):
            raise _UnclearError("period", "Only full time can be settled: write that, or FT.")
        return (*_meaning(_parts(text or "", home, away), market, line, side), None, None)
    except _UnclearError as error:
        return (*[None] * len(_MEANING), *error.args)


def _name(word: str, spellings: Mapping[str, str]) -> str | None:
    return next((n for n, words in spellings.items() if re.fullmatch(_any_of(words), word)), None)


def _parts(text: str, home: str | None, away: str | None) -> Mapping[str, str | None]:
    """The longer name goes first, as Dundee United has Dundee in it."""
    placed, teams = text, {team: mark for team, mark in ((home, "\0"), (away, "\1")) if team}
    for team in sorted(teams, key=len, reverse=True):
        placed = placed.replace(f"{team}.", team).replace(team, teams[team])
    placed = placed.replace("\0", "home").replace("\1", "away")
    texts = (_SPLIT_LINE.sub(_quarter_line, each) for each in (placed, text))
    readings = [found for each in texts if (found := _SELECTION.fullmatch(each))]
    if not readings:
        raise _UnclearError(
            "selection",
            "Write one like home, X, 2, 1X, Over 2.5, or a team as its row spells it, with any "
            "handicap after it.",
        )
    if len({_name(each["selection"], _SELECTIONS) for each in readings}) > 1:
        raise _UnclearError("selection", "That is a team and a code too: write home or away.")
    return readings[0].groupdict()


def _quarter_line(halves: re.Match[str]) -> str:
    """-0.5, -1 and -0.5/1 are both -0.75."""
    sign, other_sign, first, second = halves[1], halves[3], float(halves[2]), float(halves[4])
    if abs(first - second) != 0.5 or (first and other_sign not in ("", sign)):
        return halves[0]
    return f"{other_sign or sign}{(first + second) / 2}"


def _meaning(
    parts: Mapping[str, str | None], market: str | None, line: float, side: str | None
) -> tuple[str, str, int, float, str]:
    stated = _MARKET.fullmatch(market or "")
    if market and not stated:
        raise _UnclearError("market", f"It must be one of {', '.join(MARKETS)}.")
    own = stated.groupdict() if stated else {}
    side = "lay" if own.get("lay") else _name(side or "back", _SIDES)
    if side is None:
        raise _UnclearError("side", "It must be back or lay.")
    if math.isinf(line):
        raise _UnclearError("handicap", "It must be a number like -0.75.")

    selection = str(_name(str(parts["selection"]), _SELECTIONS))
    lines = {float(each.replace(",", ".")) for each in (parts["line"], own.get("line")) if each}
    lines |= set() if math.isnan(line) or (lines and not line) else {line}  # 0 may mean none
    words = (own.get("market"), parts["before"], parts["between"], parts["after"])
    markets = {str(_name(word, _MARKETS)) for word in words if word}
    if len(lines) > 1 or len(markets) > 1:
        raise _UnclearError("selection", "The row gives it another line or market as well.")
    line = lines.pop() if lines else math.nan
    market = markets.pop() if markets else _implied_market(selection, line, parts)

    choices = MARKETS[market].names
    if selection not in choices:
        raise _UnclearError("selection", f"In {market} it must be one of {', '.join(choices)}.")
    if MARKETS[market].has_line and math.isnan(line):
        raise _UnclearError("selection", f"In {market} it needs a line, after it or under `line`.")
    if not MARKETS[market].has_line and abs(line) > 0:
        raise _UnclearError("selection", f"In {market} it can have no line, but has {line:g}.")
    line = line if MARKETS[market].has_line else 0.0
    return market, selection, choices.index(selection), line, side


def _implied_market(selection: str, line: float, parts: Mapping[str, str | None]) -> str:
    """The market of a row that names none, unless bets so written are settled in two ways."""
    inline, doubt = parts["line"], ""
    if selection in ("yes", "no"):
        doubt = "That could answer anything. If it is on both teams to score, add BTTS"
    elif selection in ("over", "under") and line > _MOST_GOALS and not parts["goals"]:
        doubt = "That could be on corners, which cannot be settled. If it is on goals, add `goals`"
    elif selection in ("home", "away") and (inline or abs(line) > 0):
        if inline and line and inline[0] not in "+-":
            doubt = "The number has no sign. If it is a handicap, add + or -"
        elif inline and line and line % 1 == 0:
            doubt = "That could be a three-way handicap, which has no push. If it is Asian, add AH"
        else:
            return "handicap"
    if doubt:
        raise _UnclearError("selection", f"{doubt}, or name the market in a `market` column.")
    return next(n for n, each in MARKETS.items() if selection in each.names)
