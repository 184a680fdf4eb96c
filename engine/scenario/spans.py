"""Lengths of time, dates and seasons, as scenarios spell them."""

import datetime as dt
import re
from typing import Annotated, Any

from pydantic import BeforeValidator

from overround.scenario.settings import as_list

HOUR = 3600
DAY = 24 * HOUR
WEEK = 7 * DAY
_UNITS = {"s": 1, "min": 60, "h": HOUR, "d": DAY, "w": WEEK, "y": 365 * DAY}


def seconds(span: str) -> int:
    """The length of a span such as "3y"."""
    count = span.rstrip("".join(_UNITS))
    return int(count) * _UNITS[span.removeprefix(count)]


def spelled(pattern: str, examples: str) -> BeforeValidator:
    def check(text: object) -> str:
        tidy = re.sub(r"(?<=\d)\s*matches", " matches", str(text).lower().replace(" ", ""))
        if not re.fullmatch(pattern, tidy):
            raise ValueError(f"{text!r} is not understood. Write it like {examples}.")
        return tidy

    return BeforeValidator(check)


def season_year(name: object) -> int:
    """The year in which a season such as "2012/13", "2012-2013" or 2012 starts."""
    found = re.fullmatch(r"((?:18|19|20)\d\d)(?:\s*[/–-]\s*(?:\d\d)?(\d\d))?", str(name).strip())
    if not found or (found[2] and int(found[2]) != (int(found[1]) + 1) % 100):
        raise ValueError(
            f'{name!r} is not a season. Write it like "2024/25", "2024" or "2012/13..2024/25".'
        )
    return int(found[1])


def season_name(year: int) -> str:
    return f"{year}/{(year + 1) % 100:02}"


def _season_years(value: Any) -> list[int]:
    years: set[int] = set()
    for item in as_list(value):
        first, _, last = str(item).partition("..")
        span = range(season_year(first), season_year(last or first) + 1)
        if not span:
            raise ValueError(f"{item!r} runs backwards. Put the earlier season first.")
        years.update(span)
    if not years:
        raise ValueError("name at least one season.")
    return sorted(years)


def _date(value: Any) -> dt.date:
    try:
        return value if isinstance(value, dt.date) else dt.date.fromisoformat(value)
    except (TypeError, ValueError):
        raise ValueError(f"{value!r} is not a date. Write it like 2015-07-01.") from None


_COUNT = r"[1-9]\d{0,6}"
Window = Annotated[str, spelled(rf"all|{_COUNT}([dwy]| matches)", '"3y", "1140 matches" or "all"')]
Retrain = Annotated[
    str, spelled(rf"season|never|{_COUNT}[dwy]", '"1d", "1w", "4w", "season" or "never"')
]
Decide = Annotated[
    str,
    spelled(
        rf"early|kickoff|updates|{_COUNT}(min|h|d)",
        '"early", "kickoff", "2h", "30min" or "updates"',
    ),
]
Delay = Annotated[str, spelled(rf"{_COUNT}(s|min|h)", '"30s" or "5min"')]
Seasons = Annotated[tuple[int, ...], BeforeValidator(_season_years)]  # by starting year
Date = Annotated[dt.date, BeforeValidator(_date)]
