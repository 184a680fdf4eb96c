"""Which columns are a bookmaker's book: by Football-Data.co.uk's codes, or in words."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from overround.data.reading.bookmakers import BOOKMAKERS, BY_SPELLING, bookmaker_name
from overround.data.reading.cells import column_name, header_key
from overround.data.reading.market_words import (
    BOTH_RESULTS,
    CORRECT_SCORE,
    any_of,
    pointless_line,
    take_statistics,
)
from overround.data.tables import UNNAMED
from overround.markets.catalogue import FORMS, MARKETS, market_name
from overround.markets.plugin import own_markets
from overround.sports import FOOTBALL, Sport

_SUFFIXES = {"1x2": ("h", "d", "a"), "totals": (">2.5", "<2.5"), "handicap": ("ahh", "aha")}

# The words of a header such as `pinnacle_closing_over_2.5_odds`, by what they say.
_WORDS = {
    "closing": "closing|close|final",
    "early": "opening|open|early",
    "lay": "lay",
    "handicap": "asianhandicap|handicap|ah|spread|puckline|runline",
    "draw_no_bet": "drawnobet|dnb",
    "totals": "totals?",
    "line": "line",
    "odds": "odds?|price|moneyline|ml",
    "selection": r"homeordraw|homeoraway|draworaway|home|draw|tie|away|yes|no|(?:over|under)[\d.]*",
    "filler": "back|ft|1x2|btts|bts|doublechance|(?<=home)win|(?<=away)win|team(?:win)?",
}
_WORD = re.compile("|".join(f"(?P<{name}>{words})" for name, words in _WORDS.items()))
_PHRASE = re.compile(
    f"({_WORDS['closing']}|{_WORDS['early']}|)(.*?)((?:{'|'.join(_WORDS.values())})+)"
)
_ENDING = re.compile("ft|no|line|(?<=p)lay")  # of names such as soft, Betano and Fairplay
# These would pass for a bookmaker's name, and be settled on the full-time score.
_OTHER_EVENT = re.compile(
    r"(^|_)(ht|[12f]h|h[12]|[1-4][qp]|q[1-4]|f5|(set|map)_?\d|(1st|first)_(set|map|5))(_|$)"
    r"|half|quarter|period|inning|corner|cards|booking|correct_?score"
)
# Markets whose selections have words of their own. Each takes the place of `home` in a header.
_RESULT = "(?:home|draw|away)"
_OWN_SELECTIONS = {
    "correct-score": re.compile(
        rf"(?:{any_of(CORRECT_SCORE)}|(?<![^_])cs)_(?:any_)?(\d+_\d+|other_{_RESULT})(?:_win)?"
    ),
    "half-time-full-time": re.compile(rf"(?:{any_of(BOTH_RESULTS)})_({_RESULT}_{_RESULT})"),
}
_MONEYLINE = re.compile("money_?line|(^|_)ml(_|$)")
_ON_THE_LINE = re.compile("(home|away)line")
_TEAM_TOTAL = re.compile(r"(?<![^_])(home|away)_+(?:(?:team|goals)_+)*(?=totals?|over|under)")
# And these are the number of bookmakers, or how far their prices differ.
_ABOUT_PRICES = re.compile(r"(n|nb|num|number|count|sd|std)_")
_SHORT = {
    stem + code: f"{selection}odds"
    for selection, codes in (("home", "1h"), ("draw", "xd"), ("away", "2a"))
    for code in codes
    for stem in ("odds", "odd", "")
    if stem or code in "1x2"  # a bare H or A is no price
}


class BookColumns(NamedTuple):
    bookmaker: str
    timing: str
    market: str
    side: str
    prices: tuple[str, ...]
    line: str | float  # the column that holds it, or the line itself

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.prices, self.line) if isinstance(self.line, str) else self.prices


def find_books(
    names: tuple[str, ...], plain_timing: str, sport: Sport = FOOTBALL
) -> list[BookColumns]:
    """The books among these columns. Those not marked as early or closing have `plain_timing`."""
    by_key = {header_key(name): name for name in reversed(names)}
    found = [*_coded(by_key, "c", "closing"), *_coded(by_key, "", plain_timing)]
    books: dict[tuple[object, ...], BookColumns] = {}
    for book in (*_worded(by_key, plain_timing, sport), *found):
        books.setdefault((*book[:4], isinstance(book.line, str) or book.line), book)
    return sorted(books.values(), key=lambda book: book.timing)


def says_opening(*headers: str) -> bool:
    """Whether a header marks opening prices, which may be weeks older than other early ones."""
    return any(
        re.search(r"opening|(^|_)open(ers?|ed)?(_|$)", column_name(each)) for each in headers
    )


def is_price(name: str) -> bool:
    return any(_worded_prices({header_key(name): name}, ""))


def _coded(names: Mapping[str, str], mark: str, timing: str) -> Iterator[BookColumns]:
    for code, bookmaker in BOOKMAKERS.items():
        stem = code.lower() + mark
        for market, suffixes in _SUFFIXES.items():
            if not all(stem + suffix in names for suffix in suffixes):
                continue
            line: str | float | None = 2.5 if market == "totals" else 0.0
            if market == "handicap":
                shared = "bbahh" if code.startswith("Bb") else f"ah{mark}h"
                line = names.get(f"{stem}ah") or names.get(shared)
            if line is not None:
                prices = tuple(names[stem + suffix] for suffix in suffixes)
                yield BookColumns(bookmaker, timing, market, "back", prices, line)


def _phrases(names: Mapping[str, str]) -> Iterator[tuple[str, str, dict[str | None, str]]]:
    """Each column that is made of the known words, with the bookmaker before them."""
    statistics = _own_statistics(set(names.values()))
    added = {name: _selection_pattern(name, each.names) for name, each in own_markets().items()}
    for key, name in names.items():
        if len(key) >= 100 or _ABOUT_PRICES.match(name):
            continue
        # A name of one word is a publisher's code, or has none of the words of a side market.
        side, plain = _side_market(name, statistics, added) if "_" in name else ({}, name)
        if _OTHER_EVENT.search(plain):
            continue
        own = header_key(plain) if side else key
        if phrase := _PHRASE.fullmatch(_SHORT.get(own, own)):
            timing, bookmaker, rest = phrase.groups()
            ending = _ENDING.match(own, phrase.end(2))
            if bookmaker and ending and f"{bookmaker[-1]}{ending[0]}_" in name:
                bookmaker, rest = bookmaker + ending[0], rest.removeprefix(ending[0])
            words = {word.lastgroup: word[0] for word in _WORD.finditer(timing + rest)}
            # `home_line_odds` is a price on the line, where `home_money_line` is none.
            if words.get("selection") in ("home", "away") and _ON_THE_LINE.search(own):
                words.setdefault("handicap", "line")
            yield name, bookmaker_name(bookmaker or UNNAMED), words | side


def _selection_pattern(market: str, selections: Iterable[str]) -> re.Pattern[str]:
    """Finds a user's own market in a header, with one of its selections after it."""
    longest_first = "|".join(sorted(selections, key=len, reverse=True))
    return re.compile(rf"(?<![^_]){market}_({longest_first})(?![^_])".replace("-", "_"))


def _own_statistics(names: set[str]) -> list[str]:
    """The file's own statistics: home and away pairs that are not goals, prices or bookmakers."""
    pairs = (name.removeprefix("home_") for name in names if name.startswith("home_"))
    found = (
        name
        for name in pairs
        if f"away_{name}" in names
        and f"draw_{name}" not in names
        and name not in ("goals", "score")
        if header_key(name) not in BY_SPELLING and not _PHRASE.fullmatch(header_key(name))
        if market_name(name, "1x2") in MARKETS and not _OTHER_EVENT.fullmatch(name)
    )
    return sorted(found, key=lambda name: (-len(name), name))


def _side_market(
    name: str, statistics: list[str], added: dict[str, re.Pattern[str]]
) -> tuple[dict[str | None, str], str]:
    """What a header says of a side market, and the header without those words."""
    for market, pattern in (added | _OWN_SELECTIONS).items():
        if found := pattern.search(name):
            rest = pattern.sub("home", name)
            if take_statistics(rest, statistics)[0]:
                return {}, name
            return {"market": market, "selection": found[1].replace("_", "-")}, rest
    named, rest = take_statistics(name, statistics)
    if len(named) > 1:
        return {}, "half"  # such as the first half's corners, which nothing here can settle
    words: dict[str | None, str] = {"statistic": named.pop()} if named else {}
    if team := _TEAM_TOTAL.search(rest):
        words["team"], rest = team[1], _TEAM_TOTAL.sub("", rest)
    return words, re.sub(r"(^|_)goals(?=_)", "", rest) if words else rest


def _timing(words: Mapping[str | None, str], plain_timing: str) -> str:
    return next((each for each in ("closing", "early") if each in words), plain_timing)


def _worded_prices(
    names: Mapping[str, str], plain_timing: str
) -> Iterator[tuple[tuple[str, str, str, str, float | None], str, str]]:
    """Each price's book, selection and column."""
    for name, bookmaker, words in _phrases(names):
        # `home_open` and `over_2.5_close` can be nothing but prices.
        bare = bookmaker == UNNAMED and not words.keys() & {"handicap", "totals", "line"}
        timed = {"open", "opening", "close", "closing"} & set(words.values())
        if "selection" not in words or not ("odds" in words or (bare and timed)):
            continue
        timing, side = _timing(words, plain_timing), words.get("lay", "back")
        if "market" in words:
            yield (bookmaker, timing, words["market"], side, None), words["selection"], name
            continue
        selection = words["selection"].rstrip("0123456789.")
        digits = words["selection"].removeprefix(selection)
        selection = selection.replace("tie", "draw")
        number = re.sub(r"^(\d)([27]?5)$", r"\1.\2", digits)  # over25 is over 2.5
        form = next(
            (each.replace("_", "-") for each in ("handicap", "draw_no_bet") if each in words),
            next(each for each in MARKETS if selection in _selections(each)),
        )
        line = float(number) if re.fullmatch(r"\d+(\.\d+)?", number) else None
        if digits.isdigit() and "statistic" in words:
            line = pointless_line(digits, words["statistic"], "team" if "team" in words else form)
        if (market := _market(form, words)) and not math.isnan(line or 0.0):
            yield (bookmaker, timing, market, side, line), selection, name


def _market(form: str, words: Mapping[str | None, str]) -> str | None:
    form = f"{words['team']}-{form}" if "team" in words else form
    if form not in FORMS and words.keys() & {"team", "statistic"}:
        return None
    return market_name(words.get("statistic", "goals"), form)


def _worded(names: Mapping[str, str], plain_timing: str, sport: Sport) -> Iterator[BookColumns]:
    books = defaultdict[tuple[str, str, str, str, float | None], dict[str, str]](dict)
    found = list(_worded_prices(names, plain_timing))
    plain = {(book, own) for book, own, name in found if not _MONEYLINE.search(name)}
    for book, selection, name in found:
        # Beside the three prices on regulation time, a moneyline is a book of its own.
        apart = book[2] == "1x2" and _MONEYLINE.search(name) and (book, selection) in plain
        key = (*book[:2], "moneyline", *book[3:]) if apart and not sport.has_draws else book
        books[key].setdefault(header_key(selection), name)
    lines: dict[tuple[str, str, str | None], str] = {
        (bookmaker, _timing(words, plain_timing), _market(market, words)): name
        # `home_line` may be a moneyline, so it gives way to `home_spread`.
        for name, bookmaker, words in sorted(_phrases(names), key=lambda p: "line" not in p[2])
        for market in ("handicap", "totals")
        if market in words and "odds" not in words and words.get("selection", "home") == "home"
    }
    for (bookmaker, timing, market, side, number), prices in books.items():
        if market == "1x2" and "draw" not in prices:
            market = sport.market
        line: str | float | None = number if MARKETS[market].has_line else 0.0
        if line is None:
            line = lines.get((bookmaker, timing, market)) or lines.get((UNNAMED, timing, market))
        # One more selection, such as a handicap's draw or a score of 4-0, changes the others.
        if line is not None and prices.keys() == set(_selections(market)):
            ordered = tuple(prices[selection] for selection in _selections(market))
            yield BookColumns(bookmaker, timing, market, side, ordered, line)


def _selections(market: str) -> list[str]:
    return [header_key(name) for name in MARKETS[market].names]
