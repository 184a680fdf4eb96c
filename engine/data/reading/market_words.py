"""The words that say which statistic a price or a bet is on, in headers, feeds and logs."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache

from overround.markets.catalogue import HALF_TIME, TYPICAL

# Patterns, in which a space may also be an underscore, a hyphen, a slash or nothing.
BOTH_RESULTS = "half time full time|ht ft|double result"
CORRECT_SCORE = "(?:correct|exact) score"
FIRST_HALF = "half time|(?:first|1st) half|ht|fh|1h|h1"
_STATISTICS = {
    HALF_TIME: FIRST_HALF,
    "corners": "corners?(?: kicks)?",
    "yellows": "yellows|yellow cards?",
    "reds": "reds|red cards?",
    "cards": "cards?",
    "shots_on_target": "shots on target",
    "shots": "shots",
    "fouls": "fouls",
    "games": "games",
    "sets": "sets",
    "offsides": "offsides",
    "booking_points": "booking points",
}


def any_of(*patterns: str) -> str:
    return "|".join(patterns).replace(" ", "[ _/-]?")


@lru_cache(256)
def whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{any_of(pattern)})(?![^\W_])")


def take_statistics(text: str, others: Iterable[str] = ()) -> tuple[set[str], str]:
    """The statistics that the text names, which may be among `others`, and what is left of it."""
    found = set()
    own = {name: re.escape(name) for name in others if name not in _STATISTICS}
    for name, words in (own | _STATISTICS).items():
        text, count = whole_words(words).subn("", text)
        if count:
            found.add(name)
    return found, text


def pointless_line(digits: str, statistic: str, form: str) -> float:
    """Read a line with no decimal point by its usual size: 95 corners is 9.5, 25 shots is 25."""
    whole, usual = float(digits), TYPICAL.get(statistic, 0.0) * (2 if form == "totals" else 1)
    if not usual:
        return math.nan if digits[1:].endswith("5") else whole
    lines = [whole]
    if digits[1:].endswith("5"):
        lines.append(whole / 10)
    if digits[1:].endswith(("25", "75")):
        lines.append(whole / 100)
    return min(lines, key=lambda line: abs(math.log((line + 1) / (usual + 1))))
