"""Reads what one bet or price is on, as bettors and feeds write it: `X`, `Arsenal -0.75`."""

import math
import re
from collections.abc import Mapping, Sequence

from overround.data.reading.market_words import (
    BOTH_RESULTS,
    CORRECT_SCORE,
    FIRST_HALF,
    any_of,
    take_statistics,
    whole_words,
)
from overround.data.tables import SIDE_NAMES
from overround.markets.catalogue import (
    CHOICES,
    FORMS,
    HALF_TIME,
    MARKETS,
    MOST_LISTED,
    RESULTS,
    market_name,
)
from overround.markets.plugin import own_markets
from overround.sports import Sport

# Patterns, in which a space may also be a hyphen, a slash or nothing.
_MARKETS = {
    "1x2": "1x2|h2h 3 way|result|(?:match|full time) result",
    # In football these are on the result too, draw included.
    "moneyline": "h2h|match (?:odds|winner)|money line|ml|(?:to )?win",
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
SIDE_WORDS = {"back": "back|b", "lay": "lay|l"}
_REGULATION = "(?:regular|normal) time|regulation"
_FULL_TIME = f"ft|full (?:time|game|match)|game|match|{_REGULATION}|90(?: min[a-z]*)?|0"
_MOST_GOALS = 6.5  # a higher line that does not say goals is more likely on corners


_ANY_MARKET, _ANY_SELECTION = any_of(*_MARKETS.values()), any_of(*_SELECTIONS.values())
_LINE = (
    r"(?:[ (]+|(?<=[a-z])(?=[+-])|(?<=[our]))(?P<line>[+-]?\d+(?:[.,]\d+)?)\)?(?P<goals> goals?)?"
)
_SELECTION = re.compile(
    rf"(?:(?P<before>{_ANY_MARKET})[ :-]+)?(?P<selection>{_ANY_SELECTION})"
    rf"(?: \(?(?P<between>{_ANY_MARKET})\)?)?(?:{_LINE})?"
    rf"(?: \(?(?P<after>{_ANY_MARKET})\)?)?"
)
_SPLIT_LINE = re.compile(r"([+-]?)(\d+(?:\.\d)?) ?[,/] ?([+-]?)(\d+(?:\.\d)?)(?![\d.])")
_MARKET = re.compile(rf"(?:(?P<market>{_ANY_MARKET})|goals)?(?: ?(?P<line>\d+\.\d+)(?: goals)?)?")
_SCORE = re.compile(r"(\d+) ?[-:] ?(\d+)|(?:any[ -])?other[ -](home|draw|away)(?: win)?")
_TEAM_TOTAL = re.compile(r"(home|away)[ _-](?:team[ _-])?(?=(?:totals?|goals|over|under)(?![a-z]))")


class UnclearError(Exception):
    """Its arguments are the column at fault, and a sentence that says what would work."""


def read_selection(
    sport: Sport,
    text: str | None,
    home: str | None,
    away: str | None,
    market: str | None,
    line: float,
    side: str | None,
    period: str | None,
) -> tuple[str, str, int, float, str]:
    """The market, the selection, its place in the book, the line, and back or lay."""
    half = bool(period and re.fullmatch(any_of(FIRST_HALF), period))
    if period and not half and not re.fullmatch(any_of(_FULL_TIME), period):
        raise UnclearError("period", "It must be full time or first half: write FT or 1H.")
    market = market or ""
    side = "lay" if market.endswith("_lay") else _name(side or "back", SIDE_WORDS)
    if side is None:
        raise UnclearError("side", "It must be back or lay.")
    if math.isinf(line):
        raise UnclearError("handicap", "It must be a number like -0.75.")
    market, texts = market.removesuffix("_lay"), (_placed(text or "", home, away), text or "")
    own = _own_selection(texts[0], market, half)
    name, selection, line = own or _on_statistic(texts, market, line, half, sport)
    if not sport.has_market(name):
        raise UnclearError("market", f"In {sport.name} it must be {sport.choices}.")
    regulation = re.fullmatch(any_of(_REGULATION), period or "")
    if regulation and sport.overtime_counts and name != "1x2":
        raise UnclearError("period", f"In {sport.name}, {name} counts overtime.")
    return name, selection, MARKETS[name].names.index(selection), line, side


def _own_selection(text: str, market: str, half: bool) -> tuple[str, str, float] | None:
    """A correct score, the results at half time and at full time, or a user's own market."""
    if (name := re.sub("[ _]", "-", market)) in own_markets() and not half:
        choices, selection = MARKETS[name].names, _name(text, _SELECTIONS) or text
        if selection not in choices:
            raise UnclearError("selection", f"In {name} it must be one of {', '.join(choices)}.")
        return name, selection, 0.0
    for name, words in (("correct-score", CORRECT_SCORE), ("half-time-full-time", BOTH_RESULTS)):
        rest, inline = whole_words(words).subn("", text)
        if not (re.fullmatch(any_of(words), market) or (inline and not market)):
            continue
        if half:
            raise UnclearError("period", f"{name} is settled on the whole match.")
        rest = rest.strip(" :-()")
        if name == "correct-score":
            score = _SCORE.fullmatch(rest)
            selection = ""
            if score:
                selection = f"other-{score[3]}" if score[3] else f"{score[1]}-{score[2]}"
            rule = f"a score up to {MOST_LISTED}-{MOST_LISTED}, or one like other-home"
        else:
            results = [_name(each, _SELECTIONS) for each in re.split(" ?[/-] ?", rest)]
            selection = "-".join(each if each in RESULTS else "" for each in map(str, results))
            rule = "two results, like draw/home or X/1"
        if selection not in MARKETS[name].names:
            raise UnclearError("selection", f"In {name} it must be {rule}.")
        return name, selection, 0.0
    return None


def _on_statistic(
    texts: tuple[str, str], market: str, line: float, half: bool, sport: Sport
) -> tuple[str, str, float]:
    """Take out the words for a statistic or a team's total, and read the rest as a bet on goals."""
    statistics = {HALF_TIME} if half else set()
    if market in MARKETS and not _MARKET.fullmatch(_without_side_words(market)[1]):
        # It is written as the manual names it, such as `corners-home-totals`.
        form = max((each for each in FORMS if market.endswith(each)), key=len, default="")
        if not form:
            raise UnclearError("market", f"It must be one of {CHOICES}.")
        statistics |= set(MARKETS[market].statistics)
        market = form
    # The text as written is not searched, as it may have a team with Corner in its name.
    (in_market, in_text, _), rests = zip(*map(_without_side_words, (market, *texts)), strict=True)
    named = in_market | in_text
    statistics, teams = statistics | (named - set(SIDE_NAMES)), named & set(SIDE_NAMES)
    if len(statistics) > 1 or len(teams) > 1:
        raise UnclearError("period" if half else "market", "No statistic of the data settles it.")
    statistic = statistics.pop() if statistics else "goals"
    parts = _parts(rests[1:])
    if statistic != "goals" or not sport.on_goals:  # so a high line is no surprise
        parts["goals"] = statistic
    form, selection, line = _meaning(parts, rests[0], line, sport)
    form = f"{teams.pop()}-{form}" if teams else form
    if (statistic != "goals" and form not in FORMS) or form not in MARKETS:
        raise UnclearError("period" if half else "market", f"It must be one of {CHOICES}.")
    return market_name(statistic, form), selection, line


def _without_side_words(text: str) -> tuple[set[str], str]:
    """The statistics that it names, with any side whose total it is on, and what is left."""
    named, rest = take_statistics(text)
    rest = re.sub(r"\(\)|(?<=[ _-])[ _-]+(?![\d.])", "", rest).strip(" _:-") if named else rest
    rest = " ".join(rest.split())
    if team := _TEAM_TOTAL.match(rest):
        named, rest = named | {team[1]}, rest[team.end() :]
    return named, rest


def _name(word: str, spellings: Mapping[str, str]) -> str | None:
    return next((n for n, words in spellings.items() if re.fullmatch(any_of(words), word)), None)


def _placed(text: str, home: str | None, away: str | None) -> str:
    """Put home and away in place of the teams, the longer first: Dundee United has Dundee in it."""
    placed, teams = text, {team: mark for team, mark in ((home, "\0"), (away, "\1")) if team}
    for team in sorted(teams, key=len, reverse=True):
        placed = placed.replace(f"{team}.", team).replace(team, teams[team])
    return placed.replace("\0", "home").replace("\1", "away")


def _parts(written: Sequence[str]) -> dict[str, str | None]:
    texts = (_SPLIT_LINE.sub(_quarter_line, each) for each in written)
    readings = [found for each in texts if (found := _SELECTION.fullmatch(each))]
    if not readings:
        raise UnclearError(
            "selection",
            "Write one like home, X, 2, 1X, Over 2.5, or a team as its row spells it, with any "
            "handicap after it.",
        )
    if len({_name(each["selection"], _SELECTIONS) for each in readings}) > 1:
        raise UnclearError("selection", "That is a team and a code too: write home or away.")
    return readings[0].groupdict()


def _quarter_line(halves: re.Match[str]) -> str:
    """A split line as one number: -0.5, -1 and -0.5/1 are both -0.75."""
    sign, other_sign, first, second = halves[1], halves[3], float(halves[2]), float(halves[4])
    if abs(first - second) != 0.5 or (first and other_sign not in ("", sign)):
        return halves[0]
    return f"{other_sign or sign}{(first + second) / 2}"


def _meaning(
    parts: Mapping[str, str | None], market: str, line: float, sport: Sport
) -> tuple[str, str, float]:
    if not (stated := _MARKET.fullmatch(market)):
        raise UnclearError("market", f"It must be one of {CHOICES}.")
    own = stated.groupdict()
    selection = str(_name(str(parts["selection"]), _SELECTIONS))
    lines = {float(each.replace(",", ".")) for each in (parts["line"], own.get("line")) if each}
    if not math.isnan(line) and (line or not lines):  # beside another line, 0 means none
        lines.add(line)
    words = (own.get("market"), parts["before"], parts["between"], parts["after"])
    markets = {
        str(_name(word, _MARKETS)).replace("moneyline", sport.market) for word in words if word
    }
    if len(lines) > 1 or len(markets) > 1:
        raise UnclearError("selection", "The row gives it another line or market as well.")
    line = lines.pop() if lines else math.nan
    market = markets.pop() if markets else _implied_market(selection, line, parts, sport)

    choices = MARKETS[market].names
    if selection not in choices:
        raise UnclearError("selection", f"In {market} it must be one of {', '.join(choices)}.")
    if MARKETS[market].has_line and math.isnan(line):
        raise UnclearError("selection", f"In {market} it needs a line, after it or under `line`.")
    if not MARKETS[market].has_line and abs(line) > 0:
        raise UnclearError("selection", f"In {market} it can have no line, but has {line:g}.")
    line = line if MARKETS[market].has_line else 0.0
    return market, selection, line


def _implied_market(
    selection: str, line: float, parts: Mapping[str, str | None], sport: Sport
) -> str:
    """The market of a row that names none, unless bets so written are settled in two ways."""
    inline, doubt = parts["line"], ""
    if selection in ("yes", "no"):
        doubt = "That could answer anything. If it is on both teams to score, add BTTS"
    elif selection in ("over", "under") and line > _MOST_GOALS and not parts["goals"]:
        doubt = "That could be on corners. Add `goals` or `corners`"
    elif selection in ("home", "away") and (inline or abs(line) > 0):
        if inline and line and inline[0] not in "+-":
            doubt = "The number has no sign. If it is a handicap, add + or -"
        elif inline and line and line % 1 == 0 and sport.has_draws:
            doubt = "That could be a three-way handicap, which has no push. If it is Asian, add AH"
        else:
            return "handicap"
    if doubt:
        raise UnclearError("selection", f"{doubt}, or name the market in a `market` column.")
    return next(n for n in (sport.market, *MARKETS) if selection in MARKETS[n].names)
