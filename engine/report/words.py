"""The words of a report: the names of leagues, sides, columns and bets, and its glossary."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from overround.data.leagues import COUNTRIES
from overround.markets.catalogue import MARKETS
from overround.sports import FOOTBALL, SPORTS, Sport

_LEAGUES = {
    **{"E0": "Premier League", "E1": "Championship", "E2": "League One", "E3": "League Two"},
    **{"EC": "National League", "SC0": "Scottish Premiership", "SC1": "Scottish Championship"},
    **{"SC2": "Scottish League One", "SC3": "Scottish League Two"},
    **{"D1": "Bundesliga", "D2": "2. Bundesliga", "I1": "Serie A", "I2": "Serie B"},
    **{"SP1": "La Liga", "SP2": "Segunda División", "F1": "Ligue 1", "F2": "Ligue 2"},
    **{"N1": "Eredivisie", "B1": "Belgian Pro League", "P1": "Primeira Liga"},
    **{"T1": "Süper Lig", "G1": "Greek Super League"},
    **{code: league.country for code, league in COUNTRIES.items()},
}
# By the pattern that finds each on a page.
_TERMS = {
    r"\bROI\b": ("ROI", "Return on investment: profit over stakes."),
    r"\bCLV\b": (
        "CLV",
        "Closing-line value: what the bets were worth at the last prices before the start, with "
        "the margin taken out. It holds far less luck than profit does.",
    ),
    r"\bRPS\b": (
        "RPS",
        "Ranked probability score: how far forecasts were from what happened. Lower is better. "
        "With two outcomes it is the Brier score of one of them, and so half of what the "
        "tables call Brier, which adds up both.",
    ),
    r"[Ll]og loss": ("Log loss", "Another such score, which is harder on confident mistakes."),
    r"[Tt]he market": (
        "The market",
        "The reference bookmaker's prices with the margin taken out, read as probabilities.",
    ),
    r"\bbooks?\b": ("Book", "One bookmaker's prices for every selection of one market."),
    r"`best`|best prices|prices of best": (
        "best",
        "Not a bookmaker, but the highest price that any quoted. It takes an account with each, "
        "and the highest are often mistakes or soon gone.",
    ),
    r"`average`|average prices": ("average", "Not a bookmaker, but the mean of their prices."),
    r"p-value|\bp [=<]": (
        "p-value",
        "How often luck alone would give so good a result. A corrected one allows for the number "
        "of things tried.",
    ),
}
# The folders of an absolute path: all up to the first part that is a file's name, or else a word.
_FOLDERS = re.compile(
    r"(?<![^\s(`'\"])(?:[A-Za-z]:|~)?[/\\]"
    r"(?:(?:[^/\\,:;]+[/\\])+?(?=[^/\\,:;]*\.[A-Za-z]\w+(?![^\s,:;]*[/\\]))|(?:[^/\\\s]+[/\\])+)"
)
# The score in the names of built-in columns and features. A file's `field_goals` are not it.
_GOALS = re.compile(r"\b((?:home_|away_)?(?:net_|last_|h2h_)?)goals(?![a-z])")
_SIDE = re.compile(r"(?<![a-z])(home|away)(?![a-z])")
_SEASON_FOLDER = re.compile(r"mmz4281[/\\]\d{4}[/\\]$")  # without which E0.csv names no one file


def sport_of(summary: Mapping[str, Any]) -> Sport:
    """Folders from before there were other sports name none."""
    return SPORTS[summary["data"].get("sport", FOOTBALL.name)]


def league_name(code: str, sport: Sport) -> str:
    return _LEAGUES.get(code, code) if sport is FOOTBALL else code


def selection_name(selection: str, sport: Sport) -> str:
    """Where nobody is at home, the sides are only the first and the second that are listed."""
    if sport.has_home:
        return selection
    return with_names(selection, f"first {sport.competitor}", f"second {sport.competitor}")


def column_name(name: str, sport: Sport) -> str:
    """A column or feature in the sport's own words: in tennis, `home_rank` is the first's rank."""
    name = _GOALS.sub(rf"\1{sport.unit}", name)
    if sport.has_home:
        return name
    return _SIDE.sub(lambda side: selection_name(side[0], sport).replace(" ", "_"), name)


def with_names(words: str, home: str, away: str) -> str:
    """Puts these in place of the words `home` and `away`."""
    return re.sub(r"\b(home|away)\b", lambda side: home if side[0] == "home" else away, words)


def terms_in(texts: Iterable[str]) -> list[tuple[str, str]]:
    text = "\n".join(texts)
    return [term for pattern, term in _TERMS.items() if re.search(pattern, text)]


def without_folders(text: str) -> str:
    """Takes the folders out of paths, since a page may be sent to other people."""

    def kept(folders: re.Match[str]) -> str:
        season = _SEASON_FOLDER.search(folders[0])
        return season[0] if season else ""

    return _FOLDERS.sub(kept, text)


def bet_name(
    side: str, market: str, selection: str, line: float | None, implied: Sequence[str] = ("1x2",)
) -> str:
    """As in "home", "lay draw", "over 2.5" or "handicap away +0.5".

    The `implied` markets go without saying.
    """
    words = [word for word in (side, market) if word not in ("back", "totals", *implied)]
    return " ".join([*words, selection]) + _line_words(market, line)


def _line_words(market: str, line: float | None) -> str:
    if line is None:
        return ""
    signed = line != 0 and market in MARKETS and MARKETS[market].is_handicap
    return f" {line:+g}" if signed else f" {line + 0.0:g}"


def bet_template(side: str, market: str, selection: str, line: float | None) -> str:
    """As in "{away} +0.5" or "lay draw", where the braces stand for the two sides' names."""
    if market not in MARKETS:
        return selection
    words = with_names(selection, "{home}", "{away}").replace("-or-", " or ")
    if market == "half-time-full-time":
        words = words.replace("-", ", then ")
    elif selection.startswith("other-"):
        words = f"{words.removeprefix('other-')}, any other score"
    elif whose := re.search(r"(home|away)-totals$", market):
        words = f"{{{whose[1]}}} {words}"
    words += _line_words(market, line)
    return f"lay {words}" if side == "lay" else words


def bet_with_teams(bet: Mapping[str, Any]) -> str:
    words = bet_template(bet["side"], bet["market"], bet["selection"], bet["line"])
    return re.sub(r"\{(home|away)\}", lambda side: bet[side[1]], words)
