"""What `backtest data check` prints."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from rich.console import Group, RenderableType

from overround.data.leagues import NO_LEAGUE
from overround.report.terminal.tables import plain, table

Rows = Sequence[Mapping[str, Any]]


def coverage_view(found: Mapping[str, Any]) -> RenderableType:
    parts: list[RenderableType] = []
    for league, group in groupby(found["seasons"], itemgetter("league")):
        seasons, title = list(group), "Season" if league == NO_LEAGUE else league
        rows = ((s["season"], s["matches"], s["played"], *s["joined"].values()) for s in seasons)
        counts = ([season, *(f"{n:,}" for n in figures)] for season, *figures in rows)
        parts += [table(title, ["Matches", "Played", *seasons[0]["joined"]], counts), ""]
        parts += [_prices([p for p in found["prices"] if p["league"] == league], seasons), ""]
    return Group(*parts, *map(plain, _left_out(found["left_out"])))


def _prices(prices: Rows, seasons: Rows) -> RenderableType:
    if not prices:
        return "No prices."
    view = table("Prices", ["Matches"], [])
    view.add_column("Seasons (share priced, where under 100%)")
    book = itemgetter("market", "bookmaker", "timing", "side")
    for words, group in groupby(prices, book):
        counts = {each["season"]: each["matches"] for each in group}
        name = " ".join(words).removesuffix(" back")
        spans = ", ".join(_spans(counts, seasons))
        view.add_row(plain(name), f"{sum(counts.values()):,}", plain(spans))
    return view


def _spans(counts: Mapping[str, int], seasons: Rows) -> Iterator[str]:
    def share(season: Mapping[str, Any]) -> int | None:
        count = counts.get(season["season"])
        return None if count is None else 100 * count // season["matches"]

    for percent, group in groupby(seasons, share):
        first, *rest = (season["season"] for season in group)
        if percent is not None:
            yield "..".join([first, *rest[-1:]]) + f" ({percent}%)" * (percent < 100)


def _left_out(defects: Rows) -> Iterator[str]:
    yield f"Left out: {len(defects):,}" if defects else "Nothing was left out."
    for file, group in groupby(sorted(defects, key=itemgetter("file", "line")), itemgetter("file")):
        yield file
        yield from ("  line {line}, {what}: {reason} ({detail})".format(**each) for each in group)
