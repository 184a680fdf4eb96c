"""What Football-Data.co.uk's column headers mean, in every era."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from overround.data.tables import AVERAGE, BEST

LABELS = {
    "league": ("Div", "League"),
    "country": ("Country",),
    "season": ("Season",),
    "date": ("Date",),
    "time": ("Time",),
    "home": ("HomeTeam", "Home", "HT"),
    "away": ("AwayTeam", "Away", "AT"),
}

_PAIRS = {
    "shots": "S",
    "shots_on_target": "ST",
    "corners": "C",
    "fouls": "F",
    "yellows": "Y",
    "reds": "R",
    "xg": "xG",
}
NUMBERS = {
    "home_goals": ("FTHG", "HG"),
    "away_goals": ("FTAG", "AG"),
    "home_half_time_goals": ("HTHG",),
    "away_half_time_goals": ("HTAG",),
    **{
        f"{side}_{name}": (letter + code,)
        for name, code in _PAIRS.items()
        for side, letter in (("home", "H"), ("away", "A"))
    },
}

# By prefix. Where a file has two prefixes for one bookmaker, the first counts.
BOOKMAKERS = {
    "B365": "bet365",
    "PS": "pinnacle",
    "P": "pinnacle",
    "Avg": AVERAGE,
    "BbAv": AVERAGE,
    "Max": BEST,
    "BbMx": BEST,
    "1XB": "1xbet",
    "BF": "betfair",
    "BFD": "betfred",
    "BFE": "betfair-exchange",
    "BMGM": "betmgm",
    "BS": "blue-square",
    "BV": "betvictor",
    "VC": "betvictor",
    "BW": "bwin",
    "CL": "coral",
    "GB": "gamebookers",
    "IW": "interwetten",
    "LB": "ladbrokes",
    "PP": "paddy-power",
    "SB": "sportingbet",
    "SJ": "stan-james",
    "SKB": "skybet",
    "SO": "sporting-odds",
    "SY": "stanleybet",
    "WH": "william-hill",
}

_SUFFIXES = {"1x2": ("H", "D", "A"), "totals": (">2.5", "<2.5"), "handicap": ("AHH", "AHA")}


class BookColumns(NamedTuple):
    bookmaker: str
    timing: str
    market: str
    prices: tuple[str, ...]
    line: str | float  # the header that holds it, or the line itself


def find_books(headers: Collection[str], plain_timing: str) -> list[BookColumns]:
    """The books under `headers`. Those not marked as closing have `plain_timing`."""
    books: dict[tuple[str, str, str], BookColumns] = {}
    for mark, timing in (("C", "closing"), ("", plain_timing)):
        for book in _books(headers, mark, timing):
            books.setdefault(book[:3], book)
    return list(books.values())


def _books(headers: Collection[str], mark: str, timing: str) -> Iterator[BookColumns]:
    for prefix, bookmaker in BOOKMAKERS.items():
        for market, suffixes in _SUFFIXES.items():
            if prefix + mark + suffixes[0] not in headers:
                continue
            prices = tuple(prefix + mark + suffix for suffix in suffixes)
            line: str | float | None = 2.5 if market == "totals" else 0.0
            if market == "handicap":
                shared = "BbAHh" if prefix.startswith("Bb") else f"AH{mark}h"
                line = next((h for h in (f"{prefix}{mark}AH", shared) if h in headers), None)
            if line is not None and all(price in headers for price in prices):
                yield BookColumns(bookmaker, timing, market, prices, line)
